// One judgment's dated events, in order.
// $id: text; The judgment's id or case number.
MATCH (j:Judgment)-[:HAS_EVENT]->(e:Event)-[r:HAS_ARGUMENT]->(t:Argument)
WHERE (j.id = $id OR j.caseNumber = $id) AND t.time IS NOT NULL AND NOT e.negated
RETURN DISTINCT t.time AS time, e.type AS type, e.trigger AS trigger, r.role AS role, e.status AS status
ORDER BY time, type, trigger, role, status
