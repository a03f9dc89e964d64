"""The rows as the two tests take them: a table of ranks, or ranked columns in a seeded order."""

from dataclasses import replace

import numpy as np

from hypotest.core import limits
from hypotest.core.counts import Ints, distinct
from hypotest.core.dataset import MISSING, Column
from hypotest.methods.sample import Sample
from hypotest.stats.mixed.scores import Ranked
from hypotest.stats.random import stream

_MOST_ROWS = 100_000
# Rows times the terms of every variable's basis, which are all held at once.
_MOST_CELLS, _TERMS_PER_MEASUREMENT = 40_000_000, 12


def unbinned(sample: Sample) -> Sample:
    """With a level for each value of a continuous variable, or without one that has too many.

    Its table, and so its seed, is the same under any increasing transformation of those values.
    """

    def build() -> Sample:
        data, columns = sample.dataset, dict(sample.dataset.columns)
        for name in sample.continuous:
            seen = np.unique(data.complete_values(name))
            values = columns.pop(name).values
            if values is not None and len(seen) <= limits.LEVELS:
                ranks = np.where(data.complete, seen.searchsorted(values), MISSING).astype(np.int8)
                columns[name] = Column(tuple(map(str, range(len(seen)))), ranks)
        frequencies = data.frequencies * data.complete
        return Sample(replace(data, columns=columns, frequencies=frequencies), sample.settings)

    return sample.cached("unbinned", build) if sample.continuous else sample


def ranked_variables(sample: Sample) -> dict[str, Ranked]:
    chosen, variables = _chosen_rows(sample), {}
    for name in sample.counts.variables:
        column, values = sample.dataset.columns[name], sample.dataset.complete_values(name)[chosen]
        if column.is_continuous:
            codes = np.unique(values, return_inverse=True)[1]
        else:
            levels = sample.ascending_levels.get(name) or sample.counts.levels_by_name[name]
            places = {level: place for place, level in enumerate(levels)}
            codes = np.array([places.get(level, 0) for level in column.levels])[values.astype(int)]
        is_ordered = column.is_continuous or name in sample.orders
        variables[name] = Ranked(codes, is_ordered=is_ordered, is_continuous=column.is_continuous)
    return variables


def _chosen_rows(sample: Sample) -> Ints:
    """Positions among the complete rows. Neither their order nor their grouping has any effect."""
    data, counts = sample.dataset, sample.counts
    terms = sum(unbinned(sample).counts.sizes) + _TERMS_PER_MEASUREMENT * len(sample.continuous)
    size = min(counts.rows, _MOST_ROWS, _MOST_CELLS // terms)
    drawn = stream(unbinned(sample).seed, "rows").choice(counts.rows, size, replace=False)
    order = _sorted_rows(sample)
    ends = data.frequencies[data.complete][order].cumsum()
    return order[ends.searchsorted(drawn, side="right")]


def _sorted_rows(sample: Sample) -> Ints:
    """By every variable in turn, until no ties are left."""
    rows = int(sample.dataset.complete.sum())
    ranks, groups = np.zeros(rows, np.int64), 1
    for name in sorted(sample.counts.variables, key=lambda name: name not in sample.continuous):
        seen, codes = np.unique(sample.dataset.complete_values(name), return_inverse=True)
        keys, ranks = distinct(ranks * len(seen) + codes, groups * len(seen))
        if (groups := len(keys)) == rows:
            break
    return np.argsort(ranks, kind="stable")
