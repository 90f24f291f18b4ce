"""The one mapping from records to nodes and edges. Both engines and the graph exports read it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count

import msgspec

from loaders.graph import schema
from loaders.graph.schema import NodeTable, Row, Table
from loaders.store import RecordStore, StoredJudgment
from ontology.masking import mask_record
from ontology.party import Party
from ontology.record import Record
from ontology.schema import Ontology
from ontology.trees import Node

BATCH_SIZE = 200

Rows = defaultdict[Table, list[Row]]
# An event type's name, to its Chinese label, English label and supertype.
EventTypes = dict[str, tuple[str, str, str | None]]


def read_event_types(store: RecordStore) -> EventTypes:
    return msgspec.json.decode(store.get_setting("event_types") or "{}", type=EventTypes)


def store_event_types(store: RecordStore, ontology: Ontology | None = None, records: Iterable[Record] = ()) -> None:
    """Keep the event types of `ontology` and `records` in `store`, so that a rebuild needs no Turtle file."""
    stored_types = read_event_types(store)
    event_types: EventTypes = {
        event.type: (event.type, event.type, None) for record in records for event in record.events
    }
    event_types |= stored_types
    if ontology:
        event_types |= {t.name: (t.label_zh, t.label_en, t.parent) for t in ontology.event_types.values()}
    if event_types != stored_types:
        store.set_setting("event_types", msgspec.json.encode(event_types, order="sorted").decode())


def iter_graph_rows(
    store: RecordStore,
    judgment_ids: Collection[str] | None = None,
    *,
    incremental: bool = False,
    on_progress: Callable[[int], None] | None = None,
) -> Iterator[tuple[Table, list[Row]]]:
    """Yield the masked graph of `judgment_ids` (default: all) as lists of rows. A table may come several times.

    Each node comes once. Shared nodes come last, and `Feature.documentCount` counts within `judgment_ids`.
    With `incremental`, the rows extend an existing graph: they omit the event types, and include the REVIEWS
    edges to and from other judgments. `on_progress` receives the number of judgments in each finished batch.
    """
    selected_ids = None if judgment_ids is None or incremental else set(judgment_ids)
    distinct_rows: dict[Table, dict[Row, None]] = {t: {} for t in (*schema.REFERENCED_TABLES, schema.REVIEWS)}
    feature_counts: Counter[str] = Counter()
    judgments = store.iter_judgments(judgment_ids)
    while True:
        rows: Rows = defaultdict(list)
        for _, judgment in zip(range(BATCH_SIZE), judgments, strict=False):
            project_judgment(judgment, rows)
            for review in store.get_reviews(judgment.record.id):
                if selected_ids is None or selected_ids.issuperset(review[:2]):
                    rows[schema.REVIEWS].append(review)
        if not rows:
            break
        feature_counts.update(row[1] for row in rows[schema.HAS_FEATURE])
        for table, seen_rows in distinct_rows.items():
            seen_rows.update(dict.fromkeys(rows.pop(table, ())))
        yield from (item for item in rows.items() if item[1])
        if on_progress:
            on_progress(len(rows[schema.JUDGMENT]))
    last_rows = {table: list(seen_rows) for table, seen_rows in distinct_rows.items()}
    # In the order of first use, the frequent features and their edges would all be in Ladybug's first node group.
    last_rows[schema.FEATURE] = sorted(feature_counts.items())
    if not incremental:
        last_rows |= project_event_types(store)
    yield from (item for item in last_rows.items() if item[1])


def project_event_types(store: RecordStore) -> dict[Table, list[Row]]:
    event_types = read_event_types(store).items()
    return {
        schema.EVENT_TYPE: [(name, label_zh, label_en) for name, (label_zh, label_en, _) in event_types],
        schema.SUBTYPE_OF: [(name, parent) for name, (_, _, parent) in event_types if parent],
    }


def project_judgment(judgment: StoredJudgment, rows: Rows) -> None:
    """Append the masked nodes and edges of `judgment` to `rows`, except for REVIEWS and Feature rows."""
    record = mask_record(judgment.record)
    rows[schema.JUDGMENT].append(
        (
            record.id,
            record.case_number,
            record.court,
            record.court_level,
            record.province,
            record.date,
            record.offence_date,
            record.cause,
            record.instance,
            record.disposition,
            judgment.finality,
            judgment.case_key,
            judgment.copy_key,
            record.guiding_case,
            record.charges,
            _to_double(record.amount),
            record.divorce_granted,
            record.source,
            record.row,
            msgspec.json.encode(record.metadata).decode() if record.metadata else None,
            record.model_version,
        )
    )
    if record.court:
        _link_name(rows, schema.DECIDED_BY, record.id, record.court)
    for charge in dict.fromkeys(record.charges):
        _link_name(rows, schema.CONVICTS_OF, record.id, charge)
    for provision in record.provisions:
        rows[schema.PROVISION].append((provision.name, provision.law, provision.article))
        rows[schema.CITES].append((record.id, provision.name, provision.paragraphs))
    weights = {feature.key: float(feature.weight) for feature in record.features}
    rows[schema.HAS_FEATURE] += [(record.id, key, weight) for key, weight in weights.items()]
    party_keys = {party.id: format_party_key(record.id, index) for index, party in enumerate(record.parties)}
    for index, party in enumerate(record.parties):
        _project_party(party, format_party_key(record.id, index), record.id, rows)
    _project_trees(record, party_keys, rows)
    _project_issues(record, rows)


def format_party_key(judgment_id: str, party_index: int) -> str:
    """Return the `id` of the Party node for `parties[party_index]` of a judgment."""
    return f"{judgment_id}/p{party_index + 1}"


def _to_double(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) else None


def _link_name(rows: Rows, edges: schema.EdgeTable, source_key: str, name: str, *properties: object) -> None:
    rows[edges.target].append((name,))
    rows[edges].append((source_key, name, *properties))


def _project_party(party: Party, key: str, judgment_id: str, rows: Rows) -> None:
    recommendation = party.recommendation
    rows[schema.PARTY].append(
        (
            key,
            judgment_id,
            party.name,
            party.role,
            party.charges,
            party.penalty,
            *map(_to_double, (party.months, party.probation_months, party.fine, party.amount, party.blood_alcohol)),
            party.injury,
            party.found,
            party.rejected,
            party.includes_prior_sentence,
            party.leniency,
            party.plea_procedure,
            recommendation and recommendation.penalty,
            _to_double(recommendation and recommendation.minimum_months),
            _to_double(recommendation and recommendation.maximum_months),
            _to_double(recommendation and recommendation.fine),
            recommendation and recommendation.probation,
        )
    )
    rows[schema.HAS_PARTY].append((judgment_id, key))
    for conviction in party.list_convictions():
        amount, months, fine = map(_to_double, (conviction.amount, conviction.months, conviction.fine))
        _link_name(rows, schema.CONVICTED_OF, key, conviction.charge, amount, conviction.penalty, months, fine)
        for drug in conviction.drugs:
            _link_name(rows, schema.INVOLVES_DRUG, key, drug.substance, conviction.charge, _to_double(drug.grams))
    for accepted, names in ((True, party.found), (False, party.rejected)):
        for name in names:
            _link_name(rows, schema.HAS_CIRCUMSTANCE, key, name, accepted)


def _project_trees(record: Record, party_keys: dict[str, str], rows: Rows) -> None:
    argument_numbers = count(1)

    def add_argument(node: Node) -> str:
        key = f"{record.id}/a{next(argument_numbers)}"
        number, time = _to_double(node.value), node.value if isinstance(node.value, str) else None
        party_key = party_keys.get(node.party or "")
        rows[schema.ARGUMENT].append(
            (key, record.id, node.type, node.text, number, time, node.approximate, party_key, node.start, node.end)
        )
        return key

    def add_children(parent: Node, parent_table: NodeTable, parent_key: str, event_key: str | None) -> None:
        for node in parent.arguments:
            if parent_table is schema.EVENT and node.party in party_keys:
                table, key = schema.PARTY, party_keys[node.party]
            else:
                table, key = schema.ARGUMENT, add_argument(node)
            rows[schema.HAS_ARGUMENT[parent_table, table]].append(
                (parent_key, key, node.role, event_key, node.confidence, node.start, node.end)
            )
            add_children(node, table, key, event_key)

    for number, event in enumerate(record.events, 1):
        key = f"{record.id}/e{number}"
        section = next((s.name for s in record.sections if s.start <= event.start < s.end), None)
        properties = (event.type, event.text, event.status, event.negated, section, event.confidence)
        rows[schema.EVENT].append((key, record.id, *properties, event.start, event.end))
        rows[schema.HAS_EVENT].append((record.id, key))
        rows[schema.INSTANCE_OF].append((key, event.type))
        add_children(event, schema.EVENT, key, key)
    for mention in record.mentions:
        if mention.party in party_keys:
            add_children(mention, schema.PARTY, party_keys[mention.party], None)
        else:
            key = add_argument(mention)
            rows[schema.HAS_MENTION].append((record.id, key))
            add_children(mention, schema.ARGUMENT, key, None)


def _project_issues(record: Record, rows: Rows) -> None:
    position_numbers = count(1)
    for number, issue in enumerate(record.issues, 1):
        issue_key = f"{record.id}/i{number}"
        rows[schema.ISSUE].append((issue_key, record.id, issue.topic, issue.state))
        rows[schema.RAISES].append((record.id, issue_key))
        findings = (issue.finding,) if issue.finding else ()
        for edges, positions in ((schema.HAS_POSITION, issue.positions), (schema.HAS_FINDING, findings)):
            for position in positions:
                key = f"{record.id}/s{next(position_numbers)}"
                rows[schema.POSITION].append(
                    (key, record.id, position.speaker, position.stance, position.text, position.start, position.end)
                )
                rows[edges].append((issue_key, key))
