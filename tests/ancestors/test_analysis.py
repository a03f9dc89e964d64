from dataclasses import replace

import numpy as np
import pytest

from hypotest.ancestors.analysis import analyse
from hypotest.ancestors.comparison import Candidate
from hypotest.ancestors.posterior import Posterior
from hypotest.ancestors.relations import full_averaging, partial_averaging, ranked
from hypotest.core.graph import Dag
from hypotest.core.progress import no_progress
from tests.ancestors.reference import enumerated
from tests.ancestors.tables import multinomial, noisy_rows, settings_for, table
from tests.support import worlds

A, B, C, D = "X00", "X01", "X02", "X03"
# Enough rows to pin down A -> C <- B and C -> D.
COLLIDER = multinomial((2, 2, 2, 2), 10**9, dependent=True)
TRUE_EDGES = [(A, C), (B, C), (C, D)]


def pairs(relations):
    return [(relation.ancestor, relation.descendant) for relation in relations]


def claims_of(edges, hidden=(), unnamed=(), variables=(A, B, C, D), is_rejected=True):
    nodes = tuple(sorted({A, B, C, D, *hidden}))
    graph = Dag(nodes, tuple(sorted(edges)), frozenset(hidden), frozenset(unnamed))
    settings = replace(settings_for(COLLIDER), variables=variables)
    candidate = Candidate("h", graph, is_rejected)
    (claims,) = analyse(COLLIDER.select(variables), settings, [candidate], no_progress).claims
    assert claims.hypothesis == "h"
    return claims


def test_matrices_follow_the_listed_order(prior):
    counts = noisy_rows((2, 3, 2, 2), 60)
    settings = replace(settings_for(counts, prior), variables=(D, A, B))
    result = analyse(counts.select([A, B, D]), settings, [], no_progress)
    assert result.variables == (D, A, B)
    expected = enumerated(counts.select([A, B, D]), prior)
    for found, wanted in zip((result.posterior, result.arcs), expected, strict=True):
        assert [row[i] for i, row in enumerate(found)] == [None] * 3
        values = np.nan_to_num(np.array(found, float))
        assert values == pytest.approx(wanted[np.ix_([2, 0, 1], [2, 0, 1])], abs=1e-12)


def test_the_listed_order_changes_no_number(prior):
    counts = noisy_rows((2, 3, 2, 2), 200)
    settings = settings_for(counts, prior)
    first = analyse(counts, settings, [], no_progress)
    second = analyse(counts, replace(settings, variables=(D, C, B, A)), [], no_progress)
    assert second.posterior == tuple(row[::-1] for row in first.posterior[::-1])
    assert second.supported == first.supported


@pytest.mark.parametrize("rows", [10**3, 10**6 + 1, 10**14])
def test_an_arc_of_unknown_direction_is_not_supported(prior, rows):
    counts = table((2, 3), [[0, 0], [0, 1], [1, 1], [1, 2]], [rows, 7, rows // 3, 2 * rows])
    result = analyse(counts, settings_for(counts, prior), [], no_progress)
    assert result.posterior[0][1] == pytest.approx(0.5, abs=1e-12)
    assert result.supported == result.only_full == result.only_partial == ()


def test_supported_relations_are_those_of_the_true_graph(prior):
    result = analyse(COLLIDER, settings_for(COLLIDER, prior), [], no_progress)
    assert sorted(pairs(result.supported)) == [(A, C), (A, D), (B, C), (B, D), (C, D)]


def test_ties_go_by_name():
    values = np.array([[0, 0.7, 0.5 + 1e-13], [0.7 + 1e-13, 0, 0.9], [0.7 - 1e-13, 0.1, 0]])
    posterior = Posterior((A, B, C), values, values, 0.0)
    assert pairs(ranked(posterior, full_averaging(posterior))) == [(B, C), (A, B), (B, A), (C, A)]


def test_partial_averaging_closes_the_likely_arcs_even_round_a_cycle():
    arcs = np.zeros((4, 4))
    arcs[[2, 0, 1, 2], [0, 1, 2, 3]] = 0.6, 0.6, 0.6, 0.5 + 1e-13
    found = partial_averaging(Posterior((A, B, C, D), arcs, arcs, 0.0))
    assert found.tolist() == [[s != t and max(s, t) < 3 for t in range(4)] for s in range(4)]


def test_the_two_averages_are_set_against_each_other():
    differences = 0
    for seed in range(20):
        counts = noisy_rows((2,) * 6, 60, seed)
        result = analyse(counts, settings_for(counts, "uniform"), [], no_progress)
        likely = np.array(result.arcs, float) > 0.5 + 1e-9
        closure = np.linalg.matrix_power(likely | np.eye(6, dtype=bool), 6)
        names = result.variables
        partial = {(names[s], names[t]) for s, t in np.argwhere(closure) if s != t}
        full = set(pairs(result.supported))
        assert set(pairs(result.only_full)) == full - partial
        assert set(pairs(result.only_partial)) == partial - full
        differences += len(full ^ partial)
    assert differences


def test_the_true_graph_is_not_contradicted():
    claims = claims_of(TRUE_EDGES)
    assert (claims.doubted, claims.missing, claims.skipped) == ((), (), None)


def test_a_reversed_arc_is_contradicted_both_ways():
    claims = claims_of([(A, C), (B, C), (D, C)])
    assert pairs(claims.doubted) == [(D, C)]
    assert sorted(pairs(claims.missing)) == [(A, D), (B, D), (C, D)]


def test_hidden_mediators_and_private_causes_do_no_harm():
    claims = claims_of([(A, "M"), ("M", C), (B, C), (C, D), ("N", C)], hidden=["M", "N"])
    assert (claims.doubted, claims.missing, claims.skipped) == ((), (), None)


def test_a_hidden_common_cause_skips_the_graph():
    claims = claims_of([("G", "H"), ("H", A), ("H", "M"), ("M", B), (D, C)], hidden="GHM")
    assert claims.skipped == "'H' is a hidden common cause of 'X00' and 'X01'"
    assert claims.doubted == claims.missing == ()


def test_a_bidirected_edge_is_described_without_its_made_up_name():
    claims = claims_of([("u", A), ("u", B)], hidden="u", unnamed="u")
    assert claims.skipped == "'X00' and 'X01' share a hidden cause"


def test_a_common_cause_that_is_left_out_skips_the_graph():
    claims = claims_of([(A, B), (A, C)], variables=(C, B))
    assert claims.skipped == (
        "'X00', a common cause of 'X01' and 'X02', is left out of ancestors.variables"
    )
    assert claims_of(TRUE_EDGES, variables=(A, B, D)).skipped is None


def compared(world, rows, seed):
    counts = world.sample(rows, np.random.default_rng(seed))
    problem = world.problem(ancestors=True, tests="independence", resamples=10)
    return worlds.run(problem, counts).ancestors.claims[0]


def test_a_path_through_a_bin_skips_the_graph():
    assert compared(worlds.binned_middle(mediator=False), 5000, 0).skipped == (
        "a path runs through 'M', which is known only by its bin"
    )


def test_more_parents_than_the_posterior_allows_skips_the_graph():
    causes = {f"C{i}": ([], [0.5, 0.5]) for i in range(5)}
    majority = worlds.deterministic(lambda *votes: int(sum(votes) > 2), *[2] * 5)
    world = worlds.network(causes | {"Y": (list(causes), majority)}, [*causes, "Y"])
    assert compared(world, 5000, 0).skipped == "'Y' has 5 parents and ancestors.max_parents is 4"


def test_only_a_rejected_graph_is_contradicted():
    claims = claims_of([(A, C), (B, C), (D, C)], is_rejected=False)
    assert claims.doubted == claims.missing == ()
    assert claims.skipped.startswith("no test rejects it")
    assert claims_of(TRUE_EDGES, is_rejected=False).skipped is None
