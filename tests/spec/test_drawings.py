"""Graphs that were drawn in an editor: their arrowheads, groups and labels."""

import pytest

from hypotest import InputError
from tests.support.specs import load

pytestmark = pytest.mark.usefixtures("work")


def graph_of(**hypothesis):
    graph = load({"hypotheses": {"h": hypothesis}}).hypotheses[0].graph
    return graph.parents


def graphml(body):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<key for="node" id="n" yfiles.type="nodegraphics"/>
<key for="edge" id="e" yfiles.type="edgegraphics"/>
<graph edgedefault="directed">{body}</graph></graphml>"""


def node(name, label):
    shape = f"<y:ShapeNode><y:NodeLabel>{label}</y:NodeLabel></y:ShapeNode>"
    return f'<node id="{name}"><data key="n">{shape}</data></node>'


def edge(source, target, heads=("none", "standard")):
    line = '<y:ArcEdge><y:Arrows source="{}" target="{}"/></y:ArcEdge>'.format(*heads)
    return f'<edge source="{source}" target="{target}"><data key="e">{line}</data></edge>'


def gml(graphics, more=""):
    nodes = 'node [ id 0 label "A" ] node [ id 1 label "B" ]'
    return f"graph [ directed 1 {nodes} {more} edge [ source 0 target 1 graphics [ {graphics} ] ] ]"


PAIR = node("n0", "A") + node("n1", "B")
INNER = node("n1::n0", "B") + node("n1::n1", "C") + edge("n1::n1", "n1::n0")


def group(kind):
    return f'<node id="n1" {kind}><graph edgedefault="directed">{INNER}</graph></node>'


@pytest.mark.parametrize(
    ("text", "dag"),
    [
        (graphml(PAIR + edge("n0", "n1")), "A -> B"),
        (graphml(PAIR + edge("n0", "n1", ("delta", "none"))), "A <- B"),
        (graphml(PAIR + edge("n0", "n1", ("standard", "standard"))), "A <-> B"),
        (gml('arrow "both"'), "A <-> B"),
        (gml('arrow "first"'), "A <- B"),
        (gml('arrow "last"', 'node [ id 2 label "Group 1" isGroup 1 ]'), "A -> B"),
        (gml('sourceArrow "standard" targetArrow "standard"'), "A <-> B"),
        *(
            (graphml(node("n0", "A") + group(kind) + edge("n0", "n1::n0")), "A -> B <- C")
            for kind in ('yfiles.foldertype="group"', 'yfiles.foldertype="folder"', "")
        ),
    ],
    ids=range(10),
)
def test_a_drawing_is_read_as_it_looks(work, text, dag):
    assert graph_of(dag_file=str(work.write("g.txt", text))) == graph_of(dag=dag)


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        (graphml(node("n0", "A") + group("") + edge("n0", "n1")), "drawn to a group"),
        (gml("", "node [ id 2 isGroup 1 ] edge [ source 0 target 2 ]"), "drawn to a group"),
        (graphml(PAIR + edge("n0", "n1", ("none", "none"))), "not an edge of a DAG"),
    ],
    ids=range(3),
)
def test_what_has_no_one_meaning_is_refused(work, text, fragment):
    with pytest.raises(InputError, match=fragment):
        graph_of(dag_file=str(work.write("g.txt", text)))
