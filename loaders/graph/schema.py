"""The graph's node and edge tables. A row is a tuple in the order of its table's columns."""

from dataclasses import dataclass, field
from typing import Any

# Increase it when a table or the projection changes: every existing graph is then rebuilt.
SCHEMA_VERSION = 2

Row = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class NodeTable:
    """`properties` maps names to STRING, INT64, DOUBLE, BOOLEAN, STRING[] or INT64[]. The first is the key.

    A node in a shared table belongs to no single judgment. In the other tables, `owner` names its judgment.
    """

    label: str
    properties: dict[str, str]
    owner: str | None = None

    @property
    def key(self) -> str:
        return next(iter(self.properties))


@dataclass(frozen=True, eq=False)
class EdgeTable:
    """A row is the source node's key, the target node's key, then `properties`."""

    type: str
    source: NodeTable
    target: NodeTable
    properties: dict[str, str] = field(default_factory=dict)


Table = NodeTable | EdgeTable


def _parse_properties(declaration: str) -> dict[str, str]:
    """Parse "name other:TYPE ...", where the default type is STRING."""
    return {name: type_ or "STRING" for name, _, type_ in (word.partition(":") for word in declaration.split())}


def _define_nodes(label: str, declaration: str, owner: str | None = None) -> NodeTable:
    return NodeTable(label, _parse_properties(declaration), owner)


def _define_parts(label: str, declaration: str) -> NodeTable:
    return _define_nodes(label, f"id judgmentId {declaration}", owner="judgmentId")


def _define_edges(source: NodeTable, type_: str, target: NodeTable, declaration: str = "") -> EdgeTable:
    return EdgeTable(type_, source, target, _parse_properties(declaration))


_SPAN = "startOffset:INT64 endOffset:INT64"

JUDGMENT = _define_nodes(
    "Judgment",
    """id caseNumber court courtLevel province date offenceDate cause instance disposition finality caseKey copyKey
    guidingCase:BOOLEAN charges:STRING[] amount:DOUBLE divorceGranted:BOOLEAN source sourceRow:INT64 metadata
    modelVersion""",
    owner="id",
)
PARTY = _define_parts(
    "Party",
    """name role charges:STRING[] penalty months:DOUBLE probationMonths:DOUBLE fine:DOUBLE amount:DOUBLE
    bloodAlcohol:DOUBLE injury found:STRING[] rejected:STRING[] includesPriorSentence:BOOLEAN leniency
    pleaProcedure:BOOLEAN recommendedPenalty recommendedMinimumMonths:DOUBLE recommendedMaximumMonths:DOUBLE
    recommendedFine:DOUBLE recommendedProbation:BOOLEAN""",
)
EVENT = _define_parts("Event", f"type trigger status negated:BOOLEAN section confidence:DOUBLE {_SPAN}")
ARGUMENT = _define_parts("Argument", f"type text number:DOUBLE time approximate:BOOLEAN partyId {_SPAN}")
ISSUE = _define_parts("Issue", "topic state")
POSITION = _define_parts("Position", f"speaker stance text {_SPAN}")
EVENT_TYPE = _define_nodes("EventType", "name labelZh labelEn")
CHARGE = _define_nodes("Charge", "name")
CIRCUMSTANCE = _define_nodes("Circumstance", "name")
COURT = _define_nodes("Court", "name")
DRUG = _define_nodes("Drug", "name")
PROVISION = _define_nodes("Provision", "name law article")
FEATURE = _define_nodes("Feature", "key documentCount:INT64")

_ROLE = f"role eventId confidence:DOUBLE {_SPAN}"

HAS_PARTY = _define_edges(JUDGMENT, "HAS_PARTY", PARTY)
HAS_EVENT = _define_edges(JUDGMENT, "HAS_EVENT", EVENT)
HAS_MENTION = _define_edges(JUDGMENT, "HAS_MENTION", ARGUMENT)
# By the tables of the parent and of the argument.
HAS_ARGUMENT = {
    (source, target): _define_edges(source, "HAS_ARGUMENT", target, _ROLE)
    for source, target in ((EVENT, PARTY), (EVENT, ARGUMENT), (PARTY, ARGUMENT), (ARGUMENT, ARGUMENT))
}
INSTANCE_OF = _define_edges(EVENT, "INSTANCE_OF", EVENT_TYPE)
SUBTYPE_OF = _define_edges(EVENT_TYPE, "SUBTYPE_OF", EVENT_TYPE)
CONVICTED_OF = _define_edges(PARTY, "CONVICTED_OF", CHARGE, "amount:DOUBLE penalty months:DOUBLE fine:DOUBLE")
INVOLVES_DRUG = _define_edges(PARTY, "INVOLVES_DRUG", DRUG, "charge grams:DOUBLE")
HAS_CIRCUMSTANCE = _define_edges(PARTY, "HAS_CIRCUMSTANCE", CIRCUMSTANCE, "accepted:BOOLEAN")
CONVICTS_OF = _define_edges(JUDGMENT, "CONVICTS_OF", CHARGE)
CITES = _define_edges(JUDGMENT, "CITES", PROVISION, "paragraphs:INT64[]")
DECIDED_BY = _define_edges(JUDGMENT, "DECIDED_BY", COURT)
RAISES = _define_edges(JUDGMENT, "RAISES", ISSUE)
HAS_POSITION = _define_edges(ISSUE, "HAS_POSITION", POSITION)
HAS_FINDING = _define_edges(ISSUE, "HAS_FINDING", POSITION)
REVIEWS = _define_edges(JUDGMENT, "REVIEWS", JUDGMENT, "outcome")
HAS_FEATURE = _define_edges(JUDGMENT, "HAS_FEATURE", FEATURE, "weight:DOUBLE")

OWNED_TABLES = (JUDGMENT, PARTY, EVENT, ARGUMENT, ISSUE, POSITION)
# A node in these tables exists while an edge points to it.
REFERENCED_TABLES = (CHARGE, CIRCUMSTANCE, COURT, DRUG, PROVISION)
NODE_TABLES = (*OWNED_TABLES, *REFERENCED_TABLES, FEATURE, EVENT_TYPE)
EDGE_TABLES = (
    HAS_PARTY,
    HAS_EVENT,
    HAS_MENTION,
    *HAS_ARGUMENT.values(),
    INSTANCE_OF,
    SUBTYPE_OF,
    CONVICTED_OF,
    INVOLVES_DRUG,
    HAS_CIRCUMSTANCE,
    CONVICTS_OF,
    CITES,
    DECIDED_BY,
    RAISES,
    HAS_POSITION,
    HAS_FINDING,
    REVIEWS,
    HAS_FEATURE,
)
