// The number of judgments that have each feature in $keys.
UNWIND $keys AS key
MATCH (f:Feature {key: key})
RETURN key, f.documentCount AS documentCount
