"""Stored judgments as a stream of RDF."""

from collections.abc import Collection, Iterator

from pyoxigraph import Triple

from loaders.graph.engine import ProgressCallback
from loaders.store import RecordStore
from ontology.masking import mask_record
from ontology.rdf import RecordConverter


def iter_store_triples(
    store: RecordStore, judgment_ids: Collection[str] | None, converter: RecordConverter, on_progress: ProgressCallback
) -> Iterator[Triple]:
    """Yield the masked triples of `judgment_ids` (default: all), with no link to a judgment outside them."""
    selected_ids = None if judgment_ids is None else set(judgment_ids)
    for judgment in store.iter_judgments(judgment_ids):
        record = mask_record(judgment.record)
        reviewed_ids = [
            reviewed_id
            for reviewer_id, reviewed_id, _ in store.get_reviews(record.id)
            if reviewer_id == record.id and (selected_ids is None or reviewed_id in selected_ids)
        ]
        yield from converter.iter_triples(record, judgment.finality, reviewed_ids)
        on_progress(1)
