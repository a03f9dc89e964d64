"""Quick slices of the benchmarks of error rates and power."""

import pytest

from tests.benchmarks import (
    designs,
    gaps,
    likelihood,
    mixed_claims,
    mixed_promise,
    power,
    promise,
    table1,
)
from tests.support import hidden, studies, worlds


@pytest.mark.parametrize("name", promise.WORLDS)
def test_true_graphs_are_rarely_rejected(name):
    found = [promise.measure(name, rows, 15) for rows in (10, 50, 500, 10**6)]
    for false_claims in zip(*found, strict=True):
        assert sum(false_claims) <= worlds.most_false_rejections(60)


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


@pytest.mark.parametrize("name", likelihood.TRUE)
def test_graphs_that_are_only_just_true_are_rarely_rejected(name):
    runs = {30: 8, 1000: 8, 10**5: 8, 10**12: 1}
    found = [likelihood.measure("true", name, rows, seeds) for rows, seeds in runs.items()]
    assert sum(cell["rejected"] for cell in found) <= worlds.most_false_rejections(25)
    assert not any(cell["likelihood"] for cell in found)


def test_true_graphs_with_hidden_causes_are_found_plausible():
    assert likelihood.measure("fit", "random", 5000, 50)["plausible"] >= 45


@pytest.mark.parametrize("group", mixed_promise.GROUPS)
@pytest.mark.parametrize("rows", [300, 3000])
def test_true_graphs_of_measurements_are_rarely_rejected(group, rows):
    names = mixed_promise.GROUPS[group]
    cells = [mixed_promise.verdicts(name, rows, 18 // len(names), nodes=8) for name in names]
    assert sum(cell["rejected"] for cell in cells) <= worlds.most_false_rejections(18)
    assert rows < 3000 or sum(cell["plausible"] for cell in cells) >= 0.8 * 18


@pytest.mark.parametrize("name", list(mixed_claims.NULLS)[:7])
def test_curved_confounding_is_not_taken_for_a_link(name):
    assert mixed_claims.rates(name, True, 1000, 5) == [0]


@pytest.mark.parametrize("name", list(mixed_claims.EFFECTS)[1:])
def test_dependence_that_is_no_trend_is_found(name):
    assert mixed_claims.rates(name, False, 3000, 20)[0] >= 0.85


@pytest.mark.parametrize("name", gaps.CASES)
def test_gaps_do_not_get_true_graphs_rejected(name):
    for mode in (mode for mode in gaps.MODES if gaps.is_promised(name, mode)):
        assert gaps.false_rejections(name, mode, 10) <= worlds.most_false_rejections(10)


def test_each_claims_own_rows_find_more_than_the_complete_ones():
    assert gaps.found_edges("drop", 15) > 2 * gaps.found_edges("complete rows", 15)


@pytest.mark.parametrize("name", studies.POPULATIONS)
def test_weights_and_clusters_do_not_get_true_graphs_rejected(name):
    cells = [
        designs.measure(name, *design, 6) for design in [(250, 0), (1, 10), (1, 100), (9, 100)]
    ]
    rejected, covered, reliable = (
        sum(c[k] for c in cells) for k in ("rejected", "covered", "reliable")
    )
    assert rejected <= worlds.most_false_rejections(24)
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
