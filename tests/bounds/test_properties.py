from itertools import combinations

import numpy as np
import pytest
import scipy.optimize

from hypotest.bounds import programs
from hypotest.bounds.graph_bounds import GraphBounds
from hypotest.bounds.network import copied_from
from tests.support import worlds
from tests.support.specs import graph_of_sets, graph_of_world

C_VALUES = (0.5, 1, 1.5, 2, 3)


def random_sets(rng, roots, width):
    return [set(rng.choice(width, rng.integers(1, 6)).tolist()) for _ in range(roots)]


@pytest.mark.parametrize("sharpness", [0, 0.02, 0.3, 1])
@pytest.mark.parametrize("hidden_levels", [2, 3, 6])
def test_exact_information_never_exceeds_proven(sharpness, hidden_levels):
    rng = np.random.default_rng([int(100 * sharpness), hidden_levels])
    for _ in range(25):
        world = worlds.random_world(rng, 8, 5, 3, hidden_levels, sharpness)
        bounds = GraphBounds(graph_of_world(world), world.names)
        for c in C_VALUES:
            assert world.information(c) <= bounds.at(world.joint.shape, c).proven + 1e-9


@pytest.mark.parametrize("seed", range(40))
def test_the_attaining_network_reaches_attained(seed):
    world = worlds.random_world(np.random.default_rng(seed), 9, 6, 2, 2)
    graph = graph_of_world(world)
    for c in C_VALUES:
        bound = GraphBounds(graph, world.names).at([2] * 6, c)
        sources = copied_from(graph, bound.roots)
        assert all((parent, node) in graph.edges for node, parent in sources.items())
        assert set(bound.roots) <= set(graph.roots)
        tables = {node: ([], [0.5, 0.5] if node in bound.roots else [1, 0]) for node in graph.order}
        tables |= {node: ([parent], np.eye(2)) for node, parent in sources.items()}
        reached = worlds.network(tables, world.names).information(c)
        assert reached == pytest.approx(bound.attained, abs=1e-9)
        assert bound.printed <= bound.attained <= bound.proven + 1e-9


@pytest.mark.parametrize("seed", range(30))
def test_attained_is_the_best_of_all_sets_of_roots(seed):
    sets = random_sets(np.random.default_rng(seed), 10, 12)
    graph, observed = graph_of_sets(sets)
    covers = [(len(set().union(*r)), n) for n in range(11) for r in combinations(sets, n)]
    for c in C_VALUES:
        found = GraphBounds(graph, observed).at([2] * len(observed), c)
        assert found.attained == pytest.approx(max(a / c - r for a, r in covers))
        assert found.attained_is_best


@pytest.mark.parametrize("seed", range(5))
def test_larger_graphs_agree_with_whole_linear_and_integer_programs(seed):
    sets = random_sets(np.random.default_rng(seed), 45, 30)
    graph, observed = graph_of_sets(sets)
    matrix = np.array([[int(name[1:]) in group for group in sets] for name in observed], float)
    width, roots = matrix.shape
    for c in (1, 2):
        found = GraphBounds(graph, observed).at([2] * width, c)
        for is_whole, value in ((0, found.proven), (1, found.attained)):
            best = scipy.optimize.milp(
                np.r_[np.ones(roots), np.full(width, -1 / c)],
                constraints=(np.hstack([-matrix, np.eye(width)]), -np.inf, 0),
                integrality=np.full(roots + width, is_whole),
                bounds=(0, 1),
            )
            assert value == pytest.approx(-best.fun)


def test_a_solver_that_overshoots_cannot_tighten_a_bound(monkeypatch):
    monkeypatch.setattr(
        programs, "maximum", lambda *_: programs.Solution(np.full(3, 0.501), np.zeros(3), True)
    )
    graph, observed = graph_of_sets([{1, 2}, {2, 3}, {1, 3}])
    assert GraphBounds(graph, observed).at([2] * 3, 1).proven >= 1.5
