"""The BGe marginal likelihood (Geiger and Heckerman, 2002), on a block of terms per variable.

The means have a flat prior. That of the covariance is an inverse Wishart, whose mean is the
identity and whose `ess` is m rows. Variables with d terms Z on n rows then have

    f = Γ_d((d + m + n) / 2) / Γ_d((d + m + 1) / 2) · det(I + Z'Z / m)^−(d + m + n)/2

up to a constant for each term. Variable v with parents P scores f(P ∪ v) / f(P), so
Markov-equivalent DAGs score alike.
"""

import math

import numpy as np
from scipy.special import gammaln, poch

from hypotest.ancestors.scaled import Scaled
from hypotest.ancestors.scores.families import Families, LocalScores
from hypotest.ancestors.scores.terms import Terms
from hypotest.core.arrays import Floats, Ints
from hypotest.core.progress import Progress
from hypotest.core.workers import in_parallel

_ENTRIES_AT_ONCE = 2**19


def bge_scores(terms: Terms, ess: float, families: Families, progress: Progress) -> LocalScores:
    rows, total = terms.rows, terms.rows + ess
    # Divided so, its logarithms are small, and keep their digits.
    matrix = (ess * np.eye(len(terms.owner)) + rows * terms.correlation) / total
    sizes, determinants = _log_determinants(matrix, terms.owner, families.sets, progress)
    logs = _log_gammas(ess, total, len(matrix))[sizes] - sizes**2 / 2 * math.log(total / ess)
    logs = (logs - (sizes + total) / 2 * determinants) / math.log(2)
    whole = np.floor(logs).astype(np.int64)
    family, parent, rest = families.with_child, families.without_child, logs - whole
    likelihood = Scaled.from_log2(whole[family] - whole[parent], rest[family] - rest[parent])
    # A change in the matrix moves a log-determinant by its product with the inverse.
    rounding = rows * np.finfo(float).eps * (1 / np.linalg.eigvalsh(matrix).clip(ess / total)).sum()
    return LocalScores(families.parents, likelihood, float(rounding))


def _log_gammas(ess: float, total: float, most: int) -> Floats:
    """For each d, the log of the ratio of gammas, less that of Γ((m + n + 1) / 2) for each term."""
    steps = np.arange(1, most + 1)
    half_steps = np.log(poch((total + steps) / 2, 0.5))
    each = half_steps.cumsum() - half_steps - gammaln((steps + ess + 1) / 2)
    return np.concatenate([[0.0], each.cumsum()])


def _log_determinants(
    matrix: Floats, owner: Ints, sets: Ints, progress: Progress
) -> tuple[Ints, Floats]:
    """The number of terms in each set, and the log-determinant of their part of the matrix."""
    sizes = np.zeros(len(sets), np.int64)
    for variable, count in enumerate(np.bincount(owner)):
        sizes += count * (sets >> variable & 1)
    determinants, batches = np.zeros(len(sets)), []
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike = np.flatnonzero(sizes == size)
        batches += np.array_split(
            alike, min(len(alike), 1 + len(alike) * size**2 // _ENTRIES_AT_ONCE)
        )

    def fill(batch: Ints) -> int:
        chosen = np.nonzero(sets[batch, None] >> owner & 1)[1].reshape(len(batch), -1)
        determinants[batch] = np.linalg.slogdet(matrix[chosen[:, :, None], chosen[:, None]])[1]
        return len(batch)

    done = 0
    for count in in_parallel(fill, batches):
        done += count
        progress("Scoring parent sets", done / len(sets))
    return sizes, determinants
