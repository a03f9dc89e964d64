"""The sparse count table, which is all that the tests see of the data."""

import hashlib
import json
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hypotest.core.workers import in_parallel

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Codes = NDArray[np.uint8]
Keys = NDArray[np.integer]
_CACHED_ROWS, _LONG_ROWS = 2048, 200_000
_KEY_TYPES = ((2**8, np.uint8), (2**16, np.uint16), (2**31, np.int32), (2**62, np.int64))


@dataclass(frozen=True, eq=False)
class Counts:
    """Distinct rows and how often each occurs.

    `codes[r, i]` indexes `levels[i]`. Variables are sorted by name and rows by their codes, so
    that no result depends on the order of the input. Build one with `Counts.of`.
    """

    variables: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]
    codes: Codes
    counts: Ints

    @classmethod
    def of(
        cls,
        variables: Sequence[str],
        levels: Sequence[Sequence[str]],
        codes: NDArray[np.integer],
        counts: NDArray[np.integer] | None = None,
    ) -> "Counts":
        """Merge equal rows, drop those with a count of zero, and sort."""
        weights = np.ones(len(codes), np.int64) if counts is None else counts.astype(np.int64)
        return cls.of_columns(variables, levels, list(codes.T), weights)

    @classmethod
    def of_columns(
        cls,
        variables: Sequence[str],
        levels: Sequence[Sequence[str]],
        codes: Sequence[Keys],
        weights: Ints,
    ) -> "Counts":
        by_name = sorted(range(len(variables)), key=lambda i: variables[i])
        columns = [codes[i] for i in by_name]
        if not weights.all():
            occurs = weights > 0
            columns, weights = [column[occurs] for column in columns], weights[occurs]
        group, first = group_keys(
            *row_keys(columns, [len(levels[i]) for i in by_name], len(weights))
        )
        distinct_rows = np.empty((len(first), len(columns)), np.uint8, order="F")

        def fill(i: int) -> None:
            distinct_rows[:, i] = columns[i].take(first)

        deque(in_parallel(fill, range(len(columns)), len(first) >= _LONG_ROWS), maxlen=0)
        return cls(
            tuple(variables[i] for i in by_name),
            tuple(tuple(levels[i]) for i in by_name),
            distinct_rows,
            np.bincount(group, weights).astype(np.int64),
        )

    @classmethod
    def merged(cls, parts: Sequence["Counts"]) -> "Counts":
        """The sum of tables that have the same variables and levels."""
        if len(parts) == 1:
            return parts[0]
        codes, counts = (
            np.concatenate([getattr(p, x) for p in parts]) for x in ("codes", "counts")
        )
        return cls.of(parts[0].variables, parts[0].levels, codes, counts)

    @cached_property
    def rows(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """Levels per variable. One that never varies is taken to have a second, unseen level."""
        return tuple(max(2, len(levels)) for levels in self.levels)

    @cached_property
    def levels_by_name(self) -> dict[str, tuple[str, ...]]:
        return dict(zip(self.variables, self.levels, strict=True))

    @cached_property
    def marginals(self) -> tuple[Floats, ...]:
        found = []
        for columns, keys in self.packed:
            sizes = [self.sizes[i] for i in columns]
            table = self._table(keys, math.prod(sizes)).reshape(sizes)
            found += [np.moveaxis(table, i, 0).reshape(n, -1).sum(1) for i, n in enumerate(sizes)]
        return tuple(found)

    @cached_property
    def packed(self) -> list[tuple[range, Keys]]:
        """Runs of columns, each with one byte a row for their cell, to be gone through as one."""
        return list(_packed(list(self.codes.T), self.sizes))

    @cached_property
    def modes(self) -> Ints:
        """The commonest level of each variable."""
        return np.array([marginal.argmax() for marginal in self.marginals])

    @cached_property
    def weights(self) -> Floats:
        """The counts, as numpy's sums take them."""
        return self.counts.astype(np.float64)

    def table(self, columns: Sequence[int]) -> Floats:
        """With an axis for each of `columns`."""
        sizes = [self.sizes[i] for i in columns]
        return self._table(*row_keys([self.codes[:, i] for i in columns], sizes)).reshape(sizes)

    def _table(self, keys: Keys, span: int) -> Floats:
        """Counting is quicker than summing weights, where most rows occur once."""
        if 10 * len(self._repeated) > len(keys):
            return np.asarray(np.bincount(keys, self.weights, span), np.float64)
        table = np.bincount(keys, minlength=span).astype(np.float64)
        np.add.at(table, keys[self._repeated], self.weights[self._repeated] - 1)
        return table

    @cached_property
    def _repeated(self) -> Ints:
        return np.flatnonzero(self.counts > 1)

    def group(self, columns: Sequence[int]) -> tuple[Ints, Ints]:
        """Number the value combinations seen in `columns`: each row's group, and a row of each."""
        return group_rows(self.codes[:, list(columns)], [self.sizes[i] for i in columns])

    def select(self, variables: Sequence[str]) -> "Counts":
        columns = [self.variables.index(name) for name in variables]
        levels = [self.levels[i] for i in columns]
        return Counts.of(variables, levels, self.codes[:, columns], self.counts)

    @cached_property
    def sha256(self) -> str:
        digest = hashlib.sha256(json.dumps([self.variables, self.levels]).encode())
        for start in range(0, len(self.codes), _CACHED_ROWS):
            digest.update(self.codes[start : start + _CACHED_ROWS].copy().data)
        digest.update(self.counts.astype("<i8").tobytes())
        return digest.hexdigest()


def dense_table(columns: Sequence[Keys], sizes: Sequence[int], weights: Floats) -> Floats:
    keys, span = row_keys(columns, sizes)
    return np.asarray(np.bincount(keys, weights, span), np.float64).reshape(sizes)


def group_rows(codes: Keys, sizes: Sequence[int]) -> tuple[Ints, Ints]:
    return group_keys(*row_keys(list(codes.T), sizes, len(codes)))


def row_keys(columns: Sequence[Keys], sizes: Sequence[int], rows: int = 0) -> tuple[Keys, int]:
    """Numbers that sort as the rows do, and a span that all are under.

    They are built a few columns at a time in the narrowest type, which is several times quicker.
    """
    keys: Keys = np.zeros(len(columns[0]) if len(columns) else rows, np.uint8)
    span = 1
    for own, part in _packed(columns, sizes):
        size = math.prod(sizes[own.start : own.stop])
        # Room is left for the last two columns, which stay as they are.
        if span * size * math.prod(sizes[max(own.stop, len(sizes) - 2) :]) >= 2**62:
            values, keys = distinct(keys, span)
            span = len(values)
        keys, span = _appended(keys, span, part, size, is_own=True), span * size
    return keys, span


def _packed(columns: Sequence[Keys], sizes: Sequence[int]) -> Iterator[tuple[range, Keys]]:
    start = 0
    while start < len(sizes):
        part, size, end = columns[start], sizes[start], start + 1
        while end < len(sizes) and size * sizes[end] <= 2**8:
            part = _appended(part, size, columns[end], sizes[end], is_own=end > start + 1)
            size, end = size * sizes[end], end + 1
        yield range(start, end), part
        start = end


def _appended(keys: Keys, span: int, codes: Keys, size: int, *, is_own: bool) -> Keys:
    kind = next(kind for most, kind in _KEY_TYPES if span * size <= most)
    if span == 1:
        return codes.astype(kind)
    keys = keys.astype(kind, copy=not is_own)
    keys *= size
    return np.add(keys, codes, out=keys, dtype=kind, casting="unsafe")


def tally(keys: Keys, span: int, weights: Floats | None) -> tuple[Ints, Floats]:
    """The sorted distinct `keys`, and the total weight of each."""
    if span > 8 * len(keys):
        values, keys = distinct(keys, span)
        return values, np.asarray(np.bincount(keys, weights), np.float64)
    totals = np.asarray(np.bincount(keys, weights), np.float64)
    values = np.flatnonzero(totals > 0)
    return values, totals[values]


def group_keys(keys: Keys, span: int) -> tuple[Ints, Ints]:
    """Each key's rank among the distinct keys, and a position at which each of those occurs."""
    values, ranks = distinct(keys, span)
    example = np.empty(len(values), np.int64)
    example[ranks] = np.arange(len(keys))
    return ranks, example


def distinct(keys: Keys, span: int) -> tuple[Ints, Ints]:
    """The sorted distinct `keys`, all under `span`, and the rank of each key among them."""
    if span > 8 * len(keys):
        return _sorted_distinct(keys.astype(np.int64, copy=False), span)
    seen = np.zeros(span, np.bool_)
    seen[keys] = True
    values = np.flatnonzero(seen)
    rank = np.empty(span, np.int64)
    rank[values] = np.arange(len(values))
    return values, rank[keys]


def _sorted_distinct(keys: Ints, span: int) -> tuple[Ints, Ints]:
    bits = len(keys).bit_length()
    if span << bits >= 2**63 or len(keys) < _CACHED_ROWS:
        return np.unique(keys, return_inverse=True)
    # Sorting each key with its position attached is far quicker than an indirect sort.
    packed = keys << bits | np.arange(len(keys))
    packed.sort()
    ordered, ranks = packed >> bits, np.empty(len(keys), np.int64)
    is_new = np.diff(ordered, prepend=-1) > 0
    ranks[packed & (1 << bits) - 1] = is_new.cumsum() - 1
    return ordered[is_new], ranks
