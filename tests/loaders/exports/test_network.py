import io

import networkx

from loaders.exports.network import write_graphml


def test_graphml_keeps_values_and_their_types():
    name, text = 'Court:"甲"\t<&>\n', "第一行\r\n第二行]]>"
    attributes = {"text": text, "count": 3, "months": 1.5, "negated": False}
    graph = networkx.MultiDiGraph()
    graph.add_node(name, id="reserved", found=["surrender", "confession"], **attributes)
    graph.add_edge(name, "Charge:盗窃罪", 7, count=0.25, paragraphs=[1, 3])
    stream = io.BytesIO()
    write_graphml(graph, stream)
    parsed = networkx.parse_graphml(stream.getvalue().decode(), force_multigraph=True)
    assert parsed.nodes[name] == {"found": "surrender|confession", **attributes}
    assert [type(parsed.nodes[name][key]) for key in attributes] == [str, int, float, bool]
    assert list(parsed.edges(keys=True, data=True)) == [
        (name, "Charge:盗窃罪", 7, {"count": 0.25, "paragraphs": "1|3"})
    ]
