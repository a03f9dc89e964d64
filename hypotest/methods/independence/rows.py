"""The rows as the approximate test takes them: ranked columns in a seeded order."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hypotest.core.arrays import Ints
from hypotest.methods.independence.tables import unbinned
from hypotest.methods.sample import Sample
from hypotest.stats.mixed.scores import Ranked
from hypotest.stats.mixed.screen import Screen
from hypotest.stats.random import stream

_MOST_ROWS = 100_000
# Rows times the terms of every variable's basis, which are all held at once.
_MOST_CELLS, _TERMS_PER_MEASUREMENT = 40_000_000, 12
# More rows are drawn where a variable is often missing, up to this many times as many.
_MOST_EXTRA = 10


def screen_of(sample: Sample, names: tuple[str, ...]) -> Screen:
    """Claims with gaps in the same variables share one."""
    if gaps := sample.gaps_in(names):
        return sample.recently_cached(("screen", gaps), partial(_screen, sample, gaps))
    return sample.cached("screen", partial(_screen, sample, ()))


class _Variables(dict[str, Ranked]):
    """Each is ranked when a claim first needs it."""

    def __init__(self, ranked: Callable[[str], Ranked]) -> None:
        self._ranked = ranked

    def __missing__(self, name: str) -> Ranked:
        return self.setdefault(name, self._ranked(name))


def _screen(sample: Sample, gaps: tuple[str, ...]) -> Screen:
    data, (drawn, most) = sample.dataset, sample.cached("drawn", partial(_drawn_rows, sample))
    kept = np.flatnonzero(data.complete_in(gaps)[drawn])[:most]
    design = data.design.take(drawn[kept]).normalised()

    def ranked(name: str) -> Ranked:
        codes = sample.cached(("ranks", name), partial(_ranks, sample, name, drawn))
        is_continuous = data.columns[name].is_continuous
        is_ordered = is_continuous or name in sample.orders
        return Ranked(
            codes[kept], design.weights, is_ordered=is_ordered, is_continuous=is_continuous
        )

    return Screen(_Variables(ranked), design)


def _ranks(sample: Sample, name: str, rows: Ints) -> Ints:
    """That of a missing cell has no meaning."""
    column = sample.dataset.columns[name]
    if column.is_continuous:
        return np.unique(column.exact[rows], return_inverse=True)[1]
    codes = column.on_seen_levels.codes[rows].astype(np.int64)
    return np.argsort(sample.orders[name])[codes] if name in sample.orders else codes


def _drawn_rows(sample: Sample) -> tuple[Ints, int]:
    """With the most that a claim may use. Neither the rows' order nor their grouping matters."""
    data, table = sample.dataset, unbinned(sample)
    terms = sum(max(2, len(levels)) for levels in table.levels.values())
    most = min(_MOST_ROWS, _MOST_CELLS // (terms + _TERMS_PER_MEASUREMENT * len(sample.continuous)))
    fewest = data.rows - max(data.missing_cells.values(), default=0)
    size = min(data.rows, most * min(_MOST_EXTRA, -(-data.rows // fewest)))
    drawn = stream(table.seed, "rows").choice(data.rows, size, replace=False)
    order = np.argsort(data.row_ranks(), kind="stable")
    return order[data.frequencies[order].cumsum().searchsorted(drawn, side="right")], most
