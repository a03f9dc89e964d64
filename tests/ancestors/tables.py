"""Seeded count tables, and short ways to analyse them."""

import numpy as np

from hypotest.ancestors.posterior import exact_posterior
from hypotest.core.ancestry import AncestorSettings
from hypotest.core.counts import Counts
from hypotest.core.progress import no_progress
from tests.benchmarks.ancestors_networks import names


def table(sizes, codes, counts=None):
    levels = [[str(level) for level in range(size)] for size in sizes]
    weights = None if counts is None else np.array(counts)
    return Counts.of(names(len(sizes)), levels, np.array(codes), weights)


def noisy_rows(sizes, rows, seed=0):
    """Each variable is, half of the time, a function of up to two earlier ones."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, sizes, (rows, len(sizes)))
    for v in range(1, len(sizes)):
        caused = codes[:, rng.choice(v, min(v, 2), replace=False)].sum(axis=1) % sizes[v]
        codes[:, v] = np.where(rng.random(rows) < 0.5, caused, codes[:, v])
    return table(sizes, codes)


def multinomial(sizes, rows, dependent, seed=0):
    """Any number of rows, of independent columns or of a collider that starts a chain."""
    rng = np.random.default_rng(seed)
    codes = np.indices(sizes).reshape(len(sizes), -1).T
    chance = np.ones(len(codes))
    for v, size in enumerate(sizes):
        parents = [] if v < 2 or not dependent else [0, 1] if v == 2 else [v - 1]
        conditional = rng.dirichlet(np.full(size, 3), [sizes[u] for u in parents])
        chance *= conditional[tuple(codes[:, [*parents, v]].T)]
    return table(sizes, codes, rng.multinomial(rows, chance / chance.sum()))


def settings_for(counts, prior="order-modular", score="bdeu", ess=1.0, max_parents=4):
    return AncestorSettings(counts.variables, prior, score, ess, max_parents)


def posterior_of(counts, *args, **kwargs):
    return exact_posterior(counts, settings_for(counts, *args, **kwargs), no_progress)
