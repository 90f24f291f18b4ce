// What the collection holds, for each court. Copies of a judgment count once.
MATCH (j:Judgment)
WHERE j.copyKey = j.id
RETURN j.court AS court, j.province AS province, j.courtLevel AS courtLevel, count(*) AS judgments,
       count(CASE WHEN j.guidingCase THEN 1 END) AS guidingCases, min(j.date) AS firstDate, max(j.date) AS lastDate
ORDER BY judgments DESC, court, province, courtLevel
