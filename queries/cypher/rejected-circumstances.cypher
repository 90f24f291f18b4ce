// How often courts find and reject each sentencing circumstance.
// $top: count = 100; The number of rows.
MATCH (j:Judgment)-[:HAS_PARTY]->(:Party)-[h:HAS_CIRCUMSTANCE]->(c:Circumstance)
WHERE j.finality <> 'reversed' AND j.copyKey = j.id
RETURN c.name AS circumstance, count(CASE WHEN h.accepted THEN 1 END) AS found,
       count(CASE WHEN NOT h.accepted THEN 1 END) AS rejected
ORDER BY rejected DESC, found DESC, circumstance
LIMIT $top
