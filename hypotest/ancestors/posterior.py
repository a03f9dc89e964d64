"""From the data to the matrices of ancestor and arc probabilities."""

from typing import NamedTuple

import numpy as np

from hypotest.ancestors.arcs import arc_posterior
from hypotest.ancestors.order_modular import order_modular_paths
from hypotest.ancestors.orders import sum_orders
from hypotest.ancestors.parent_sums import parent_sums
from hypotest.ancestors.scores.bge import bge_scores
from hypotest.ancestors.scores.dirichlet import dirichlet_scores
from hypotest.ancestors.scores.families import Families, LocalScores
from hypotest.ancestors.scores.terms import Terms
from hypotest.ancestors.sets import closure
from hypotest.ancestors.uniform import uniform_paths
from hypotest.core.ancestry import AncestorSettings
from hypotest.core.arrays import Floats
from hypotest.core.counts import Counts
from hypotest.core.progress import Progress

# An allowance for rounding in the sums.
_ROUNDING = 1e-12


class Posterior(NamedTuple):
    """Rows are causes and columns effects, in the order of `variables`. Diagonals are zero."""

    variables: tuple[str, ...]
    ancestors: Floats
    arcs: Floats
    error_bound: float


def exact_posterior(
    data: Counts | Terms | None, settings: AncestorSettings, progress: Progress
) -> Posterior:
    """`data` has the settings' variables, and None gives the prior.

    Variables come out sorted by name, so no digit depends on the order they were listed in.
    """
    names = tuple(sorted(settings.variables))
    is_barred = np.array([[(u, v) in settings.barred for v in names] for u in names])
    scores = _scores(data, settings, progress)
    barred = (1 << np.arange(len(names))) @ is_barred
    alpha, rounding = parent_sums(scores, settings.prior, barred, progress), scores.rounding
    del scores
    trace = uniform_paths if settings.prior == "uniform" else order_modular_paths
    paths = trace(alpha, sum_orders(alpha, progress), progress)
    arcs = arc_posterior(alpha, paths.pools, progress)
    ancestors = paths.ancestors * closure(~is_barred)
    error = min(1.0, paths.shortfall + _ROUNDING + rounding)
    return Posterior(names, _tidy(ancestors), _tidy(arcs), error)


def _scores(
    data: Counts | Terms | None, settings: AncestorSettings, progress: Progress
) -> LocalScores:
    families = Families(len(settings.variables), settings.max_parents)
    if isinstance(data, Counts):
        return dirichlet_scores(data, settings.score, settings.ess, families, progress)
    return bge_scores(data, settings.ess, families, progress) if data else families.alike()


def _tidy(matrix: Floats) -> Floats:
    """Clip to [0, 1], and clear the specks left where tiny terms were rounded up."""
    tidy = np.where(matrix < 1e-30, 0.0, np.minimum(matrix, 1.0))
    np.fill_diagonal(tidy, 0.0)
    return tidy
