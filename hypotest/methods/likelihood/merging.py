"""Merge a variable's levels into two sets that keep as much of its dependence as they can."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hypotest.core.arrays import Codes, Floats, Ints
from hypotest.core.counts import Counts
from hypotest.core.tables import Crosstab


def merged_table(
    counts: Counts, columns: Sequence[int], merged: Sequence[int]
) -> tuple[Floats, dict[int, NDArray[np.bool_]]]:
    """The table of `columns`, and for each merged place in them the levels of its second set."""
    codes, sizes = counts.codes[:, list(columns)], [counts.sizes[i] for i in columns]
    sets: dict[int, NDArray[np.bool_]] = {}
    for place in merged:
        # Later ones follow the sets already chosen, or the merges would not line up.
        ignored = {place, *(set(merged) - sets.keys() if sets else ())}
        others = [i for i in range(len(columns)) if i not in ignored]
        groups = Crosstab(
            [codes[:, i] for i in others], [sizes[i] for i in others], len(codes)
        ).cell
        sets[place] = _leading_contrast(codes[:, place], sizes[place], groups, counts.counts)
        codes[:, place], sizes[place] = sets[place][codes[:, place]], 2
    return Crosstab(list(codes.T), sizes).dense(counts.weights), sets


def _leading_contrast(codes: Codes, size: int, groups: Ints, rows: Ints) -> NDArray[np.bool_]:
    """The signs of the levels on the first axis of a correspondence analysis."""
    roots = np.sqrt(np.bincount(codes, rows, size))
    scaled = rows / roots[codes] / np.sqrt(np.bincount(groups, rows))[groups]
    table = csr_array((scaled, (codes, groups)), (size, groups.max() + 1))
    trivial = np.outer(roots, roots) / rows.sum()
    # Taken out twice, the axis on which all levels are alike comes last even without dependence.
    axis = np.linalg.eigh((table @ table.T).toarray() - 2 * trivial)[1][:, -1]
    signs = axis > 0
    return np.asarray(signs != signs[0])
