"""Search subsets of the variables for the outcomes most likely to break Finner's inequality."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np

from hypotest.bounds.packing import Packings
from hypotest.core.counts import Counts, Floats

_WORK = 10_000_000
_MOST_SUBSETS, _FEWEST_SUBSETS = 1500, 120
_LARGEST_GROWN = 6
# Roughly the width of the marginal limits, in standard errors. It only ranks candidates.
_CAUTION = 3.5


@dataclass(frozen=True)
class Coincidence:
    """`promise` is over 1 where the outcome seems to break the inequality."""

    subset: tuple[int, ...]
    codes: tuple[int, ...]
    count: int
    promise: float


@dataclass(frozen=True)
class Search:
    """`found` has the best outcome of each subset tried, best first."""

    found: list[Coincidence]
    complete: bool


def search(counts: Counts, packings: Packings, log_error: Callable[[int], float]) -> Search:
    """Try every subset if that is affordable; else grow the most promising, and add the whole.

    `log_error` is the log of the level that an outcome of a subset of that size is held to.
    """
    width = packings.width
    budget = min(_MOST_SUBSETS, max(_FEWEST_SUBSETS, _WORK // len(counts.counts)))
    surprisals = [-np.log(_shifted(m, counts.rows, _CAUTION)) for m in counts.marginals]

    def best_of(subsets: Iterator[tuple[int, ...]]) -> list[Coincidence]:
        found = [_best_outcome(counts, s, packings, surprisals, log_error(len(s))) for s in subsets]
        return sorted(found, key=lambda coincidence: -coincidence.promise)

    if 2**width - width - 1 <= budget:
        subsets = (s for size in range(2, width + 1) for s in combinations(range(width), size))
        return Search(best_of(s for s in subsets if packings.reach_within(s) < len(s)), True)
    # Neighbours in the order of names come first, as they are the likeliest to be related.
    pairs = ((i, i + gap) for gap in range(1, width) for i in range(width - gap))
    layer = best_of(islice(pairs, budget // 2))
    found = layer + best_of(iter([tuple(range(width))]))
    sizes = range(3, min(_LARGEST_GROWN, width - 1) + 1)
    for _ in sizes:
        layer = best_of(islice(_grown(layer, width), budget // 2 // len(sizes)))
        found += layer
    return Search(sorted(found, key=lambda coincidence: -coincidence.promise), False)


def _grown(layer: list[Coincidence], width: int) -> Iterator[tuple[int, ...]]:
    seen = set()
    for parent in layer:
        for extra in range(width):
            subset = tuple(sorted({*parent.subset, extra}))
            if extra not in parent.subset and subset not in seen:
                seen.add(subset)
                yield subset


def _best_outcome(
    counts: Counts,
    subset: tuple[int, ...],
    packings: Packings,
    surprisals: list[Floats],
    log_error: float,
) -> Coincidence:
    group, example = counts.group(subset)
    together = np.bincount(group, counts.counts).astype(np.float64)
    codes = counts.codes[example[:, None], subset]
    allowed = sum(
        weight * surprisals[variable][column]
        for weight, variable, column in zip(packings.even(subset), subset, codes.T, strict=True)
    )
    # Roughly the lower limit: a normal one for common outcomes, Chernoff's for rare ones.
    common = np.log(_shifted(together, counts.rows, -math.sqrt(-2 * log_error)))
    rare = np.log(together / counts.rows) + log_error / together - 1
    promise = allowed / -np.maximum(common, rare)
    best = int(promise.argmax())
    return Coincidence(subset, tuple(codes[best].tolist()), int(together[best]), promise[best])


def _shifted(hits: Floats, rows: int, errors: float) -> Floats:
    """A share moved by some standard errors, on the scale where those are constant."""
    angle = np.arcsin(np.sqrt(hits / rows)) + errors / (2 * math.sqrt(rows))
    return np.asarray(np.clip(np.sin(np.clip(angle, 0, math.pi / 2)) ** 2, 1e-300, 1 - 1e-16))
