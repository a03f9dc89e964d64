"""Quick slices of the benchmarks of error rates and power."""

import pytest

from tests.benchmarks import mixed_claims, mixed_promise, power, promise, table1
from tests.support import worlds


@pytest.mark.parametrize("name", promise.WORLDS)
def test_true_graphs_are_rarely_rejected(name):
    found = [promise.measure(name, rows, 15) for rows in (10, 50, 500, 10**6)]
    for false_claims in zip(*found, strict=True):
        assert sum(false_claims) <= worlds.most_false_rejections(60)


@pytest.mark.parametrize("name", power.CASES)
def test_false_graphs_are_rejected(name):
    assert power.measure(name, 20)["any"] >= power.CASES[name][3] * 20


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


def test_a_row_of_table_1():
    for ours, (theirs, spread) in zip(
        table1.separated(0.15, 2), table1.PUBLISHED[0.15], strict=True
    ):
        assert abs(ours - theirs) <= 3 * spread
