// First-instance prison terms for a charge, by the order of magnitude of the sum.
// $charge: text = 盗窃罪; The charge as verdicts name it.
MATCH (p:Party)-[c:CONVICTED_OF]->(:Charge {name: $charge})
WHERE c.amount >= 1 AND c.months IS NOT NULL
WITH p, c
MATCH (j:Judgment)-[:HAS_PARTY]->(p)
WHERE j.instance = 'first' AND j.finality IN ['final', 'unknown'] AND j.copyKey = j.id
RETURN 10.0 ^ floor(log10(c.amount)) AS amountFrom, c.penalty AS penalty, count(*) AS defendants,
       round(avg(c.months), 2) AS meanMonths, count(p.probationMonths) AS withProbation
ORDER BY amountFrom, penalty
