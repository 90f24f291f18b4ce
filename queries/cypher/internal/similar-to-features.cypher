// The judgments most similar to a text that is not stored.
// $features is a list of {key, weight}, where the weight includes the IDF, and $keys lists their keys.
// The edges are collected before the weights are joined: Ladybug would otherwise scan every HAS_FEATURE edge.
MATCH (f:Feature)<-[shared:HAS_FEATURE]-(other:Judgment)
WHERE f.key IN $keys
WITH f.key AS key, collect({id: other.id, weight: shared.weight}) AS postings
UNWIND $features AS feature
WITH key, postings, feature
WHERE feature.key = key
UNWIND postings AS posting
RETURN posting.id AS id, round(sum(posting.weight * feature.weight), 6) AS score
ORDER BY score DESC, id
LIMIT $top
