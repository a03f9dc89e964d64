"""Try to explain the correlation of two features away, by functions of the variables held fixed.

The statistic is the generalised covariance measure of Shah and Peters (Ann. Statist. 48, 2020).
Its bias is the product of the two regressions' errors, so the regressions grow until they find no
more, and an allowance is made for what they may still miss.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hypotest.core.arrays import Ints
from hypotest.core.design import Design
from hypotest.stats.mixed import sandwich
from hypotest.stats.mixed.additive import ROUNDING
from hypotest.stats.mixed.association import Association
from hypotest.stats.mixed.bases import Bases
from hypotest.stats.mixed.contrasts import Contrast
from hypotest.stats.mixed.lack_of_fit import differs_by
from hypotest.stats.mixed.neighbours import missed_covariance, shared_by_next_row, tie_agreement
from hypotest.stats.mixed.regression import Regression
from hypotest.stats.mixed.scores import (
    MOST_GROUPS_PER_ROW,
    Features,
    Ranked,
    normalised,
    squares,
    standardised,
    strata_of,
)
from hypotest.stats.mixed.selection import MOST_ROUNDS, ForwardSelection, pairwise_products
from hypotest.stats.mixed.within import Within

# Rows for each term of the first fit: to admit products, and to admit indicators of codes.
_ROWS_FOR_PRODUCTS, _ROWS_FOR_CODES = 6, 2
# In standard errors. Needless intercepts cost only some power.
_TIES_AGREE = 2.0
# The share of a correlation that may be local, for a part of the rows to stand for all.
_MOST_LOCAL = 0.05
# The search stops once z is this share of what the level asks. That can only remove rejections.
_GIVE_UP = 0.75
# Most claims are settled on a part of many rows. A strong association needs those that give it
# an ample z, and must then be overwhelming.
_PARTS, _FEWEST_ROWS, _AMPLE_Z, _OVERWHELMING = (6000, 24_000), 3000, 16, 1e-20


@dataclass(frozen=True)
class Confirmation:
    """`rows` were used, and `work` is rows times terms over every round."""

    association: Association
    rows: int
    work: int


def confirm(contrast: Contrast, given: Sequence[Ranked], level: float) -> Confirmation:
    """The rows must be in random order, so that the first of them are a sample."""
    screened, features = contrast.association, contrast.features()
    design, rows, work = contrast.fit.design, features.shape[1], 0
    kept = contrast.fit.shared.kept
    ample = max(_FEWEST_ROWS, math.ceil((_AMPLE_Z / screened.r) ** 2))
    # A part would leave too few rows in each of many levels.
    has_parts = bool(given) and contrast.fit.within is None
    parts = [*(size for size in _PARTS if 2 * size < ample), ample] if has_parts else []
    parts = [size for size in parts if 2 * size < rows]
    for size in parts if parts and not _is_local(contrast, given) else ():
        part = _Part(screened, contrast.residuals(size).prod(axis=0), level)
        heads = [kept(Ranked.head, each, size) for each in given]
        fit, found = _confirm(
            contrast,
            features[:, :size],
            heads,
            kept(Design.head, design, size),
            part.might_reach,
            level,
        )
        work += found.work
        if found.association.p <= _OVERWHELMING * level:
            return Confirmation(part.extended(fit, found.association, rows), size, work)
        if not part.might_reach(fit):
            return Confirmation(part.corrected(fit), rows, work)
    _, found = _confirm(
        contrast, features, given, design, lambda f: _might_reach(f, screened, level), level
    )
    return replace(found, work=work + found.work)


def _is_local(contrast: Contrast, given: Sequence[Ranked]) -> bool:
    """Whether neighbouring rows share confounding. A part of the rows would lose the neighbours."""
    shared = shared_by_next_row(contrast.residuals(contrast.fit.design.rows), given)
    return contrast.fit.has_ties or shared > _MOST_LOCAL * abs(contrast.association.r)


@dataclass(frozen=True)
class _Part:
    """What a better fit explains on the first rows, taken off the screen's r on all of them.

    `products` are those of the screen's residuals there. The result never rejects.
    """

    screened: Association
    products: Features
    level: float

    def corrected(self, fit: Regression) -> Association:
        explained, error = self._explained(fit)
        error = math.hypot(self.screened.error, error)
        return replace(self.screened, r=self.screened.r - explained, error=error)

    def extended(self, fit: Regression, found: Association, rows: int) -> Association:
        """`found`, with the corrected r for its effect size if that is the more precise."""
        r, error = self.corrected(fit).r, self._explained(fit)[1]
        # On Fisher's scale, as `found.error` is.
        on_all = found.error * math.sqrt(fit.rows / rows)
        if fit.design.clusters is not None:
            on_all = max(on_all, self.screened.error)
        error = math.hypot(on_all, error / max(1 - r**2, ROUNDING))
        closer = replace(found, r=r, error=error, estimate=None)
        return replace(found, estimate=closer) if error < found.error and abs(r) < 1 else found

    def _explained(self, fit: Regression) -> tuple[float, float]:
        """With its standard error."""
        each = self.products - normalised(fit.residuals).prod(axis=0)
        return float(each.mean()), float(each.std()) / math.sqrt(fit.rows)

    def might_reach(self, fit: Regression) -> bool:
        error = _GIVE_UP * self.screened.error
        return replace(self.corrected(fit), error=error).unguarded_p <= self.level


def _confirm(
    contrast: Contrast,
    features: Features,
    given: Sequence[Ranked],
    design: Design,
    goes_on: Callable[[Regression], bool],
    level: float,
) -> tuple[Regression, Confirmation]:
    means, work = None, 0
    if contrast.of_residuals:
        # Misfit is harder to find in a function of the residuals, so the means are fitted first.
        means, work = _grown(contrast, features, given, design, lambda _: True)
        features = contrast.of_residuals(means.plain_residuals / np.sqrt(means.freedom()))
    fit, more = _grown(contrast, features, given, design, goes_on)
    found = _association(fit, contrast)
    if found.unguarded_p <= level:
        allowance = sum(_allowance(f, given, contrast.fit.shared) for f in (means, fit) if f)
        found = replace(found, allowance=allowance)
    return fit, Confirmation(found, fit.rows, work + more)


def _grown(
    contrast: Contrast,
    features: Features,
    given: Sequence[Ranked],
    design: Design,
    goes_on: Callable[[Regression], bool],
) -> tuple[Regression, int]:
    """It starts with what the screen found lacking, lest it give up on a diluted correlation."""
    products, known = pairwise_products(given, design.rows), contrast.fit.products[:, : design.rows]
    targets, terms = (
        standardised(features, design.weights),
        _first_terms(given, known, products, design),
    )
    fit = _first_fit(targets, terms, given, contrast.fit.within, design)
    work, selection = fit.rows * (1 + len(fit.basis)), None
    if contrast.fit.has_cycles:
        (selection := ForwardSelection(fit, given, products)).add_cycles()
    for rounds_left in reversed(range(MOST_ROUNDS if given else 0)):
        if _is_determined(fit) or not goes_on(fit):
            break
        selection = selection or ForwardSelection(fit, given, products)
        work += fit.rows * len(fit.basis)
        # Cycles come last, so that they are not taken for what a curve fits better.
        if not ((rounds_left and selection.add_round()) or selection.add_cycles()):
            break
    return fit, work


def _first_terms(
    given: Sequence[Ranked], known: Features, products: Features, design: Design
) -> Features:
    terms = [known, *(each.basis for each in given)]
    if _ROWS_FOR_PRODUCTS * (sum(map(len, terms)) + len(products)) <= design.effective_rows:
        terms.append(products)
    for each in given:
        has_room = (
            _ROWS_FOR_CODES * (sum(map(len, terms)) + len(each.sizes)) <= design.effective_rows
        )
        if each.lacks_indicators and has_room:
            terms.append(each.indicators(np.arange(1, len(each.sizes))))
    return np.vstack(terms)


def _first_fit(
    targets: Features,
    terms: Features,
    given: Sequence[Ranked],
    within: Within | None,
    design: Design,
) -> Regression:
    fit = Regression(
        targets, terms, within or Within.intercepts(np.zeros(design.rows, int), design)
    )
    if within:
        return Regression(targets, terms, within.with_slopes(fit.plain_residuals, given))
    groups = _batches(fit, given)
    return fit if groups is None else Regression(targets, terms, Within.intercepts(groups, design))


def _batches(fit: Regression, given: Sequence[Ranked]) -> Ints | None:
    """The tied values of a measurement, or the strata of the rest, if they move the residuals."""
    strata = strata_of([each for each in given if not each.is_smooth], fit.rows)
    groupings = [strata, *(each.codes for each in given if each.is_smooth)]
    usable = [each for each in groupings if 0 < each.max() < MOST_GROUPS_PER_ROW * fit.free_rows]
    agreements = [tie_agreement(fit, groups) for groups in usable]
    if max(agreements, default=0) > _TIES_AGREE:
        return usable[int(np.argmax(agreements))]
    tied = (groups for groups in usable if groups is not strata)
    return next(
        (each for each in tied if any(differs_by(each, e, fit.design) for e in fit.residuals)), None
    )


def _might_reach(fit: Regression, screened: Association, level: float) -> bool:
    products = fit.residuals.prod(axis=0)
    variance = max(products @ products, squares(fit.design.totals(products)))
    error = _GIVE_UP * math.sqrt(variance) + 1e-300
    return replace(screened, r=float(products.sum()), error=error).unguarded_p <= level


def _is_determined(fit: Regression) -> bool:
    return bool(squares(fit.residuals).min() <= ROUNDING * fit.rows)


def _association(fit: Regression, contrast: Contrast) -> Association:
    # The error falls below this where the two vary in different rows, as steps at different
    # places do. Their products are then misfit alone.
    screened, least_error = contrast.association, 1 / math.sqrt(fit.rows)
    if _is_determined(fit):
        return replace(screened, r=0.0, error=least_error)
    # A row of high leverage pulls the fit towards itself, so its residuals are scaled back up.
    design, restored = fit.design, fit.residuals / np.sqrt(fit.freedom())
    products, norm = restored.prod(axis=0), math.sqrt(squares(restored).prod())
    r = float(np.clip(products.sum() / norm, -1, 1))
    x, y = design.weighted(normalised(restored), -1 / 2)
    corners = np.outer([x.min(), x.max()], [y.min(), y.max()])
    found = replace(screened, r=r, worst_row=float((-math.copysign(1, r) * corners).max()))
    if design.is_simple:
        # The test takes the residuals as they are, whose variance is better known.
        norm = math.sqrt(squares(fit.residuals).prod())
        found = replace(found, error=max(math.sqrt(fit.product_variance()) / norm, least_error))
        tested = float(np.clip(fit.residuals[0] @ fit.residuals[1] / norm, -1, 1))
        return replace(found, r=tested, estimate=found)
    cluster_freedom = 1.0 if contrast.fit.holds_clusters else fit.cluster_freedom()
    variance = max(
        fit.product_variance(), sandwich.null_variance(design, products, cluster_freedom)
    )
    error, freedom = (
        float(each[0])
        for each in sandwich.correlation_errors(design, restored[None], cluster_freedom)
    )
    null_error = max(math.sqrt(variance) / norm, least_error)
    return replace(found, error=error, freedom=freedom, null_error=null_error)


def _allowance(fit: Regression, given: Sequence[Ranked], shared: Bases) -> float:
    """Twice what the covariance still fell over the later terms, and what neighbours share.

    A cycle with strong overtones has sharp edges, and further overtones too weak to be found.
    """
    if _is_determined(fit):
        return 0.0
    midway, last = fit.covariances[len(fit.covariances) // 2], fit.covariances[-1]
    drift, overtones = (max(0.0, np.sign(last) * x) for x in (midway - last, fit.in_overtones))
    missed = max(2 * drift, overtones / 2) * fit.free_rows + missed_covariance(fit, given, shared)
    return float(missed) / math.sqrt(squares(fit.residuals).prod())
