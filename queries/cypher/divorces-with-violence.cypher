// Divorces granted where the court found domestic violence.
// $top: count = 100; The number of rows.
MATCH (j:Judgment)-[:HAS_EVENT]->(e:Event)
WHERE j.divorceGranted AND e.type = 'DomesticViolence' AND e.status = 'found' AND NOT e.negated
  AND j.finality <> 'reversed' AND j.copyKey = j.id
RETURN j.caseNumber AS caseNumber, j.court AS court, j.date AS date, count(e) AS findings, j.id AS id
ORDER BY caseNumber, id
LIMIT $top
