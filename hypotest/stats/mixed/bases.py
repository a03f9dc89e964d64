"""The variables' terms on one set of rows, and the products of those that every claim shares."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from threading import RLock
from typing import Any

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.core.design import Design
from hypotest.core.tables import Crosstab
from hypotest.stats.mixed.cycles import NOTABLE_SHARE, MissedCycles
from hypotest.stats.mixed.scores import Features, Ranked, Subset

# Products are summed in blocks that fit the processor's cache.
_CACHED_ROWS = 4096
# A variance under this, out of 1, is rounding.
_NO_VARIANCE = 1e-11
# Gaps in the two variables can weaken a cycle so many times over, among all the rows.
_DILUTION = 4
# What is kept takes about 150 bytes for each row.
_KEPT_ROWS, _FEWEST_KEPT = 640_000, 12


def _call(function: Callable[..., Any], *arguments: Hashable) -> Any:
    return function(*arguments)


class Bases:
    """The variables named `together` are multiplied all at once, which is far quicker.

    `kept(function, *arguments)` holds the latest of what claims on these rows may all need.
    """

    def __init__(
        self, variable: Callable[[str], Ranked], design: Design, together: Sequence[str] = ()
    ) -> None:
        self.variable, self.design, self.rows = variable, design, design.rows
        self._together, self._lock = dict.fromkeys(together), RLock()
        # Plain dictionaries make no cycle of references, which would keep the rows in memory.
        self._products: dict[tuple[str, str], Floats] = {}
        self._totals: dict[str, Floats] = {}
        self._sums: dict[str, Floats] = {}
        self.kept = lru_cache(max(_FEWEST_KEPT, _KEPT_ROWS // max(self.rows, _CACHED_ROWS)))(_call)
        self._searches: dict[str, MissedCycles] = {}
        self._frequencies: dict[tuple[str, str, float], float | None] = {}

    def gram(self, first: Sequence[str], second: Sequence[str]) -> Floats:
        """The products of the bases of `first` with those of `second`."""
        if not first:
            return np.zeros((0, sum(self.variable(name).term_count for name in second)))
        rows = [np.concatenate([self.product(a, b) for b in second], axis=1) for a in first]
        return np.concatenate(rows)

    def product(self, first: str, second: str) -> Floats:
        if first > second:
            return self.product(second, first).T
        if (first, second) not in self._products:
            self._products[first, second] = self._multiplied(first, second)
        return self._products[first, second]

    def _multiplied(self, *names: str) -> Floats:
        if all(name in self._together for name in names):
            with self._lock:
                if names not in self._products:
                    self._products |= self._all_together()
            return self._products[names[0], names[1]]
        first, second = map(self.variable, names)
        sizes = len(first.sizes), len(second.sizes)
        if math.prod(sizes) <= self.rows:
            table = Crosstab([first.codes, second.codes], sizes).dense(self.design.weights)
            return np.asarray(first.basis_by_code @ table @ second.basis_by_code.T)
        return self.products(first.basis, second.basis)

    def _all_together(self) -> dict[tuple[str, str], Floats]:
        names = sorted(self._together)
        bases, gram = [self.variable(name).basis for name in names], np.zeros(())
        for block in self._blocks():
            terms = self.rooted(
                np.concatenate([each[:, block] for each in bases], dtype=float), block
            )
            gram = gram + terms @ terms.T
        ends = np.cumsum(list(map(len, bases))).tolist()
        places = dict(zip(names, map(slice, [0, *ends], ends), strict=True))
        return {(a, b): gram[places[a], places[b]] for a in names for b in names if a <= b}

    def products(self, first: Features, second: Features) -> Floats:
        each = (
            self.rooted(first[:, b].astype(float), b) @ self.rooted(second[:, b].astype(float), b).T
            for b in self._blocks()
        )
        return np.asarray(sum(each))

    def _blocks(self) -> list[slice]:
        return [slice(at, at + _CACHED_ROWS) for at in range(0, self.rows, _CACHED_ROWS)]

    def rooted(self, terms: Floats, rows: slice | Ints) -> Floats:
        """In place, times the root of those rows' weights."""
        if self.design.weights is not None:
            terms *= np.sqrt(self.design.weights[rows], dtype=float)
        return terms

    def sums(self, name: str) -> Floats:
        """Of its terms. They are centred only as far as single precision goes."""
        if name not in self._sums:
            ones = np.ones((1, self.rows), np.float32)
            self._sums[name] = self.products(self.variable(name).basis, ones)[:, 0]
        return self._sums[name]

    def cluster_totals(self, name: str) -> Floats:
        if name not in self._totals:
            self._totals[name] = self.design.totals(self.design.weighted(self.variable(name).basis))
        return self._totals[name]

    def cycle(self, name: str, held: str, share: float = NOTABLE_SHARE) -> float | None:
        """The frequency of a wave along `held` with that share of what its curves leave."""
        if (name, held, share) not in self._frequencies:
            found = self.search(held).in_score(self.variable(name).scores[0], share)
            self._frequencies[name, held, share] = found
        return self._frequencies[name, held, share]

    def search(self, held: str) -> MissedCycles:
        if held not in self._searches:
            self._searches[held] = MissedCycles(self.variable(held))
        return self._searches[held]


class KeptRows:
    """The variables of the `whole` on the rows that are kept, which should be most of them.

    Their products are the whole's, less those of the few other rows.
    """

    def __init__(self, whole: Bases, kept: Ints) -> None:
        self.whole, self._kept, self._dropped = whole, kept, np.delete(np.arange(whole.rows), kept)
        self.design = whole.design.take(self._kept).normalised()
        self._mass = float(whole.design.row_weights[self._kept].sum(dtype=float))
        self._roots = whole.rooted(np.ones(len(self._dropped)), self._dropped)
        self._found: dict[str, tuple[Ranked, Floats, Floats, Floats]] = {}

    def variable(self, name: str) -> Ranked:
        return self._parts(name)[0]

    def product(self, first: str, second: str) -> Floats:
        (_, *own, scales), (_, *other, other_scales) = self._parts(first), self._parts(second)
        covariance = self._covariance(self.whole.product(first, second), own, other)
        return np.asarray(covariance * (self.design.rows * scales[:, None] * other_scales))

    def _parts(self, name: str) -> tuple[Ranked, Floats, Floats, Floats]:
        """The variable; then its terms in the dropped rows, and their means and scales here."""
        if name not in self._found:
            whole = self.whole.variable(name)
            terms = (
                np.zeros((0, len(self._dropped)))
                if whole.is_wide
                else whole.basis.take(self._dropped, 1, mode="clip")
            )
            dropped, means, variances = (
                self.whole.rooted(terms.astype(float), self._dropped),
                np.zeros(0),
                np.zeros(0),
            )
            if not whole.is_wide:
                means = (self.whole.sums(name) - dropped @ self._roots) / self._mass
                own = [dropped, means]
                variances = self._covariance(self.whole.product(name, name), own, own).diagonal()
            scales = np.where(variances > _NO_VARIANCE, variances, np.inf) ** -0.5
            part = Subset(whole, self._kept, self.design.weights, means, scales)
            self._found[name] = part, dropped, means, scales
        return self._found[name]

    def _covariance(self, product: Floats, first: list[Floats], second: list[Floats]) -> Floats:
        left = product - first[0] @ second[0].T
        return np.asarray(left / self._mass - first[1][:, None] * second[1])


class BasesOfKeptRows(Bases):
    """`variable` may give others than those of the `kept` rows, whose products are found afresh."""

    def __init__(self, variable: Callable[[str], Ranked], kept: KeptRows) -> None:
        super().__init__(variable, kept.design)
        self._kept = kept

    def _multiplied(self, *names: str) -> Floats:
        return self._kept.product(*names) if self._are_kept(*names) else super()._multiplied(*names)

    def cycle(self, name: str, held: str, share: float = NOTABLE_SHARE) -> float | None:
        """One search of the whole rules it out for every set of rows."""
        if self._are_kept(name, held) and not self._kept.whole.cycle(name, held, share / _DILUTION):
            return None
        return super().cycle(name, held, share)

    def _are_kept(self, *names: str) -> bool:
        return all(isinstance(self.variable(name), Subset) for name in names)
