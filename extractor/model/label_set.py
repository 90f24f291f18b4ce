"""A model's label indices, and the ontology's constraints on them as tensors."""

import torch
from torch import Tensor, nn

from extractor.model.config import ModelConfig
from ontology.schema import Ontology

TRIGGER = "Trigger"


class LabelSet(nn.Module):
    """A candidate's layer is `TRIGGER` or its argument type. A parent's type is an event or an argument type."""

    roles_allowed: Tensor  # [parent types, layers, roles]
    parents_allowed: Tensor  # [causes, parent types]
    inheritance: Tensor  # [event types, event types]

    def __init__(self, config: ModelConfig, ontology: Ontology) -> None:
        super().__init__()
        self.event_types, self.roles = config.event_types, config.roles
        self.layers = (TRIGGER, *config.argument_types)
        self.parent_types = (*config.event_types, *config.argument_types)
        roles_allowed = torch.zeros(len(self.parent_types), len(self.layers), len(self.roles), dtype=torch.bool)
        for parent_index, parent_type in enumerate(self.parent_types):
            for role in set(ontology.get_roles(parent_type)) & set(self.roles):
                layer = self.layers.index(ontology.roles[role].argument_type)
                roles_allowed[parent_index, layer, self.roles.index(role)] = True
        events = [ontology.event_types[name] for name in self.event_types]
        parents_allowed = [
            [event.is_leaf and event.cause == cause for event in events]
            + [ontology.causes[cause].has_child_arguments] * len(config.argument_types)
            for cause in config.causes
        ]
        self.register_buffer("roles_allowed", roles_allowed, persistent=False)
        self.register_buffer("parents_allowed", torch.tensor(parents_allowed), persistent=False)
        inheritance = torch.stack([self._inherit_weights(name, ontology) for name in self.event_types])
        self.register_buffer("inheritance", inheritance, persistent=False)

    def _inherit_weights(self, name: str, ontology: Ontology) -> Tensor:
        """Unroll equation 2: the share of each type's own attention in the attention of `name`."""
        own, parent = torch.eye(len(self.event_types))[self.event_types.index(name)], ontology.event_types[name].parent
        return (own + self._inherit_weights(parent, ontology)) / 2 if parent in self.event_types else own
