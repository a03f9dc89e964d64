"""What an additive fit plainly misses of a variable.

Left in its residual, that would act as noise and dilute any dependence on the other variable.
"""

import math
from collections.abc import Sequence

import numpy as np

from hypotest.core.arrays import Ints
from hypotest.core.design import Design
from hypotest.stats.mixed.cycles import CHECKED_ROWS, NOTABLE_SHARE
from hypotest.stats.mixed.scores import (
    MOST_GROUPS_PER_ROW,
    Features,
    Ranked,
)

# In standard errors, so that a fit which misses nothing is seldom enlarged.
_CLEAR = 4
# Of a measurement's curves, and of all the variables' terms, which are multiplied in pairs.
_CURVES, _MOST_FACTORS = 3, 128
# For one variable. Each also needs ten rows.
_MOST_PRODUCTS, _ROWS_PER_PRODUCT = 32, 10


class JointEffects:
    """The products of two variables' terms that a fit on `given` could lack."""

    def __init__(self, given: Sequence[Ranked]) -> None:
        depths = [_CURVES if each.is_smooth else _MOST_FACTORS // len(given) for each in given]
        bases = [each.basis[: max(1, depth)] for each, depth in zip(given, depths, strict=True)]
        self._terms = [term for basis in bases for term in basis]
        self._factors = np.concatenate([basis[:, :CHECKED_ROWS] for basis in bases])
        self._squares = self._factors**2
        self._owner = np.arange(len(given)).repeat(list(map(len, bases)))
        self._belongs = np.eye(len(given))[self._owner]
        freedom = np.outer(*[self._belongs.sum(axis=0)] * 2)
        least = NOTABLE_SHARE * self._factors.shape[1]
        self._bar = freedom + np.maximum(least, _CLEAR**2 + _CLEAR * np.sqrt(2 * freedom))
        self._bar[np.tri(len(given), dtype=bool)] = np.inf

    def missed(self, residual: Features) -> list[tuple[int, int]]:
        """For each pair of variables that acts jointly on the residual."""
        factors, rows = self._factors, self._factors.shape[1]
        scaled = factors * residual[:rows]
        # Each product's squared z, with a variance that allows for uneven noise.
        squares = (scaled @ factors.T) ** 2 / (scaled**2 @ self._squares.T + 1e-9)
        if not (is_joint := self._belongs.T @ squares @ self._belongs > self._bar).any():
            return []
        squares *= is_joint[np.ix_(self._owner, self._owner)]
        best = np.argsort(-squares, axis=None, kind="stable")
        best = best[: min(_MOST_PRODUCTS, rows // _ROWS_PER_PRODUCT, int((squares > 2).sum()))]
        return [divmod(each, len(squares)) for each in best.tolist()]

    def product(self, pair: tuple[int, int]) -> Features:
        return np.asarray(self._terms[pair[0]] * self._terms[pair[1]])


def acts_as_codes(variable: Ranked, residual: Features, design: Design) -> bool:
    """Of a measurement: its tied values move the residual."""
    has_ties = variable.has_ties and len(variable.sizes) < MOST_GROUPS_PER_ROW * design.rows
    return has_ties and differs_by(variable.codes, residual, design)


def tie_means(variable: Ranked, residual: Features) -> Features:
    """The mean residual of each row's equals."""
    others = np.bincount(variable.codes, residual)[variable.codes] - residual
    return np.asarray(others / np.maximum(variable.sizes - 1, 1)[variable.codes])


def differs_by(groups: Ints, residual: Features, design: Design) -> bool:
    """Whether the groups clearly explain a notable share of it, by the analysis of variance.

    Rows of one cluster are alike anyway, so they count as one.
    """
    if design.clusters is not None:
        pair, groups, _ = design.crossed(groups)
        residual = np.bincount(pair, residual) / np.bincount(pair)
    sizes, total = np.bincount(groups), float(residual @ residual)
    between = float((np.bincount(groups, residual) ** 2 / sizes).sum())
    chance = (len(sizes) - 1) / len(groups)
    share = (between / max(total, 1e-30) - chance) / max(1 - chance, 1e-9)
    error = math.sqrt(2 * chance / (len(groups) * max(1 - chance, 1e-9)))
    return share > max(NOTABLE_SHARE, _CLEAR * error)
