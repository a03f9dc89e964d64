from itertools import combinations

import pytest

from hypotest.bounds.graph_bounds import GraphBounds, ceiling
from tests.support import worlds
from tests.support.specs import graph_of_sets, graph_of_world

TRIANGLE = [{1, 2}, {2, 3}, {1, 3}]
SEVEN_ROOTS = [{f"{i}{j}" for i, j in combinations(range(7), 2) if r in (i, j)} for r in range(7)]


def bound(sets, c, levels=2):
    graph, observed = graph_of_sets(sets)
    return GraphBounds(graph, observed).at([levels] * len(observed), c)


@pytest.mark.parametrize(
    ("sets", "c", "expected"),
    [
        pytest.param([{1, 2, 3, 4, 5}], 2, (1.5, 1.5, 1.5), id="figure 4a"),
        pytest.param([{1, 6, 9}, {9, 10, 12}, {4}], 3, (0, 0, 0), id="figure 5"),
        pytest.param([{2, 3}, {7, 8}, {8, 9}], 1, (2, 2, 2), id="figure 8a"),
        pytest.param([{2, 3}, {3, 7}, {8}, {9}], 1, (1, 1, 1), id="figure 8b"),
        pytest.param([{1, 2}, {2, 3}, {3, 4}], 1, (2, 2, 2), id="tie, end first"),
        pytest.param([{2, 3}, {1, 2}, {3, 4}], 1, (1, 2, 2), id="tie, middle first"),
        pytest.param([{1, 2, 3, 4}, {1, 2, 5}, {3, 4, 6}], 1, (3, 4, 4), id="greedy fails"),
        pytest.param(TRIANGLE, 1, (1, 1, 1.5), id="triangle"),
        pytest.param(SEVEN_ROOTS, 1, (15, 15, 17.5), id="no cover is enough"),
    ],
)
def test_printed_attained_proven(sets, c, expected):
    found = bound(sets, c)
    assert (found.printed, found.attained, found.proven) == pytest.approx(expected)
    assert found.attained_is_best


def test_figure_5_counts_a_root_that_adds_exactly_c():
    found = bound([{1, 6, 9}, {9, 10, 12}, {4}], 3)
    assert (found.r, found.a) == (1, 3)


def test_ands_of_biased_coins_beat_the_best_cover():
    world = worlds.pair_children(7, min, 0.75)
    found = GraphBounds(graph_of_world(world), world.names).at([2] * 21, 1)
    assert world.information(1) == pytest.approx(15.0877, abs=1e-4)
    assert found.attained < world.information(1) < found.proven


def test_the_four_level_triangle_reaches_its_proven_bound():
    found = bound(TRIANGLE, 1, levels=4)
    assert found.proven == pytest.approx(3) == worlds.four_level_triangle().information(1)
    assert (found.printed, found.attained, found.r, found.a) == (None,) * 4


@pytest.mark.parametrize("c", [0.5, 1, 1.5, 2, 3, 7])
def test_the_ceiling_is_the_bound_of_one_common_cause(c):
    graph, observed = graph_of_sets([{1, 2, 3, 4}])
    sizes = [2, 3, 10, 100]
    found = GraphBounds(graph, observed).at(sizes, c)
    assert found.proven == pytest.approx(ceiling(sizes, c))
    assert found.silent
