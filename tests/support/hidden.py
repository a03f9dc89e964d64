"""Tables that only a constraint from hidden causes can tell from their graph."""

from collections.abc import Callable
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from tests.support import worlds


def _world(names, arrows, shared, joint):
    """Names are single letters. `arrows` and `shared` are words, such as 'XY' for X -> Y."""
    causes = {f"U_{children}": children for children in shared.split()}
    edges = [tuple(arrow) for arrow in arrows.split()]
    edges += [(cause, child) for cause, children in causes.items() for child in children]
    return worlds.World(list(names), edges, joint / joint.sum(), list(causes))


def _binary(chance):
    return np.stack([1 - chance, chance], axis=-1)


def _with_noise(pattern, share):
    return share * pattern / pattern.sum() + (1 - share) / pattern.size


def verma(effect):
    """A acts on D directly, which the graph denies."""
    a, u = np.indices((2, 2))
    a3, c3, u3 = np.indices((2, 2, 2))
    tables = {
        "A": ([], [0.5, 0.5]),
        "U": ([], [0.5, 0.5]),
        "B": (["A", "U"], _binary(0.2 + 0.3 * (a + u))),
        "C": (["B"], worlds.flip(0.3)),
        "D": (["A", "C", "U"], _binary(0.15 + effect * a3 + 0.2 * c3 + 0.3 * u3)),
    }
    return _world("ABCD", "AB BC CD", "BD", worlds.network(tables, "ABCD").joint)


def bell(chsh):
    x, y, a, b = np.indices((2,) * 4)
    return _world("XYAB", "XA YB", "AB", _with_noise((a != b) == (x & y), chsh / 4))


def _instrument(pattern, share):
    return _world("ZXY", "ZX XY", "XY", _with_noise(pattern, share))


def bonet(share):
    z, x, y = np.indices((3, 2, 2))
    return _instrument(y == np.choose(z, [x, 0, 1 - x]), share)


def instrument_333(share):
    pattern = np.zeros((3, 9))
    np.put_along_axis(pattern, np.array([[0, 1, 4], [2, 4, 5], [2, 3, 4]]), 1, axis=1)
    return _instrument(pattern.reshape(3, 3, 3), share)


@cache
def instrument_333_limit():
    """The largest share that mixtures of response functions can produce, by a linear program."""
    functions = list(product(range(3), repeat=3))
    produces = [
        [treat[z] == x and respond[x] == y for treat, respond in product(functions, functions)]
        for z, x, y in np.ndindex(3, 3, 3)
    ]
    noise, pattern = (3 * instrument_333(share).joint.ravel() for share in (0, 1))
    matrix = np.column_stack([produces, noise - pattern])
    return linprog([0] * 729 + [-1], A_eq=matrix, b_eq=noise).x[-1]


def evans(agreement):
    a, b, c = np.indices((2, 2, 2))
    joint = np.where(b, 0.2, 0.8) * np.where(a == c, agreement, 1 - agreement)
    return _world("ABC", "BA BC", "AB BC", joint)


def copies(flips):
    return _world("ABC", "", "AB BC AC", worlds.noisy_copies(3, flips).joint)


def one_of_three(share):
    return _world("ABC", "", "AB BC AC", _with_noise(np.indices((2, 2, 2)).sum(0) == 1, share))


def bilocal(bias):
    x, z, *outcomes = np.indices((2,) * 5)
    return _world("XZABC", "XA ZC", "AB BC", 1 + bias * (x == z) * (-1) ** sum(outcomes))


class Recipe(NamedTuple):
    """The graph is false at `false`, which `rows` should show, and only just true at `true`."""

    make: Callable
    false: float
    rows: int
    true: float
    solver: int


RECIPES = {
    "Verma": Recipe(verma, 0.15, 8000, 0, 1),
    "Bell": Recipe(bell, 2.83, 2400, 2, 1),
    "Bonet's instrument": Recipe(bonet, 0.8, 2400, 0.6, 1),
    "three-level instrument": Recipe(instrument_333, 0.9, 2400, instrument_333_limit(), 1),
    "Evans' graph": Recipe(evans, 0.75, 2600, 0.625, 1),
    "triangle, 17% flips": Recipe(copies, 0.17, 10_000, 0.1991, 2),
    "triangle, 19% flips": Recipe(copies, 0.19, 160_000, 0.1991, 2),
    "triangle, one of three": Recipe(one_of_three, 0.8, 5000, 0.606, 2),
    "bilocal": Recipe(bilocal, 0.8, 3600, 0.5, 2),
}


def bell_among_twelve(chsh, rng):
    """Three more variables lead to the settings, and five follow, with hidden causes too."""

    def node(*parents):
        return list(parents), _binary(rng.uniform(0.25, 0.75, (2,) * len(parents)))

    pair = bell(chsh).joint * 4
    tables = {"H": node(), "P": node("H"), "Q": node("H"), "R": node("P"), "G": node()}
    tables |= {"X": node("P", "R"), "Y": node("Q"), "A": ([], [0.5, 0.5])}
    tables["B"] = (["X", "Y", "A"], pair * 2)
    tables |= {"J": node("A"), "K": node("B", "J", "G"), "L": node("K"), "M": node("L", "G")}
    tables["N"] = node("M", "R")
    world = worlds.network(tables, "PQRXYABJKLMN")
    edges = [edge for edge in world.edges if edge[1] != "B"]
    edges += [("X", "A"), ("Y", "B"), ("U", "A"), ("U", "B")]
    return worlds.World(world.names, edges, world.joint, [*world.hidden, "U"])


def random_confounded(rng, width, most_levels=2, sharpness=None):
    """Hidden causes of two to four variables, which may have observed parents of their own."""
    sharpness = rng.choice([0, 0.1, 0.5, 1.0]) if sharpness is None else sharpness
    names = [f"V{i}" for i in range(width)]
    parents = {name: [p for p in names[:i] if rng.random() < 0.3] for i, name in enumerate(names)}
    sizes = {name: rng.integers(2, most_levels + 1) for name in names}
    for cause in (f"U{i}" for i in range(rng.integers(1, 5))):
        count = min(width, rng.choice([2, 2, 2, 3, 4]))
        children = sorted(rng.choice(width, count, replace=False))
        parents[cause] = [p for p in names[: children[0]] if rng.random() < 0.2]
        sizes[cause] = rng.integers(2, 7)
        for child in children:
            parents[names[child]].append(cause)
    tables = {
        node: (own, worlds.random_mechanism(rng, sizes[node], [sizes[p] for p in own], sharpness))
        for node, own in parents.items()
    }
    return worlds.network(tables, names)


def wide_confounded(rng, width, rows):
    """A sparse binary graph with a hidden cause for every third variable: its text and rows."""
    names = [f"V{i}" for i in range(width)]
    groups = [rng.choice(width, rng.integers(2, 4), replace=False) for _ in range(width // 3)]
    values = {f"U{i}": rng.integers(2, size=rows) for i in range(len(groups))}
    lines = [f"{cause} [latent]" for cause in values] + names
    for i, name in enumerate(names):
        parents = [names[p] for p in rng.permutation(i)[: rng.integers(1, 3)]]
        parents += [f"U{j}" for j, group in enumerate(groups) if i in group]
        chances = rng.uniform(0.15, 0.85, (2,) * len(parents))
        values[name] = (rng.random(rows) < chances[tuple(values[p] for p in parents)]).astype(int)
        lines += [f"{parent} -> {name}" for parent in parents]
    return "\n".join(lines), {name: values[name] for name in names}


def every_graph(width):
    """Every graph on variables in a fixed order, as its arrows and its hidden causes' children."""
    pairs = list(combinations(range(width), 2))
    groups = [g for size in range(2, width + 1) for g in combinations(range(width), size)]
    for chosen in product((False, True), repeat=len(groups)):
        causes = [group for group, is_in in zip(groups, chosen, strict=True) if is_in]
        if not any(set(a) < set(b) for a, b in product(causes, causes)):
            for present in product((False, True), repeat=len(pairs)):
                yield [pair for pair, is_in in zip(pairs, present, strict=True) if is_in], causes


def ten_with_eight_links(rng, rows):
    """Ten three-level variables, eight pairs of which share a hidden cause: its text and rows."""
    names, pairs = [f"V{i}" for i in range(10)], list(combinations(range(10), 2))
    linked = [pairs[i] for i in rng.choice(len(pairs), 8, replace=False)]
    values = {pair: rng.integers(2, size=rows) for pair in linked}
    lines = names + [f"V{a} <-> V{b}" for a, b in linked]
    for i, name in enumerate(names):
        parents = [names[p] for p in rng.permutation(i)[: rng.integers(0, 3)]]
        lines += [f"{parent} -> {name}" for parent in parents]
        causes = [values[cause] for cause in [*parents, *(pair for pair in linked if i in pair)]]
        below = rng.dirichlet([1] * 3, (3,) * len(causes)).cumsum(axis=-1)[tuple(causes)]
        values[name] = (rng.random((rows, 1)) > below[..., :2]).sum(axis=1)
    return "\n".join(lines), {name: values[name] for name in names}
