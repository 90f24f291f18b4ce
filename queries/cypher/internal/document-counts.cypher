// The number of judgments that have each feature in $keys.
UNWIND $keys AS key
MATCH (f:Feature {key: key})
// One row, because the Neo4j driver takes longer over a row than over a list item.
RETURN collect(key) AS keys, collect(f.documentCount) AS documentCounts
