"""The sparse count table, which is all that the tests see of the data."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Codes = NDArray[np.uint8]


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
        by_name = sorted(range(len(variables)), key=lambda i: variables[i])
        weights = np.ones(len(codes), np.int64) if counts is None else counts.astype(np.int64)
        rows = codes.astype(np.uint8)[weights > 0][:, by_name]
        group, first = group_rows(rows, [len(levels[i]) for i in by_name])
        totals = np.bincount(group, weights[weights > 0]).astype(np.int64)
        return cls(
            tuple(variables[i] for i in by_name),
            tuple(tuple(levels[i]) for i in by_name),
            np.asfortranarray(rows[first]),
            totals,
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
        return tuple(
            np.bincount(self.codes[:, i], self.counts, size).astype(np.float64)
            for i, size in enumerate(self.sizes)
        )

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
        digest.update(self.codes.tobytes(order="C"))
        digest.update(self.counts.astype("<i8").tobytes())
        return digest.hexdigest()


def dense_table(codes: NDArray[np.integer], sizes: Sequence[int], counts: Ints) -> Ints:
    """With an axis for each column of `codes`."""
    cells = np.ravel_multi_index(tuple(codes.T), sizes)
    return np.bincount(cells, counts, math.prod(sizes)).astype(np.int64).reshape(sizes)


def group_rows(codes: NDArray[np.integer], sizes: Sequence[int]) -> tuple[Ints, Ints]:
    key = np.zeros(len(codes), np.int64)
    span = 1
    for column, size in zip(codes.T, sizes, strict=True):
        if span * size >= 2**62:
            values, key = distinct(key, span)
            span = len(values)
        key *= size
        key += column
        span *= size
    return group_keys(key, span)


def group_keys(keys: Ints, span: int) -> tuple[Ints, Ints]:
    """Each key's rank among the distinct keys, and a position at which each of those occurs."""
    values, ranks = distinct(keys, span)
    example = np.empty(len(values), np.int64)
    example[ranks] = np.arange(len(keys))
    return ranks, example


def distinct(keys: Ints, span: int) -> tuple[Ints, Ints]:
    """The sorted distinct `keys`, all under `span`, and the rank of each key among them."""
    if span > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    seen = np.zeros(span, np.bool_)
    seen[keys] = True
    values = np.flatnonzero(seen)
    rank = np.empty(span, np.int64)
    rank[values] = np.arange(len(values))
    return values, rank[keys]
