// The outcomes of appeals, retrials and reviews, by court.
// $top: count = 100; The number of rows.
MATCH (j:Judgment)
WHERE j.disposition IS NOT NULL AND j.instance <> 'enforcement' AND j.copyKey = j.id
RETURN j.court AS court, j.instance AS instance, j.disposition AS disposition, count(*) AS judgments
ORDER BY judgments DESC, court, instance, disposition
LIMIT $top
