// The events of a type, abstract or not, or of a type under it. Denied events are left out.
// $type: text = PropertyInfringement; The type's name in the ontology, or its Chinese label.
// $top: count = 100; The number of rows.
MATCH (type:EventType)-[:SUBTYPE_OF*0..8]->(ancestor:EventType)
WHERE ancestor.name = $type OR ancestor.labelZh = $type
MATCH (j:Judgment)-[:HAS_EVENT]->(e:Event)-[:INSTANCE_OF]->(type)
WHERE NOT e.negated
RETURN j.caseNumber AS caseNumber, type.name AS type, e.trigger AS trigger, e.status AS status,
       e.startOffset AS startOffset, j.id AS id
ORDER BY caseNumber, id, startOffset, type
LIMIT $top
