"""Which of many separations a change to the graph would break. Each separation is one bit.

A walk is open if its colliders, and no other nodes of it, are held fixed. For every node, the
separations in which a walk from either end can leave it by a tail, or by an arrowhead, are found
once. A single added link then needs no further search.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from hypotest.core.bits import members
from hypotest.core.edits import Edit
from hypotest.core.separation import Projection


class Separation(NamedTuple):
    first: int
    second: int
    given: int


@dataclass(frozen=True)
class Change:
    """An edit, by the positions of the ends of its `copies`. Over time it has one for each step."""

    edit: Edit
    copies: tuple[tuple[int, int], ...]

    @property
    def is_one_link(self) -> bool:
        return self.edit.kind == "add" and len(self.copies) == 1


def changed(graph: Projection, changes: Sequence[Change]) -> Projection:
    parents, siblings = list(graph.parents), list(graph.siblings)
    for change in changes:
        for tail, head in change.copies:
            if change.edit.kind == "reverse":
                parents[head] &= ~(1 << tail)
                parents[tail] |= 1 << head
            elif change.edit.edge.arrow == "->":
                parents[head] |= 1 << tail
            else:
                siblings[head] |= 1 << tail
                siblings[tail] |= 1 << head
    return replace(graph, parents=tuple(parents), siblings=tuple(siblings))


class Openings:
    def __init__(self, graph: Projection, separations: Sequence[Separation]) -> None:
        self._graph, count = graph, len(graph.parents)
        self._firsts, self._seconds, self._held = ([0] * count for _ in range(3))
        for bit, (first, second, given) in enumerate(separations):
            self._firsts[first] |= 1 << bit
            self._seconds[second] |= 1 << bit
            for node in members(given | graph.selected):
                self._held[node] |= 1 << bit
        self._walks = self._reach(graph, self._firsts), self._reach(graph, self._seconds)
        self._above_held = [0] * count
        for node, held in enumerate(self._held):
            for ancestor in members(graph.ancestors[node]):
                self._above_held[ancestor] |= held

    def broken_by(self, change: Change) -> int:
        if not change.is_one_link:
            by_tail, broken = self._reach(changed(self._graph, [change]), self._firsts)[0], 0
            for reached, second in zip(by_tail, self._seconds, strict=True):
                broken |= reached & second
            return broken
        (u, v), ((tail, head), (other_tail, other_head)) = change.copies[0], self._walks
        if change.edit.edge.arrow == "<->":
            return head[u] & other_head[v] | other_head[u] & head[v]
        # The last term is for a collider at u, which the link leads on to something held fixed.
        along = tail[u] & other_head[v] | other_tail[u] & head[v]
        return along | tail[u] & other_tail[u] & self._above_held[v]

    def _reach(self, graph: Projection, starts: list[int]) -> tuple[list[int], list[int]]:
        by_tail, by_head, held = list(starts), list(starts), self._held
        arrows = [(p, child) for child, each in enumerate(graph.parents) for p in members(each)]
        shared = [(s, node) for node, each in enumerate(graph.siblings) for s in members(each)]
        before: tuple[list[int], list[int]] | None = None
        while before != (by_tail, by_head):
            before = list(by_tail), list(by_head)
            for edges, leaving in ((arrows, by_tail), (shared, by_head)):
                for start, end in edges:
                    by_tail[end] |= leaving[start] & ~held[end]
                    by_head[end] |= leaving[start] & held[end]
            for parent, child in arrows:
                passing = by_head[child] & ~held[parent]
                by_tail[parent] |= passing
                by_head[parent] |= passing
        return by_tail, by_head
