// The number of judgments that convict of each charge, by year.
// $top: count = 100; The number of rows.
MATCH (j:Judgment)-[:CONVICTS_OF]->(c:Charge)
WHERE j.date IS NOT NULL AND j.copyKey = j.id
RETURN left(j.date, 4) AS year, c.name AS charge, count(*) AS judgments
ORDER BY year DESC, judgments DESC, charge
LIMIT $top
