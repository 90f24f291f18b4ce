import torch

from extractor.model.hierarchy import HierarchicalFeatures


def test_layer_equals_recursive_equations_1_to_3(shipped_model):
    torch.manual_seed(0)
    names, ontology = shipped_model.config.event_types, shipped_model.ontology
    layer, types, arguments = HierarchicalFeatures(6, 4), torch.randn(len(names), 4), torch.randn(5, 6)

    features, _ = layer(types, shipped_model.labels.inheritance, arguments, torch.tensor([0, 0, 2, 2, 2]), 3)

    def compute_weights(name):
        own, parent = (
            (layer.key(arguments[2:]) @ types[names.index(name)] / 2).softmax(0),
            ontology.event_types[name].parent,
        )
        return (own + compute_weights(parent)) / 2 if parent in names else own

    assert len(ontology.get_ancestors("Larceny")) >= 2
    for index, name in enumerate(names):
        torch.testing.assert_close(features[2, index], compute_weights(name) @ layer.value(arguments[2:]))
    assert not features[1].any()
