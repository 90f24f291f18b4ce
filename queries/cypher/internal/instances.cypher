// The sentenced or acquitted defendants of each case that has several judgments.
// A case's key is the id of one of its judgments.
MATCH (member:Judgment)
WHERE member.caseKey <> member.id AND member.copyKey = member.id
UNWIND [member.id, member.caseKey] AS id
WITH DISTINCT id
MATCH (j:Judgment)-[:HAS_PARTY]->(p:Party)
WHERE j.id = id AND p.penalty IS NOT NULL AND j.copyKey = j.id AND coalesce(j.instance, '') <> 'enforcement'
RETURN j.caseKey AS caseKey, j.id AS judgmentId, j.date AS date, j.instance AS instance,
       j.disposition AS disposition, p.id AS partyId, p.name AS name
