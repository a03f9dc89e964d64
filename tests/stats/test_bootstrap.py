import numpy as np
import pytest

import hypotest
from hypotest.stats.bootstrap import Bootstrap
from tests.benchmarks import calibration
from tests.support import worlds
from tests.support.specs import inline


@pytest.mark.parametrize("c", [0.5, 1, 2.5])
def test_the_plugin_value_is_that_of_the_tables_shares(c):
    counts = np.random.default_rng(0).integers(1, 50, (2, 3, 4))
    table = worlds.table_of("ABC", np.argwhere(counts), counts.ravel())
    exact = worlds.World(list("ABC"), [], counts / counts.sum()).information(c)
    assert Bootstrap.of(table, 100, 0).estimate(c, 0.05, 0, (99, 99)).plugin == pytest.approx(exact)


def test_a_sparse_table_is_unreliable_and_a_concentrated_one_is_not():
    rng = np.random.default_rng(0)
    assert not Bootstrap.of(worlds.independent(16, [1, 1]).sample(232, rng), 100, 0).reliable
    assert Bootstrap.of(worlds.noisy_copies(16).sample(232, rng), 100, 0).reliable


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("2 coins", 100),
        ("5 coins", 1000),
        ("10 coins", 100),
        ("20 coins", 5),
        ("2 copied pairs", 10**6),
        ("3 pairs with 2% noise", 1000),
        ("four-level triangle", 10**4),
        ("6 events at 0.5%", 1000),
        ("2 groups of 5 copied 0.2% events", 1000),
        ("3 copies, a third level at 0.5%", 300),
        ("2 variables, 100 levels", 20),
    ],
)
def test_a_slice_of_the_calibration_benchmark(name, rows):
    cell = calibration.measure(name, rows, 60)
    assert cell.rejected <= 0.05 * cell.runs
    assert cell.covered >= 0.9 * cell.reliable
    assert cell.marked_though_dense == 0


def test_declared_levels_need_no_allowance_for_an_unseen_one():
    def estimate(observed):
        spec = inline(dict.fromkeys("ABC", observed), [[0, 0, 0, 150], [1, 1, 1, 150]], h="A; B; C")
        return hypotest.check(spec).details.estimates[0]

    assert estimate({"levels": [0, 1]}).high == 2
    assert estimate({}).high > worlds.rare_third_level(3, 0.005).information(1) > 2
