"""The numbers that stand for each variable in BGe (after Andrews, Ramsey and Cooper, 2019).

An unordered variable gives the indicators of its levels. An ordered one gives its normal score, and
up to two curves in its rank. Curves cost power, so each must predict another variable to be kept.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import block_diag
from scipy.special import ndtri

from hypotest.core.arrays import Floats, Ints, Mask
from hypotest.core.bins import mid_quantiles
from hypotest.core.dataset import Column, Dataset
from hypotest.core.progress import Progress
from hypotest.core.workers import in_parallel, is_long
from hypotest.stats.mixed.scores import whitener

_ENTRIES_AT_ONCE = 2**19
# A variance under this is rounding.
_NO_VARIANCE = 1e-11
# The squared z that a curve needs, in units of log n. BIC asks 1, but this is the best of many.
_EVIDENCE = 3


@dataclass(frozen=True)
class Terms:
    """Term i belongs to `variables[owner[i]]`. A variable's own terms are uncorrelated."""

    variables: tuple[str, ...]
    owner: Ints
    correlation: Floats
    rows: int

    @property
    def constant(self) -> tuple[str, ...]:
        return tuple(name for v, name in enumerate(self.variables) if v not in self.owner)

    @property
    def copies(self) -> tuple[tuple[str, str], ...]:
        """The pairs of which one determines the other's terms."""
        member = np.equal.outer(np.arange(len(self.variables)), self.owner)
        shared, sizes = member @ self.correlation**2 @ member.T, member.sum(axis=1)
        is_copy = np.triu(shared > np.minimum.outer(sizes, sizes).clip(1) - 1e-9, 1)
        return tuple((self.variables[u], self.variables[v]) for u, v in np.argwhere(is_copy))


class _Block:
    """One variable's candidate terms."""

    def __init__(self, column: Column, frequencies: Ints) -> None:
        seen, codes = np.unique(column.exact, return_inverse=True)
        self._is_ordered = column.is_ordered
        self._values = mid_quantiles(codes, frequencies)[codes] if column.is_ordered else codes
        self.size = min(3, len(seen) - 1) if column.is_ordered else len(seen)
        self.is_curve = (np.arange(self.size) > 0) & column.is_ordered

    def at(self, rows: slice) -> Floats:
        values = self._values[rows]
        if not self._is_ordered:
            return np.asarray(np.equal.outer(np.arange(self.size), values), np.float64)
        # cos 2πu and cos 3πu, from cos πu.
        once = np.cos(np.pi * values)
        twice = 2 * once**2 - 1
        return np.stack([ndtri(values), twice, once * (2 * twice - 1)])[: self.size]


def terms_of(data: Dataset, progress: Progress) -> Terms:
    """Of the complete rows, which are sorted so that no digit depends on their order."""
    names, data = tuple(sorted(data.columns)), data.take(data.complete).merged()
    build = partial(_Block, frequencies=data.frequencies)
    blocks = []
    for block in in_parallel(build, [data.columns[n] for n in names], is_long(data.frequencies)):
        blocks.append(block)
        progress("Ranking the variables", len(blocks) / len(names))
    mean_of = partial(_mean, blocks, data.frequencies)
    moments = mean_of(lambda terms, shares: (terms * shares) @ terms.T)
    means = moments[0, 1:]
    covariance = moments[1:, 1:] - np.outer(means, means)
    owner = np.arange(len(blocks)).repeat([block.size for block in blocks])
    is_curve = np.concatenate([block.is_curve for block in blocks])
    progress("Choosing curves", 0.0)
    targets, curves = _residuals(covariance, owner, is_curve, data.rows)
    centring = np.column_stack([-means, np.eye(len(means))])
    of_targets, of_curves = targets @ centring, curves @ centring
    variances = mean_of(
        lambda t, shares: ((of_targets @ t) ** 2 * shares) @ ((of_curves @ t) ** 2).T
    )
    beside_score = _without_score(covariance, owner, is_curve)
    squared_z = (
        data.rows * (targets @ covariance @ beside_score.T) ** 2 / (variances + _NO_VARIANCE)
    )
    squared_z[np.equal.outer(owner[~is_curve], owner[is_curve])] = 0
    is_kept = ~is_curve
    is_kept[is_curve] = squared_z.max(axis=0, initial=0) > _EVIDENCE * math.log(data.rows)
    whitening, kept_owner = _whitening(covariance, owner, is_kept)
    return Terms(names, kept_owner, whitening @ covariance @ whitening.T, data.rows)


def _mean(
    blocks: Sequence[_Block], frequencies: Ints, total: Callable[[Floats, Floats], Floats]
) -> Floats:
    """`total` gets a stretch of rows, as a 1 and then every term, with each row's share."""
    step = _ENTRIES_AT_ONCE // (1 + sum(block.size for block in blocks))
    shares = frequencies / frequencies.sum()

    def part(rows: slice) -> Floats:
        ones = np.ones(len(shares[rows]))
        return total(np.vstack([ones, *(block.at(rows) for block in blocks)]), shares[rows])

    stretches = [slice(start, start + step) for start in range(0, len(shares), step)]
    return np.asarray(sum(in_parallel(part, stretches)))


def _whitening(covariance: Floats, owner: Ints, is_used: Mask) -> tuple[Floats, Ints]:
    """Rows that combine each variable's used terms into uncorrelated ones, and their variables."""
    masked = covariance * np.outer(is_used, is_used)
    parts = [whitener(masked[np.ix_(*[owner == v] * 2)], _NO_VARIANCE) for v in np.unique(owner)]
    matrix = block_diag(*parts) if parts else np.zeros((0, 0))
    return matrix, np.unique(owner).repeat(list(map(len, parts)))


def _residuals(covariance: Floats, owner: Ints, is_curve: Mask, rows: int) -> tuple[Floats, Floats]:
    """Two matrices whose rows combine the terms.

    The first gives each score or indicator less its fit on those of the other variables, and the
    second each curve less its fit on them all.
    """
    whitening, whose = _whitening(covariance, owner, ~is_curve)
    loadings = covariance @ whitening.T
    # The prior's ridge keeps a copied variable from making this singular.
    precision = np.linalg.inv(whitening @ loadings + np.eye(len(whose)) / rows)
    is_own = np.equal.outer(whose, whose)
    left = np.linalg.solve(precision * is_own, precision) @ whitening
    targets = (loadings * np.equal.outer(owner, whose))[~is_curve] @ left
    return targets, (np.eye(len(owner)) - loadings @ precision @ whitening)[is_curve]


def _without_score(covariance: Floats, owner: Ints, is_curve: Mask) -> Floats:
    """Each curve less its fit on its own variable's score."""
    curves, scores = np.flatnonzero(is_curve), owner.searchsorted(owner[is_curve])
    each = np.eye(len(owner))
    slopes = covariance[curves, scores] / covariance[scores, scores]
    return np.asarray(each[curves] - slopes[:, None] * each[scores])
