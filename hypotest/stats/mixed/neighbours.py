"""How much of two residuals' covariance may be confounding that their regression missed.

Rows that are alike in the confounders share such confounding, and do not share noise. So it shows
as a covariance between one row's first residual and its neighbours' second.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hypotest.core.arrays import Ints
from hypotest.stats.mixed.regression import Regression
from hypotest.stats.mixed.scores import Features, Ranked, squares

_NEAREST = 8
# Past this, the tree's own order stands in for a search, and the fit's leverage is slight.
_FEW_ROWS = 10_000
# The standard errors of agreement that chance is granted, along one variable and in all at once.
_CHANCE_ALONG, _CHANCE_JOINTLY = 2.5, 1.5
# Neighbours share only a part of what is missed, and less the further apart they are.
_LEAST_FACTOR, _MOST_FACTOR = 2.0, 8.0
_ROWS_PER_FACTOR, _FACTOR_PER_DISTANCE = 2000, 100.0


@dataclass(frozen=True)
class _Pairs:
    first: Ints
    second: Ints
    chance: float
    factor: float


def missed_covariance(fit: Regression, given: Sequence[Ranked]) -> float:
    """A generous estimate, summed over the rows, of the part that has the sign of the whole."""
    terms = np.ascontiguousarray(fit.basis.T) if fit.rows <= _FEW_ROWS else None
    return max((_agreement(fit, terms, pairs) for pairs in _neighbours(given)), default=0.0)


def shared_by_next_row(residuals: Features, given: Sequence[Ranked]) -> float:
    """A lower limit on the part of two standardised residuals' correlation that is local."""
    sign, rows = np.sign(residuals[0] @ residuals[1]), residuals.shape[1]
    in_order = (residuals[:, each.order] for each in given if each.is_smooth)
    shared = (sign * (x[1:] @ y[:-1] + y[1:] @ x[:-1]) / (2 * rows) for x, y in in_order)
    return float(max(shared, default=0.0)) - _CHANCE_ALONG / math.sqrt(rows)


def tie_agreement(fit: Regression, groups: Ints) -> float:
    """The same covariance between different units in one group, in standard errors."""
    design = fit.design
    x, y = design.weighted(fit.residuals, 1 / 2)
    sign = np.sign(fit.residuals[0] @ fit.residuals[1])
    if design.clusters is not None:
        pair, groups, _ = design.crossed(groups)
        x, y = np.bincount(pair, x), np.bincount(pair, y)
    shared = np.bincount(groups, x) @ np.bincount(groups, y) - x @ y
    variance = np.bincount(groups, x**2) @ np.bincount(groups, y**2) - x**2 @ y**2
    return float(sign * shared / math.sqrt(max(variance, 1e-6)))


def _neighbours(given: Sequence[Ranked]) -> Iterator[_Pairs]:
    for each in given:
        if each.is_smooth:
            factor = min(_MOST_FACTOR, _LEAST_FACTOR + _ROWS_PER_FACTOR / len(each.codes))
            yield _Pairs(*_consecutive(each.order, each.spacing), _CHANCE_ALONG, factor)
            # A few equal values, as among postcodes, would be lost among the other neighbours.
            is_tied = np.diff(each.codes[each.order]) == 0
            yield _Pairs(each.order[1:][is_tied], each.order[:-1][is_tied], _CHANCE_ALONG, factor)
    if len(given) < 2:
        return
    from scipy.spatial import KDTree

    points = np.vstack([each.scores for each in given]).T
    rows = len(points)
    # The rows are in random order, so this breaks ties at random.
    tree = KDTree(points + np.linspace(0, 1e-6, rows)[:, None], leafsize=_NEAREST)
    if rows > _FEW_ROWS:
        first, second = _consecutive(tree.indices)
    else:
        nearest = tree.query(tree.data, min(rows, _NEAREST + 1), eps=1)[1]
        first, second = np.arange(rows).repeat(nearest.shape[1]), nearest.ravel()
    # As a share of the mean squared distance between any two rows.
    step = max(1, len(first) // _FEW_ROWS) | 1
    distance = float(((points[first[::step]] - points[second[::step]]) ** 2).mean()) / 2
    factor = min(_MOST_FACTOR, _LEAST_FACTOR + _FACTOR_PER_DISTANCE * distance)
    yield _Pairs(first, second, _CHANCE_JOINTLY, factor)


def _consecutive(order: Ints, spacing: int = 0) -> tuple[Ints, Ints]:
    lags = range(1 + spacing, 1 + spacing + _NEAREST // 2)
    return np.concatenate([order[k:] for k in lags]), np.concatenate([order[:-k] for k in lags])


def _agreement(fit: Regression, terms: Features | None, pairs: _Pairs) -> float:
    """`terms` is the fit's basis with a row for each observation, where its leverage matters."""
    # A group's intercept has already taken out what its rows share.
    unit = fit.groups if fit.has_groups else np.arange(fit.rows)
    is_kept = unit[pairs.first] != unit[pairs.second]
    if (clusters := fit.design.clusters) is not None:
        is_kept &= clusters[pairs.first] != clusters[pairs.second]
    if not is_kept.any():
        return 0.0
    ends = pairs.first[is_kept], pairs.second[is_kept]
    roots = np.sqrt(fit.design.row_weights)
    links = csr_array((roots[ends[0]] * roots[ends[1]], ends), shape=(fit.rows, fit.rows))
    links = links + links.T
    x, y = fit.residuals
    total, squared_links = float(x @ y), links * links
    shared, variance = x @ (links @ y), x**2 @ (squared_links @ y**2)
    if terms is not None:
        # Fitting makes neighbours' residuals disagree, and steadies their products.
        linked = links @ terms
        inner = terms.T @ linked
        shared += total * inner.trace() / fit.free_rows
        variance *= 1 - (2 * np.vdot(linked, linked) - np.vdot(inner, inner)) / squared_links.sum()
    variance *= 1 + total**2 / squares(fit.residuals).prod()
    linked_weight = roots @ (links @ roots)
    excess = np.sign(total) * shared - pairs.chance * math.sqrt(max(variance, 0))
    return float(max(0.0, pairs.factor * excess * fit.rows / linked_weight))
