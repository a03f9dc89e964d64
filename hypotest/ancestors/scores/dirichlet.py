"""BDeu and K2 marginal likelihoods.

Let G(X, a) be the product of Γ(a + count) / Γ(a) over the cells of the table of X, and |X| the
number of its cells, empty ones included. Variable v with parents P scores

    BDeu   G(P ∪ v, ess / |P ∪ v|) / G(P, ess / |P|)
    K2     G(P ∪ v, 1) / G(P, |v|)

So each table is counted once, however many families share it.
"""

from collections.abc import Iterator

import numpy as np

from hypotest.ancestors.scaled import Scaled
from hypotest.ancestors.scores.cells import cell_counts
from hypotest.ancestors.scores.families import Families, LocalScores
from hypotest.ancestors.scores.rising import log2_rising
from hypotest.core.ancestry import Score
from hypotest.core.arrays import Floats, Ints, distinct
from hypotest.core.counts import Counts
from hypotest.core.progress import Progress

_CELLS_AT_ONCE = 2**16
# A larger sample size changes no digit of any score, and would overflow.
_LARGEST_ESS = 1e200
# An allowance for each distinct row that enters the scores.
_ROUNDING_PER_ROW = 1e-15


def dirichlet_scores(
    counts: Counts, score: Score, ess: float, families: Families, progress: Progress
) -> LocalScores:
    n, sets = len(counts.variables), families.sets
    if score == "bdeu":
        cells = np.ones(len(sets))
        for variable, size in enumerate(counts.sizes):
            cells[sets >> variable & 1 == 1] *= size
        priors = [(min(ess, _LARGEST_ESS), cells)]
        parent_prior = np.zeros((n, 1), np.int64)
    else:
        values = [1, *sorted(set(counts.sizes))]
        priors = [(float(value), np.ones(len(sets))) for value in values]
        parent_prior = np.array([[values.index(size)] for size in counts.sizes])
    whole, rest = _log2_products(counts, sets, priors, progress)
    parent, family = families.without_child, families.with_child
    likelihood = Scaled.from_log2(
        whole[0, family] - whole[parent_prior, parent],
        rest[0, family] - rest[parent_prior, parent],
    )
    return LocalScores(families.parents, likelihood, _ROUNDING_PER_ROW * len(counts.counts))


def _log2_products(
    counts: Counts, sets: Ints, priors: list[tuple[float, Floats]], progress: Progress
) -> tuple[Ints, Floats]:
    """log2 G(X, ess / shares[X]) for each prior `(ess, shares)` and set X, in two parts."""
    whole = np.zeros((len(priors), len(sets)), np.int64)
    rest = np.zeros(whole.shape)
    kinds = [np.unique(shares, return_inverse=True) for _, shares in priors]
    for table, count, repeats in _tallies(counts, sets, progress):
        values, value_of = distinct(count, counts.rows + 1)
        for row, (ess, _) in enumerate(priors):
            shares, kind = kinds[row]
            # The costly function is worked out once for each pair of its arguments.
            span = len(shares) * len(values)
            pairs, pair_of = distinct(kind[table] * len(values) + value_of, span)
            which, value = np.divmod(pairs, len(values))
            wholes, rests = log2_rising(ess, shares, which, values[value].astype(np.float64))
            np.add.at(whole[row], table, wholes[pair_of] * repeats)
            np.add.at(rest[row], table, rests[pair_of] * repeats)
    return whole, rest


def _tallies(counts: Counts, sets: Ints, progress: Progress) -> Iterator[Ints]:
    """`cell_counts`, in batches of an even size."""
    waiting: list[Ints] = []
    held = done = 0
    for batch in cell_counts(counts, sets):
        waiting.append(batch)
        held += batch.shape[1]
        done += 1 + int(np.count_nonzero(np.diff(batch[0])))
        if held >= _CELLS_AT_ONCE or done == len(sets):
            yield from np.array_split(np.hstack(waiting), held // _CELLS_AT_ONCE or 1, axis=1)
            waiting, held = [], 0
        progress("Scoring parent sets", done / len(sets))
