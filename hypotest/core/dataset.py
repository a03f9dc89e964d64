"""The data as read: typed columns with their missing cells, and how the rows were sampled."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hypotest.core import limits
from hypotest.core.arrays import Floats, Ints, Mask, distinct
from hypotest.core.counts import Counts
from hypotest.core.design import Design
from hypotest.core.problem import VariableType
from hypotest.core.scales import reads_as_ascending
from hypotest.core.tables import Crosstab
from hypotest.core.timeline import Timeline, Undeclared

MISSING = -1
# Rows are counted in batches of this many, as grouping takes several times their memory.
_BATCH_ROWS = 2**20


def recoded(
    codes: NDArray[np.signedinteger], new: Sequence[int], missing: int = MISSING
) -> NDArray[np.signedinteger]:
    """Code i becomes `new[i]`."""
    kind: type[np.signedinteger] = np.int8 if max(new, default=0) < 2**7 - 1 else np.int32
    if missing == MISSING and list(new) == list(range(len(new))):
        return codes.astype(kind, copy=False)
    return np.array([*new, missing], kind).take(codes)


@dataclass(frozen=True, eq=False)
class Column:
    """`codes` index `levels`, or are MISSING. A measurement also keeps the `values` behind them.

    With `is_declared`, no other level can occur, and one that the rows lack still counts. Unless
    it is nominal, its levels ascend. One that `is_continuous` is tested for independence on its
    values. `median` is where it was split, rounded. `heaps` are its ends, if so many rows lie there
    that values may have been capped.

    Where a nominal variable has too many levels for a table, `pooled` counts them. Then they are
    all one level, and `values` number them.
    """

    levels: tuple[str, ...]
    codes: NDArray[np.signedinteger]
    is_declared: bool = False
    values: Floats | None = None
    type: VariableType = "ordinal"
    median: float | None = None
    heaps: tuple[float, ...] = ()
    pooled: int = 0

    @classmethod
    def of_values(cls, values: Floats, kind: VariableType, pooled: int = 0) -> "Column":
        """With one level in the count table."""
        codes = np.where(np.isnan(values), np.int8(MISSING), np.int8(0))
        return cls(("any",), codes, True, values, kind, pooled=pooled)

    @property
    def is_continuous(self) -> bool:
        return self.type in ("continuous", "date")

    @property
    def is_ordered(self) -> bool:
        """Two levels give an effect a sign, whatever they are."""
        return self.type != "nominal" or (not self.pooled and len(self.on_seen_levels.levels) <= 2)

    @property
    def missing(self) -> Mask:
        return np.asarray(self.codes == MISSING)

    @property
    def exact(self) -> Floats | NDArray[np.signedinteger]:
        """All that tells its rows apart."""
        has_more = self.is_continuous or self.pooled
        return self.values if has_more and self.values is not None else self.codes

    def on_levels_of(self, rows: Mask) -> "Column":
        """Without any undeclared level that these rows lack. Other rows' codes may be wrong."""
        if self.is_declared or not rows.any():
            return self
        is_kept = np.zeros(len(self.levels), np.bool_)
        # The first rows nearly always have every level.
        for part in (slice(limits.PREVIEW_ROWS), slice(None)):
            is_kept[self.codes[part][rows[part]]] = True
            if is_kept.all():
                return self
        levels = tuple(name for name, kept in zip(self.levels, is_kept, strict=True) if kept)
        codes = recoded(self.codes, (is_kept.cumsum() - 1).tolist())
        return replace(self, levels=levels, codes=codes)

    @cached_property
    def on_seen_levels(self) -> "Column":
        """With the levels that any row has, which a table of fewer rows then keeps."""
        return replace(self.on_levels_of(~self.missing), is_declared=True)

    def with_gap_as_level(self) -> "Column":
        """It comes last, after at least two."""
        seen = self.on_seen_levels
        size = max(2, len(seen.levels))
        codes = np.where(self.missing, size, seen.codes).astype(seen.codes.dtype)
        return Column(tuple(map(str, range(size + 1))), codes, True)

    def by_value(self) -> "Column | None":
        """With a level for each value of a measurement; None if those are too many."""
        if not self.is_continuous:
            return None if self.pooled else self
        if len(seen := np.unique(self.exact[~self.missing])) > limits.LEVELS:
            return None
        ranks = np.where(self.missing, MISSING, seen.searchsorted(self.exact))
        return Column(tuple(map(str, range(len(seen)))), ranks.astype(np.int8))

    def take(self, rows: Mask | Ints) -> "Column":
        values = None if self.values is None else self.values[rows]
        return replace(self, codes=self.codes[rows], values=values)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Row r stands for `frequencies[r]` equal observations, so a long file can be held grouped.

    Where the spec `spells_rows` itself, its reports need not keep rare ones from being named.

    `reread` gives the same data with what is `undeclared`, which takes the file's other columns.
    With true it takes only those whose names or dates give them away. `unused` has such columns
    as numbers, while they are being read.
    """

    columns: Mapping[str, Column]
    frequencies: Ints
    design: Design
    spells_rows: bool = False
    timeline: Timeline | None = None
    undeclared: Undeclared = field(default_factory=Undeclared)
    unused: Mapping[str, Floats] = field(default_factory=dict)
    reread: Callable[[bool], "Dataset"] | None = None

    @classmethod
    def of(cls, counts: Counts, *, is_declared: bool) -> "Dataset":
        columns = {}
        for name, levels, codes in zip(
            counts.variables, counts.levels, counts.codes.T, strict=True
        ):
            kind: VariableType = "ordinal" if reads_as_ascending(levels) else "nominal"
            columns[name] = Column(levels, codes.astype(np.int8), is_declared, type=kind)
        return cls(columns, counts.counts, Design(len(counts.counts)), spells_rows=True)

    def take(self, rows: Mask | Ints) -> "Dataset":
        return Dataset(
            {name: column.take(rows) for name, column in self.columns.items()},
            self.frequencies[rows],
            self.design.take(rows),
            self.spells_rows,
            self.timeline and self.timeline.take(rows),
            self.undeclared.take(rows),
            {name: values[rows] for name, values in self.unused.items()},
        )

    def with_columns(self, columns: Mapping[str, Column]) -> "Dataset":
        return replace(self, columns={**self.columns, **columns}) if columns else self

    def only(self, names: Collection[str]) -> "Dataset":
        """As if the spec observed no other variable."""
        if len(names) == len(self.columns):
            return self
        return replace(self, columns={name: self.columns[name] for name in names})

    def select(self, names: Iterable[str]) -> "Dataset":
        """These variables alone, so that a gap in another costs them no row and no level."""
        return replace(self, columns={name: self.columns[name].on_seen_levels for name in names})

    @cached_property
    def rows(self) -> int:
        return int(self.frequencies.sum())

    @cached_property
    def complete(self) -> Mask:
        return self.complete_in(self.columns)

    def complete_in(self, names: Collection[str]) -> Mask:
        complete = np.ones(len(self.frequencies), np.bool_)
        for name in self.missing_cells.keys() & names:
            complete &= ~self.columns[name].missing
        return complete

    def rows_with(self, names: Collection[str]) -> int:
        """How many are complete for these variables."""
        return int(self.frequencies @ self.complete_in(names))

    def outside_heaps(self, names: Collection[str]) -> "Dataset":
        """Without the rows in which one of these lies in a heap."""
        in_heap = [np.isin(self.columns[name].exact, self.columns[name].heaps) for name in names]
        kept = self.take(~np.logical_or.reduce(in_heap))
        return replace(kept, columns={n: replace(c, heaps=()) for n, c in kept.columns.items()})

    def is_constant(self, name: str, among: Collection[str]) -> bool:
        """Whether it has one value in the rows that are complete for `among`."""
        # The first rows nearly always show that it varies.
        for part in (slice(limits.PREVIEW_ROWS), slice(None)):
            values = self.columns[name].exact[part]
            gaps = [self.columns[other].codes[part] == MISSING for other in among]
            values = values[~np.logical_or.reduce(gaps)] if gaps else values
            if len(values) and values.min() < values.max():
                return False
        return True

    def row_ranks(self) -> Ints:
        """By every variable in turn, and then by all else that is known. Only equal rows tie."""
        names = sorted(self.columns, key=lambda name: (not self.columns[name].is_continuous, name))
        ranks, groups = np.zeros(len(self.frequencies), np.int64), 1
        exact = [self.columns[name].exact for name in names]
        times = (self.timeline.steps, self.timeline.units) if self.timeline else ()
        design = self.design.weights, self.design.clusters
        for values in (*exact, *design, *times, *self.undeclared.codes):
            if values is not None and groups < len(ranks):
                seen, codes = np.unique(values, return_inverse=True)
                keys, ranks = distinct(ranks * len(seen) + codes, groups * len(seen))
                groups = len(keys)
        return ranks

    def merged(self) -> "Dataset":
        """With equal rows as one, in an order that does not depend on the file's."""
        equal_rows = Crosstab([self.row_ranks()], [len(self.frequencies)])
        frequencies = equal_rows.totals(self.frequencies).astype(np.int64)
        return replace(self.take(equal_rows.example), frequencies=frequencies)

    def crosstab(self, names: Collection[str], rows: Mask) -> Crosstab:
        """Of these variables in `rows`, with its cells in a count table's order."""
        columns = [self.columns[name] for name in sorted(names)]
        return Crosstab([c.codes[rows] for c in columns], [len(c.levels) for c in columns])

    @property
    def incomplete_rows(self) -> int:
        return self.rows - self.counts.rows

    @cached_property
    def missing_cells(self) -> dict[str, int]:
        """By variable, for those that have any."""
        found = {
            n: int(self.frequencies @ c.missing) for n, c in self.columns.items() if c.missing.any()
        }
        return {name: cells for name, cells in found.items() if cells}

    def counts_of(self, names: Collection[str]) -> Counts:
        """A table with these variables, of the rows that have them, on the levels of those rows."""
        if not self.missing_cells:
            return self.counts
        return count_complete_rows({name: self.columns[name] for name in names}, self.frequencies)

    @cached_property
    def counts(self) -> Counts:
        return count_complete_rows(self.columns, self.frequencies)


def count_complete_rows(columns: Mapping[str, Column], frequencies: Ints) -> Counts:
    """A level that none of those rows has is kept only if it is declared."""
    complete = np.ones(len(frequencies), np.bool_)
    for column in columns.values():
        complete &= ~column.missing
    kept = [column.on_levels_of(complete) for column in columns.values()]
    names, levels = list(columns), [column.levels for column in kept]

    def counted(rows: slice) -> Counts:
        codes = [column.codes[rows] for column in kept]
        return Counts.of_columns(names, levels, codes, frequencies[rows] * complete[rows])

    starts = range(0, len(frequencies), _BATCH_ROWS)
    return Counts.merged([counted(slice(at, at + _BATCH_ROWS)) for at in starts])
