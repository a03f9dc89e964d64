"""A graph on some of the variables that keeps each hidden cause's set of children (Evans 2016).

Pairs of siblings would not do: they cannot tell a triangle of causes from one cause of all three.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from hypotest.core.bits import mask_of, maximal, members, spread, union
from hypotest.core.separation import Projection


@dataclass(frozen=True)
class MDag:
    """Sets are bits, by position among all the variables. No cause's set lies within another's."""

    parents: Mapping[int, int]
    causes: tuple[int, ...]

    @classmethod
    def of(cls, graph: Projection, kept: int) -> "MDag":
        hidden = {v: spread(1 << v, graph.parents_and_causes, ~kept) & ~kept for v in members(kept)}
        parents = {
            v: union(graph.parents_and_causes, above | 1 << v) & kept for v, above in hidden.items()
        }
        return cls(parents, _shared_causes(_with_a_common_source(hidden)))

    @cached_property
    def nodes(self) -> int:
        return mask_of(self.parents)

    @cached_property
    def siblings(self) -> dict[int, int]:
        siblings = dict.fromkeys(self.parents, 0)
        for cause in self.causes:
            for v in members(cause):
                siblings[v] |= cause
        return siblings

    @property
    def with_children(self) -> int:
        return union(self.parents, self.nodes)

    def with_parents(self, nodes: int) -> int:
        return nodes | union(self.parents, nodes)

    def district(self, v: int) -> int:
        """All that a chain of hidden causes links to `v`."""
        return spread(1 << v, self.siblings, -1)

    @property
    def districts(self) -> list[int]:
        return list(dict.fromkeys(map(self.district, self.parents)))

    def order(self, district: int) -> list[int]:
        """Parents first, and the district as late as possible."""
        order: list[int] = []
        while left := self.nodes & ~mask_of(order):
            ready = (v for v in members(left) if not self.parents[v] & left)
            order.append(min(ready, key=lambda v: district >> v & 1))
        return order

    def simplified(self) -> "MDag":
        """An equivalent graph with fewer hidden links.

        A child with no other hidden cause can become a parent of its siblings instead, if they have
        all its parents: they then know all that it shows of the cause.
        """
        for cause in self.causes:
            for v in members(cause):
                rest, own = cause & ~(1 << v), self.parents[v]
                if self.siblings[v] == cause and not any(
                    own & ~self.parents[u] for u in members(rest)
                ):
                    parents = {u: mask | (rest >> u & 1) << v for u, mask in self.parents.items()}
                    causes = [rest if other == cause else other for other in self.causes]
                    return MDag(parents, _shared_causes(causes)).simplified()
        return self


def _with_a_common_source(above: Mapping[int, int]) -> list[int]:
    groups = {0: -1}
    for v, own in above.items():
        groups |= {group | 1 << v: own & shared for group, shared in groups.items() if own & shared}
    return list(groups)


def _shared_causes(sets: list[int]) -> tuple[int, ...]:
    return tuple(sorted(own for own in maximal(sets) if own.bit_count() > 1))
