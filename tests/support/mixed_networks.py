"""Random networks of measurements and categories, with their true ancestor relations."""

from typing import NamedTuple

import numpy as np
import pandas as pd

CURVES = {
    "linear": [lambda t: t],
    "curved": [lambda t: t, np.tanh, np.abs, lambda t: np.sin(2 * t)],
    # These were written after the score's constants were settled.
    "other curves": [
        lambda t: np.maximum(t, 0),
        lambda t: np.exp(-(t**2)),
        lambda t: np.sign(t) * np.sqrt(np.abs(t)),
        lambda t: (t > 0.3) * 1.0,
        lambda t: np.cos(1.5 * t + 1),
    ],
}
KINDS = {"real": 0.3, "skewed": 0.2, "whole": 0.2, "binary": 0.2, "unordered": 0.1}
OTHER_KINDS = {"real": 0.2, "heavy": 0.15, "count": 0.15, "likert": 0.2, "binary": 0.2}
OTHER_KINDS["unordered"] = 0.1


class Network(NamedTuple):
    frame: pd.DataFrame
    arcs: np.ndarray

    @property
    def ancestors(self):
        size = len(self.arcs)
        return (np.linalg.matrix_power(self.arcs + np.eye(size), size) > 0) & ~np.eye(
            size, dtype=bool
        )

    @property
    def dag(self):
        names = list(self.frame)
        return [*names, *(f"{names[u]} -> {names[v]}" for u, v in np.argwhere(self.arcs))]

    @property
    def tiers(self):
        return [part.tolist() for part in np.array_split(list(self.frame), 3)]


def _unit(values):
    return (values - values.mean()) / (values.std() or 1)


def _recorded(rng, kind, score):
    """What the file holds, and the number through which it acts."""
    if kind == "whole":
        return (np.round(45 + 10 * score),) * 2
    if kind == "count":
        counts = np.floor(np.exp(1.5 + 0.8 * score))
        return counts, np.log1p(counts)
    if kind == "likert":
        return (1 + np.digitize(score, [-1.5, -0.7, 0.1, 0.8]),) * 2
    if kind == "heavy":
        return np.sinh(1.5 * score), score
    if kind == "binary":
        return ((score > rng.uniform(-0.7, 0.7)) * 1,) * 2
    if kind == "unordered":
        third = np.digitize(score, [-0.5, 0.5])
        return np.array(["pear", "plum", "fig"])[third], third
    return np.exp(score) if kind == "skewed" else score, score


def network(rng, width, rows, mechanisms, kinds=KINDS):
    """Each variable has up to three earlier ones as parents."""
    arcs, acting, columns = np.zeros((width, width), int), [], {}
    curves = CURVES[mechanisms]
    for child in range(width):
        score = rng.normal(size=rows)
        for parent in rng.permutation(child)[: rng.integers(4)]:
            arcs[parent, child] = 1
            effect = curves[rng.integers(len(curves))](acting[parent])
            effect = effect if effect.std() > 1e-6 else acting[parent]
            score += rng.choice([-1, 1]) * rng.uniform(0.3, 0.8) * _unit(effect)
        kind = rng.choice(list(kinds), p=list(kinds.values()))
        columns[f"v{child:02}"], number = _recorded(rng, kind, _unit(score))
        acting.append(_unit(number))
    return Network(pd.DataFrame(columns), arcs)
