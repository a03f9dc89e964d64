"""Quick slices of the promise, power and Table 1 benchmarks."""

import pytest

from tests.benchmarks import power, promise, table1
from tests.support import worlds


@pytest.mark.parametrize("name", promise.WORLDS)
def test_true_graphs_are_rarely_rejected(name):
    found = [promise.measure(name, rows, 15) for rows in (10, 50, 500, 10**6)]
    for false_claims in zip(*found, strict=True):
        assert sum(false_claims) <= worlds.most_false_rejections(60)


@pytest.mark.parametrize("name", power.CASES)
def test_false_graphs_are_rejected(name):
    assert power.measure(name, 20)["any"] >= power.CASES[name][3] * 20


def test_a_row_of_table_1():
    for ours, (theirs, spread) in zip(
        table1.separated(0.15, 2), table1.PUBLISHED[0.15], strict=True
    ):
        assert abs(ours - theirs) <= 3 * spread
