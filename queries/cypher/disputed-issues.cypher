// What the sides of civil cases dispute most often.
MATCH (j:Judgment)-[:RAISES]->(i:Issue)
WHERE j.copyKey = j.id
RETURN i.topic AS topic, count(*) AS raised, count(CASE WHEN i.state = 'disputed' THEN 1 END) AS disputed
ORDER BY disputed DESC, raised DESC, topic
