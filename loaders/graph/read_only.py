"""The check that a Cypher statement only reads the graph.

Both engines run queries read-only, but that mode still allows statements that read or write files.
"""

import re

from ontology.errors import KnowledgeBaseError

_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n]*|/\*.*?\*/)
    | '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | `[^`]*`
    | \$\w+ | [A-Za-z0-9_]+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_FIRST_KEYWORDS = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL")
_FORBIDDEN_KEYWORDS = (
    *("CREATE", "INSERT", "MERGE", "SET", "DELETE", "REMOVE", "FOREACH", "DROP", "ALTER"),
    *("LOAD", "COPY", "EXPORT", "IMPORT", "INSTALL", "ATTACH", "USE", "CALL", "APOC", "`APOC`"),
)


def parse_read_query(cypher: str) -> tuple[str, set[str]]:
    """Return `cypher` without comments, and its parameters' names. Raise unless it is one reading statement."""
    if re.search(r"\\[uU]", cypher):
        # Neo4j expands these escapes before it parses, so one could stand for a quotation mark.
        raise KnowledgeBaseError("The query has a \\u escape. Write the character itself, or pass it as a parameter.")
    statement = _TOKEN.sub(lambda match: re.sub(r".", " ", match[0]) if match["comment"] else match[0], cypher)
    statement = statement.rstrip().removesuffix(";")
    tokens = [match[0] for match in _TOKEN.finditer(statement)]
    words = [token.upper() for token in tokens]
    if not words:
        raise KnowledgeBaseError("The query is empty. Try: MATCH (j:Judgment) RETURN count(j) AS n")
    if ";" in words:
        raise KnowledgeBaseError("The query has several statements. Run them one at a time.")
    for word, next_word in zip(words, [*words[1:], ""], strict=True):
        is_subquery = word == "CALL" and next_word in ("{", "(")
        # A keyword needs no space after a number, as in 1e5LOAD.
        is_forbidden = word.endswith(_FORBIDDEN_KEYWORDS) if word[0].isdigit() else word in _FORBIDDEN_KEYWORDS
        if is_forbidden and not is_subquery:
            raise KnowledgeBaseError(
                f"Queries are read-only, so {word} is not allowed. Change the graph with `kb ingest` or `kb remove`."
            )
    if "'" in words or '"' in words or "`" in words:
        raise KnowledgeBaseError("The query has a quotation mark that is never closed.")
    first_index = 1 if words[0] in ("EXPLAIN", "PROFILE") and len(words) > 1 else 0
    if words[first_index] not in _FIRST_KEYWORDS:
        raise KnowledgeBaseError(
            f"The query starts with {tokens[first_index]}. Start it with MATCH, UNWIND, WITH or RETURN."
        )
    return statement, {token[1:] for token in tokens if token.startswith("$") and len(token) > 1}
