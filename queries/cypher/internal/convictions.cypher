// Each conviction for one of $charges, or for any charge if $anyCharge, with the charge's own sentence.
MATCH (j:Judgment)-[:HAS_PARTY]->(p:Party)-[c:CONVICTED_OF]->(charge:Charge)
WHERE ($anyCharge OR charge.name IN $charges) AND j.copyKey = j.id AND coalesce(j.instance, '') <> 'enforcement'
RETURN j.id AS judgmentId, j.finality AS finality, p.id AS partyId, charge.name AS charge,
       c.penalty AS penalty, c.months AS months, c.fine AS fine, p.probationMonths AS probationMonths
