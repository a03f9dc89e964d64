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
from hypotest.stats.mixed.scores import Features, Ranked, sizes, standardised
from hypotest.stats.mixed.tables import within_strata
from hypotest.stats.mixed.within import Within

# As `ROUNDING`, for what is held in single precision.
_SINGLE_ROUNDING = 1e-4
# Of an ordered variable, whose means are compared between many levels.
_CURVES = 3
_ONE = np.ones(1)


@dataclass(frozen=True, slots=True)
class Contrast:
    """The strongest pair of features of one kind. `factor` corrects its p-value for all others.

    `subject` is the variable whose spread or shape it is about, or that modifies the effect. With
    `of_residuals`, what is correlated is that function of the features' residuals, which may be
    known as `left`. One of the pair may be `tied` wherever a variable held fixed is.
    """

    association: Association
    fit: AdditiveFit
    features: Callable[[], Features]
    subject: str | None = None
    of_residuals: Callable[[Features], Features] | None = None
    left: Callable[[], Features] | None = None
    factor: float = 1.0
    tied: tuple[str, ...] = ()

    def residuals(self, rows: int) -> Features:
        """Of the two features in the first rows, standardised and weighted there."""
        design = self.fit.design.head(rows)
        left = _residuals(self.fit, self.correlated(), rows)
        return design.weighted(standardised(left, design.weights), 1 / 2)

    def correlated(self) -> Features:
        """The two features whose residuals are correlated."""
        if self.of_residuals is None:
            return self.features()
        return self.of_residuals(
            self.left() if self.left else _residuals(self.fit, self.features())
        )

    @property
    def p(self) -> float:
        return min(1.0, self.factor * self.association.unguarded_p)


def _residuals(fit: AdditiveFit, features: Features, rows: int | None = None) -> Features:
    return fit.residuals(features[:, :rows], fit.coordinates(features))


def with_design_errors(contrasts: Sequence[Contrast]) -> list[Contrast]:
    """Of one fit, which takes all their features at once."""
    fit, design = contrasts[0].fit, contrasts[0].fit.design
    left = _residuals(fit, np.concatenate([each.correlated() for each in contrasts]))
    pairs = design.weighted(left, 1 / 2).reshape(len(contrasts), 2, -1)
    errors, freedoms = sandwich.correlation_errors(design, pairs, fit.cluster_freedom)
    errors *= math.sqrt(design.effective_rows / fit.free_rows)
    return [
        replace(each, association=replace(each.association, error=error, freedom=freedom))
        for each, error, freedom in zip(contrasts, errors.tolist(), freedoms.tolist(), strict=True)
    ]


def of_pair(fit: AdditiveFit, x: Residual, y: Residual, *, wide: str) -> Iterator[Contrast]:
    """`wide` names what is held fixed by the fit within levels."""
    yield from _combinations(fit, x, y)
    yield from _spreads(fit, x, y)
    if x.score is not None and y.score is not None and (fit.given or fit.within):
        terms, features = _product_terms(fit, x.score, y.score), partial(_scores, x, y)
        left = partial(np.array, [x.score, y.score])
        if fit.given:
            yield _modified(fit, terms, features, left)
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
        if freedom and len(left := y.whitener(count)):
            residuals = left @ fit.residuals(basis[:count], y.coordinates[:, :count])
            u, values, v = np.linalg.svd(cells.coordinates(residuals), full_matrices=False)
            found = _canonical(fit, "groups", values, (freedom, len(left)))
            means = cells.fitted(u[:, 0] * math.sqrt(fit.design.rows)).astype(np.float32)
            yield Contrast(found, fit, partial(_beside, means, v[0] @ left, basis))


def _canonical(
    fit: AdditiveFit, kind: Pattern, values: Floats, dimensions: tuple[int, int]
) -> Association:
    first, *rest = values.tolist()
    others = -sum(math.log(max(1 - each**2, ROUNDING)) for each in rest)
    return Association(kind, min(max(first, -1.0), 1.0), fit.error, dimensions, others)


def _combinations(fit: AdditiveFit, x: Residual, y: Residual) -> Iterator[Contrast]:
    """The canonical correlation of the scores, and then of a whole basis with the other's."""
    cross = fit.shared.product(x.name, y.name) - x.coordinates.T @ y.coordinates
    first, second = x.variable, y.variable
    scores, bases = (len(first.scores), len(second.scores)), (len(x.gram), len(y.gram))
    kind: Pattern = "trend" if first.is_ordered and second.is_ordered else "groups"
    sought: dict[tuple[int, int], tuple[Pattern, str | None]] = {scores: (kind, None)}
    if first.is_continuous or second.is_continuous:
        sought.setdefault((bases[0], scores[1]), ("shape", x.name))
        sought.setdefault((scores[0], bases[1]), ("shape", y.name))
    else:
        sought.setdefault(bases, ("shape", None))
    for (rows, columns), (kind, subject) in sought.items():
        left, right = x.whitener(rows), y.whitener(columns)
        if not len(left) or not len(right):
            continue
        whitened = left @ cross[:rows, :columns] @ right.T
        values, weights = whitened[0], (_ONE, _ONE)
        if kind != "trend":
            u, values, v = np.linalg.svd(whitened, full_matrices=False)
            weights = u[:, 0] @ left, v[0] @ right
        found = _canonical(fit, kind, values, (len(left), len(right)))
        yield Contrast(found, fit, partial(_combined, (first, second), weights), subject)


def _combined(pair: Sequence[Ranked], weights: Sequence[Floats]) -> Features:
    terms = (
        v.scores if len(w) == len(v.scores) else v.basis for v, w in zip(pair, weights, strict=True)
    )
    return np.array(list(map(_sum, weights, terms)))


def _sum(weights: Floats, basis: Features) -> Features:
    return np.asarray(np.dot(weights.astype(np.float32), basis[: len(weights)]))


def _spreads(fit: AdditiveFit, x: Residual, y: Residual) -> Iterator[Contrast]:
    """The size of each residual with the other variable, and with the other's size."""
    floor, found_sizes = _SINGLE_ROUNDING * fit.shared.rows, []
    for own, other in (x, y), (y, x):
        if (size := own.size) is None or size.squares <= floor:
            continue
        scores = other.variable.scores
        found_sizes.append(size)
        if len(right := other.whitener(len(scores))):
            fitted = size.coordinates @ other.coordinates[:, : len(scores)]
            products = right @ (scores @ size.weighted - fitted) / math.sqrt(size.squares)
            r, weights = math.sqrt(products @ products), products @ right
            if other.variable.is_ordered:
                r, weights = math.copysign(r, weights[0]), _ONE
            found = fit.association("spread", r, (1, len(right)))
            yield Contrast(found, fit, partial(_beside, size.values, weights, scores), own.name)
    if len(found_sizes) == 2:
        one, two = found_sizes
        shared = one.weighted @ two.values - one.coordinates @ two.coordinates
        yield Contrast(
            fit.association("spreads", float(shared) / math.sqrt(one.squares * two.squares)),
            fit,
            partial(_scores, x, y),
            of_residuals=lambda left: sizes(left, fit.design.head(left.shape[1]).weights),
            left=partial(np.array, [x.score, y.score]),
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
    terms = np.empty((3, len(x)), np.result_type(x, y))
    np.multiply(x, y, out=terms[0])
    np.square(x, out=terms[1])
    np.square(terms[0], out=terms[2])
    terms[2] /= 3
    return fit.design.weighted(terms)


def _modified(
    fit: AdditiveFit,
    terms: Features,
    features: Callable[[], Features],
    left: Callable[[], Features],
) -> Contrast:
    """The product of the two residuals, with each term of the variables held fixed."""
    sums = np.concatenate([each.basis @ terms[0] for each in fit.held])
    variances = np.concatenate(
        [[each.squared_basis @ t for t in terms[1:]] for each in fit.held], 1
    )
    found = sums / np.sqrt(np.maximum(variances.max(axis=0), fit.floor) * fit.design.rows)
    owners = [(n, i) for n, v in zip(fit.given, fit.held, strict=True) for i in range(len(v.basis))]
    name, term = owners[best := int(np.abs(found).argmax())]
    association = Association("modified", float(found[best]), fit.error, tried=len(found))
    score = fit.shared.variable(name).basis[term]
    return Contrast(association, fit, features, name, partial(_first_times, score), left)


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
