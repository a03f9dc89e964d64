"""Rows that are copies of one another, as after a join, and not just equal by rounding."""

from collections.abc import Sequence

import numpy as np

from hypotest.core.arrays import Ints
from hypotest.stats.mixed.scores import Features, Ranked, strata_of

# Of the different rows, so many must have copies, in number and as a share.
_FEWEST_COPIED, LEAST_COPIED = 10, 0.05
# How often tied rows may differ, against any two rows.
_MOST_DIFFERING = 0.1


def exact_copies(variables: Sequence[Ranked]) -> Ints | None:
    """Their groups. Where rounding makes rows equal, as many differ by one step of a variable."""
    smooth, rows = [each for each in variables if each.is_smooth], len(variables[0].codes)
    if not smooth[1:] or max(len(each.sizes) for each in smooth) > (1 - LEAST_COPIED) * rows:
        return None
    sizes = np.bincount(groups := strata_of(variables, rows))
    if (copied := int((sizes > 1).sum())) < max(_FEWEST_COPIED, LEAST_COPIED * len(sizes)):
        return None
    for each in smooth:
        rest = strata_of([other for other in variables if other is not each], rows)
        keys = np.unique(rest * (len(each.sizes) + 1) + each.codes)
        if 2 * (np.diff(keys) == 1).sum() >= copied:
            return None
    return groups


def is_fixed_by_ties(variable: Ranked, residual: Features, held: Ranked) -> bool:
    """Rows that tie in `held` tie in the variable too, and no curve of `held` accounts for that."""
    differs = np.diff(variable.codes[held.order])[np.diff(held.codes[held.order]) == 0] != 0
    # The rows are in random order.
    is_shared = differs.mean() <= _MOST_DIFFERING * (np.diff(variable.codes) != 0).mean()
    means = np.bincount(held.codes, residual) / held.sizes
    return bool(is_shared and np.diff(means).var() > means.var())
