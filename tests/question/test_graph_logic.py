"""Strategies and threats, against linear models and brute force on small graphs."""

from dataclasses import replace
from itertools import chain, combinations
from types import SimpleNamespace

import numpy as np
import pytest

from hypotest.engine.question.answer import Asked
from hypotest.methods.over_time import structure_of
from tests.support.questions import Linear, random_graph
from tests.support.specs import load

NO_ESTIMATES = SimpleNamespace(of=lambda *_: "")


@pytest.mark.parametrize("part", range(4))
def test_a_strategy_gives_the_effect_and_a_set_is_found_if_any_exists(part):
    rng, kinds = np.random.default_rng(part), set()
    for i in range(500):
        drawn = random_graph(rng, 4 + i % 3, 1 + i % 3, int(i % 5 == 0))
        answer, model = drawn.answered().answer, Linear(drawn, rng)
        kinds.add(answer.strategy)
        if answer.strategy != "none":
            assert model.upholds(answer), drawn.dag
            assert answer.minimal is None or model.is_valid(answer.minimal, answer.instrument)
        if answer.instrument:
            assert abs(model.covariance(answer.instrument, "x", answer.adjust)) > 1e-9
        if answer.strategy in ("none", "instrument"):
            others = set(drawn.observed) - {"x", "y"}
            sets = chain.from_iterable(combinations(others, k) for k in range(len(others) + 1))
            assert not any(map(model.is_valid, sets)), drawn.dag
        assert answer.strategy != "none" or "some path" not in answer.obstacle
    assert len(kinds) == 4


def test_a_set_of_ones_own_is_valid_just_when_it_gives_the_effect():
    rng = np.random.default_rng(0)
    for i in range(300):
        drawn = random_graph(rng, 5, 1, int(i % 5 == 0))
        adjust = [name for name in "abc" if rng.random() < 0.5]
        question = {"exposure": "x", "outcome": "y", "adjust": adjust}
        answer = drawn.answered(question=question).answer
        if answer.strategy != "no-path":
            assert (answer.strategy == "adjustment") == Linear(drawn, rng).is_valid(adjust), (
                drawn.dag
            )


def cases(count):
    """A graph, its result, and each edit with the claims that it breaks and its validity."""
    rng = np.random.default_rng(1)
    for i in range(count):
        drawn = random_graph(rng, 5, i % 2, int(i % 7 == 0))
        found = drawn.answered()
        if found.answer.strategy == "none" or not found.results:
            continue
        edits = {}
        for edit in drawn.edits():
            if made := drawn.changed(edit):
                broken = {
                    r.claim for r in found.results if not made.separates(r.variables, r.given)
                }
                edits[edit] = broken, Linear(made, rng).upholds(found.answer)
        yield drawn, found, edits, rng


def test_a_claim_bears_on_the_question_if_a_threat_would_break_it():
    checked = 0
    for drawn, found, edits, _ in cases(120):
        bearing = set().union(*(broken for broken, is_valid in edits.values() if not is_valid))
        marked = {each.claim for each in found.results if each.bears_on_question}
        # A linear instrument can do with less, and no path has a second graph, with the edge.
        is_exact = found.answer.strategy == "adjustment"
        assert marked == bearing if is_exact else marked >= bearing, drawn.dag
        checked += len(marked) < len(found.results)
    assert checked > 10


def test_an_unchallenged_answer_survives_whatever_would_explain_the_failures():
    unchallenged = 0
    for drawn, found, edits, rng in cases(200):
        problem = load(drawn.spec(tests="independence"))
        (hypothesis,) = problem.hypotheses
        structure = structure_of(hypothesis.graph, problem, None)
        for failing in {frozenset(broken) for broken, _ in edits.values() if broken}:
            results = [
                replace(
                    r,
                    fails=r.claim in failing,
                    verdict="rejected" if r.claim in failing else "plausible",
                )
                for r in found.results
            ]
            asked = Asked(
                hypothesis.question, hypothesis.graph, structure, problem.knowledge, results
            )
            if asked.with_data(NO_ESTIMATES, None)[0].challenged:
                continue
            explaining = [
                edit for edit, (broken, _) in edits.items() if broken and broken <= failing
            ]
            assert all(edits[edit][1] for edit in explaining), drawn.dag
            together = drawn
            for edit in (each for each in explaining if each[1] != "<-"):
                together = together.changed(edit) or together
            assert Linear(together, rng).upholds(found.answer), drawn.dag
            unchallenged += 1
    assert unchallenged > 50
