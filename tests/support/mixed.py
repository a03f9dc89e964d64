"""Random graphs of measurements and categories, with rows that each graph truly produces.

A mechanism takes a node's parents, one standardised row each, and gives the node before it is
recorded as a measurement, a count or a category. Children depend on what was recorded.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

import hypotest
from hypotest.core.errors import Place
from hypotest.core.problem import FileSource
from hypotest.data.load import load_frame
from hypotest.methods.rows import Sample
from tests.support.engine import judged_independence
from tests.support.specs import SPECS, load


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


def judged_pair(frame, **settings):
    """The one claim that x and y are independent given all other columns, as the engine sees it."""
    given = tuple(sorted(set(frame) - {"x", "y"}))
    problem = load(Study([], frame).spec(**settings))
    source = FileSource((), Path(), Place("spec"))
    sample = Sample(
        load_frame(frame, source, problem.variables, problem.settings)[0], problem.settings
    )
    return judged_independence(("x", "y"), given, sample)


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


def saturating(parents, rng):
    """Hill curves multiplied together, as in gene regulation."""
    powers = rng.choice([-4, -2, 2, 4], (len(parents), 1))
    output = (1 / (1 + np.exp(-powers * parents.clip(-8, 8)))).prod(axis=0)
    return (output + 0.02) * rng.lognormal(0, 0.3, parents.shape[1])


def bottleneck(parents, rng):
    signed = slopes(parents, rng)[:, None] * parents
    return np.minimum(signed.min(axis=0), 1) - rng.exponential(0.4, parents.shape[1])


def ratio(parents, rng):
    """Like a body mass index, with little noise."""
    positive = 4 + parents.clip(-3, 3)
    return noisy(positive[0] / positive[1:].prod(axis=0) ** 2, rng, 0.05, 0.2)


def regimes(parents, rng):
    is_first = parents[0] + rng.logistic(0, 0.3, parents.shape[1]) > 0
    first, second = (slopes(parents, rng) @ parents + rng.normal(0, 2) for _ in range(2))
    return noisy(np.where(is_first, first, second), rng, 0.2, 0.6)


def counts(parents, rng):
    rate = np.exp(1 + np.tanh(slopes(parents, rng) @ parents))
    is_zero = parents[-1] + rng.logistic(size=len(rate)) > 1
    return np.where(is_zero, 0, rng.poisson(rate * rng.gamma(3, 1 / 3, len(rate))))


def waves(parents, rng):
    angles = rng.normal(0, 2, (3, len(parents))) @ parents + rng.uniform(0, 6, (3, 1))
    return noisy(np.sin(angles).sum(axis=0), rng)


TUNED_ON = {
    "linear": linear,
    "additive curves": additive,
    "interactions": interacting,
    "heavy tails and uneven noise": uneven_noise,
    "small neural networks": network,
    "sums of boxes": boxes,
}
# Written once the test's constants were fixed. Never tune on these.
HELD_OUT = {
    "saturating products": saturating,
    "the least of the parents": bottleneck,
    "ratios with little noise": ratio,
    "switching regimes": regimes,
    "counts with excess zeros": counts,
    "oblique waves": waves,
}
MECHANISMS = TUNED_ON | HELD_OUT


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


def nearest_rows(known, values, new, rng):
    """The value of one of the 20 real rows that are most alike in the parents."""
    jitter = rng.normal(0, 1e-6, known.shape)
    nearest = KDTree(known + jitter).query(new + rng.normal(0, 1e-6, new.shape), 20, eps=0.5)[1]
    return values[nearest[np.arange(len(new)), rng.integers(20, size=len(new))]]


def kernel_ridge(known, values, new, rng):
    """A fitted mean, plus the residual of a like row, moved to the nearest real value."""
    centres = known[rng.choice(len(known), 100, replace=False)]
    seen, wanted = (np.exp(-cdist(x, centres, "sqeuclidean") / x.shape[1]) for x in (known, new))
    centred = values - values.mean()
    weights = np.linalg.solve(seen.T @ seen + 0.1 * np.eye(100), seen.T @ centred)
    drawn = (
        values.mean() + wanted @ weights + nearest_rows(known, centred - seen @ weights, new, rng)
    )
    real = np.unique(values)
    return real[((real[1:] + real[:-1]) / 2).searchsorted(drawn)]


FITTED = {"NHEFS, nearest rows": nearest_rows, "NHEFS, kernel ridge": kernel_ridge}


def redrawn_nhefs(model, rows, rng):
    """A random graph with up to five parents a node, each node drawn from its fit to real rows."""
    real = pd.read_csv(SPECS / "data" / "nhefs.csv").dropna()
    names, edges, drawn = rng.permutation(real.columns).tolist(), [], pd.DataFrame()
    for i, name in enumerate(names):
        parents, values = rng.permutation(names[:i])[: rng.integers(1, 6)], real[name].to_numpy()
        known, new = ((x[parents] / real[parents].std()).to_numpy() for x in (real, drawn))
        drawn[name] = model(known, values, new, rng) if i else rng.choice(values, rows)
        edges += [(parent, name) for parent in parents]
    return Study(edges, drawn)
