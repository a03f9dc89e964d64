"""From counts to the matrices of ancestor and arc probabilities."""

from typing import NamedTuple

import numpy as np

from hypotest.ancestors.arcs import arc_posterior
from hypotest.ancestors.order_modular import order_modular_paths
from hypotest.ancestors.orders import sum_orders
from hypotest.ancestors.parent_sums import parent_sums
from hypotest.ancestors.scores.local import local_scores
from hypotest.ancestors.uniform import uniform_paths
from hypotest.core.ancestry import AncestorSettings
from hypotest.core.arrays import Floats
from hypotest.core.counts import Counts
from hypotest.core.progress import Progress

# Allowances for rounding: a fixed one, and one for each distinct row that enters the scores.
_ROUNDING = 1e-12
_ROUNDING_PER_ROW = 1e-15


class Posterior(NamedTuple):
    """Rows are causes and columns effects, in the order of `variables`. Diagonals are zero."""

    variables: tuple[str, ...]
    ancestors: Floats
    arcs: Floats
    error_bound: float


def exact_posterior(counts: Counts, settings: AncestorSettings, progress: Progress) -> Posterior:
    """Variables come out sorted by name, so no digit depends on the order they were listed in."""
    if len(settings.variables) < len(counts.variables):
        counts = counts.select(settings.variables)
    n = len(counts.variables)
    max_parents = min(settings.max_parents, n - 1)
    scores = local_scores(counts, settings.score, settings.ess, max_parents, progress)
    trace = uniform_paths if settings.prior == "uniform" else order_modular_paths
    alpha = parent_sums(scores, settings.prior, progress)
    del scores
    paths = trace(alpha, sum_orders(alpha, progress), progress)
    arcs = arc_posterior(alpha, paths.pools, progress)
    error = paths.shortfall + _ROUNDING + _ROUNDING_PER_ROW * len(counts.counts)
    return Posterior(counts.variables, _tidy(paths.ancestors), _tidy(arcs), error)


def _tidy(matrix: Floats) -> Floats:
    """Clip to [0, 1], and clear the specks left where tiny terms were rounded up."""
    tidy = np.where(matrix < 1e-30, 0.0, np.minimum(matrix, 1.0))
    np.fill_diagonal(tidy, 0.0)
    return tidy
