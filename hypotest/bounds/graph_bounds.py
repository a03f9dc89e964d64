"""A graph's three bounds on I_c: printed <= attained <= supremum <= proven."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce
from operator import or_

import numpy as np

from hypotest.bounds.attained import best_roots
from hypotest.bounds.greedy import greedy_order
from hypotest.bounds.packing import Cover, root_sets
from hypotest.core.arrays import Floats
from hypotest.core.graph import Dag
from hypotest.core.results import Bound

_DIGITS = 12


def ceiling(sizes: Sequence[int], c: float) -> float:
    """The most I_c that any variables with these numbers of levels can have."""
    return max(total / c - joint for total, joint in _copies(tuple(sizes)))


@lru_cache(maxsize=16)
def _copies(sizes: tuple[int, ...]) -> list[tuple[float, float]]:
    """The sum of the entropies and the joint one, where all copy what they can of one source."""
    entropies = np.log2(sizes)
    return [(float(np.minimum(h, entropies).sum()), h) for h in {0.0, *entropies.tolist()}]


# Rival graphs often differ in no root's reach.
_cover = lru_cache(maxsize=64)(Cover)


@lru_cache(maxsize=2048)
def _proven(cover: Cover, sizes: tuple[int, ...], c: float) -> tuple[float, Floats, Floats]:
    entropies = np.log2(sizes)
    weights, prices = cover.solve(entropies, cap=1 / c)
    return max(0.0, round(float((1 / c - weights) @ entropies), _DIGITS)), weights, prices


class GraphBounds:
    def __init__(self, graph: Dag, variables: Sequence[str]) -> None:
        self.root_sets = root_sets(graph, variables)
        self.cover = _cover(len(variables), frozenset(self.root_sets.values()))

    def proven(self, sizes: Sequence[int], c: float) -> tuple[float, Floats, Floats]:
        """The bound, the packing that proves it, and each root set's price in the dual."""
        return _proven(self.cover, tuple(sizes), c)

    def at(self, sizes: Sequence[int], c: float) -> Bound:
        proven, weights, prices = self.proven(sizes, c)
        top, packing = round(ceiling(sizes, c), _DIGITS), tuple(weights.tolist())
        if max(sizes) > 2:
            return Bound(c, None, None, None, None, proven, top, None, None, packing)
        picks = [(mask, gain) for mask, gain in self._greedy if gain >= c]
        r, a = len(picks), sum(gain for _, gain in picks)
        priced = [self.cover.sets[j] for j in np.argsort(prices, kind="stable") if prices[j] > 0.3]
        # A tie can give the greedy a set that another contains; the larger one is no worse.
        widened = [next(s for s in self.cover.sets if not mask & ~s) for mask, _ in picks]
        starts = [widened, priced]
        chosen, is_best = best_roots(self.cover.sets, c, starts, proven)
        attained = round(reduce(or_, chosen, 0).bit_count() / c - len(chosen), _DIGITS)
        first_root = {mask: root for root, mask in reversed(self.root_sets.items())}
        return Bound(
            c=c,
            r=r,
            a=a,
            printed=round(a / c - r, _DIGITS),
            attained=attained,
            proven=proven,
            ceiling=top,
            roots=tuple(sorted(first_root[mask] for mask in chosen)),
            attained_is_best=is_best,
            weights=packing,
        )

    @cached_property
    def _greedy(self) -> list[tuple[int, int]]:
        sets = list(self.root_sets.values())
        return [(sets[index], gain) for index, gain in greedy_order(sets)]
