import torch

from extractor.model.section_tagger import SectionTagger, apply_convolution


def test_matrix_product_equals_the_convolution():
    torch.manual_seed(0)
    tagger = SectionTagger(10, 3)
    for layer in (tagger.first_convolution, tagger.second_convolution):
        vectors = torch.randn(21, layer.in_channels)
        torch.testing.assert_close(apply_convolution(layer, vectors), layer(vectors.T).T)
