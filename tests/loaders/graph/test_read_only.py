import pytest

from loaders.graph.read_only import parse_read_query
from ontology.errors import KnowledgeBaseError


@pytest.mark.parametrize(
    "cypher",
    [
        "",
        "MATCH (n) DETACH DELETE n",
        "match (j:Judgment) set j.court = 'x'",
        "COPY (MATCH (j:Judgment) RETURN j.id) TO 'out.csv'",
        "EXPORT DATABASE 'out'",
        "WITH 1 AS a LOAD FROM 'in.csv' RETURN *",
        "MATCH (j) WHERE j.amount < 1e5LOAD FROM 'in.csv' RETURN *",
        "WITH 1 AS a CALL read_csv_serial('in.csv') RETURN *",
        "RETURN 1; CHECKPOINT",
        "/* comment */ CHECKPOINT",
        "EXPLAIN CHECKPOINT",
        "RETURN 'unclosed",
        "RETURN '\\u0027'",
    ],
)
def test_statement_is_refused(cypher):
    with pytest.raises(KnowledgeBaseError):
        parse_read_query(cypher)


@pytest.mark.parametrize(
    ("cypher", "expected_names"),
    [
        ("// Don't DELETE; $comment\nMATCH (j {id: $id}) RETURN j LIMIT $top;\n", {"id", "top"}),
        ('RETURN \'CREATE; // $text\' AS `set`, "it\\"s" AS offset', set()),
        ("CALL { MATCH (j:Judgment) RETURN j } RETURN j, $load", {"load"}),
    ],
)
def test_statement_is_accepted(cypher, expected_names):
    statement, names = parse_read_query(cypher)
    assert names == expected_names
    assert "Don't" not in statement
