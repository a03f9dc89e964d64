from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import hypotest
from hypotest.core.bits import members
from hypotest.core.separation import Projection
from hypotest.methods.structure import Structure
from tests.support import worlds
from tests.support.specs import graph_of_world, inline, table

# Admitted with either disease, so that among patients one makes the other less likely.
BERKSON = [[0, 0, 40], [0, 1, 400], [1, 0, 400], [1, 1, 420]]


def selected_world(rng):
    world = worlds.random_world(rng, 10, 7, 2, 2)
    return worlds.with_selection(world, rng.permutation(world.names)[: rng.integers(1, 4)].tolist())


def test_a_selected_collider_explains_what_a_latent_one_cannot():
    graphs = {kind: f"A -> S <- B; S [{kind}]" for kind in ("selected", "latent")}
    result = hypotest.check(inline("AB", BERKSON, **graphs))
    assert result.verdicts == {"selected": "plausible", "latent": "rejected"}
    assert not result["selected"].testable
    assert "without selection" in result.details.shared_ancestor.reason
    assert result.to_dict()["specs"][0]["hypotheses"][0]["graph"]["selected"] == ["S"]
    assert "S (selected)" in result.render("html")


def test_a_graph_with_selection_is_still_tested():
    spec = inline(
        "ABY", table(worlds.noisy_copies(3, 0.1), 4000), h="A -> S <- B; B -> Y; S [selected]"
    )
    worst = hypotest.check(spec)["h"].claims[0]
    assert (worst.verdict, worst.variables, worst.given) == ("rejected", ("A", "Y"), ("B",))


@pytest.mark.parametrize("seed", range(40))
def test_separators_hold_the_selected_nodes_fixed(seed):
    world = selected_world(np.random.default_rng(seed))
    names, fixed, graph = world.names, set(world.selected), nx.DiGraph(world.edges)
    graph.add_nodes_from([*names, *fixed])
    projection = Projection.of(graph_of_world(world), names)
    for a, b in combinations(range(len(names)), 2):
        found, pair = projection.separator(a, b, -1), (names[a], names[b])
        sets = {"included": fixed, "restricted": {*names, *fixed} - set(pair)}
        if found is None:
            assert nx.find_minimal_d_separator(graph, *pair, **sets) is None
        else:
            given = fixed | {names[i] for i in members(found)}
            assert nx.is_minimal_d_separator(graph, *pair, given, **sets)
            assert projection.separates(a, b, found, found)


def test_every_claim_holds_in_the_selected_population():
    rng, tests = np.random.default_rng(0), set()
    for _ in range(60):
        world = selected_world(rng)
        problem = world.problem()
        levels = dict.fromkeys(world.names, "01")
        for bound in Structure.of(problem.hypotheses[0].graph, problem, levels).bounds:
            assert world.information(bound.c) <= bound.proven + 1e-9
        cells = np.array(list(np.ndindex(world.joint.shape)))
        counts = worlds.table_of(world.names, cells, (1e7 * world.joint.ravel()).round())
        (result,) = worlds.run(problem, counts).hypotheses
        assert result.verdict != "rejected"
        tests |= {claim.test for claim in result.claims}
    assert tests >= {"independence", "theorem-4.3", "covariance"}


def test_selected_rows_cannot_be_simulated(work):
    spec = {
        "hypotheses": {"h": {"dag": "A -> S <- B; S [selected]"}},
        "data": {"simulate": {"hypothesis": "h"}},
    }
    work.check(spec).assert_error("cannot draw selected rows")
