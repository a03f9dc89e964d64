"""The two entropies behind I_c in resamples of a count table, a stretch of its cells at a time."""

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.core.counts import Counts
from hypotest.core.workers import in_parallel
from hypotest.stats.entropy import entropy, entropy_terms
from hypotest.stats.indicators import EXACT_IN_SINGLE, Indicators
from hypotest.stats.random import stream
from hypotest.stats.sampling_units import SamplingUnits

_CELLS_AT_ONCE, _DRAWS_AT_ONCE = 8192, 300_000
# Drawing this many rows takes about as long as drawing the count of one cell.
_ROW_DRAWS_PER_CELL_DRAW = 6


def of_rows(counts: Counts, resamples: int, seed: int) -> Floats:
    """The sum of the marginal entropies and the joint one, with a column for each resample."""
    starts = np.arange(0, len(counts.counts), _CELLS_AT_ONCE)
    shares = np.add.reduceat(counts.counts, starts) / counts.rows
    totals = stream(seed, "bootstrap").multinomial(counts.rows, shares, resamples)
    step = max(1, _DRAWS_AT_ONCE // max(min(len(counts.counts), _CELLS_AT_ONCE), sum(counts.sizes)))
    kind = np.float32 if counts.rows < EXACT_IN_SINGLE else np.float64

    def resample(task: tuple[int, int]) -> tuple[Floats, Floats]:
        (first, part), rng = task, stream(seed, "bootstrap", str(task))
        cells = slice(starts[part], starts[part] + _CELLS_AT_ONCE)
        drawn = _drawn(counts.counts[cells], totals[first : first + step, part], rng)
        if (most := int(drawn.max())) < drawn.size:
            terms = entropy_terms(np.arange(most + 1) / counts.rows).take(drawn)
        else:
            terms = entropy_terms(drawn / counts.rows)
        return Indicators.of(counts, cells).by_level(drawn.astype(kind).T), terms.sum(axis=1)

    firsts, found = range(0, resamples, step), []
    results = in_parallel(resample, [(i, part) for i in firsts for part in range(len(starts))])
    for _ in firsts:
        levels, joint = next(results)
        for _, (more_levels, more_joint) in zip(starts[1:], results, strict=False):
            levels, joint = levels + more_levels, joint + more_joint
        found.append([entropy(levels / counts.rows), joint])
    return np.hstack(found)


def _drawn(counts: Ints, totals: Ints, rng: np.random.Generator) -> Ints:
    """For each of `totals`, that many rows drawn with replacement, by cell."""
    if counts.sum() > _ROW_DRAWS_PER_CELL_DRAW * len(counts):
        return rng.multinomial(totals, counts / counts.sum())
    cells = np.arange(len(counts)).repeat(counts)
    picks = (cells.take(rng.integers(len(cells), size=total)) for total in totals.tolist())
    return np.array([np.bincount(own, minlength=len(counts)) for own in picks])


def of_units(units: SamplingUnits, resamples: int, seed: int) -> Floats:
    """As `of_rows`, where whole units are drawn."""
    step = max(1, _DRAWS_AT_ONCE // max(*units.masses.shape, sum(units.counts.sizes)))

    def resample(first: int) -> Floats:
        rng = stream(seed, "bootstrap", str(first))
        return entropies(units.counts, units.resampled(min(step, resamples - first), rng))

    return np.hstack(list(in_parallel(resample, range(0, resamples, step))))


def entropies(counts: Counts, shares: Floats) -> Floats:
    """Of each column of shares by cell."""
    return np.array([entropy(Indicators.of(counts).by_level(shares)), entropy(shares)])
