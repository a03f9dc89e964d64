"""What is left of a pair's dependence after an additive regression on the variables held fixed.

It is quick, as one Gram matrix serves every claim. It is not safe: confounders that act jointly
leave a dependence too. So a small p-value here only sends the features on to `confirm`. The fit
gains terms only where it plainly lacks them, as what it misses would hide a dependence.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.core.claim_results import Pattern
from hypotest.core.design import Design
from hypotest.core.tables import Crosstab
from hypotest.stats.mixed import sandwich
from hypotest.stats.mixed.association import Association
from hypotest.stats.mixed.lack_of_fit import missed_cycle, missed_products, missed_ties
from hypotest.stats.mixed.scores import Features, Ranked, sizes, standardised, whitener
from hypotest.stats.mixed.tables import within_strata

# Of a claim's level. A kind that cannot apply leaves its share to the others.
_SHARES: dict[Pattern, float] = {
    "trend": 0.70,
    "groups": 0.70,
    "spread": 0.16,
    "spreads": 0.03,
    "modified": 0.08,
    "shape": 0.03,
}
# A fit that leaves fewer rows free, in number or as a share, says nothing.
_LEAST_FREE_ROWS, _LEAST_FREE_SHARE = 8, 0.25
# Products are summed in blocks that fit the processor's cache.
_CACHED_ROWS = 4096
# As `ROUNDING`, for what is held in single precision.
_SINGLE_ROUNDING = 1e-4
ROUNDING = 1e-9
"""A residual variance under this, out of 1, means that the regression determines the feature."""


@dataclass(frozen=True)
class Contrast:
    """The strongest pair of features of one kind. `factor` corrects its p-value for all others.

    `subject` is the variable whose spread or shape it is about, or that modifies the effect. With
    `of_residuals`, what is correlated is that function of the features' residuals.
    """

    association: Association
    fit: "_AdditiveFit"
    features: Callable[[], Features]
    subject: str | None = None
    of_residuals: Callable[[Features], Features] | None = None
    factor: float = 1.0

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


class Screen:
    def __init__(self, variable: Callable[[str], Ranked], design: Design) -> None:
        self.variable, self.design, self.rows = variable, design, design.rows
        # Every claim draws on these.
        self._product, self.cluster_totals = cache(self._multiplied), cache(self._cluster_totals)
        self._cycle = cache(lambda *names: missed_cycle(*map(variable, names)))

    def contrasts(self, pair: Sequence[str], given: Sequence[str]) -> list[Contrast]:
        """A trend, or a difference between groups, comes first. Too few rows give none."""
        fit = _AdditiveFit(self, given)
        least = max(_LEAST_FREE_ROWS, _LEAST_FREE_SHARE * self.design.effective_rows)
        if fit.free_rows < least or self.design.units < 2:
            return []
        residuals = [_Residual(fit, name) for name in pair]
        scores = {each.name: each.score for each in residuals if each.score is not None}
        terms, ties = (f(list(scores.values()), fit.held) for f in (missed_products, missed_ties))
        smooth = [name for name in given if self.variable(name).is_smooth]
        waves = [wave for name in scores for held in smooth for wave in self._cycle(name, held)]
        if 0 < len(terms) + len(ties) + len(waves) <= fit.free_rows - least:
            fit = _AdditiveFit(self, given, terms, ties, waves)
            residuals = [_Residual(fit, name) for name in pair]
        candidates = list(_candidates(fit, *residuals))
        if not candidates:
            # What is held fixed determines one of the pair, which leaves nothing to be related.
            return [Contrast(fit.association("trend", 0.0), fit, lambda: np.zeros((2, 0)))]
        tried: Counter[Pattern] = Counter()
        for each in candidates:
            tried[each.association.kind] += each.association.tried
        total = sum(_SHARES[kind] for kind in tried)
        factors = {kind: count * total / _SHARES[kind] for kind, count in tried.items()}
        contrasts = [replace(each, factor=factors[each.association.kind]) for each in candidates]
        return contrasts if self.design.is_simple else [c.with_design_error() for c in contrasts]

    def gram(self, first: Sequence[str], second: Sequence[str]) -> Floats:
        """The products of the bases of `first` with those of `second`."""
        if not first:
            return np.zeros((0, sum(len(self.variable(name).basis) for name in second)))
        return np.vstack(
            [
                np.hstack(
                    [self._product(a, b) if a <= b else self._product(b, a).T for b in second]
                )
                for a in first
            ]
        )

    def _cluster_totals(self, name: str) -> Floats:
        return self.design.totals(self.design.weighted(self.variable(name).basis))

    def _multiplied(self, *names: str) -> Floats:
        first, second = map(self.variable, names)
        sizes = len(first.sizes), len(second.sizes)
        if math.prod(sizes) <= self.rows:
            table = Crosstab([first.codes, second.codes], sizes).dense(self.design.weights)
            return np.asarray(first.basis_by_code @ table @ second.basis_by_code.T)
        return self.products(first.basis, second.basis)

    def products(self, first: Features, second: Features) -> Floats:
        blocks = (slice(at, at + _CACHED_ROWS) for at in range(0, self.rows, _CACHED_ROWS))
        return np.asarray(
            sum(self._weighted(first, b) @ second[:, b].T.astype(float) for b in blocks)
        )

    def _weighted(self, features: Features, block: slice) -> Floats:
        part, weights = features[:, block].astype(float), self.design.weights
        return part if weights is None else part * weights[block]


class _AdditiveFit:
    """Least squares on the bases of `given`, in coordinates that make them orthonormal.

    Where it lacked them, it also has `products`, the means of `ties`, and the `waves` of cycles.
    """

    def __init__(
        self,
        screen: Screen,
        given: Sequence[str],
        products: Sequence[Features] = (),
        ties: Sequence[Features] = (),
        waves: Sequence[Features] = (),
    ) -> None:
        self.screen, self.given, self.design = screen, given, screen.design
        self.held = [screen.variable(name) for name in given]
        self.holds_clusters = sandwich.holds_clusters(self.design, self.held)
        self._further = np.array([*products, *ties, *waves], np.float32).reshape(-1, screen.rows)
        self.bases = [each.basis for each in self.held]
        gram = screen.gram(given, given)
        if len(self._further):
            self._further = standardised(self._further, self.design.weights)
            self.bases.append(self._further)
            further = np.hstack([screen.products(self._further, basis) for basis in self.bases])
            gram = np.vstack([np.hstack([gram, further[:, : len(gram)].T]), further])
        self.products = self._further[: len(products)]
        self.has_ties, self.has_cycles = bool(ties), bool(waves)
        self.floor = ROUNDING * screen.rows
        self.whitener = whitener(gram, self.floor)
        self.free_rows = self.design.effective_rows - 1 - len(self.whitener)

    def gram_with(self, name: str) -> Floats:
        gram, basis = self.screen.gram(self.given, [name]), self.screen.variable(name).basis
        if not len(self._further):
            return gram
        return np.vstack([gram, self.screen.products(self._further, basis)])

    @cached_property
    def cluster_freedom(self) -> Floats | float:
        if (design := self.design).clusters is None or self.holds_clusters:
            return 1.0
        further = design.totals(design.weighted(self._further))
        totals = np.vstack([*map(self.screen.cluster_totals, self.given), further])
        fitted = ((self.whitener @ totals) ** 2).sum(axis=0)
        return sandwich.freedom(design.masses / design.rows + fitted / design.masses)

    def coordinates(self, features: Features) -> Floats:
        weighted = self.design.weighted(features)
        products = [basis @ weighted.T for basis in self.bases]
        return np.asarray(self.whitener @ np.vstack([np.zeros((0, len(features))), *products]))

    def residuals(self, features: Features, coordinates: Floats) -> Features:
        """`features` may be cut short, to their first rows."""
        coefficients = (coordinates.T @ self.whitener).astype(np.float32)
        left, start = features.copy(), 0
        for basis in self.bases:
            left -= coefficients[..., start : start + len(basis)] @ basis[:, : left.shape[-1]]
            start += len(basis)
        return left

    def association(
        self, kind: Pattern, r: float, dimensions: tuple[int, int] = (1, 1)
    ) -> Association:
        return Association(kind, r, 1 / math.sqrt(self.free_rows), dimensions)


class _Residual:
    """One of the pair, less its fit. `score` is None unless it is ordered and not determined."""

    def __init__(self, fit: _AdditiveFit, name: str) -> None:
        self.name, self.variable = name, fit.screen.variable(name)
        self.coordinates = fit.whitener @ fit.gram_with(name)
        self.gram = fit.screen.gram([name], [name]) - self.coordinates.T @ self.coordinates
        self.score: Features | None = None
        if self.variable.is_ordered and self.gram[0, 0] > fit.floor:
            scale = math.sqrt(fit.screen.rows / self.gram[0, 0])
            self.score = scale * fit.residuals(self.variable.basis[0], self.coordinates[:, 0])


def _candidates(fit: _AdditiveFit, x: _Residual, y: _Residual) -> Iterator[Contrast]:
    yield from _combinations(fit, x, y)
    yield from _spreads(fit, x, y)
    if x.score is not None and y.score is not None and fit.given:
        yield _modified(fit, x.score, y.score, partial(_scores, x, y))
    if fit.given and not fit.design.is_simple:
        yield from _by_stratum(fit, x.variable, y.variable)


def _combinations(fit: _AdditiveFit, x: _Residual, y: _Residual) -> Iterator[Contrast]:
    """The canonical correlation of the scores, and then of a whole basis with the other's."""
    cross = fit.screen.gram([x.name], [y.name]) - x.coordinates.T @ y.coordinates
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
        found = fit.association(kind, float(np.clip(values[0], -1, 1)), (len(left), len(right)))
        found = replace(
            found, others=-float(np.log(np.maximum(1 - values[1:] ** 2, ROUNDING)).sum())
        )
        yield Contrast(found, fit, partial(_combined, (first, second), weights), subject)


def _combined(pair: Sequence[Ranked], weights: Sequence[Floats]) -> Features:
    return np.array([_sum(w, each.basis) for each, w in zip(pair, weights, strict=True)])


def _sum(weights: Floats, basis: Features) -> Features:
    return weights.astype(np.float32) @ basis[: len(weights)]


def _spreads(fit: _AdditiveFit, x: _Residual, y: _Residual) -> Iterator[Contrast]:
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
    floor = _SINGLE_ROUNDING * fit.screen.rows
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


def _scores(*pair: _Residual) -> Features:
    return np.vstack([each.variable.scores for each in pair])


def _beside(feature: Features, weights: Floats, scores: Features) -> Features:
    return np.array([feature, _sum(weights, scores)])


def _modified(
    fit: _AdditiveFit, x: Features, y: Features, features: Callable[[], Features]
) -> Contrast:
    """The product of the two residuals, with each term of the variables held fixed."""
    product, found = fit.design.weighted(x * y), []
    # A correlation raises the mean squared product threefold at most. More comes from a few
    # outlying rows, which a rare level would otherwise pass off as a dependence.
    variances = fit.design.weighted(np.array([x * x, (x * y) ** 2 / 3]))
    for name in fit.given:
        scores = fit.screen.variable(name).basis
        norms = np.sqrt(np.maximum((variances @ scores.T**2).max(axis=0), fit.floor) * len(x))
        found += [
            (r, name, score) for r, score in zip(scores @ product / norms, scores, strict=True)
        ]
    r, name, score = max(found, key=lambda each: abs(each[0]))
    return Contrast(
        replace(fit.association("modified", float(r)), tried=len(found)),
        fit,
        features,
        name,
        lambda left: np.array([left[0] * score[: left.shape[1]], left[1]]),
    )


def _by_stratum(fit: _AdditiveFit, x: Ranked, y: Ranked) -> Iterator[Contrast]:
    is_table = not any(each.is_smooth for each in (x, y, *fit.held))
    if is_table and (found := within_strata(x, y, fit.held, fit.design)):
        association = fit.association("modified", found.r, (found.degrees_of_freedom, 1))
        yield Contrast(replace(association, others=found.others), fit, lambda: found.features)
