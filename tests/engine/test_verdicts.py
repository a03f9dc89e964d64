import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import hypotest
from hypotest.data.simulate import simulate
from hypotest.methods.registry import METHODS
from hypotest.spec.load import load_file
from tests.support import worlds
from tests.support.specs import SPECS, inline, table

THEOREMS = ["theorem-3.1", "theorem-4.3"]
TRIANGLE = "A <-> B <-> C <-> A"


def check(*arguments, **more):
    return hypotest.check(inline(*arguments, **more))


def copies(width, each):
    return [[0] * width + [each], [1] * width + [each]]


def test_a_graph_on_its_bound_is_plausible():
    rows = [[a, a, b, b, 2500] for a, b in product((0, 1), repeat=2)]
    assert check("ABCD", rows, h="A <-> B; C <-> D").verdicts == {"h": "plausible"}


def test_a_graph_with_nothing_to_test_is_plausible_and_says_so():
    found = check("AB", copies(2, 1), h="A -> B")["h"]
    assert (found.verdict, found.testable) == ("plausible", False)
    assert "could make them reject it" in found.reason
    assert {check.verdict for check in found.checks} == {"silent"}


def test_a_chain_on_three_rows_is_undecided():
    found = check("XMY", [[0, 0, 0, 1], [1, 1, 1, 1], [0, 1, 0, 1]], h="X -> M -> Y")["h"]
    assert (found.verdict, found.verdict_of("independence")) == ("undecided", "undecided")


def test_an_underpowered_test_does_not_hold_back_the_others():
    rows = [[a, b, 35] for a, b in product((0, 1), repeat=2)]
    found = check("AB", rows, h="A; B", tests=["finner", "independence"], alpha=1e-9, tolerance=0.5)
    assert (found["h"].verdict_of("finner"), found["h"].verdict) == ("undecided", "plausible")
    assert found["h"].reason.startswith("1 of 2 claims holds")


def test_a_constant_variable_leaves_the_graph_undecided():
    found = check("ABC", [[0, 0, 7, 500], [1, 1, 7, 500]], h="A -> B; C")["h"]
    assert found.verdict == "undecided"
    assert "C never varies" in found.reason


def test_between_attained_and_proven_the_bound_cannot_decide():
    found = check("ABC", table(worlds.noisy_copies(3, 0.04), 10**6), h=TRIANGLE, tests=THEOREMS)
    assert (found["h"].verdict, found["h"].lead.cause) == ("undecided", "between-bounds")
    assert "this bound cannot settle it on more rows. Another test might" in found["h"].reason


def test_the_rows_said_to_settle_a_check_do_settle_it():
    world = worlds.noisy_copies(3, 0.02)
    lead = check("ABC", table(world, 400), h=TRIANGLE, tests=THEOREMS)["h"].lead
    needed = lead.wording.evidence["rows_needed"]
    assert lead.cause == "interval-spans-bound"
    assert f"about {needed:,} rows" in lead.reason
    for factor, verdict in ((0.3, "undecided"), (1.3, "rejected")):
        rows = table(world, factor * needed)
        assert check("ABC", rows, h=TRIANGLE, tests=THEOREMS)["h"].verdict == verdict


@pytest.mark.parametrize(("noise", "verdict"), [(0.023, True), (0.027, False)])
def test_the_theorems_stop_at_two_and_a_half_percent_flips(noise, verdict):
    rows = table(worlds.noisy_copies(3, noise), 10**9)
    assert (check("ABC", rows, h=TRIANGLE, tests=THEOREMS)["h"].verdict == "rejected") == verdict


@pytest.mark.parametrize(("width", "rows"), [(8, 200), (16, 232), (37, 500), (70, 100)])
def test_many_coins_in_few_rows_are_not_rejected(width, rows):
    names = [f"X{i}" for i in range(width)]
    drawn = np.random.default_rng(width).integers(2, size=(rows, width)).tolist()
    result = check(names, [[*row, 1] for row in drawn], h="; ".join(names))
    assert result["h"].verdict == "undecided"
    assert not result.details.estimates[0].reliable
    assert json.loads(result.render("json"), parse_constant=pytest.fail)["ok"]


@pytest.mark.parametrize("each", [10**12, 10**14])
def test_vast_counts(each):
    exact = [[a, a, b, each] for a, b in product((0, 1), repeat=2)]
    result = check("ABC", exact, true="A -> B; C", false="A; B -> C")
    assert result.verdicts == {"true": "plausible", "false": "rejected"}
    assert result.details.shared_ancestor.at_least == 2


def test_one_row():
    assert check("ABC", [[0, 1, 2, 1]], h="A; B; C", t=TRIANGLE).verdicts == {
        "h": "undecided",
        "t": "undecided",
    }


def test_p_values_are_adjusted_for_the_tests_that_have_something_to_check():
    def p(tests):
        checks = check("ABC", copies(3, 20), h=TRIANGLE, tests=tests)["h"].checks
        return next(c.p for c in checks if (c.test, c.c) == ("theorem-3.1", 2))

    # The triangle gives covariance, finner and likelihood something to check, and two nothing.
    assert p(list(METHODS)) == pytest.approx(4 * p(THEOREMS))


def test_one_stray_level_is_named_and_does_not_save_figure_8b():

    problem = load_file(SPECS / "fig8.yaml")
    counts = simulate(problem.source, problem.variables, 0)
    tests = tuple(test for test in problem.settings.tests if test != "independence")
    problem = replace(problem, settings=replace(problem.settings, tests=tests))
    raised = 0
    for column in range(5):
        rows = np.repeat(counts.codes, counts.counts, axis=0)
        rows[0, column] = 2
        result = worlds.run(problem, worlds.table_of(counts.variables, rows))
        assert result.hypotheses[1].verdict == "rejected"
        is_raised = [h.bounds[0].proven for h in result.hypotheses] != [2, 1]
        name = counts.variables[column]
        assert is_raised <= (f"Levels of {name} that under 5 rows have" in "".join(result.notes))
        assert is_raised <= (f"{name} = '2' (1 row)" in "".join(result.private_notes))
        raised += is_raised
    assert raised


def test_the_shared_ancestor_ignores_the_specs_c():
    result = check("ABCD", copies(4, 500), h="A; B; C; D", c=1)
    assert result.details.shared_ancestor.at_least == 4


def test_graphs_that_imply_the_same_checks_are_named():
    result = check(
        "XMY", copies(3, 50), chain="X -> M -> Y", fork="X <- M -> Y", collider="X -> M <- Y"
    )
    assert result.details.indistinguishable == (("chain", "fork"),)


def test_reversing_a_covered_edge_never_changes_what_is_implied():
    rng, tried = np.random.default_rng(0), 0
    for _ in range(60):
        world = worlds.random_world(rng, 7, 7, 2)
        parents = {n: {tail for tail, head in world.edges if head == n} for n in world.names}
        for tail, head in [(t, h) for t, h in world.edges if parents[h] == parents[t] | {t}][:1]:
            twin = replace(
                world, edges=[*worlds.without_edge(world, (tail, head)).edges, (head, tail)]
            )
            result = check(world.names, copies(7, 1), one=world.dag, two=twin.dag)
            assert result.details.indistinguishable == (("one", "two"),)
            tried += 1
    assert tried > 30


def test_many_variables_on_a_few_rows_are_undecided():
    names = [f"X{i}" for i in range(40)]
    assert check(names, copies(40, 2), h="; ".join(names))["h"].verdict == "undecided"


def test_a_weak_dependence_shows_a_shared_ancestor():
    rows = [[0, 0, 276], [0, 1, 224], [1, 0, 224], [1, 1, 276]]
    assert check("AB", rows, h="A; B").details.shared_ancestor.at_least == 2


def test_one_vast_stratum_does_not_blind_the_others():
    weak = [[a, b, c, 31 if a == b else 19] for a, b, c in product((0, 1), (0, 1), range(12))]
    rows = [
        *weak,
        [0, 0, "vast", 10**10],
        *([a, b, c, 25] for a, b, c in product((0, 1), (0, 1), range(12, 20))),
    ]
    assert check("ABC", rows, h="A <- C -> B")["h"].verdict == "rejected"


def test_rounding_is_no_evidence_at_a_tiny_c():
    rows = [[a, a, a, b, b, b, 10**14] for a, b in product(range(3), repeat=2)]
    assert check("ABCDEF", rows, h="A -> B -> C; D -> E -> F", c=1e-6)["h"].verdict == "plausible"
