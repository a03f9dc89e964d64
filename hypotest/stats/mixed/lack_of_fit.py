"""What an additive fit plainly misses of a variable.

Left in its residual, that would act as noise and dilute any dependence on the other variable.
"""

import math
from collections.abc import Sequence

import numpy as np

from hypotest.core.arrays import Ints
from hypotest.core.design import Design
from hypotest.stats.mixed.cycles import cycle_terms
from hypotest.stats.mixed.scores import Features, Ranked, standardised, whitener

# A smaller share of the residual's variance dilutes a correlation by under 2%.
_NOTABLE_SHARE = 0.04
# In standard errors, so that a fit which misses nothing is seldom enlarged.
_CLEAR = 4
# A notable share shows on this many rows.
_CHECKED_ROWS = 3000
# Of a measurement's curves, and of all the variables' terms, which are multiplied in pairs.
_CURVES, _MOST_FACTORS = 3, 128
# For one variable. Each also needs ten rows.
_MOST_PRODUCTS, _ROWS_PER_PRODUCT = 32, 10
# With more groups than this for each row, too few rows are left to compare within them.
MOST_GROUPS_PER_ROW = 0.75


def missed_products(residuals: Sequence[Features], given: Sequence[Ranked]) -> list[Features]:
    """Products of two variables' terms, for each pair that acts jointly on a residual."""
    if len(given) < 2 or not residuals:
        return []
    depths = [_CURVES if each.is_smooth else _MOST_FACTORS // len(given) for each in given]
    bases = [each.basis[: max(1, depth)] for each, depth in zip(given, depths, strict=True)]
    factors = np.vstack([basis[:, :_CHECKED_ROWS] for basis in bases])
    owner = np.arange(len(given)).repeat(list(map(len, bases)))
    belongs, rows = np.eye(len(given))[owner], factors.shape[1]
    freedom = np.outer(*[belongs.sum(axis=0)] * 2)
    bar = np.maximum(_NOTABLE_SHARE * rows, _CLEAR**2 + _CLEAR * np.sqrt(2 * freedom))
    chosen: dict[tuple[int, int], None] = {}
    for residual in residuals:
        scaled = factors * residual[:_CHECKED_ROWS]
        # Each product's squared z, with a variance that allows for uneven noise.
        squares = (scaled @ factors.T) ** 2 / (scaled**2 @ (factors**2).T + 1e-9)
        is_joint = np.triu(belongs.T @ squares @ belongs - freedom > bar, 1)
        squares *= is_joint[np.ix_(owner, owner)]
        best = np.argsort(-squares, axis=None, kind="stable")
        best = best[: min(_MOST_PRODUCTS, rows // _ROWS_PER_PRODUCT, int((squares > 2).sum()))]
        chosen |= dict.fromkeys(zip(*np.unravel_index(best, squares.shape), strict=True))
    terms = [term for basis in bases for term in basis]
    return [terms[first] * terms[second] for first, second in chosen]


def missed_cycle(variable: Ranked, held: Ranked) -> list[Features]:
    """Waves along `held`, if they explain a notable share of what its curves leave."""
    score, basis = variable.basis[0, :_CHECKED_ROWS], held.basis[:, :_CHECKED_ROWS]
    coordinates = whitener((basis @ basis.T).astype(np.float64), 1e-4 * len(score)) @ basis
    residual = standardised(score - (coordinates @ score) @ coordinates)
    return cycle_terms(held, residual, _NOTABLE_SHARE)


def acts_as_codes(variable: Ranked, residual: Features, design: Design) -> bool:
    """Of a measurement: its tied values move the residual."""
    has_ties = variable.is_smooth and len(variable.sizes) < MOST_GROUPS_PER_ROW * design.rows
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
    return share > max(_NOTABLE_SHARE, _CLEAR * error)
