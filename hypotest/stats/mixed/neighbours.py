"""How much of two residuals' covariance may be confounding that their regression missed.

Rows that are alike in the confounders share such confounding, and do not share noise. So it shows
as a covariance between one row's first residual and its neighbours' second.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from hypotest.core.arrays import Ints
from hypotest.core.design import Design
from hypotest.stats.mixed.bases import Bases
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


class _Links:
    """Between pairs of rows from different `units`. `chance` and `factor` are as above."""

    def __init__(
        self,
        pairs: tuple[Ints, Ints],
        chance: float,
        factor: float,
        design: Design,
        units: Ints | None,
    ) -> None:
        self.chance, self.factor, roots = chance, factor, np.sqrt(design.row_weights)
        is_kept = pairs[0] != pairs[1]
        for each in (each for each in (units, design.clusters) if each is not None):
            is_kept &= each[pairs[0]] != each[pairs[1]]
        first, second = (each[is_kept].astype(np.int32) for each in pairs)
        one_way = csr_array((roots[first] * roots[second], (first, second)), (design.rows,) * 2)
        self.matrix = matrix = one_way + one_way.T
        self.squares = csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
        self.degrees, self.total_squares = matrix.sum(axis=1), float(self.squares.data.sum())
        self.weight = float(roots @ (matrix @ roots))


def missed_covariance(fit: Regression, given: Sequence[Ranked], shared: Bases) -> float:
    """A generous estimate, summed over the rows, of the part that has the sign of the whole."""
    sets = [(_along, [each]) for each in given if each.is_smooth]
    sets += [(_jointly, list(given))] * (len(given) > 1)
    # A group's intercept has already taken out what its rows share.
    found = (
        build(fit.design, *own, units=fit.groups)
        if fit.has_groups
        else shared.kept(build, fit.design, *own)
        for build, own in sets
    )
    leverage = np.einsum("ij,ij->j", fit.basis, fit.basis) if fit.rows <= _FEW_ROWS else None
    return max((_agreement(fit, leverage, links) for each in found for links in each), default=0.0)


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


def _along(design: Design, *given: Ranked, units: Ints | None = None) -> list[_Links]:
    (each,) = given
    factor = min(_MOST_FACTOR, _LEAST_FACTOR + _ROWS_PER_FACTOR / len(each.codes))
    # A few equal values, as among postcodes, would be lost among the other neighbours.
    is_tied = np.diff(each.codes[each.order]) == 0
    sets = (
        _consecutive(each.order, each.spacing),
        (each.order[1:][is_tied], each.order[:-1][is_tied]),
    )
    return [_Links(pairs, _CHANCE_ALONG, factor, design, units) for pairs in sets if len(pairs[0])]


def _jointly(design: Design, *given: Ranked, units: Ints | None = None) -> list[_Links]:
    from scipy.spatial import KDTree

    points = np.vstack([each.scores for each in given]).T
    rows = len(points)
    # The rows are in random order, so this breaks ties at random.
    tree = KDTree(points + np.linspace(0, 1e-6, rows)[:, None], leafsize=_NEAREST)
    if rows > _FEW_ROWS:
        first, second = _consecutive(tree.indices)
    else:
        # In the tree's own order, each search finds the last one's branches in the cache.
        nearest = tree.query(tree.data[tree.indices], min(rows, _NEAREST + 1), eps=1)[1]
        first, second = (
            np.arange(rows).repeat(nearest.shape[1]),
            np.asarray(nearest)[tree.indices.argsort()].ravel(),
        )
    # As a share of the mean squared distance between any two rows.
    step = max(1, len(first) // _FEW_ROWS) | 1
    distance = float(((points[first[::step]] - points[second[::step]]) ** 2).mean()) / 2
    factor = min(_MOST_FACTOR, _LEAST_FACTOR + _FACTOR_PER_DISTANCE * distance)
    return [_Links((first, second), _CHANCE_JOINTLY, factor, design, units)]


def _consecutive(order: Ints, spacing: int = 0) -> tuple[Ints, Ints]:
    lags = range(1 + spacing, 1 + spacing + _NEAREST // 2)
    return np.concatenate([order[k:] for k in lags]), np.concatenate([order[:-k] for k in lags])


def _agreement(fit: Regression, leverage: Features | None, links: _Links) -> float:
    """A fit with `leverage` makes neighbours disagree, and steadies their products."""
    if not links.weight:
        return 0.0
    x, y = fit.residuals.astype(np.float32)
    total = float(fit.residuals[0] @ fit.residuals[1])
    shared = math.copysign(1, total) * float(x @ (links.matrix @ y))
    variance = float(x**2 @ (links.squares @ y**2)) * (1 + total**2 / squares(fit.residuals).prod())

    def excess(trace: float = 0.0, steadied: float = 0.0) -> float:
        error = math.sqrt(max(variance * (1 - steadied / links.total_squares), 0))
        return max(0.0, shared + abs(total) * trace / max(fit.free_rows, 1) - links.chance * error)

    found = excess()
    # The leverages bound both corrections, which mostly shows that there is nothing to correct.
    if leverage is not None and (
        found := excess(links.degrees @ leverage, 2 * links.degrees @ (links.matrix @ leverage))
    ):
        linked = links.matrix @ fit.basis.T
        inner = fit.basis @ linked
        found = excess(inner.trace(), float(2 * np.vdot(linked, linked) - np.vdot(inner, inner)))
    return links.factor * found * fit.rows / links.weight
