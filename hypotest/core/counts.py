"""The sparse count table, which is all that the exact tests see of the data."""

import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hypotest.core.arrays import Codes, Floats, Ints, Keys
from hypotest.core.tables import Crosstab
from hypotest.core.workers import in_parallel, is_long

# Rows are copied for hashing this many at a time, which fit the processor's cache.
_HASHED_ROWS = 2048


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
        codes: Keys,
        counts: Keys | None = None,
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
        table = Crosstab(columns, [len(levels[i]) for i in by_name], len(weights))
        distinct_rows = np.empty((len(table.example), len(columns)), np.uint8, order="F")
        taken = in_parallel(lambda column: column.take(table.example), columns, is_long(weights))
        for i, column in enumerate(taken):
            distinct_rows[:, i] = column
        return cls(
            tuple(variables[i] for i in by_name),
            tuple(tuple(levels[i]) for i in by_name),
            distinct_rows,
            table.totals(weights).astype(np.int64),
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
        tables = (table.dense(self.weights) for _, table in self.runs)
        return tuple(
            np.moveaxis(table, axis, 0).reshape(size, -1).sum(axis=1)
            for table in tables
            for axis, size in enumerate(table.shape)
        )

    @cached_property
    def runs(self) -> list[tuple[range, Crosstab]]:
        """Neighbouring columns whose cell fits a byte, so that one pass over the rows serves all.

        On 50 variables and a million rows, that saves a sixth of the run.
        """
        starts = [0]
        for end in range(1, len(self.sizes)):
            if math.prod(self.sizes[starts[-1] : end + 1]) >= 2**8:
                starts.append(end)
        runs = map(range, starts, [*starts[1:], len(self.sizes)])
        return [(columns, self.crosstab(columns)) for columns in runs]

    @cached_property
    def weights(self) -> Floats:
        """The counts, as numpy's sums take them."""
        return self.counts.astype(np.float64)

    def names(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.variables[i] for i in columns)

    def columns(self, names: Iterable[str]) -> list[int]:
        return list(map(self.variables.index, names))

    def crosstab(self, columns: Sequence[int]) -> Crosstab:
        codes, sizes = [self.codes[:, i] for i in columns], [self.sizes[i] for i in columns]
        return Crosstab(codes, sizes, len(self.counts))

    def table(self, columns: Sequence[int]) -> Floats:
        """With an axis for each of `columns`."""
        return self.crosstab(columns).dense(self.weights)

    def select(self, variables: Sequence[str]) -> "Counts":
        columns = self.columns(variables)
        levels = [self.levels[i] for i in columns]
        return Counts.of(variables, levels, self.codes[:, columns], self.counts)

    def on_seen_levels(self) -> "Counts":
        codes, levels = self.codes.copy("F"), []
        for i, marginal in enumerate(self.marginals):
            codes[:, i] = ((marginal > 0).cumsum() - 1)[codes[:, i]]
            levels.append(tuple(self.levels[i][j] for j in np.flatnonzero(marginal)))
        return replace(self, levels=tuple(levels), codes=codes)

    @cached_property
    def sha256(self) -> str:
        digest = hashlib.sha256(json.dumps([self.variables, self.levels]).encode())
        for start in range(0, len(self.codes), _HASHED_ROWS):
            digest.update(self.codes[start : start + _HASHED_ROWS].copy().data)
        digest.update(self.counts.astype("<i8").tobytes())
        return digest.hexdigest()
