// The provisions that courts apply together with a given article.
// $article: text = 264; The article, such as 264 or 133-1.
// $law: text = 中华人民共和国刑法; The law's name, or its end.
// $top: count = 20; The number of rows.
MATCH (given:Provision)<-[:CITES]-(j:Judgment)
WHERE given.article = $article AND given.law ENDS WITH $law AND j.copyKey = j.id
WITH DISTINCT j
MATCH (j)-[:CITES]->(other:Provision)
WITH other, count(*) AS judgments
WHERE NOT (other.article = $article AND other.law ENDS WITH $law)
RETURN other.name AS provision, judgments
ORDER BY judgments DESC, provision
LIMIT $top
