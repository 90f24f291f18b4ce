"""A case and its neighbours as a graph in four columns."""

from msgspec import Struct

from kb.retrieval.wording import format_provisions
from kb.web.rendering import build_url, get_file_name
from kb.web.translation import Translator
from kb.web.workspace import Case, Workspace
from ontology.record import Record
from ontology.schema import Ontology
from queries.filters import Filters

NEIGHBOUR_COUNT = 6
MAX_PARTY_COUNT = 10
MAX_NODES_PER_KIND = 8


class GraphNode(Struct, frozen=True):
    """`column` is 0 for the court, parties and reviews, 1 for the case, 2 for what it may share, 3 for neighbours."""

    id: str
    kind: str
    column: int
    label: str
    detail: str = ""
    url: str | None = None


class Neighbourhood(Struct, frozen=True, rename="camel"):
    """`edges` are pairs of node ids, from left to right. `omitted_count` nodes did not fit."""

    nodes: list[GraphNode]
    edges: list[tuple[str, str]]
    omitted_count: int


def build_neighbourhood(workspace: Workspace, case: Case, translator: Translator) -> Neighbourhood:
    knowledge_base, record = workspace.knowledge_base, case.record

    def create_case_node(other: Record, kind: str, column: int, detail: str) -> GraphNode:
        label = other.case_number or get_file_name(other.source) or translator.get_string("similar.query")
        url = build_url("/judgment" if kind == "case" else "/graph", id=other.id)
        return GraphNode(f"{kind}:{other.id}", kind, column, label, detail, url)

    centre = create_case_node(record, "case", 1, record.date or "")
    own_nodes = [
        GraphNode(f"party:{party.id}", "party", 0, party.name, translator.get_party_role(party.role, record.cause))
        for party in record.parties[:MAX_PARTY_COUNT]
    ]
    if record.court:
        detail, url = translator.get_string("field.court"), build_url("/judgments", court=record.court)
        own_nodes.insert(0, GraphNode("court", "court", 0, record.court, detail, url))
    for reviewer_id, reviewed_id, _ in knowledge_base.store.get_reviews(record.id):
        other_id, key = (reviewed_id, "graph.reviews") if reviewer_id == record.id else (reviewer_id, "graph.reviewed")
        own_nodes.append(create_case_node(knowledge_base.get_record(other_id), "review", 0, translator.get_string(key)))
    groups = _list_shareable_nodes(record, workspace.ontology, translator)
    shared_nodes = [node for group in groups for node in group[:MAX_NODES_PER_KIND]]
    nodes = [*own_nodes, centre, *shared_nodes]
    edges = [*((node.id, centre.id) for node in own_nodes), *((centre.id, node.id) for node in shared_nodes)]
    for hit in workspace.find_similar_cases(case, Filters(), NEIGHBOUR_COUNT):
        other = knowledge_base.get_record(hit.id)
        nodes.append(create_case_node(other, "similar", 3, translator.get_string("similar.score", score=hit.score)))
        other_ids = {n.id for group in _list_shareable_nodes(other, workspace.ontology, translator) for n in group}
        edges += [(node.id, nodes[-1].id) for node in shared_nodes if node.id in other_ids]
    omitted_count = sum(map(len, groups)) - len(shared_nodes) + len(record.parties[MAX_PARTY_COUNT:])
    return Neighbourhood(nodes, edges, omitted_count)


def _list_shareable_nodes(record: Record, ontology: Ontology, translator: Translator) -> list[list[GraphNode]]:
    """Return the charges, the types of the events found, the circumstances and the provisions of `record`."""
    event_types = [event.type for event in record.events if event.status == "found" and not event.negated]
    found = [name for party in record.parties for name in party.found]
    provisions = [provision.name for provision in record.provisions]
    labels = {
        "charge": {name: name for name in record.charges},
        "event": {n: translator.get_label(ontology.event_types[n]) for n in event_types if n in ontology.event_types},
        "circumstance": {
            n: translator.get_label(ontology.circumstances[n]) for n in found if n in ontology.circumstances
        },
        "provision": {name: translator.select_text(format_provisions([name])) for name in provisions},
    }
    urls = {
        "charge": lambda name: build_url("/judgments", charges=name),
        "event": lambda name: build_url("/queries/events-under-type", type=name),
        "circumstance": lambda name: build_url("/judgments", found=name),
        "provision": lambda name: build_url("/judgments", provisions=name),
    }
    return [
        [GraphNode(f"{kind}:{name}", kind, 2, label, url=urls[kind](name)) for name, label in group.items()]
        for kind, group in labels.items()
    ]
