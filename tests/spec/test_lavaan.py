"""lavaan's syntax. The expected links are those of `parTable` in lavaan 0.7."""

import networkx as nx
import pytest

import hypotest
from hypotest.spec.graphs.networkx_graphs import as_dagitty
from tests.benchmarks.common import generator
from tests.benchmarks.lavaan_syntax import random_model
from tests.support.specs import load

TWO = "F -> a; F -> b; G -> c; G -> d; F <-> G"


def graph_of(text):
    return load({"hypotheses": {"h": {"dag": text}}}).hypotheses[0].graph


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("F =~ a + b; G =~ c + d", TWO),
        ("# two\nF =~ a +  ! first\n  b\n\nG = ~ NA*c\n + l1*d + 0.5*d", TWO),
        ("model <- ' F =~ a + b\n G =~ c + d '", TWO),
        ('F =~ a + equal("G=~d")*b + 0*c; G =~ 1e+0*c + .3?d; a ~ 1; z := l^2; l > 0', TWO),
        ("F =~ a + b; G =~ c + d; F ~~ 0*G", TWO.removesuffix("; F <-> G")),
        ("y + z ~ a + b", "a -> y; a -> z; b -> y; b -> z; a <-> b; y <-> z"),
        ("m ~ a; y ~ m; z ~ a", "a -> m; m -> y; a -> z; y <-> z"),
        ("y ~ a + b + c; a ~~ a", "a -> y; b -> y; c -> y; b <-> c"),
        ("y ~ a + b + c; a ~~ b", "a -> y; b -> y; c -> y; a <-> b"),
        ("F =~ a + b; y ~ F + x", "F -> a; F -> b; F -> y; x -> y"),
        ("F =~ a + b; F + y ~ x", "F -> a; F -> b; x -> F; x -> y; F <-> y"),
        ("F =~ a; G =~ b; H =~ F + G; K =~ c", "F -> a; G -> b; H -> F; H -> G; K -> c; H <-> K"),
        ("F =~ a + b; a ~ 0*F", "F -> a; F -> b"),
    ],
)
def test_the_links_are_those_of_sem(text, links):
    assert set(map(str, graph_of(text).drawn_edges)) == set(links.split("; "))


@pytest.mark.parametrize("seed", range(20))
def test_a_graph_reads_back_from_its_statements(seed):
    graph = graph_of(random_model(generator("lavaan", seed)))
    assert graph_of(graph.statements()) == graph


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("F =~ a + b\n      G <~ c + d", "5:9: a composite"),
        ("F =~ a + c(1, 2)*b", "4:16: 'c()' gives values for several groups"),
        ("F =~ a + rv('s')*b", "4:16: 'rv()' is a modifier that is not read"),
        ("level: 1\n      F =~ a + b", "4:7: models of several groups or levels"),
        ("y ~ a + a:b", "4:15: the interaction 'a:b'"),
        ('efa("e")*F =~ a + b', "4:7: an exploratory block"),
        ("F =~ a b + c", "4:12: 'a b' is not a name"),
        ("F =~ a + + c", "4:14: a name is missing"),
        ("F =~ a + b G =~ c", "4:20: each statement needs one of"),
        ("a ~ b\n      b ~ a", "5:11: the graph has a cycle"),
        ("F =~ a + b\n      a -> b", "5:9: '->' is dagitty's"),
        ("U [latent, states=1]; U -> {a b}", "4:7: a hidden node has one form"),
        ("U [latent, linear, states=2]; U -> {a b}", "4:7: a hidden node has one form"),
    ],
)
def test_faults_are_located(work, text, message):
    path = work.write("s.yaml", f"hypotheses:\n  h:\n    dag: |\n      {text}\n")
    work.run("validate", path).assert_error(message)


def test_a_file_and_what_was_passed_over(work):
    path = work.write("m.lav", "F =~ l*a + l*b + 1*c\r\na ~ 1\r\nF ~~ 1*F\r\n")
    (note,) = load({"hypotheses": {"h": {"dag_file": str(path.resolve())}}}).notes
    assert "labels, fixed values, intercepts and variances were passed over" in note


def test_other_formats_keep_their_forms():
    drawn = nx.DiGraph([("U", "a"), ("U", "b")])
    drawn.nodes["U"].update(latent=True, states=3)
    for typed in as_dagitty(drawn), "digraph { U [latent=true, states=3]; U -> a; U -> b }":
        assert graph_of(typed).forms == (("U", 3),)
    with pytest.raises(hypotest.InputError, match="both observed and a factor"):
        load({"observed": ["F", "a"], "hypotheses": {"h": {"dag": "F =~ a"}}})
