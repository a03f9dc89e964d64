"""Random graphs of measurements and categories, with rows that each graph truly produces.

A mechanism takes a node's parents, one standardised row each, and gives the node before it is
recorded as a measurement, a count or a category. Children depend on what was recorded.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import hypotest


@dataclass
class Study:
    edges: list
    frame: pd.DataFrame

    def spec(self, without=None, **settings):
        lines = [*self.frame, *(f"{a} -> {b}" for a, b in self.edges if (a, b) != without)]
        # A whole number far out in a tail may be 77, which could be a code for a missing value.
        observed = {name: {"missing_codes": []} for name in self.frame}
        return {"observed": observed, "hypotheses": {"h": {"dag": "\n".join(lines)}}, **settings}

    def check(self, without=None, **settings):
        return hypotest.check(self.spec(without, **settings), self.frame)["h"]


def standardised(values):
    spread = values.std(axis=-1, keepdims=True)
    return (values - values.mean(axis=-1, keepdims=True)) / np.where(spread > 0, spread, 1)


def noisy(signal, rng, least=0.4, most=1.2):
    return standardised(signal) + rng.uniform(least, most) * rng.normal(size=len(signal))


def slopes(parents, rng):
    return rng.choice([-1, 1], len(parents)) * rng.uniform(0.5, 1, len(parents))


def linear(parents, rng):
    return noisy(slopes(parents, rng) @ parents, rng)


def additive(parents, rng):
    curves = [np.tanh, np.square, np.abs, lambda x: np.sin(2 * x), lambda x: np.maximum(x, 0)]
    bent = np.array([rng.choice(curves)(parent) for parent in parents])
    return linear(standardised(bent), rng)


def interacting(parents, rng):
    bounded = np.tanh(parents)
    return noisy(slopes(parents, rng) @ bounded / 2 + bounded[0] * parents[-1], rng)


def uneven_noise(parents, rng):
    noise = np.exp(np.tanh(parents[-1])) * rng.standard_t(3, parents.shape[1])
    return standardised(slopes(parents, rng) @ parents) + noise / 2


def network(parents, rng):
    inner = rng.normal(size=(6, len(parents))) @ parents + rng.normal(size=(6, 1))
    return noisy(rng.normal(size=6) @ np.tanh(inner), rng)


def boxes(parents, rng):
    inside = [(parents > rng.normal(-0.5, 0.7, (len(parents), 1))).all(axis=0) for _ in range(5)]
    return noisy(rng.normal(size=5) @ inside, rng)


TUNED_ON = {
    "linear": linear,
    "additive curves": additive,
    "interactions": interacting,
    "heavy tails and uneven noise": uneven_noise,
    "small neural networks": network,
    "sums of boxes": boxes,
}
MECHANISMS = TUNED_ON


def recorded(values, kind, rng):
    """The column, and the numbers that its children depend on."""
    values = standardised(values)
    if kind == "skewed":
        return np.exp(values / 2).round(2), standardised(np.exp(values / 2).round(2))
    if kind == "whole":
        return (50 + 8 * values.clip(-5, 5)).round(), standardised((8 * values.clip(-5, 5)).round())
    if kind == "exact":
        return values, values
    levels = {"binary": 2, "ordinal": 5, "nominal": 4}[kind]
    codes = np.quantile(values, np.sort(rng.uniform(0.1, 0.9, levels - 1))).searchsorted(values)
    if kind == "nominal":
        return rng.permutation(list("abcd"))[codes], standardised(rng.normal(size=levels)[codes])
    return codes, standardised(codes)


KINDS = ["exact"] * 4 + ["skewed", "whole", "binary", "binary", "ordinal", "nominal"]


def random_study(mechanism, rows, rng, nodes=20, kinds=KINDS):
    """Each node has up to three parents, and about one and a half on average."""
    names = [f"v{i:02}" for i in rng.permutation(nodes)]
    edges, columns, numbers = [], {}, np.empty((nodes, rows))
    for i, name in enumerate(names):
        parents = rng.permutation(i)[: rng.choice(4, p=[0.15, 0.3, 0.35, 0.2])]
        values = mechanism(numbers[parents], rng) if len(parents) else rng.normal(size=rows)
        columns[name], numbers[i] = recorded(values, rng.choice(kinds), rng)
        edges += [(names[parent], name) for parent in parents]
    return Study(edges, pd.DataFrame(columns))
