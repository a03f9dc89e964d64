"""Mutated input yields a result or located errors, and nothing else."""

import random

import pytest

from hypotest import InputError
from tests.spec.test_graphs import DAGITTY_EXPORT
from tests.support.specs import SPECS, graph_of, load

PIECES = [
    *"{}[]:,;-<>#&*!|'\"\\\n\t =?%@`~\0\x1b\u2028é😀",
    *("->", "<->", "--", "&a ", "*a", "<<: ", ": ", "- ", "\n  ", "null", "1e999", "-1", "0"),
    *("dag", "digraph {", "subgraph", "[latent]", "observed", "cut: ", "levels: ", "data:", "/*"),
]
DOT = 'strict digraph g { edge [dir=both]; A:n -> {B "C"} [x=<<b>y</b>>]; subgraph s { C } }'
SETTINGS = (
    "observed:\n  A: {cut: [1, 2], column: a}\n  B: {levels: [x, y]}\nlatent: U\ntests: all\n"
    "data: {file: [a.csv], count: n, delimiter: tab, encoding: utf-8, missing: drop}\n"
    "ancestors: {variables: [A, B], ess: 2}\nhypotheses:\n  h: {dag: [U -> A, B], latent: [V]}\n"
)


def mutate(text, rng):
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        piece = rng.choice(["", rng.choice(PIECES), text[other : other + rng.randint(1, 30)]])
        text = text[:at] + piece + text[at + rng.choice([0, 0, 1, 3, 12]) :]
    return text


def outcome(read, text):
    try:
        read(text)
    except InputError as error:
        assert error.mistakes
        assert all(m.line >= 1 and m.column >= 1 and m.message for m in error.mistakes)
        return "errors"
    return "result"


@pytest.mark.parametrize("name", ["fig8.yaml", "congress.yaml", "undecided.yaml", "settings"])
def test_specs(name):
    rng = random.Random(name)
    text = SETTINGS if name == "settings" else (SPECS / name).read_text()
    assert {outcome(load, mutate(text, rng)) for _ in range(1500)} == {"result", "errors"}


@pytest.mark.parametrize(
    ("text", "observed"),
    [(DAGITTY_EXPORT, ["blood pressure", "größe"]), (DOT, "ABC"), ("{A B} -> C <-> A # x", "ABC")],
)
def test_graphs(text, observed):
    rng = random.Random(text)
    found = {outcome(lambda t: graph_of(t, observed), mutate(text, rng)) for _ in range(1500)}
    assert found == {"result", "errors"}
