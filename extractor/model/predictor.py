"""Text to event trees, with one PAJHEE model or the average of several."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from extractor.model.convictions import align_event_types
from extractor.model.decoding import Scores, average_scores, decode_trees
from extractor.model.inference import score_layouts
from extractor.model.layout import create_layout
from extractor.model.pajhee import Pajhee
from extractor.model.section_decoding import decode_sections
from extractor.model.storage import load_pajhee
from extractor.model.trigger_priors import apply_trigger_priors
from ontology.schema import Ontology
from ontology.trees import EventTrees, Section


class PajheePredictor:
    def __init__(self, *models: Pajhee) -> None:
        self.models = models

    def predict(self, texts: Sequence[str], causes: Sequence[str | None]) -> list[EventTrees]:
        """Return each text's trees. A text whose cause is None gets sections only."""
        results = [EventTrees() for _ in texts]
        for index, scores, sections in self.iter_scores(texts, causes):
            results[index] = self.decode_scores(texts[index], scores, sections, self.models[0].config.temperature)
        return results

    def iter_scores(
        self, texts: Sequence[str], causes: Sequence[str | None]
    ) -> Iterator[tuple[int, Scores, tuple[Section, ...]]]:
        """Yield the index, the scores and the sections of each text that has a visible character."""
        config, ontology = self.models[0].config, self.models[0].ontology
        layouts = [create_layout(text) for text in texts]
        indices = [index for index, layout in enumerate(layouts) if layout.characters]
        # On a CPU batching gains little, and one document a pass makes a result independent of the other documents.
        groups = [[index] for index in indices] if self.models[0].device.type == "cpu" else [indices]
        for group in filter(None, groups):
            inputs = [layouts[index] for index in group], [causes[index] for index in group]
            for index, *ensemble in zip(group, *(score_layouts(model, *inputs) for model in self.models), strict=True):
                scores = apply_trigger_priors(average_scores(ensemble), texts[index], config.trigger_texts, ontology)
                sections = (
                    decode_sections(texts[index], scores, config.sections)
                    if layouts[index].has_headings
                    else (Section("findings", 0, len(texts[index])),)
                )
                yield index, scores, sections

    def decode_scores(self, text: str, scores: Scores, sections: tuple[Section, ...], temperature: float) -> EventTrees:
        ontology = self.models[0].ontology
        return align_event_types(decode_trees(scores, sections, ontology, temperature), text, ontology)


def load_predictor(directory: Path, ontology: Ontology, device: torch.device) -> PajheePredictor:
    return PajheePredictor(load_pajhee(directory, ontology, device))
