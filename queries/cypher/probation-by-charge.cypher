// For each charge, how many first-instance defendants with a term got probation.
// $top: count = 20; The number of rows.
MATCH (j:Judgment)-[:HAS_PARTY]->(p:Party)-[c:CONVICTED_OF]->(charge:Charge)
WHERE c.months IS NOT NULL AND j.instance = 'first' AND j.finality IN ['final', 'unknown'] AND j.copyKey = j.id
WITH charge.name AS name, count(*) AS defendants, count(p.probationMonths) AS withProbation
RETURN name AS charge, defendants, withProbation, round(100.0 * withProbation / defendants, 1) AS percentage
ORDER BY defendants DESC, charge
LIMIT $top
