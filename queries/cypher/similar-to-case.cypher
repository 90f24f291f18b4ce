// The judgments most similar to a stored one, with the features that they share.
// $id: text; The judgment's id.
// $top: count = 10; The number of rows.
MATCH (j:Judgment)
WITH count(j.knowledgeBaseId) AS total
MATCH (given:Judgment {id: $id})-[own:HAS_FEATURE]->(f:Feature)<-[shared:HAS_FEATURE]-(other:Judgment)
// A feature is followed only if it is rare for its weight, which bounds the work at any size of graph.
WHERE f.documentCount <= 1000 + 100000 * own.weight * own.weight
WITH other, given.caseKey AS caseKey, collect(f.key) AS sharedFeatures,
     round(sum(own.weight * shared.weight * sqrt(log10(1 + 1.0 * total / f.documentCount))), 6) AS score
WHERE other.caseKey <> caseKey AND other.finality <> 'reversed'
RETURN other.id AS id, score, other.caseNumber AS caseNumber, other.court AS court, other.date AS date, sharedFeatures
ORDER BY score DESC, id
LIMIT $top
