"""The partially linear coefficient (Robinson, Econometrica 56, 1988), and its instrumental form.

It is a ratio of residual products, on raw values, from regressions that grow as in `confirm`.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from hypotest.core.arrays import Floats
from hypotest.core.design import Design
from hypotest.stats.mixed import sandwich
from hypotest.stats.mixed.additive import ROUNDING
from hypotest.stats.mixed.lack_of_fit import acts_as_codes
from hypotest.stats.mixed.regression import Regression
from hypotest.stats.mixed.scores import (
    Features,
    Ranked,
    curve_count,
    curves,
    normalised,
    squares,
    standardised,
    strata_of,
)
from hypotest.stats.mixed.selection import (
    MOST_ROUNDS,
    ForwardSelection,
    best_step,
    pairwise_products,
)
from hypotest.stats.mixed.within import Within

_LEAST_FREE_ROWS, _FEWEST_UNITS = 8, 3
# Terms that no residual has asked for may cost this share of the rows.
_ROWS_PER_TERM = 6


class Coefficient(NamedTuple):
    """`scale` is the outcome's residual spread over the exposure's.

    `absorbed` is the number of terms fitted to each level of a wide variable.
    """

    value: float
    low: float
    high: float
    varying: float
    first_stage: float
    strength: float
    scale: float
    absorbed: int


class TooFewRowsError(Exception):
    pass


class NoVariationError(Exception):
    pass


def coefficient(
    values: Floats, given: Sequence[Ranked], design: Design, error: float, *, are_series: bool
) -> Coefficient:
    """`values` are the exposure's, the outcome's and any instrument's."""
    if (
        design.effective_rows < sum(v.term_count for v in given) + _LEAST_FREE_ROWS
        or design.units < _FEWEST_UNITS
    ):
        raise TooFewRowsError
    # In two steps, so that no square overflows.
    largest = np.abs(values).max(axis=1, keepdims=True)
    spreads = (values / largest).std(axis=1) * largest[:, 0]
    x, y, *instrument = standardised(values / spreads[:, None])
    w, narrow = instrument[0] if instrument else x, [each for each in given if not each.is_wide]
    groups = strata_of([each for each in given if each.is_wide], design.rows)
    within = Within.intercepts(groups, design, are_series=are_series)
    products = pairwise_products(narrow, design.rows)
    terms = _first_terms(narrow, products, design)
    slope = _slope(Regression(np.array([w, y]), terms, within), x, y, w)[0]
    # What confounders move is the outcome less the effect.
    fit = _grown(standardised(np.array([w, y - slope * x])), terms, within, narrow, products)
    slope, (rx, ry, rw) = _slope(fit, x, y, w)
    holds_clusters = sandwich.holds_clusters(
        design, [v.codes for v in given if not v.is_continuous]
    )
    left, first = ry - slope * rx, float(rw @ rx / (rw @ rw))
    parts = _unit_totals(fit, rw * np.array([left, rx, rx - first * rw]), holds_clusters)
    quantile = -float(stdtrit(sandwich.satterthwaite(parts[0] ** 2), error / 2))
    moves = _anderson_rubin(parts[0], parts[1] * bool(instrument), float(rw @ rx), quantile)
    units = float(spreads[1] / spreads[0])
    return Coefficient(
        slope * units,
        (slope + moves[0]) * units,
        (slope + moves[1]) * units,
        varying=float(rx @ rx) / design.rows,
        first_stage=first * float(spreads[0] / spreads[-1]) if instrument else 1.0,
        strength=float((rw @ rx) ** 2 / (squares(parts[2]) + 1e-12)),
        scale=math.sqrt(left @ left / (rx @ rx)) * units,
        absorbed=len(fit.within.terms),
    )


def _first_terms(given: Sequence[Ranked], products: Features, design: Design) -> Features:
    """More curves than would predict best, as what a fit misses biases the coefficient."""
    smooth, count = [each for each in given if each.is_smooth], curve_count(design.rows)
    own = [curves(each.quantiles, 2 * count, design.weights) for each in smooth]
    terms = [products[:0], *(each.basis for each in given if not each.is_smooth)]
    terms += [standardised(v.raw / (v.raw.std() or 1)) for v in smooth] + [c[:count] for c in own]
    for more in ([each[count:] for each in own], [products]):
        if _ROWS_PER_TERM * sum(map(len, [*terms, *more])) <= design.effective_rows:
            terms += more
    return np.vstack(terms)


def _grown(
    targets: Features, terms: Features, within: Within, given: Sequence[Ranked], products: Features
) -> Regression:
    if smooth := [each for each in given if each.is_smooth]:
        # Curves blur a step enough to hide it from the selection, but not enough to remove it.
        lines = Regression(targets, np.vstack([each.scores for each in given]), within)
        left = normalised(lines.plain_residuals)
        terms = np.vstack([terms, *(best_step(each, left) for each in smooth)])
    fit = Regression(targets, terms, within)
    if fit.has_groups:
        fit = Regression(targets, terms, within.with_slopes(fit.plain_residuals, given))
    elif codes := [v for v in given if all(acts_as_codes(v, e, fit.design) for e in fit.residuals)]:
        fit = Regression(targets, terms, Within.intercepts(codes[0].codes, fit.design))
    if given and squares(fit.residuals).min() > ROUNDING * fit.rows:
        selection = ForwardSelection(fit, given, products)
        for _ in range(MOST_ROUNDS):
            if not (selection.add_round() or selection.add_cycles()):
                break
    return fit


def _slope(fit: Regression, x: Features, y: Features, w: Features) -> tuple[float, Features]:
    """With the three residuals."""
    if fit.free_rows < _LEAST_FREE_ROWS:
        raise TooFewRowsError
    rx, ry, rw = residuals = fit.orthogonal_part(np.array([x, y, w]))
    if min(rx @ rx, rw @ rw) <= ROUNDING * fit.rows or not rw @ rx:
        raise NoVariationError
    return float(rw @ ry / (rw @ rx)), residuals


def _unit_totals(fit: Regression, products: Floats, holds_clusters: bool) -> Floats:
    """As if each row or cluster were left out of the fit, which also chose its terms by them."""
    design = fit.design
    if design.clusters is None:
        return np.asarray(products / fit.freedom())
    totals = design.totals(products) / (1.0 if holds_clusters else fit.cluster_freedom())
    return np.asarray(totals)


def _anderson_rubin(
    left: Floats, moved: Floats, total: float, quantile: float
) -> tuple[float, float]:
    """The shifts d of the slope at which |d total| <= quantile ‖left - d moved‖.

    With `moved` at 0 this is the usual interval. A weak instrument leaves it unbounded.
    """
    a = total**2 - quantile**2 * (moved @ moved)
    b, c = quantile**2 * (left @ moved), -(quantile**2) * (left @ left)
    if a <= 0:
        return -math.inf, math.inf
    root = math.sqrt(b**2 - a * c)
    return float((-b - root) / a), float((-b + root) / a)
