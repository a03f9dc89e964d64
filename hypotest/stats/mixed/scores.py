"""A variable as the numbers that regressions use. They depend on its ranks."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.special import ndtri

from hypotest.core import limits
from hypotest.core.arrays import Floats, Ints, distinct
from hypotest.core.bins import mid_quantiles
from hypotest.core.tables import Crosstab

Features = NDArray[np.floating[Any]]
"""Most are in single precision, for half the time and memory. Gram matrices to invert are not."""

_COMMON_SHARE = 0.05
_ROWS_PER_INDICATOR = 30
# In standard deviations, so that a few outliers are not taken for a change in spread.
_LARGEST_SIZE = 2.5
_NEAREST_END = 1e-6
# With more groups than this for each row, too few rows are left to compare within them.
MOST_GROUPS_PER_ROW = 0.75


class Ranked:
    """`codes` number its values from 0, in ascending order if it `is_ordered`.

    With `weights`, ranks, means and variances are those of the population. A measurement has the
    `values` that the codes stand for. Along a time, rows within `spacing` ranks of each other are
    alike by their own memory.
    """

    def __init__(
        self,
        codes: Ints,
        weights: Features | None = None,
        *,
        is_ordered: bool,
        is_continuous: bool,
        values: Floats | None = None,
        spacing: int = 0,
    ) -> None:
        self.weights, self.spacing = weights, spacing
        seen, self.codes = distinct(codes, int(codes.max()) + 1)
        self.values = None if values is None else values[seen]
        self.sizes = np.bincount(self.codes)
        self.is_ordered, self.is_continuous = is_ordered or len(self.sizes) <= 2, is_continuous
        self.is_smooth = is_continuous and len(self.sizes) > limits.DISCRETE_VALUES
        # Too many levels for an indicator each. Regressions centre within them.
        self.is_wide = not self.is_ordered and len(self.sizes) > limits.LEVELS
        self.has_two_values = len(self.sizes) <= 2
        self.has_ties = self.is_smooth and len(self.sizes) < MOST_GROUPS_PER_ROW * len(codes)

    def head(self, rows: int) -> "Ranked":
        if rows >= len(self.codes):
            return self
        codes, weights = self.codes[:rows], None if self.weights is None else self.weights[:rows]
        return Ranked(
            codes,
            weights,
            is_ordered=self.is_ordered,
            is_continuous=self.is_continuous,
            values=self.values,
            spacing=self.spacing,
        )

    @property
    def quantiles(self) -> Floats:
        """(midrank - 1/2) / n."""
        quantiles = mid_quantiles(self.codes, self.weights)
        return np.asarray(quantiles.clip(_NEAREST_END, 1 - _NEAREST_END))[self.codes]

    @cached_property
    def squared_basis(self) -> Features:
        return self.basis**2

    @cached_property
    def order(self) -> Ints:
        return np.argsort(self.codes, kind="stable")

    @property
    def scores(self) -> Features:
        """What it is correlated by: its normal score, or else the indicators of its levels."""
        return self.basis[:1] if self.is_ordered else self.basis

    @cached_property
    def basis(self) -> Features:
        """The functions of it that an additive regression uses, starting with `scores`."""
        if not self.is_smooth:
            score = curves(self.quantiles, int(self.is_ordered), self.weights)
            return np.vstack([score, self.indicators(self._by_size[1 + self.is_ordered :])])
        rows = len(self.codes)
        common = np.flatnonzero(self.sizes > _COMMON_SHARE * rows)
        singled_out = self._by_size[1:] if self._has_every_indicator else common
        return np.vstack(
            [curves(self.quantiles, curve_count(rows), self.weights), self.indicators(singled_out)]
        )

    @cached_property
    def raw(self) -> Floats:
        """A measurement's own values, centred and scaled; or else `scores`."""
        if self.values is None or not np.isfinite(self.values).all():
            return self.scores.astype(np.float64)
        values = self.values[None, self.codes] / (np.abs(self.values).max() or 1)
        return np.asarray(values - values.mean())

    @property
    def term_count(self) -> int:
        return len(self.sizes) - 1 if self.is_wide else len(self.basis)

    @cached_property
    def basis_by_code(self) -> Floats:
        return self.basis[:, Crosstab([self.codes], [len(self.sizes)]).example].astype(np.float64)

    @property
    def lacks_indicators(self) -> bool:
        """Its values are few enough to be codes, and `basis` does not tell them all apart."""
        return self.is_smooth and len(self.sizes) <= limits.LEVELS and not self._has_every_indicator

    def indicators(self, codes: Ints) -> Features:
        return standardised((self.codes == codes[:, None]).astype(np.float32), self.weights)

    @property
    def _has_every_indicator(self) -> bool:
        return len(self.sizes) <= min(limits.LEVELS, len(self.codes) / _ROWS_PER_INDICATOR)

    @property
    def _by_size(self) -> Ints:
        return np.argsort(-self.sizes, kind="stable")


class Subset(Ranked):
    """A variable on most of its rows, with the terms that it has on them all.

    Each term is less its mean there, and times its `scales`. Ranks are found only if asked for.
    """

    def __init__(
        self, whole: Ranked, rows: Ints, weights: Features | None, means: Floats, scales: Floats
    ) -> None:
        self.whole, self._rows, self.weights, self.spacing = whole, rows, weights, whole.spacing
        self._means, self._scales = (each.astype(np.float32)[:, None] for each in (means, scales))
        self.is_ordered, self.is_continuous = whole.is_ordered, whole.is_continuous
        self.is_smooth, self.is_wide = whole.is_smooth, whole.is_wide
        self.has_two_values, self.has_ties = whole.has_two_values, whole.has_ties

    @cached_property
    def _ranked(self) -> tuple[Ints, Ints]:
        return distinct(self.whole.codes[self._rows], len(self.whole.sizes))

    @cached_property
    def codes(self) -> Ints:  # type: ignore[override]
        return self._ranked[1]

    @cached_property
    def values(self) -> Floats | None:  # type: ignore[override]
        return None if self.whole.values is None else self.whole.values[self._ranked[0]]

    @cached_property
    def sizes(self) -> Ints:  # type: ignore[override]
        return np.bincount(self.codes)

    @property
    def term_count(self) -> int:
        return self.whole.term_count

    @cached_property
    def scores(self) -> Features:
        return self._taken(self.whole.scores)

    @cached_property
    def basis(self) -> Features:
        return self._taken(self.whole.basis)

    def _taken(self, terms: Features) -> Features:
        taken = terms.take(self._rows, axis=1, mode="clip")
        taken -= self._means[: len(terms)]
        taken *= self._scales[: len(terms)]
        return taken


def strata_of(variables: Sequence[Ranked], rows: int) -> Ints:
    codes, counts = [each.codes for each in variables], [len(each.sizes) for each in variables]
    return Crosstab(codes, counts, rows).cell


def curve_count(rows: int) -> int:
    return max(2, round(1.2 * float(rows**0.2)))


def curves(quantiles: Floats, count: int, weights: Features | None = None) -> Features:
    """The first `count` of: the normal score, its square, and cos(jπu) for j = 2, 3, ..."""
    score = ndtri(quantiles).astype(np.float32)
    made = np.outer(np.arange(max(2, count), dtype=np.float32), np.float32(np.pi * quantiles))
    np.cos(made[2:], out=made[2:])
    made[:2] = score, score**2
    return standardised(made[:count], weights)


def standardised(features: Features, weights: Features | None = None) -> Features:
    """With mean 0 and variance 1. A constant becomes 0."""
    features = np.atleast_2d(features)
    if weights is None:
        centred = features - features.sum(axis=1, keepdims=True) / features.shape[1]
        spread = np.sqrt(squares(centred) / centred.shape[1])
    else:
        total = weights.sum()
        means = (features * weights).sum(axis=1, keepdims=True) / total
        centred = features - means.astype(features.dtype)
        spread = np.sqrt(centred**2 @ weights / total)
    centred *= 1 / np.where(spread > 1e-6, spread, np.inf)[:, None]
    return np.asarray(centred)


def sizes(residuals: Features, weights: Features | None = None) -> Features:
    """How far each lies from zero, standardised."""
    return sizes_of_standardised(standardised(residuals, weights), weights)


def sizes_of_standardised(residuals: Features, weights: Features | None) -> Features:
    return standardised(np.minimum(np.abs(residuals), _LARGEST_SIZE), weights)


def normalised(features: Features) -> Features:
    """With a mean square of 1, and not centred."""
    spread = np.sqrt(squares(features) / features.shape[1])[:, None]
    return np.asarray(features / np.where(spread > 1e-6, spread, np.inf))


def squares(features: Features) -> Features:
    """Each feature's sum of squares."""
    return np.asarray(np.vecdot(features, features))


def whitener(gram: Floats, floor: float) -> Floats:
    """W with W gram W' = I, less each term that adds a sum of squares under `floor`."""
    if gram.diagonal().max(initial=0) <= floor:
        return np.zeros((0, len(gram)))
    # Cholesky with pivots is ten times quicker than eigenvalues, and numpy lacks it.
    root, order, rank, _ = scipy.linalg.lapack.dpstrf(gram, floor, lower=1)
    found = np.zeros((rank, len(gram)))
    inverse = scipy.linalg.lapack.dtrtri(root[:rank, :rank], lower=1)[0]
    found[:, order[:rank] - 1] = inverse * _lower_triangle(rank)
    return found


_lower_triangle = lru_cache(256)(np.tri)
