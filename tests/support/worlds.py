"""Known distributions with a graph that truly produces them. Nothing here uses hypotest's math."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import combinations
from pathlib import Path

import numpy as np
import yaml

from hypotest.core.counts import Counts
from hypotest.core.dataset import Dataset
from hypotest.core.results import Origin
from hypotest.engine.evaluate import evaluate, without_data
from hypotest.engine.findings import Findings
from hypotest.methods.rows import Sample
from hypotest.spec.load import load_text


@dataclass
class World:
    """`joint` has an axis per observed variable, in the order of `names`."""

    names: list
    edges: list
    joint: np.ndarray
    hidden: list = field(default_factory=list)
    coarsened: tuple = ()
    selected: tuple = ()
    forms: tuple = ()

    @property
    def dag(self):
        lines = [f"{node} [latent]" for node in self.hidden] + self.names
        lines += [f"{node} [selected]" for node in self.selected] + [*self.forms]
        return "\n".join(lines + [f"{tail} -> {head}" for tail, head in self.edges])

    @cached_property
    def entropies(self):
        axes = range(self.joint.ndim)
        marginals = [self.joint.sum(tuple(b for b in axes if b != a)) for a in axes]
        return sum(map(entropy, marginals)), entropy(self.joint)

    def information(self, c):
        marginal, joint = self.entropies
        return marginal / c - joint

    def sample(self, rows, rng):
        """A count table whose levels are those seen, as from a file."""
        flat = self.joint.ravel()
        if rows < len(flat) // 10:
            drawn = rng.choice(len(flat), rows, p=flat)
            cells, counts = np.unique(drawn, return_counts=True)
        else:
            possible = np.flatnonzero(flat)
            counts = rng.multinomial(rows, flat[possible] / flat.sum())
            cells, counts = possible[counts > 0], counts[counts > 0]
        return table_of(self.names, np.array(np.unravel_index(cells, self.joint.shape)).T, counts)

    def problem(self, dag=None, **settings):
        observed = {name: {"coarsened": name in self.coarsened} for name in self.names}
        spec = {"observed": observed, "hypotheses": {"h": {"dag": dag or self.dag}}, **settings}
        return load_text(yaml.safe_dump(spec), "spec", Path())


def table_of(names, values, counts=None):
    seen = [np.unique(column, return_inverse=True) for column in np.asarray(values).T]
    levels = [[str(level) for level in distinct] for distinct, _ in seen]
    return Counts.of(names, levels, np.array([codes for _, codes in seen]).T, counts)


def run(problem, counts, seed=0):
    seeded = replace(problem, settings=replace(problem.settings, seed=seed))
    sample = Sample(Dataset.of(counts, is_declared=False), seeded.settings)
    return evaluate(seeded, Findings(sample), Origin("counts", "a simulation"))


def is_testable(world):
    return without_data(world.problem(), with_claims=False).hypotheses[0].testable


def entropy(shares):
    shares = shares[shares > 0]
    return float(-(shares * np.log2(shares)).sum())


def network(tables, observed):
    """`tables` maps a node to (parents, array with an axis per parent and then its own)."""
    index = {node: i for i, node in enumerate(tables)}
    operands = []
    for node, (parents, table) in tables.items():
        operands += [np.asarray(table, float), [index[other] for other in (*parents, node)]]
    joint = np.einsum(*operands, [index[node] for node in observed], optimize="greedy")
    edges = [(parent, node) for node, (parents, _) in tables.items() for parent in parents]
    hidden = [node for node in tables if node not in observed]
    return World(list(observed), edges, joint / joint.sum(), hidden)


def side_by_side(world, copies):
    def tagged(nodes):
        return [f"{node}_{i}" for i in range(copies) for node in nodes]

    edges = [(f"{a}_{i}", f"{b}_{i}") for i in range(copies) for a, b in world.edges]
    joint = reduce(np.multiply.outer, [world.joint] * copies)
    return World(tagged(world.names), edges, joint, tagged(world.hidden))


def independent(width, shares):
    return side_by_side(World(["X"], [], np.array(shares) / np.sum(shares)), width)


def flip(chance):
    return [[1 - chance, chance], [chance, 1 - chance]]


def noisy_copies(width, noise=0.0, share=0.5):
    names = [f"Y{i}" for i in range(width)]
    tables = {"U": ([], [1 - share, share])} | {name: (["U"], flip(noise)) for name in names}
    return network(tables, names)


def shared_event(shared, alone, width=3):
    names = [f"Y{i}" for i in range(width)]
    table = [[1 - alone, alone], [0, 1]]
    return network({"U": ([], [1 - shared, shared])} | {n: (["U"], table) for n in names}, names)


def deterministic(function, *sizes, levels=2):
    table = np.zeros((*sizes, levels))
    for inputs in np.ndindex(*sizes):
        table[(*inputs, function(*inputs))] = 1
    return table


def pair_children(roots, function, share, levels=2):
    """One observed child for each pair of hidden roots. Three roots give the triangle."""
    tables = {f"U{i}": ([], [1 - share, share]) for i in range(roots)}
    table = deterministic(function, 2, 2, levels=levels)
    children = {f"Y{i}{j}": ([f"U{i}", f"U{j}"], table) for i, j in combinations(range(roots), 2)}
    return network(tables | children, list(children))


def rare_third_level(width, share):
    """Copies of a variable with a level that small samples miss."""
    names = [f"Y{i}" for i in range(width)]
    source = {"U": ([], [(1 - share) / 2, (1 - share) / 2, share])}
    return network(source | {name: (["U"], np.eye(3)) for name in names}, names)


def four_level_triangle():
    """On the bound of every packing test: I_1 is the proven 3 bits."""
    return pair_children(3, lambda a, b: 2 * a + b, 0.5, levels=4)


def random_mechanism(rng, size, parent_sizes, sharpness):
    """A low `sharpness` gives a near-deterministic table, and 0 a deterministic one."""
    if parent_sizes and sharpness == 0:
        return np.eye(size)[rng.integers(size, size=parent_sizes)]
    return rng.dirichlet([sharpness if parent_sizes else 3.0] * size, parent_sizes)


def random_world(rng, nodes=7, observed=4, most_levels=3, most_hidden_levels=4, sharpness=None):
    sharpness = rng.choice([0.02, 0.2, 1.0]) if sharpness is None else sharpness
    names = [f"N{i}" for i in range(nodes)]
    late = np.arange(1, nodes + 1) ** 2
    seen = sorted(rng.choice(names, observed, replace=False, p=late / late.sum()).tolist())
    sizes = {
        n: rng.integers(2, 1 + (most_levels if n in seen else most_hidden_levels)) for n in names
    }
    density, tables = rng.uniform(0.15, 0.5), {}
    for i, node in enumerate(names):
        parents = [other for other in names[:i] if rng.random() < density][-3:]
        shape = [sizes[parent] for parent in parents]
        tables[node] = (parents, random_mechanism(rng, sizes[node], shape, sharpness))
    return network(tables, seen)


def thin_strata(strata, rng):
    """Two children of a many-level cause."""
    children = {name: (["C"], rng.dirichlet([1, 1, 1], strata)) for name in "AB"}
    return network({"C": ([], np.ones(strata) / strata)} | children, ["A", "B", "C"])


def binned_middle(mediator):
    """M has eight values but is seen in two bins, within which A and B stay dependent."""
    rising = np.array([[1 - p, p] for p in np.linspace(0.02, 0.98, 8)])
    if mediator:
        tables = {"A": ([], [0.5, 0.5]), "M": (["A"], rising.T / 4), "B": (["M"], rising)}
    else:
        tables = {"M": ([], np.ones(8) / 8), "A": (["M"], rising), "B": (["M"], rising)}
    fine = network(tables, ["A", "B", "M"])
    return replace(fine, joint=fine.joint.reshape(2, 2, 2, 4).sum(-1), coarsened=("M",))


def with_bins(world, rng):
    """About half of the variables with over two levels are seen only as two bins."""
    joint, binned = world.joint, []
    for axis, name in enumerate(world.names):
        if joint.shape[axis] > 2 and rng.random() < 0.5:
            joint = np.add.reduceat(joint, [0, joint.shape[axis] // 2], axis)
            binned.append(name)
    return replace(world, joint=joint, coarsened=tuple(binned))


def with_selection(world, nodes):
    """Only the rows in which each of these has its commonest value."""
    for node in nodes:
        by_value = np.moveaxis(world.joint, world.names.index(node), 0)
        joint = max(by_value, key=np.sum)
        names = [name for name in world.names if name != node]
        world = replace(world, names=names, joint=joint / joint.sum())
    return replace(world, selected=tuple(nodes))


def chain():
    tables = {"A": ([], [0.5, 0.5]), "M": (["A"], flip(0.3)), "Y": (["M"], flip(0.3))}
    return network(tables, list(tables))


def one_sided_instrument():
    """Nobody is treated unless invited, which puts the instrumental sum exactly at 1."""
    tables = {
        "Z": ([], [0.5, 0.5]),
        "U": ([], [0.4, 0.6]),
        "X": (["Z", "U"], deterministic(lambda z, u: z & u, 2, 2)),
        "Y": (["X", "U"], [[[0.8, 0.2], [0.3, 0.7]], [[0.5, 0.5], [0.1, 0.9]]]),
    }
    return network(tables, ["Z", "X", "Y"])


def inert_instrument(levels):
    """Nearly nobody is treated, whatever Z is, so any noise in Y's shares adds to a sum near 1."""
    treated = np.tile([0.999, 0.001], (levels, 2, 1))
    tables = {
        "Z": ([], np.ones(levels) / levels),
        "U": ([], [0.5, 0.5]),
        "X": (["Z", "U"], treated),
        "Y": (["X", "U"], np.full((2, 2, 2), 0.5)),
    }
    return network(tables, ["Z", "X", "Y"])


def broken_instrument():
    """P(X=0, Y=0 | Z=0) + P(X=0, Y=1 | Z=1) = 1.1. The graph given is the false one."""
    arms = np.array([[[0.55, 0.15], [0.15, 0.15]], [[0.15, 0.55], [0.15, 0.15]]])
    edges = [("Z", "X"), ("X", "Y"), ("U", "X"), ("U", "Y")]
    return World(["Z", "X", "Y"], edges, arms / 2, ["U"])


def asia():
    """Lauritzen and Spiegelhalter's network (1988)."""

    def chance(yes):
        return np.stack([1 - np.array(yes), np.array(yes)], axis=-1)

    tables = {
        "asia": ([], chance(0.01)),
        "smoke": ([], chance(0.5)),
        "tub": (["asia"], chance([0.01, 0.05])),
        "lung": (["smoke"], chance([0.01, 0.1])),
        "bronc": (["smoke"], chance([0.3, 0.6])),
        "either": (["tub", "lung"], chance([[0, 1], [1, 1]])),
        "xray": (["either"], chance([0.05, 0.98])),
        "dysp": (["bronc", "either"], chance([[0.1, 0.7], [0.8, 0.9]])),
    }
    return network(tables, list(tables))


def without_edge(world, edge):
    return replace(world, edges=[other for other in world.edges if other != edge])


TRIANGLE = "Y0 <-> Y1 <-> Y2 <-> Y0"


def most_false_rejections(runs, alpha=0.05):
    """What a test at exactly its level stays within, 999 times in 1,000."""
    tail = 1.0
    for count in range(runs + 1):
        tail -= math.comb(runs, count) * alpha**count * (1 - alpha) ** (runs - count)
        if tail < 0.001:
            return count
    return runs
