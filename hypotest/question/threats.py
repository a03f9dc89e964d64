"""The changes that would spoil a strategy, and whether the data gives any reason to fear them."""

from collections.abc import Iterable, Sequence
from functools import cache

from hypotest.core.bits import spread
from hypotest.core.separation import Projection
from hypotest.question.openings import Change, Openings, Separation, changed
from hypotest.question.strategies import Strategy


class Changes:
    """Those that a graph allows, with the bits of the `claims` that each would break."""

    def __init__(
        self, graph: Projection, each: Iterable[Change], claims: Sequence[Separation]
    ) -> None:
        self.graph, self.each = graph, list(each)
        self.breaks = cache(Openings(graph, claims).broken_by)
        self._by_pair: dict[frozenset[int], int] = {}
        for bit, claim in enumerate(claims):
            pair = frozenset(claim[:2])
            self._by_pair[pair] = self._by_pair.get(pair, 0) | 1 << bit

    def threats(self, strategy: Strategy) -> list[Change]:
        graph, ends = self.graph, 1 << strategy.exposure | 1 << strategy.outcome
        named = ends | 1 << strategy.source | (strategy.adjust or 0) | graph.selected
        moved, relevant = graph.descendants(ends), spread(named, graph.parents, -1)
        needed = [Separation(strategy.source, strategy.outcome, strategy.adjust or 0)]
        opened = Openings(strategy.cut(graph), needed * (strategy.adjust is not None))

        def spoils(change: Change) -> bool:
            if not change.is_one_link:
                return not strategy.works(changed(graph, [change]))
            # A link into a variable that leads to none of these changes nothing. One out of a
            # variable that the exposure does not move leaves the causal paths as they are.
            tail, head = change.copies[0]
            if not relevant >> head & 1:
                return False
            if change.edit.edge.arrow == "<->" or not moved >> tail & 1:
                return bool(opened.broken_by(change))
            return not strategy.works(changed(graph, [change]))

        return list(filter(spoils, self.each))

    def is_ruled_out(self, change: Change, holding: int) -> bool:
        """It would break claims on its own pair, and they all hold."""
        own = 0
        for pair in change.copies:
            own |= self._by_pair.get(frozenset(pair), 0)
        own = own and own & self.breaks(change)
        return bool(own) and not own & ~holding

    def explaining(self, changes: Iterable[Change], failing: int, holding: int) -> list[Change]:
        """Those that would break a claim that fails, the most such claims first."""
        found = (
            c for c in changes if self.breaks(c) & failing and not self.is_ruled_out(c, holding)
        )
        return sorted(found, key=lambda c: self._rank(c, failing, holding))

    def _rank(self, change: Change, failing: int, holding: int) -> tuple[int, int]:
        broken = self.breaks(change)
        return -(broken & failing).bit_count(), (broken & holding).bit_count()
