// Thefts of at least a sum where the same defendant surrendered and made restitution.
// $amount: number = 2000; The smallest sum, in yuan.
// $top: count = 100; The number of rows.
MATCH (p:Party)-[c:CONVICTED_OF]->(:Charge {name: '盗窃罪'})
WHERE c.amount >= $amount AND 'surrender' IN p.found AND 'restitution' IN p.found
WITH p, c
MATCH (j:Judgment)-[:HAS_PARTY]->(p)
WHERE j.finality <> 'reversed' AND j.copyKey = j.id
RETURN j.caseNumber AS caseNumber, p.name AS defendant, c.amount AS amount, c.penalty AS penalty, c.months AS months,
       p.probationMonths AS probationMonths, j.id AS id
ORDER BY amount DESC, id, defendant
LIMIT $top
