// First-instance custodial sentences for drunk driving, by band of blood alcohol.
// $width: count = 40; The width of a band, in mg/100 ml.
MATCH (p:Party)-[c:CONVICTED_OF]->(:Charge {name: '危险驾驶罪'})
WHERE p.bloodAlcohol IS NOT NULL AND c.months IS NOT NULL
WITH p, c
MATCH (j:Judgment)-[:HAS_PARTY]->(p)
WHERE j.instance = 'first' AND j.finality IN ['final', 'unknown'] AND j.copyKey = j.id
RETURN floor(p.bloodAlcohol / $width) * $width AS alcoholFrom, count(*) AS defendants,
       round(avg(c.months), 2) AS meanMonths, count(p.probationMonths) AS withProbation, round(avg(c.fine), 0) AS meanFine
ORDER BY alcoholFrom
