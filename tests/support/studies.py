"""Populations with a true graph, and the ways in which real studies sample them or lose cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

import hypotest
from tests.support import worlds

CLUSTER_ROWS = 20


@dataclass
class Population:
    """A network of `tables`, as `worlds.network` takes them. It has the variables X and Y."""

    tables: dict
    observed: str

    @cached_property
    def world(self):
        return worlds.network(self.tables, list(self.observed))

    @property
    def dag(self):
        return self.world.dag

    def draw(self, noise):
        """`noise()` gives a standard normal number for each row, anew for each node."""
        values = {}
        for node, (parents, table) in self.tables.items():
            below = np.cumsum(table, axis=-1)[tuple(values[parent] for parent in parents)]
            values[node] = (ndtr(noise())[:, None] > below[..., :-1]).sum(axis=-1)
        return pd.DataFrame({name: values[name] for name in self.observed})


class Measurements:
    dag, world = "C -> {X Y}; {X Y} -> T", None

    def draw(self, noise):
        c = noise()
        x, y = np.tanh(2 * c) + noise(), c**2 / 2 + c / 2 + noise()
        return pd.DataFrame({"C": c, "X": x, "Y": y, "T": x + y + noise()})


def _fork(collider):
    causes = {name: (["C"], worlds.flip(0.3)) for name in "XY"}
    return Population({"C": ([], [0.5, 0.5]), **causes, "T": (["X", "Y"], collider)}, "CXYT")


def _triangle(function, levels):
    table = worlds.deterministic(function, 2, 2, levels=levels)
    children = {"X": (["U", "V"], table), "Y": (["U", "W"], table), "T": (["V", "W"], table)}
    return Population({root: ([], [0.5, 0.5]) for root in "UVW"} | children, "XYT")


FORK = _fork([[[0.9, 0.1], [0.5, 0.5]], [[0.5, 0.5], [0.1, 0.9]]])
PARITY = Population(
    {name: ([], [0.5, 0.5]) for name in "XY"}
    | {"T": (["X", "Y"], worlds.deterministic(lambda x, y: x ^ y, 2, 2))},
    "XYT",
)
TRIANGLE = _triangle(lambda a, b: 2 * a + b, 4)
UNORDERED = Population(
    {"C": ([], [0.5, 0.3, 0.2])}
    | {name: (["C"], (np.eye(3) + 0.5) / 2.5) for name in "XY"}
    | {"T": (["X"], (np.eye(3) + 1) / 4)},
    "CXYT",
)
POPULATIONS = {
    "binary": FORK,
    "three levels": UNORDERED,
    "measurements": Measurements(),
    "four-level triangle": TRIANGLE,
}


def independent_rows(population, rows, rng):
    return population.draw(lambda: rng.normal(size=rows))


def clustered_rows(population, clusters, rows_each, rng, shared=0.5):
    """A cluster's rows have the `shared` part of each node's noise variance in common."""

    def noise():
        common = rng.normal(size=clusters).repeat(rows_each)
        return shared**0.5 * common + (1 - shared) ** 0.5 * rng.normal(size=len(common))

    return population.draw(noise).assign(site=np.arange(clusters).repeat(rows_each))


def informative_weights(frame, ratio):
    """From 1 where X and Y differ to `ratio` where they agree, so the sample hides agreement."""
    if frame.X.dtype.kind == "f":
        return ratio ** expit(3 * frame.X * (frame.Y - 0.5))
    return np.where(frame.X % 2 == frame.Y % 2, ratio, 1.0)


def surveyed(population, ratio, clusters, rng, rows=2000):
    """With `clusters`, there are about 20 rows in each."""
    pilot = informative_weights(independent_rows(population, 2000, rng), ratio)
    kept = np.mean(1 / pilot)
    if clusters:
        frame = clustered_rows(population, clusters, round(CLUSTER_ROWS / kept), rng)
    else:
        frame = independent_rows(population, round(rows / kept), rng)
    frame = frame.assign(w=informative_weights(frame, ratio))
    return frame[rng.random(len(frame)) < 1 / frame.w]


def _is_high(column):
    return column > 0.5


def _lost(frame, names, chance, rng):
    gaps = np.asarray(rng.random(len(frame)) < chance)
    return frame.assign(**{name: frame[name].mask(gaps) for name in names})


def at_random(frame, rng):
    return frame.mask(rng.random(frame.shape) < 0.1)


def by_what_is_held_fixed(frame, rng):
    chance = 0.1 + 0.4 * _is_high(frame.C)
    return _lost(_lost(frame, "X", chance, rng), "Y", chance, rng)


def by_own_value(frame, rng):
    return _lost(frame, "T", 0.8 * _is_high(frame["T"]), rng)


def by_shared_skip(frame, rng):
    return _lost(frame, "XY", 0.3, rng)


def by_both(frame, rng):
    return _lost(frame, "X", 0.5 * (_is_high(frame.X) == _is_high(frame.Y)), rng)


def by_middle_values(frame, rng):
    """In the triangle, no other variable is related to these gaps by itself."""
    return _lost(frame, "T", 0.8 * frame["T"].isin([1, 2]), rng)


def check(dag, frame, settings=None, **data):
    spec = {"data": {"missing_codes": [], **data}, "hypotheses": {"h": {"dag": dag}}}
    return hypotest.check(spec | (settings or {}), frame)
