"""Whether the complete rows of a table differ from the rest.

If gaps are unrelated to the variables, then among the rows that have some of them, their values say
nothing about having all the others too. A false alarm only withholds a rejection, so an
approximate test will do, and weights and clusters are ignored.
"""

from collections.abc import Iterator
from itertools import combinations

from scipy.special import chdtrc

from hypotest.core.arrays import Floats
from hypotest.core.dataset import Dataset

_MOST_COMBINED = 32
# Gaps that follow a set strongly enough to break an inequality show there overwhelmingly.
_SHARE_OF_SETS = 0.001


def related_to_completeness(data: Dataset, alpha: float) -> tuple[str, ...]:
    """A variable, or else a set of them, that is related to a row's being complete; if any is."""
    singles: list[tuple[str, ...]] = [(name,) for name in sorted(data.columns)]
    larger = list(dict.fromkeys(_sets(data)))
    for sets, share in ((singles, 1 - _SHARE_OF_SETS), (larger, _SHARE_OF_SETS)):
        p, names = min(((_p_value(data, names), names) for names in sets), default=(1.0, ()))
        if p * len(sets) <= alpha * share:
            return names
    return ()


def _sets(data: Dataset) -> Iterator[tuple[str, ...]]:
    """Gaps in a collider may follow its parents jointly, and neither alone."""
    names = sorted(data.columns)
    larger = [tuple(name for name in names if name not in data.missing_cells)]
    if 2 < len(names) <= _MOST_COMBINED:
        yield from combinations(names, 2)
        larger += [tuple(n for n in names if n != gap) for gap in sorted(data.missing_cells)]
    yield from (each for each in larger if len(each) > 1)


def _p_value(data: Dataset, names: tuple[str, ...]) -> float:
    rows = data.complete_in(names)
    table, frequencies = data.crosstab(names, rows), data.frequencies[rows]
    return homogeneity_p(table.totals(frequencies), table.totals(frequencies * data.complete[rows]))


def homogeneity_p(sizes: Floats, hits: Floats) -> float:
    """Pearson's statistic for equal shares of `hits`, against a scaled chi-square distribution.

    That has its exact mean and variance given the margins (Dawson, Biometrika 41, 1954), so the
    groups may be small.
    """
    n, groups = float(sizes.sum()), len(sizes)
    if n < 4 or not 1 < groups < n or not 0 < (share := float(hits.sum()) / n) < 1:
        return 1.0
    statistic = float(((hits - share * sizes) ** 2 / sizes).sum()) / (share * (1 - share))
    mean = (groups - 1) * n / (n - 1)
    nu, mu = (n - groups) * (groups - 1) / (n - 1), (n - 2) / (n - 1)
    sigma = (n * float((1 / sizes).sum()) - groups**2) / (n - 2)
    tau = (1 / (share * (1 - share)) - 4) / (n - 2)
    variance = 2 * n / (n - 3) * (nu - sigma) * (mu - tau) + n**2 / (n - 1) * sigma * tau
    if variance < 1e-9:
        return 1.0
    return float(chdtrc(2 * mean**2 / variance, 2 * mean * statistic / variance))
