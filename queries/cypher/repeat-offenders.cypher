// Defendants with an earlier conviction, and whether the court found them recidivists (累犯).
// $top: count = 100; The number of rows.
MATCH (j:Judgment)-[:HAS_PARTY]->(p:Party)
WHERE ('priorConviction' IN p.found OR 'recidivist' IN p.found) AND j.finality <> 'reversed' AND j.copyKey = j.id
RETURN j.caseNumber AS caseNumber, p.name AS defendant, p.charges AS charges, 'recidivist' IN p.found AS recidivist,
       p.penalty AS penalty, p.months AS months, j.id AS id
ORDER BY caseNumber, id, defendant
LIMIT $top
