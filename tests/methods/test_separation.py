from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from hypotest.core.bits import mask_of, members
from hypotest.core.problem import Settings
from hypotest.core.separation import Projection
from hypotest.methods.instrument import Instrument
from hypotest.methods.structure import Structure
from tests.support import worlds
from tests.support.specs import graph_of_world


def digraph(world):
    graph = nx.DiGraph(world.edges)
    graph.add_nodes_from(world.names)
    return graph


@pytest.mark.parametrize("seed", range(60))
def test_separators_are_minimal_and_none_is_missed(seed):
    rng = np.random.default_rng(seed)
    world = worlds.random_world(rng, 11, 7, 2, 2)
    names, graph = world.names, digraph(world)
    allowed = [i for i in range(7) if rng.random() < 0.85]
    projection = Projection.of(graph_of_world(world), names)
    for a, b in combinations(range(7), 2):
        found = projection.separator(a, b, mask_of(allowed))
        usable = {names[i] for i in allowed} - {names[a], names[b]}
        if found is None:
            assert nx.find_minimal_d_separator(graph, names[a], names[b], restricted=usable) is None
        else:
            given = {names[i] for i in members(found)}
            assert nx.is_minimal_d_separator(graph, names[a], names[b], given, restricted=usable)


def test_instrumental_inequalities_meet_evans_conditions_and_hold_exactly():
    rng, checked = np.random.default_rng(0), 0
    for _ in range(400):
        world = worlds.random_world(rng, 8, 6)
        names, shape = tuple(world.names), world.joint.shape
        structure = Structure(graph_of_world(world), names, shape, shape, 0, 0, Settings((1,), ()))
        for claim in Instrument("instrument").implied(structure).claims:
            a, b, *through = map(names.index, claim.variables)
            given = list(map(names.index, claim.given))
            graph = digraph(world)
            below = set().union(*(nx.descendants(graph, names[d]) for d in through))
            assert not below & {names[i] for i in (a, *given)}
            graph.remove_edges_from(list(graph.out_edges(names[d] for d in through)))
            assert nx.is_d_separator(graph, names[a], names[b], {names[i] for i in given})
            joint = np.einsum(world.joint, range(6), [a, b, *through, *given])
            arms = joint.sum(axis=tuple(range(1, 2 + len(through))), keepdims=True)
            assert (joint / np.maximum(arms, 1e-300)).max(axis=0).sum(axis=0).max() <= 1 + 1e-9
            checked += 1
    assert checked > 30
