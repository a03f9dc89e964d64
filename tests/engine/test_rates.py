"""Quick slices of the benchmarks of error rates and power.

False rejections are counted over several cells at once, as a few runs could not show a wrong rate.
"""

from collections import Counter

import pytest

from tests.benchmarks import (
    designs,
    gaps,
    likelihood,
    mixed_claims,
    mixed_promise,
    ordinary,
    power,
    promise,
    table1,
)
from tests.support import hidden, studies, worlds

# With this many runs, a test that rejects 15% of true graphs fails 19 times in 20.
POOLED_RUNS = 200


def assert_level(cells):
    """Each cell is a number of false rejections and of runs."""
    rejected, runs = map(sum, zip(*cells.values(), strict=True))
    assert runs >= POOLED_RUNS
    assert rejected <= worlds.most_false_rejections(runs), cells
    assert all(count <= worlds.most_false_rejections(n) for count, n in cells.values()), cells


@pytest.mark.parametrize("rows", [10, 50, 500, 10**6])
def test_true_graphs_are_rarely_rejected(rows):
    found = {name: promise.measure(name, rows, 12) for name in promise.WORLDS}
    assert_level({name: (rejected, 12) for name, (rejected, _) in found.items()})
    assert_level({name: (overclaimed, 12) for name, (_, overclaimed) in found.items()})


@pytest.mark.parametrize("name", power.CASES)
def test_false_graphs_are_rejected(name):
    assert power.measure(name, 20)["any"] >= power.CASES[name][3] * 20


@pytest.mark.parametrize("name", likelihood.FALSE)
def test_what_only_hidden_node_constraints_show_is_rejected(name):
    is_slow = name in hidden.RECIPES and hidden.RECIPES[name].solver == 2
    runs = 1 if is_slow else 10
    assert (
        likelihood.measure("false", name, likelihood.FALSE[name][1], runs)["likelihood"]
        >= 0.9 * runs
    )


def test_graphs_that_are_only_just_true_are_rarely_rejected():
    runs = {30: 6, 1000: 6, 10**5: 5, 10**12: 1}
    found = {
        name: sum((likelihood.measure("true", name, *cell) for cell in runs.items()), Counter())
        for name in likelihood.TRUE
    }
    assert_level({name: (cell["rejected"], sum(runs.values())) for name, cell in found.items()})
    assert not any(cell["likelihood"] for cell in found.values())


def test_true_graphs_with_hidden_causes_are_found_plausible():
    assert likelihood.measure("fit", "random", 5000, 50)["plausible"] >= 45


def test_true_graphs_of_measurements_are_rarely_rejected():
    cells = {
        (name, rows): mixed_promise.verdicts(name, rows, runs, nodes=8)
        for group in mixed_promise.GROUPS.values()
        for name in group
        for rows, runs in ((300, 11), (3000, 4))
    }
    assert_level({key: (cell["rejected"], cell.total()) for key, cell in cells.items()})
    ample = sum((cell for (_, rows), cell in cells.items() if rows == 3000), Counter())
    assert ample["plausible"] >= mixed_promise.LEAST_PLAUSIBLE * ample.total()


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(
            name, marks=pytest.mark.xfail(strict=True, reason="too intricate for the rows")
        )
        if name in mixed_claims.KNOWN_FAILURES
        else name
        for name in mixed_claims.NULLS
    ],
)
def test_curved_confounding_is_not_taken_for_a_link(name):
    assert mixed_claims.rates(name, True, 300, 25) == [0]


@pytest.mark.parametrize("name", list(mixed_claims.EFFECTS)[1:])
def test_dependence_that_is_no_trend_is_found(name):
    assert mixed_claims.rates(name, False, 3000, 20)[0] >= 0.85


@pytest.mark.parametrize(("mode", "runs"), [("unknown", 16), ("drop", 19)])
def test_gaps_do_not_get_true_graphs_rejected(mode, runs):
    names = [name for name in gaps.CASES if gaps.is_promised(name, mode)]
    assert_level({name: (gaps.false_rejections(name, mode, runs), runs) for name in names})


def test_nor_do_gaps_placed_to_do_the_most_harm():
    assert_level({each: (gaps.harmful_gaps(*each, "unknown", 23), 23) for each in gaps.HARMFUL})


@pytest.mark.parametrize("kind", gaps.KINDS)
def test_a_few_gaps_do_not_disarm_a_test(kind):
    assert gaps.few_gaps(kind, 20) >= 18


def test_everyday_data_does_not_get_true_graphs_rejected():
    groups = [group for group in ordinary.GROUPS if group.startswith("True")]
    cells = [(group, name) for group in groups for name in ordinary.GROUPS[group]]
    assert_level({name: (ordinary.verdicts(g, name, 10)["rejected"], 10) for g, name in cells})


@pytest.mark.parametrize(
    ("group", "name"),
    [(g, name) for g, cases in ordinary.GROUPS.items() if g.startswith("False") for name in cases],
)
def test_everyday_data_does_not_leave_false_graphs_plausible(group, name):
    assert ordinary.is_on_target(group, name, ordinary.verdicts(group, name, 5), 5)


def test_true_graphs_with_many_hidden_links_stay_plausible():
    assert ordinary.with_hidden_links(20)["plausible"] >= 20 - worlds.most_false_rejections(20)


def test_each_claims_own_rows_find_more_than_the_complete_ones():
    assert gaps.found_edges("drop", 15) > 2 * gaps.found_edges("complete rows", 15)


def test_weights_and_clusters_do_not_get_true_graphs_rejected():
    cells = {
        (name, design): designs.measure(name, *design, 13)
        for name in studies.POPULATIONS
        for design in [(250, 0), (1, 10), (1, 100), (9, 100)]
    }
    assert_level({key: (cell["rejected"], 13) for key, cell in cells.items()})
    covered, reliable = (sum(cell[k] for cell in cells.values()) for k in ("covered", "reliable"))
    assert reliable - covered <= worlds.most_false_rejections(reliable)


def test_a_correlation_is_found_in_clusters():
    assert designs.power(0.3, True, 20) >= designs.LEAST_POWER


def test_repeated_visits_are_never_rejected():
    assert designs.visits(15)["rejected"] == 0 < designs.visits(15, cluster="none")["rejected"]


def test_a_row_of_table_1():
    for ours, (theirs, spread) in zip(
        table1.separated(0.15, 2), table1.PUBLISHED[0.15], strict=True
    ):
        assert abs(ours - theirs) <= 3 * spread
