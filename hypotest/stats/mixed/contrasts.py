"""Each kind of dependence, as a correlation between two features of a pair's residuals."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.core.claim_results import Pattern
from hypotest.stats.mixed import sandwich
from hypotest.stats.mixed.additive import ROUNDING, AdditiveFit, Residual
from hypotest.stats.mixed.association import Association
from hypotest.stats.mixed.scores import Features, Ranked, sizes, standardised, whitener
from hypotest.stats.mixed.tables import within_strata
from hypotest.stats.mixed.within import Within

# As `ROUNDING`, for what is held in single precision.
_SINGLE_ROUNDING = 1e-4
# Of an ordered variable, whose means are compared between many levels.
_CURVES = 3


@dataclass(frozen=True)
class Contrast:
    """The strongest pair of features of one kind. `factor` corrects its p-value for all others.

    `subject` is the variable whose spread or shape it is about, or that modifies the effect. With
    `of_residuals`, what is correlated is that function of the features' residuals. One of the
    pair may be `tied` wherever a variable held fixed is.
    """

    association: Association
    fit: AdditiveFit
    features: Callable[[], Features]
    subject: str | None = None
    of_residuals: Callable[[Features], Features] | None = None
    factor: float = 1.0
    tied: tuple[str, ...] = ()

    def with_design_error(self) -> "Contrast":
        fit = self.fit
        error, freedom = sandwich.correlation_error(
            fit.design, self.residuals(fit.design.rows), fit.cluster_freedom
        )
        error *= math.sqrt(fit.design.effective_rows / fit.free_rows)
        return replace(self, association=replace(self.association, error=error, freedom=freedom))

    def residuals(self, rows: int) -> Features:
        """Of the two features in the first rows, standardised and weighted there."""
        fit, features = self.fit, self.features()
        if self.of_residuals:
            features = self.of_residuals(fit.residuals(features, fit.coordinates(features)))
        residuals = fit.residuals(features[:, :rows], fit.coordinates(features))
        design = fit.design.head(rows)
        return design.weighted(standardised(residuals, design.weights), 1 / 2)

    @property
    def p(self) -> float:
        return min(1.0, self.factor * self.association.unguarded_p)


def of_pair(fit: AdditiveFit, x: Residual, y: Residual, *, wide: str) -> Iterator[Contrast]:
    """`wide` names what is held fixed by the fit within levels."""
    yield from _combinations(fit, x, y)
    yield from _spreads(fit, x, y)
    if x.score is not None and y.score is not None and (fit.given or fit.within):
        terms, features = _product_terms(fit, x.score, y.score), partial(_scores, x, y)
        if fit.given:
            yield _modified(fit, terms, features)
        if fit.within:
            yield _modified_by_level(fit, fit.within, terms, features, wide)
    if fit.given and not fit.within and not fit.design.is_simple:
        yield from _by_stratum(fit, x.variable, y.variable)


def between_levels(fit: AdditiveFit, cells: Within, y: Residual) -> Iterator[Contrast]:
    """The analysis of variance over a wide variable's levels: of y's scores, then of its curves."""
    basis, scores = y.variable.basis, len(y.variable.scores)
    # What is held fixed may group the levels, as a continent does its countries.
    freedom = round(cells.size - fit.overlap(cells))
    for count in dict.fromkeys([scores, max(scores, min(_CURVES, len(basis)))]):
        if freedom and len(left := whitener(y.gram[:count, :count], fit.floor)):
            residuals = left @ fit.residuals(basis[:count], y.coordinates[:, :count])
            u, values, v = np.linalg.svd(cells.coordinates(residuals), full_matrices=False)
            found = _canonical(fit, "groups", values, (freedom, len(left)))
            means = cells.fitted(u[:, 0] * math.sqrt(fit.design.rows)).astype(np.float32)
            yield Contrast(found, fit, partial(_beside, means, v[0] @ left, basis))


def _canonical(
    fit: AdditiveFit, kind: Pattern, values: Floats, dimensions: tuple[int, int]
) -> Association:
    found = fit.association(kind, float(np.clip(values[0], -1, 1)), dimensions)
    return replace(found, others=-float(np.log(np.maximum(1 - values[1:] ** 2, ROUNDING)).sum()))


def _combinations(fit: AdditiveFit, x: Residual, y: Residual) -> Iterator[Contrast]:
    """The canonical correlation of the scores, and then of a whole basis with the other's."""
    cross = fit.shared.gram([x.name], [y.name]) - x.coordinates.T @ y.coordinates
    first, second = x.variable, y.variable
    scores, bases = (len(first.scores), len(second.scores)), (len(first.basis), len(second.basis))
    kind: Pattern = "trend" if first.is_ordered and second.is_ordered else "groups"
    sought: dict[tuple[int, int], tuple[Pattern, str | None]] = {scores: (kind, None)}
    if first.is_continuous or second.is_continuous:
        sought.setdefault((bases[0], scores[1]), ("shape", x.name))
        sought.setdefault((scores[0], bases[1]), ("shape", y.name))
    else:
        sought.setdefault(bases, ("shape", None))
    for (rows, columns), (kind, subject) in sought.items():
        left = whitener(x.gram[:rows, :rows], fit.floor)
        right = whitener(y.gram[:columns, :columns], fit.floor)
        if not len(left) or not len(right):
            continue
        u, values, v = np.linalg.svd(left @ cross[:rows, :columns] @ right.T, full_matrices=False)
        weights = u[:, 0] @ left, v[0] @ right
        if kind == "trend":
            values, weights = values * np.sign(cross[0, 0]), (np.ones(1), np.ones(1))
        found = _canonical(fit, kind, values, (len(left), len(right)))
        yield Contrast(found, fit, partial(_combined, (first, second), weights), subject)


def _combined(pair: Sequence[Ranked], weights: Sequence[Floats]) -> Features:
    return np.array([_sum(w, each.basis) for each, w in zip(pair, weights, strict=True)])


def _sum(weights: Floats, basis: Features) -> Features:
    return weights.astype(np.float32) @ basis[: len(weights)]


def _spreads(fit: AdditiveFit, x: Residual, y: Residual) -> Iterator[Contrast]:
    """The size of each residual with the other variable, and with the other's size."""
    sized = [
        (own, other)
        for own, other in ((x, y), (y, x))
        if own.score is not None and len(own.variable.sizes) > 2
    ]
    if not sized:
        return
    size = sizes(np.array([own.score for own, _ in sized]), fit.design.weights)
    coordinates = fit.coordinates(size)
    weighted = fit.design.weighted(size)
    gram = weighted @ size.T - coordinates.T @ coordinates
    floor = _SINGLE_ROUNDING * fit.shared.rows
    for i, (own, other) in enumerate(sized):
        scores = other.variable.scores
        right = whitener(other.gram[: len(scores), : len(scores)], fit.floor)
        if gram[i, i] > floor and len(right):
            fitted = coordinates[:, i] @ other.coordinates[:, : len(scores)]
            products = right @ (scores @ weighted[i] - fitted) / math.sqrt(gram[i, i])
            r, weights = float(np.linalg.norm(products)), products @ right
            if other.variable.is_ordered:
                r, weights = math.copysign(r, weights[0]), np.ones(1)
            found = fit.association("spread", r, (1, len(right)))
            yield Contrast(found, fit, partial(_beside, size[i], weights, scores), own.name)
    if len(sized) == 2 and gram.diagonal().min() > floor:
        r = float(gram[0, 1] / math.sqrt(gram.diagonal().prod()))
        yield Contrast(
            fit.association("spreads", r),
            fit,
            partial(_scores, x, y),
            of_residuals=lambda left: sizes(left, fit.design.head(left.shape[1]).weights),
        )


def _scores(*pair: Residual) -> Features:
    return np.vstack([each.variable.scores for each in pair])


def _beside(feature: Features, weights: Floats, scores: Features) -> Features:
    return np.array([feature, _sum(weights, scores)])


def _product_terms(fit: AdditiveFit, x: Features, y: Features) -> Features:
    """Each row's product of the residuals, and two estimates of its variance.

    A correlation raises the mean squared product threefold at most. More comes from a few outlying
    rows, which a rare level would otherwise pass off as a dependence. So the larger is taken.
    """
    return fit.design.weighted(np.array([x * y, x * x, (x * y) ** 2 / 3]))


def _modified(fit: AdditiveFit, terms: Features, features: Callable[[], Features]) -> Contrast:
    """The product of the two residuals, with each term of the variables held fixed."""
    found = []
    for name in fit.given:
        scores = fit.shared.variable(name).basis
        variances = np.maximum((terms[1:] @ scores.T**2).max(axis=0), fit.floor)
        each = scores @ terms[0] / np.sqrt(variances * fit.design.rows)
        found += [(r, name, score) for r, score in zip(each, scores, strict=True)]
    r, name, score = max(found, key=lambda each: abs(each[0]))
    association = replace(fit.association("modified", float(r)), tried=len(found))
    return Contrast(association, fit, features, name, partial(_first_times, score))


def _modified_by_level(
    fit: AdditiveFit, within: Within, terms: Features, features: Callable[[], Features], name: str
) -> Contrast:
    """With a slope of its own in each level."""
    products, *variances = (np.bincount(within.groups, each) for each in terms)
    varies = variances[0] > _SINGLE_ROUNDING
    slopes = products / np.where(varies, np.maximum(*variances), np.inf)
    r = math.sqrt(min(1.0, float(slopes @ products) / fit.design.rows))
    association = fit.association("modified", r, (int(varies.sum()), 1))
    score = slopes.astype(np.float32)[within.groups]
    return Contrast(association, fit, features, name, partial(_first_times, score))


def _first_times(score: Features, pair: Features) -> Features:
    return np.array([pair[0] * score[: pair.shape[1]], pair[1]])


def _by_stratum(fit: AdditiveFit, x: Ranked, y: Ranked) -> Iterator[Contrast]:
    is_table = not any(each.is_smooth for each in (x, y, *fit.held))
    if is_table and (found := within_strata(x, y, fit.held, fit.design)):
        association = fit.association("modified", found.r, (found.degrees_of_freedom, 1))
        yield Contrast(replace(association, others=found.others), fit, lambda: found.features)
