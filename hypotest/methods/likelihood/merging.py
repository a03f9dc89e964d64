"""Cut a variable down to two levels that keep as much of its dependence as they can."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hypotest.core.arrays import Codes, Floats, Ints
from hypotest.core.counts import Counts
from hypotest.core.tables import Crosstab


class Reduced(NamedTuple):
    """`levels` has, for each axis of `table`, the variable's codes behind each of its own.

    `log_choices` is the log of the number of such tables that the rows chose from.
    """

    table: Floats
    levels: list[list[list[int]]]
    log_choices: float


def reduced_table(
    counts: Counts, columns: Sequence[int], merged: Sequence[int], paired: Sequence[int]
) -> Reduced:
    """At the `merged` places the levels fall into two sets. At the `paired`, two alone are kept."""
    codes, sizes = [counts.codes[:, i] for i in columns], [counts.sizes[i] for i in columns]
    levels, rows = [[[code] for code in range(size)] for size in sizes], counts.weights
    log_choices, waiting = 0.0, [*paired, *merged]
    for done, place in enumerate(waiting):
        # Later ones follow the sets already chosen, or the merges would not line up.
        ignored = {place, *(set(waiting[done:]) & set(merged) if done > len(paired) else ())}
        others = [i for i in range(len(columns)) if i not in ignored]
        groups = Crosstab([codes[i] for i in others], [sizes[i] for i in others], len(rows)).cell
        axis, size = _leading_axis(codes[place], sizes[place], groups, rows), sizes[place]
        if place in merged:
            sides = ((axis > 0) != (axis[0] > 0)).astype(np.uint8)
            log_choices += math.log(2) * (size - 1)
        else:
            sides, order = np.full(size, 2, np.uint8), axis.argsort()
            seen = order[np.isin(order, codes[place])]
            # Where one level alone is seen, any other stands beside it.
            ends = {seen[0], seen[-1]} if seen[1:].size else {seen[0], (seen[0] + 1) % size}
            sides[sorted(ends)] = 0, 1
            log_choices += math.log(math.comb(size, 2))
        levels[place] = [np.flatnonzero(sides == side).tolist() for side in (0, 1)]
        codes[place], sizes[place] = sides[codes[place]], 2
        if not (is_kept := codes[place] < 2).all():
            codes, rows = [column[is_kept] for column in codes], rows[is_kept]
    return Reduced(Crosstab(codes, sizes).dense(rows), levels, log_choices)


def _leading_axis(codes: Codes, size: int, groups: Ints, rows: Floats) -> Floats:
    """The levels' places on the first axis of a correspondence analysis, scaled by their rows."""
    roots = np.sqrt(np.bincount(codes, rows, size))
    scaled = rows / roots[codes] / np.sqrt(np.bincount(groups, rows))[groups]
    table = csr_array((scaled, (codes, groups)), (size, groups.max() + 1))
    trivial = np.outer(roots, roots) / rows.sum()
    # Taken out twice, the axis on which all levels are alike comes last even without dependence.
    return np.asarray(np.linalg.eigh((table @ table.T).toarray() - 2 * trivial)[1][:, -1])
