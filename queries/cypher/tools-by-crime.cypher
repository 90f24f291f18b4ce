// The weapons, tools and vehicles that courts found were used, by type of crime.
// $top: count = 20; The number of rows.
MATCH (j:Judgment)-[:HAS_EVENT]->(e:Event)-[r:HAS_ARGUMENT]->(tool:Argument)
WHERE r.role = 'tool' AND e.status = 'found' AND NOT e.negated AND j.copyKey = j.id
RETURN e.type AS type, tool.text AS tool, count(DISTINCT j.id) AS judgments
ORDER BY judgments DESC, type, tool
LIMIT $top
