"""A model of a district with a few states for each hidden cause: a lower bound on its likelihood.

EM alone crawls near a good fit. So each step is a Gauss-Newton one on the log probabilities, damped
towards the direction that EM would take.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.stats.likelihood.district import District

# Hidden states together, times cells, times tables.
_MOST_TERMS = 400_000
_STATES = (2, 3, 4, 6, 10, 16, 32)
_EM_STEPS, _MOST_STEPS = 3, 200
_LONGEST_STEP, _LEAST_DAMPING, _MOST_DAMPING = 2.0, 1e-9, 1e3
# A start is given up when this many steps close under this share of the gap to the goal.
_PATIENCE, _LEAST_PROGRESS = 10, 0.02
_FLOOR = 1e-30


class Mixture(NamedTuple):
    """`tables` are the causes' and then the members', with axes for causes, parents and itself."""

    log_likelihood: float
    tables: list[Floats]


def state_counts(district: District) -> Iterator[tuple[int, ...]]:
    """Ever more states for each cause, until the work is too much. Wider causes get more."""
    widths = [math.prod(district.sizes[v] for v in cause) for cause in district.causes]
    room = _MOST_TERMS // (district.cells * (len(widths) + len(district.members)))
    tried = set()
    for most in _STATES:
        states = [most] * len(widths)
        while math.prod(states) > room and max(states, default=2) > 2:
            reducible = (i for i, count in enumerate(states) if count > 2)
            states[max(reducible, key=lambda i: states[i] / widths[i])] -= 1
        if math.prod(states) <= room and tuple(states) not in tried:
            tried.add(tuple(states))
            yield tuple(states)


class _Layout:
    """All probabilities lie in one vector. `terms[t, x, h]` is table t's for cell x, states h."""

    def __init__(self, district: District, states: tuple[int, ...]) -> None:
        hidden = np.indices(states).reshape(len(states), math.prod(states))
        self.shapes: list[tuple[int, ...]] = [(count,) for count in states]
        places = list(hidden)
        for v, own in zip(district.members, district.parents, strict=True):
            causes = [i for i, cause in enumerate(district.causes) if v in cause]
            seen = tuple(district.sizes[axis] for axis in (*own, v))
            code = np.zeros(hidden.shape[1], np.int64)
            for i in causes:
                code = code * states[i] + hidden[i]
            self.shapes.append((*(states[i] for i in causes), *seen))
            places.append(code * math.prod(seen) + district.codes((*own, v))[:, None])
        self.ends = np.cumsum([0, *map(math.prod, self.shapes)])
        self.terms: Ints = np.array(np.broadcast_arrays(*places)) + self.ends[:-1, None, None]
        self._lengths = np.concatenate([[s[-1]] * math.prod(s[:-1]) for s in self.shapes])
        self._starts = self._lengths.cumsum() - self._lengths

    def totals(self, values: Floats) -> Floats:
        """For each entry, the sum over the distribution that it is part of."""
        return np.add.reduceat(values, self._starts, axis=-1).repeat(self._lengths, axis=-1)

    def normalised(self, values: Floats) -> Floats:
        return (values + _FLOOR) / self.totals(values + _FLOOR)


_layout = lru_cache(maxsize=16)(_Layout)


def fit(
    shares: Floats,
    district: District,
    states: tuple[int, ...],
    goal: float,
    rng: np.random.Generator,
) -> Mixture:
    """From one random start, until the log-likelihood reaches `goal` or stalls."""
    layout, seen = _layout(district, states), np.flatnonzero(shares)
    share, terms, size = shares.ravel()[seen], layout.terms[:, seen], int(layout.ends[-1])
    by_cell = (terms + size * np.arange(len(seen))[:, None]).ravel()

    def evaluated(chances: Floats) -> tuple[float, Floats]:
        joint = chances[terms].prod(0) + 1e-300
        kernel = joint.sum(1)
        return float(share @ np.log(kernel)), joint / kernel[:, None]

    def expected_uses(posterior: Floats) -> Floats:
        weights = np.tile(posterior.ravel(), len(terms))
        return np.bincount(by_cell, weights, len(seen) * size).reshape(-1, size).astype(np.float64)

    chances = layout.normalised(rng.random(size) + 0.05)
    for _ in range(_EM_STEPS):
        chances = layout.normalised(share @ expected_uses(evaluated(chances)[1]))
    (value, posterior), damping = evaluated(chances), 0.1
    history: list[float] = []
    while value < goal and len(history) < _MOST_STEPS and damping < _MOST_DAMPING:
        history.append(value)
        if history[_PATIENCE:] and value - history[-_PATIENCE] < _LEAST_PROGRESS * (goal - value):
            break
        uses = expected_uses(posterior)
        usual = chances * layout.totals(uses)
        scale = (share @ usual + _FLOOR) ** -0.5
        scores = np.sqrt(share)[:, None] * (uses - usual) * scale
        gram = scores @ scores.T
        while damping < _MOST_DAMPING:
            step = np.linalg.solve(gram + damping * np.eye(len(gram)), np.sqrt(share)) @ scores
            factors = np.exp(np.clip(step * scale, -_LONGEST_STEP, _LONGEST_STEP))
            trial = layout.normalised(chances * factors)
            if (found := evaluated(trial))[0] > value:
                chances, (value, posterior) = trial, found
                damping = max(damping / 3, _LEAST_DAMPING)
                break
            damping *= 4
    tables = np.split(chances, layout.ends[1:-1])
    return Mixture(value, [t.reshape(s) for t, s in zip(tables, layout.shapes, strict=True)])
