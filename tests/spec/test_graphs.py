import pytest

from hypotest import InputError
from tests.support.specs import graph_of, load

DAGITTY_EXPORT = """dag {
bb="0,0,1,1"
"blood pressure" [outcome,pos="1.4,1.6"]
U [latent,pos="-0.1,2"]
größe [exposure,pos="-2.2,1.5"]
U -> "blood pressure"
U -> größe [pos="1,1"]
größe -> "blood pressure"
}
"""


def edges(text, observed, latent=()):
    return {tail + head for tail, head in graph_of(text, observed, latent).edges}


def message(text, observed="ABC", latent=()):
    with pytest.raises(InputError) as caught:
        graph_of(text, observed, latent)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A -> B -> C -> D", "AB BC CD"),
        ("A -> B <- C; D", "AB CB"),
        ("{A B} -> {C D}", "AC AD BC BD"),
        ("{A, B} -> C\nD", "AC BC"),
        ("A->B  # C -> A\nC->D", "AB CD"),
        ("dag { A -> B C -> D }", "AB CD"),
        ("# comment\ndag\n{\nA -> B, C -> D\n}", "AB CD"),
        ("A -> {B -> C}; D", "AB AC BC"),
        ("A ->\n  {B\n   C}\nD", "AB AC"),
        ("A → B ← C; D", "AB CB"),
        ("A -> B [beta=-0.3]; \"C\" -> 'D'", "AB CD"),
        ("A B C D", ""),
        (["A -> B", "C -> D"], "AB CD"),
        ("digraph { A -> B; C -> D [dir=back] }", "AB DC"),
    ],
)
def test_edges(text, expected):
    assert edges(text, "ABCD") == set(expected.split())


def test_dagittys_export():
    graph = graph_of(DAGITTY_EXPORT, ["blood pressure", "größe"])
    assert graph.hidden == {"U"}
    assert graph.parents["blood pressure"] == ["U", "größe"]


@pytest.mark.parametrize("flag", ["latent", "unobserved", "l", "u"])
def test_hidden_flags(flag):
    assert graph_of(f"U [{flag}]; U -> {{A B}}", "AB").hidden == {"U"}


def test_a_list_on_an_edge_belongs_to_the_edge():
    assert not graph_of("A -> B [latent]", "AB").hidden


def test_each_bidirected_edge_has_its_own_hidden_parent():
    graph = graph_of("A <-> B <-> C <-> A; A -> B; B <-> A", "ABC")
    assert sorted("".join(graph.children[node]) for node in graph.hidden) == ["AB", "AC", "BC"]
    assert ("A", "B") in graph.edges


def test_a_name_cannot_collide_with_a_bidirected_edges_parent():
    graph = graph_of('A <-> B; "A <-> B"', ["A", "B", "A <-> B"])
    assert graph.children["A <-> B"] == []


def test_a_hyphenated_name_stays_whole():
    assert edges("covid-19->C", ["covid-19", "C"]) == {"covid-19C"}
    assert "'covid-19' is neither" in message("covid-19 -> C; covid; 19", ["covid", "19", "C"])


@pytest.mark.parametrize(
    "text", ["blood pressure -> C", "C -> blood pressure", "{blood pressure} -> C"]
)
@pytest.mark.parametrize("more", [[], ["blood", "pressure"]])
def test_an_unquoted_name_is_never_split(text, more):
    assert '"blood pressure"' in message(text, ["blood pressure", "C", *more])


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        *((f"{kind} {{ A -> B -> C }}", "not a DAG") for kind in ("pdag", "mag", "pag", "graph")),
        *(
            (f"A {arrow} B; C", "not an edge of a DAG")
            for arrow in ("--", "@->", "<-@", "@-@", "-->")
        ),
        ("A -> B; C [selected]", "both observed and [selected]"),
        ("A -> B -> C -> A", "cycle: A -> B -> C -> A"),
        ("A -> A; B; C", "cycle: A -> A"),
        ("A <-> A; B; C", "to itself"),
        ("a -> B -> C", "Did you mean 'A'?"),
        ("Hidden -> {A B C}", "`latent: [Hidden]`"),
        ("A [latent]; B; C", "both observed and marked [latent]"),
        ("A -> B", "leaves out the observed C"),
        ("A -> B, C", "{B C}"),
        ("A -> {B C", "expected '}'"),
        ("A -> B -> ; C", "expected a node name"),
        ("A -> {}; B; C", "empty side"),
        ("A = B; C", "not part of a graph"),
        ("A -> “B”; C", "straight double quotes"),
        ("dag { A -> B } C", "after the graph's closing"),
        ("A -> B [dir=both]; C", "belongs to DOT"),
    ],
)
def test_faults(text, fragment):
    assert fragment in message(text)


def test_a_node_cannot_be_observed_and_latent():
    assert "'A' is both observed and latent" in message("A -> B -> C", latent="A")


@pytest.mark.parametrize(
    ("dag", "place"),
    [
        ("|\n      A -> B\n      B -> Q", "6:12"),
        ("A -> B -> Q", "4:20"),
        ("'A -> B -> Q'", "4:21"),
        ('"A -> B\\nB -> Q"', "4:24"),
        ("\n    - A -> B\n    - B -> Q", "6:12"),
    ],
)
def test_faults_point_into_the_yaml(dag, place):
    with pytest.raises(InputError, match=f"^spec.yaml:{place}: 'Q'"):
        load(f"observed: [A, B]\nhypotheses:\n  h:\n    dag: {dag}\n")


def test_a_comment_in_folded_text_cannot_swallow_edges():
    with pytest.raises(InputError, match=r"Write `dag: \|`"):
        load("observed: [A, B]\nhypotheses:\n  h:\n    dag: >\n      A; B # so\n      A -> B\n")


def test_a_graph_file_is_relative_to_the_spec_and_has_its_own_places(work):
    work.write("in/spec.yaml", {"observed": ["A", "B"], "hypotheses": {"h": {"dag_file": "g.txt"}}})
    work.write("in/g.txt", "\ufeffdag {\r\nA -> B\r\n}\r\n")
    assert work.run("validate", "in").code == 0
    work.write("in/g.txt", "A -> B\nB -- A\n")
    work.run("validate", "in").assert_error("g.txt:2:3")


@pytest.mark.parametrize("text", ["", "U [latent]"])
def test_a_graph_with_nothing_observed_is_refused(work, text):
    work.write("g.txt", text)
    path = work.write("s.yaml", "hypotheses: {h: {dag_file: g.txt}}")
    work.run("validate", path).assert_error("0 nodes not marked latent")
