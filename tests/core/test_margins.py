"""Tables of subsets, against counting row by row."""

from collections import Counter

import numpy as np
import pytest

from hypotest.core.counts import Counts
from hypotest.core.margins import Margins
from hypotest.core.tables import Crosstab


def random_counts(rng, rows, sizes):
    names = [f"v{i:02}" for i in range(len(sizes))]
    levels = [list(map(str, range(size))) for size in sizes]
    codes = rng.integers(sizes, size=(rows, len(sizes)))
    return Counts.of(names, levels, codes, rng.integers(1, 5, rows))


@pytest.mark.parametrize(("rows", "most_levels"), [(1, 3), (300, 3), (6000, 4), (3000, 100)])
@pytest.mark.parametrize("with_gaps", [frozenset(), frozenset({0, 3, 4})])
def test_every_table_is_that_of_its_complete_rows(rows, most_levels, with_gaps):
    rng = np.random.default_rng(rows)
    margins = Margins(random_counts(rng, rows, rng.integers(3, most_levels + 1, 14)), with_gaps)
    subsets = [tuple(rng.permutation(14)[:size].tolist()) for size in rng.integers(2, 15, 30)]
    found = dict(margins.map(lambda _, tables: tables, subsets))
    for place, subset in enumerate(subsets):
        sizes, expected = list(map(margins.size, subset)), Counter()
        for row, count in zip(
            margins.counts.codes[:, subset].tolist(), margins.counts.counts, strict=True
        ):
            if all(code < size for code, size in zip(row, sizes, strict=True)):
                expected[tuple(row)] += count
        keys, counts = found[place]
        cells = sorted(expected)
        assert counts.tolist() == [expected[cell] for cell in cells]
        strata, pairs = np.divmod(keys, sizes[-2] * sizes[-1])
        assert pairs.tolist() == [x * sizes[-1] + y for *_, x, y in cells]
        assert len(set(strata)) == len({cell[:-2] for cell in cells})


@pytest.mark.parametrize("sizes", [[2] * 130, [100] * 25, [3, 256, 1, 70_000, 2]])
def test_rows_are_grouped_in_their_sorted_order(sizes):
    rng = np.random.default_rng(len(sizes))
    codes = rng.integers(sizes, size=(2000, len(sizes)))[rng.integers(2000, size=5000)]
    table = Crosstab(list(codes.T), sizes)
    rows, expected = np.unique(codes, axis=0, return_inverse=True)
    assert (table.cell == expected).all()
    assert (codes[table.example] == rows).all()
