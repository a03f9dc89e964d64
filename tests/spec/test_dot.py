import numpy as np
import pygraphviz
import pytest

from hypotest.spec.graphs.dot import DotReader
from hypotest.spec.graphs.syntax import GraphSyntaxError


def read(text):
    sketch = DotReader(text).read()
    assert not sketch.faults
    return sketch


@pytest.mark.parametrize(
    ("body", "directed", "bidirected"),
    [
        ('A [label="B"]; A -> B', "AB", ""),
        ("A -> B [dir=both]; A -> B", "AB", "AB"),
        ("A -> B [dir=back]", "BA", ""),
        ("subgraph cluster_x { label=x; A -> B; subgraph { B -> C } }", "AB BC", ""),
        ("subgraph { edge [dir=both] A -> B } B -> C", "BC", "AB"),
        ("A -> B; edge [dir=both]; B -> C", "AB", "BC"),
        ("{rank=same; A B} -> C", "AC BC", ""),
        ("A, B -> C:port:n", "AC BC", ""),
        ('/* C -> A */ "A" -> B // B -> C\n# B -> C\n', "AB", ""),
        ("A [label=<<b>x</b> &gt; y>]; NODE [shape=box]; rankdir=LR; A -> B", "AB", ""),
    ],
)
def test_edges(body, directed, bidirected):
    sketch = read(f"digraph G {{ {body} }}")
    assert set(map("".join, sketch.directed)) == set(directed.split())
    assert set(map("".join, sketch.bidirected)) == set(bidirected.split())


def test_a_strict_graph_merges_repeated_edges():
    sketch = read("strict digraph { A -> B; A -> B [dir=both] }")
    assert (list(sketch.directed), list(sketch.bidirected)) == ([], [("A", "B")])


def test_hidden_nodes():
    assert read("digraph { U [latent=true]; {node [latent=true] V} U -> A }").latent == {"U", "V"}


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        ("digraph { A -> B [dir=none] }", "no direction"),
        ("digraph { edge [style=invis]; A -> B }", "style=invis"),
        ("digraph { A -> B [arrowhead=none] }", "without its arrowhead"),
        ("graph { A -- B }", "not a DAG"),
        ("digraph { A -> B } digraph { B -> A }", "one graph a file"),
        ("digraph {\n A -> ; B }", "g.dot:2:7"),
    ],
)
def test_faults(work, text, fragment):
    work.write("g.dot", text)
    spec = {"observed": ["A", "B"], "hypotheses": {"h": {"dag_file": "g.dot"}}}
    work.run("validate", work.write("spec.yaml", spec)).assert_error(fragment)


def random_body(rng, depth):
    def term():
        if depth and rng.random() < 0.3:
            opening = rng.choice(["", "subgraph ", f"subgraph s{depth}{rng.integers(1000)} "])
            return f"{opening}{{ n{rng.integers(9)}; {random_body(rng, depth - 1)} }}"
        return rng.choice(["n{}", '"n{}"', "n{}:p", '"n" + "{}"']).format(rng.integers(9))

    chains = (" -> ".join(term() for _ in range(rng.integers(1, 4))) for _ in range(3))
    return "".join(c + rng.choice(["", " [color=red]"]) + rng.choice([";", "\n"]) for c in chains)


@pytest.mark.parametrize("seed", range(40))
def test_random_files_read_as_graphviz_reads_them(seed):
    text = f"digraph {{ {random_body(np.random.default_rng(seed), 2)} }}"
    theirs, ours = pygraphviz.AGraph(string=text), read(text)
    assert set(ours.nodes) == set(map(str, theirs.nodes()))
    assert set(ours.directed) == {(str(tail), str(head)) for tail, head in theirs.edges()}


def test_reopened_subgraphs_count_towards_the_edge_limit():
    nodes = " ".join(f"n{i}" for i in range(400))
    with pytest.raises(GraphSyntaxError, match="limit of 100,000 edges"):
        read(f"digraph {{ subgraph s {{ {nodes} }} subgraph s {{}} -> subgraph s {{}} }}")
