"""Dependence of any form between two categorical variables, stratum by stratum.

With weights or clusters there is no exact test, and an additive regression misses a dependence
that differs between strata.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hypotest.core.design import Design
from hypotest.core.tables import WELL_FILLED_ROWS, Crosstab
from hypotest.stats.mixed.scores import Features, Ranked, strata_of


class Canonical(NamedTuple):
    """`features` are each stratum's first canonical pair, and `r` is the root mean square of
    their correlations. `others` is the mean square of the remaining ones.
    """

    features: Features
    r: float
    others: float
    degrees_of_freedom: int


def within_strata(
    x: Ranked, y: Ranked, given: Sequence[Ranked], design: Design
) -> Canonical | None:
    """None if the rows are too few for the table, or it shows nothing."""
    strata = strata_of(given, design.rows)
    shape = int(strata.max()) + 1, len(x.sizes), len(y.sizes)
    if WELL_FILLED_ROWS * math.prod(shape) > design.effective_rows:
        return None
    table = Crosstab([strata, x.codes, y.codes], shape).dense(design.weights)
    masses = table.sum(axis=(1, 2))
    table = table / masses[:, None, None]
    rows, columns = table.sum(axis=2), table.sum(axis=1)
    left, right = (1 / np.sqrt(np.where(each > 0, each, np.inf)) for each in (rows, columns))
    departures = (table - rows[:, :, None] * columns[:, None]) * left[:, :, None] * right[:, None]
    u, values, v = np.linalg.svd(departures, full_matrices=False)
    first, *others = masses @ values**2 / masses.sum()
    if first < 1e-12:
        return None
    # A stratum counts by the strength of its dependence, and not at all where there is none.
    scores = values[:, :1] * u[:, :, 0] * left, (values[:, :1] > 1e-9) * v[:, 0] * right
    features = scores[0][strata, x.codes], scores[1][strata, y.codes]
    freedom = ((rows > 0).sum(axis=1) - 1) @ ((columns > 0).sum(axis=1) - 1)
    return Canonical(np.array(features, np.float32), math.sqrt(first), sum(others), int(freedom))
