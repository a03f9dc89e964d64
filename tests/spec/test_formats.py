"""Graphs from other tools, and specs that leave `observed` to their graphs."""

import json

import jsonschema
import networkx as nx
import pandas as pd
import pytest
import yaml

import hypotest
from hypotest import InputError
from tests.support.specs import load

pytestmark = pytest.mark.usefixtures("work")
CHAIN = (("A", "B"), ("B", "C"))


def graph_in(work, name, text, **spec):
    work.write(name, text)
    return load({"hypotheses": {"h": {"dag_file": name}}, **spec}).hypotheses[0].graph


def fault_in(*arguments, **more):
    with pytest.raises(InputError) as caught:
        graph_in(*arguments, **more)
    return str(caught.value)


def confounded():
    graph = nx.DiGraph([*CHAIN, ("U", "A"), ("U", "C")])
    graph.nodes["U"]["observed"] = "no"
    return graph


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.gml", "\n".join(nx.generate_gml(confounded()))),
        ("g.txt", "\n".join(nx.generate_gml(confounded()))),
        ("g.graphml", "\n".join(nx.generate_graphml(confounded()))),
        (
            "g.xml",
            "\n".join(
                nx.generate_graphml(
                    nx.convert_node_labels_to_integers(confounded(), label_attribute="name")
                )
            ),
        ),
        (
            "g.dot",
            'digraph { U [label="Unobserved", observed=no]; A -> B -> C; U -> {A C} }',
        ),
        (
            "g.dot",
            'digraph { A [observed=yes]; {node [observed="no"]; U}; U -> A -> B -> C; U -> C }',
        ),
        ("g.dot", "strict dag { U [latent]; A -> B -> C <- U -> A }"),
        ("g.txt", "strict dag {\nU [latent]\nA -> B -> C <- U -> A }"),
        (
            "g.gv",
            'digraph { 0 [label=A]; 1 [label="B"]; 2 [label=C]; 3 [label=U, latent=true]; '
            "0 -> 1 -> 2; 3 -> {0 2} }",
        ),
    ],
    ids=range(9),
)
def test_formats_that_are_read(work, name, text):
    graph = graph_in(work, name, text)
    assert (graph.edges, graph.hidden) == (tuple(sorted(confounded().edges)), {"U"})


def test_dowhys_inline_gml_and_dagittys_digraph():
    gml = 'graph[directed 1 node[id 0 label "A"] node[id "B" label "B"] edge[source 0 target "B"]]'
    graphs = {"one": {"dag": gml}, "two": {"dag": "digraph { A <-> B; B <- A }"}}
    one, two = (h.graph for h in load({"hypotheses": graphs}).hypotheses)
    assert one.edges == (("A", "B"),)
    assert (len(two.unnamed), ("A", "B") in two.edges) == (1, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.dot", "strict digraph { A -> B; A <-> B }"),
        (
            "g.gml",
            "\n".join(
                nx.generate_gml(nx.MultiDiGraph([("A", "B", {}), ("A", "B", {"dir": "both"})]))
            ),
        ),
    ],
)
def test_an_edge_beside_a_hidden_cause(work, name, text):
    graph = graph_in(work, name, text)
    assert (len(graph.unnamed), ("A", "B") in graph.edges) == (1, True)


def test_a_networkx_graph_in_the_api():
    graph = nx.DiGraph([('a "b"', 2), ("U", 2), ("V", 2)])
    graph.nodes["U"]["latent"], graph.latents = True, {"V"}
    frame = pd.DataFrame({'a "b"': [0, 1], 2: [0, 1]})
    found = hypotest.check({"hypotheses": {"h": {"dag": graph}}}, frame)
    assert (found.details.observed, found["h"].graph.hidden) == (('a "b"', "2"), {"U", "V"})
    with pytest.raises(InputError, match="not an edge of a DAG"):
        hypotest.check({"hypotheses": {"h": {"dag": nx.Graph(CHAIN)}}}, frame)


@pytest.mark.parametrize(
    ("attributes", "edges"),
    [
        ("dir=both, arrowtail=none", (("A", "B"),)),
        ("dir=both, arrowtail=normal, arrowhead=none", (("B", "A"),)),
        ("arrowtail=odot", (("A", "B"),)),
    ],
)
def test_an_edge_in_dot_points_where_it_is_drawn(work, attributes, edges):
    assert graph_in(work, "g.dot", f"digraph {{ A -> B [{attributes}] }}").edges == edges


@pytest.mark.parametrize(
    ("name", "text", "fragment"),
    [
        ("g.csv", "A,B\nB,C\n", "list of edges"),
        ("g.csv", '"from";"to"\n"A";"B"\n', "list of edges"),
        ("g.txt", "A\tB\nC\n", "list of edges"),
        ("g.adjlist", "A B C\nB\nC\n", "list of edges"),
        ("g.txt", "A B C\n", "list of edges"),
        ("g.txt", "A {B C}\nB {C}\n", "list of edges"),
        ("g.dot", "digraph {\nA B\nB C\n}", "list of edges"),
        ("g.dot", "digraph { A -> B -> C [arrowhead=odot] }", "circle"),
        ("g.dot", "digraph { edge [dir=both, arrowtail=dot]; A -> B -> C }", "circle"),
        (
            "g.txt",
            "Graph Nodes:\nA;B;C\n\nGraph Edges:\n1. A --> B\n",
            "Tetrad's text. Graphs are read",
        ),
        ("g.txt", "[A][B|A][C|B]", "bnlearn model string. Graphs are read"),
        (
            "g.bif",
            "network unknown {\n}\nvariable A {\n type discrete [ 2 ] { y, n };\n}",
            "BIF. Graphs are read",
        ),
        ("g.dot", 'digraph { "A " -> B -> C }', "'A ' has a space"),
        ("g.dot", "digraph { n1 [label=A]; n1 -> B -> C }", "a node goes by its ID"),
        ("g.gml", "\n".join(nx.generate_gml(nx.Graph(CHAIN))), "not directed"),
        ("g.gml", "graph [ directed 1 node [", "not readable GML"),
        ("g.graphml", "<graphml><graph>", "not readable GraphML"),
        (
            "g.gml",
            "\n".join(nx.generate_gml(nx.DiGraph([*CHAIN, ("C", "A")]))),
            "g.gml:1:1: the graph has a cycle",
        ),
    ],
    ids=range(18),
)
def test_what_is_not_read_names_its_cause(work, name, text, fragment):
    message = fault_in(work, name, text, observed=list("ABC"))
    assert fragment in message
    assert "latent" not in message


def test_data_and_a_graph_are_a_whole_spec(work):
    work.write("t.csv", "C,other,B,A\n" + "0,5,0,0\n1,5,1,1\n" * 20)
    work.write("g.txt", "dag { U [latent]; A -> B -> C; U -> A; V -> C }")
    spec = {"data": {"file": "t.csv"}, "latent": ["V"], "hypotheses": {"h": {"dag_file": "g.txt"}}}
    assert work.check(spec).spec["observed"] == list("ABC")
    work.check(spec | {"latent": []}).assert_error("no column 'V'", "mark it latent")
    work.check(spec | {"data": {"counts": [[0, 0, 0, 1]]}}).assert_error("`counts` needs it")
    spec["hypotheses"]["short"] = {"dag": "A -> B"}
    work.check(spec).assert_error("leaves out the observed C")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_spec_as_powershell_saves_it(work, encoding):
    text = "title: größe\r\nhypotheses: {h: {dag: A -> B}}\r\n"
    assert work.run("validate", work.write("s.yaml", text.encode(encoding))).code == 0


@pytest.mark.parametrize(
    ("spec", "key"),
    [
        ({"observed": ["A", "B"], "alpha": 2}, "alpha"),
        ({"observed": {"A": {}, "B": {"cut": [1, "x"]}}}, "observed.B.cut[1]"),
        (
            {"hypotheses": {"h": {"dag": "A -> B"}, "two": {"dag": "A -> B -> A"}}},
            "hypotheses.two.dag",
        ),
    ],
)
def test_a_mistake_in_a_mapping_gives_its_key(spec, key):
    with pytest.raises(InputError) as caught:
        hypotest.check({"hypotheses": {"h": {"dag": "A -> B"}}} | spec)
    (mistake,) = caught.value.mistakes
    assert (mistake.key, str(mistake).startswith(f"{key}: ")) == (key, True)


def test_an_editor_accepts_what_a_spec_may_hold(work):
    schema = json.loads(work.run("schema").out)
    # As a YAML 1.2 parser sees them.
    spec = {
        "observed": {"A": {"coarsened": "yes"}, "B": None},
        "ancestors": "yes",
        "resamples": "10_000",
    }
    jsonschema.validate(spec, schema)
    assert load(yaml.safe_dump(spec)).settings.resamples == 10_000
    jsonschema.validate({"hypotheses": {"h": {"dag": "A -> B"}}}, schema)
    for wrong in ({"ancestors": "maybe"}, {"resamples": "many"}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(spec | wrong, schema)
