"""Search subsets of the variables for the outcomes most likely to break Finner's inequality."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from hypotest.bounds.packing import Packings
from hypotest.core.arrays import Floats, Ints
from hypotest.core.counts import Counts
from hypotest.core.margins import Margins, Subset
from hypotest.core.tables import Cells
from hypotest.stats.indicators import Indicators

# Subsets times distinct rows, within limits that cover every subset of 10 and of 6 variables.
_WORK = 10_000_000
_MOST_SUBSETS, _FEWEST_SUBSETS = 1500, 120
# A coincidence among more variables shows among some of them too, or in the whole set.
_LARGEST_GROWN = 6
# Of a subset's outcomes, only those that look best under equal weights are kept for any packing.
_KEPT, _MANY = 32, 4096
# Roughly the width of the marginal limits, in standard errors. It only ranks candidates.
_CAUTION = 3.5


class Coincidence(NamedTuple):
    """`promise` is over 1 where the outcome seems to break the inequality."""

    subset: Subset
    codes: list[int]
    rows: int
    promise: float


@dataclass(frozen=True)
class Search:
    """`found` has the best outcome of each subset tried, best first."""

    found: list[Coincidence]
    complete: bool


class Coincidences:
    """Each subset is counted once, for all packings.

    `log_error` is the log of the level that an outcome of a subset of that size is held to.
    """

    def __init__(self, counts: Counts, log_error: Callable[[int], float]) -> None:
        self._counts, self._log_error = counts, log_error
        self._indicators = Indicators.of(counts)
        self._surprisals = cautious_surprisals(np.concatenate(counts.marginals), counts.rows)
        self._outcomes: dict[Subset, Ints] = {}

    def search(self, packings: Packings) -> Search:
        """Try every subset if affordable; else grow the most promising, and add the whole."""
        width = packings.width
        budget = min(_MOST_SUBSETS, max(_FEWEST_SUBSETS, _WORK // len(self._counts.counts)))
        found = [self._best_row(packings)]
        if is_complete := 2**width - width - 1 <= budget:
            for size in range(2, width):
                subsets = combinations(range(width), size)
                found += self._best(
                    (s for s in subsets if packings.reach_within(s) < size), packings
                )
        else:
            # Neighbours in the order of names come first, as they are the likeliest to be related.
            pairs = ((i, i + gap) for gap in range(1, width) for i in range(width - gap))
            found += (layer := self._best(islice(pairs, budget // 2), packings))
            sizes = range(3, min(_LARGEST_GROWN, width - 1) + 1)
            for _ in sizes:
                layer = self._best(
                    islice(_grown(layer, width), budget // 2 // len(sizes)), packings
                )
                found += layer
        return Search(sorted(found, key=lambda coincidence: -coincidence.promise), is_complete)

    def _best(self, of_one_size: Iterable[Subset], packings: Packings) -> list[Coincidence]:
        if not (subsets := list(of_one_size)):
            return []
        new = [subset for subset in subsets if subset not in self._outcomes]

        def kept(places: list[int], tables: list[Cells]) -> list[Ints]:
            return list(self._likeliest(np.array([new[place] for place in places]), tables))

        self._outcomes |= {new[i]: own for i, own in Margins(self._counts).map(kept, new)}
        variables, outcomes = np.array(subsets), np.array([self._outcomes[s] for s in subsets])
        surprisals = self._surprisals[self._indicators.starts[variables, None] + outcomes[:, 1:]]
        allowed = np.einsum("sv,svo->so", packings.evens(variables), surprisals)
        promises = allowed / self._surprisal(outcomes[:, 0], variables.shape[1])
        best = outcomes[np.arange(len(subsets)), :, promises.argmax(axis=1)]
        fields = best[:, 1:].tolist(), best[:, 0].tolist(), promises.max(axis=1).tolist()
        return sorted(map(Coincidence, subsets, *fields), key=lambda each: -each.promise)

    def _likeliest(self, variables: Ints, tables: list[Cells]) -> Ints:
        """By subset: a row of counts and then a row of codes for each variable."""
        tables = [_repeated(table) if len(table.keys) > _MANY else table for table in tables]
        lengths, size = np.array([len(table.keys) for table in tables]), variables.shape[1]
        owner, keys = (
            np.arange(len(tables)).repeat(lengths),
            np.concatenate([t.keys for t in tables]),
        )
        outcomes = np.empty((1 + size, len(keys)), np.int64)
        outcomes[0], allowed = (
            np.concatenate([table.counts for table in tables]),
            np.zeros(len(keys)),
        )
        for place in reversed(range(size)):
            variable = variables[:, place][owner]
            keys, outcomes[1 + place] = np.divmod(keys, np.take(self._counts.sizes, variable))
            allowed += self._surprisals[self._indicators.starts[variable] + outcomes[1 + place]]
        starts, promises = lengths.cumsum() - lengths, allowed / self._surprisal(outcomes[0], size)
        # A table with fewer outcomes repeats its last.
        picks = np.minimum(np.arange(_KEPT), lengths[:, None] - 1)
        for i in np.flatnonzero(lengths > _KEPT).tolist():
            picks[i] = promises[starts[i] : starts[i] + lengths[i]].argpartition(-_KEPT)[-_KEPT:]
        return outcomes[:, starts[:, None] + picks].transpose(1, 0, 2)

    def _best_row(self, packings: Packings) -> Coincidence:
        every, counts = tuple(range(packings.width)), self._counts
        weights = packings.even(every)[self._indicators.owner]
        promises = self._indicators.by_row(weights * self._surprisals) / self._of_rows
        best = int(promises.argmax())
        return Coincidence(
            every, counts.codes[best].tolist(), int(counts.counts[best]), promises[best]
        )

    @cached_property
    def _of_rows(self) -> Floats:
        return self._surprisal(self._counts.counts, len(self._counts.variables))

    def _surprisal(self, together: Ints, size: int) -> Floats:
        """Of a rough lower limit: a normal one for common outcomes, Chernoff's for rare ones."""
        log_error, rows, most = self._log_error(size), self._counts.rows, int(together.max())
        hits = np.arange(1.0, most + 1) if most < together.size else together.astype(np.float64)
        common = np.log(_shifted(hits, rows, -math.sqrt(-2 * log_error)))
        found = -np.maximum(common, np.log(hits / rows) + log_error / hits - 1)
        return np.asarray(found.take(together - 1) if most < together.size else found)


def _repeated(table: Cells) -> Cells:
    """Among so many outcomes, one that was seen once or twice hardly ever shows anything."""
    kept = np.append(np.flatnonzero(table.counts > 2), table.counts.argmax())
    return Cells(table.keys[kept], table.counts[kept])


def cautious_surprisals(hits: Floats, rows: int) -> Floats:
    return -np.log(_shifted(hits, rows, _CAUTION))


def _grown(layer: list[Coincidence], width: int) -> Iterator[Subset]:
    seen = set()
    for parent in layer:
        for extra in range(width):
            subset = tuple(sorted({*parent.subset, extra}))
            if extra not in parent.subset and subset not in seen:
                seen.add(subset)
                yield subset


def _shifted(hits: Floats, rows: int, errors: float) -> Floats:
    """A share moved by some standard errors, on the scale where those are constant."""
    angle = np.arcsin(np.sqrt(hits / rows)) + errors / (2 * math.sqrt(rows))
    return np.asarray(np.clip(np.sin(np.clip(angle, 0, math.pi / 2)) ** 2, 1e-300, 1 - 1e-16))
