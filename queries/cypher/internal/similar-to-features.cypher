// The judgments most similar to a text that is not stored.
// $features is a list of {key, weight}, where the weight includes the IDF, and $keys lists their keys.
// Without the redundant test against $keys, Ladybug would scan every HAS_FEATURE edge.
UNWIND $features AS feature
MATCH (f:Feature)<-[shared:HAS_FEATURE]-(other)
WHERE f.key IN $keys AND f.key = feature.key
// Neo4j would check a label, or read a grouping property, once for each edge.
WITH other, round(sum(shared.weight * feature.weight), 6) AS score
WITH other.id AS id, score
ORDER BY score DESC, id
LIMIT $top
RETURN collect(id) AS ids, collect(score) AS scores
