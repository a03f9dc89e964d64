"""Graphs that repeat at every time step. The node `x[t-1]` is x one step earlier."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from hypotest.core.bits import members, spread
from hypotest.core.graph import Dag
from hypotest.core.text import LAGGED


class Link(NamedTuple):
    """An edge that reaches its `head` after `lag` steps."""

    tail: str
    lag: int
    head: str


def at_lag(name: str, lag: int) -> str:
    return f"{name}[t{-lag:+}]" if lag else name


def split_lag(node: str) -> tuple[str, int]:
    found = LAGGED.fullmatch(node)
    return (found[1], -int(found[2] or 0)) if found else (node, 0)


def longest_lag(graph: Dag) -> int:
    return max((split_lag(n)[1] for e in graph.drawn_edges for n in (e.tail, e.head)), default=0)


class Process:
    """A graph over time, in which the variables that are `fixed` have one copy.

    A graph with no lags `is_assumed` to have each node's own lag, and each arrow at lag 1 too.
    """

    def __init__(self, graph: Dag, fixed: Collection[str]) -> None:
        self.graph, self.fixed = graph, frozenset(fixed)
        self.is_assumed, self.longest = not longest_lag(graph), max(1, longest_lag(graph))
        # The earliest step that a claim may hold fixed.
        self.window = 2 * self.longest + 1
        links = set(_links(graph))
        drawn = {split_lag(node)[0] for node in graph.drawn_nodes}
        self.series = sorted(drawn | {link.tail for link in links})
        self.hidden = graph.hidden | (set(self.series) - drawn)
        if self.is_assumed:
            links |= {link._replace(lag=1) for link in links if link.head not in graph.selected}
            links |= {Link(name, 1, name) for name in self.series if name not in graph.selected}
        self.links = sorted(e for e in links if e.tail != e.head or e.head not in self.fixed)
        self.under_hidden = {link.head for link in self.links if link.tail in self.hidden}
        place, parents = {name: i for i, name in enumerate(self.series)}, [0] * len(self.series)
        for tail, _, head in self.links:
            parents[place[head]] |= (head not in self.fixed) << place[tail]
        # At any lag, with itself. A path through a fixed variable needs no root.
        self._ancestors = {
            name: [self.series[i] for i in members(spread(1 << at, parents, -1))]
            for name, at in place.items()
        }

    def copy(self, name: str, lag: int) -> str:
        return name if name in self.fixed else at_lag(name, lag)

    def unrolled(self, seen: int) -> Dag:
        """With the last `seen` steps before the present observed, and as many again hidden.

        Each series has one hidden root for all that came before. It points to every node that the
        earlier steps could reach, so a separation here holds at any depth.
        """
        lags = range(2 * max(seen, self.longest) + 1)
        edges = {edge for link in self.links for edge in self._edges(link, lags)}
        nodes = {self.copy(name, lag) for name in self.series for lag in lags}
        nodes.update(tail for tail, _ in edges)

        def in_view(names: Collection[str]) -> set[str]:
            return {self.copy(name, lag) for name in names for lag in range(seen + 1)}

        hidden = nodes - in_view(set(self.series) - self.hidden)
        selected = frozenset(in_view(self.graph.selected))
        return Dag(tuple(sorted(nodes)), tuple(sorted(edges)), frozenset(hidden), selected=selected)

    def _edges(self, link: Link, lags: range) -> Iterator[tuple[str, str]]:
        tail, lag, head = link
        sources = self._ancestors[tail]
        if tail in self.fixed:
            yield from ((tail, self.copy(head, step)) for step in lags)
        elif head in self.fixed:
            # What caused a lasting trait may last too, if it is hidden.
            for name in sources:
                lasting = lags if name in self.hidden else lags[-1:]
                yield _past(name), head
                yield from ((_past(name), self.copy(name, step)) for step in lasting)
        else:
            for step in lags:
                if step + lag in lags:
                    yield at_lag(tail, step + lag), at_lag(head, step)
                else:
                    causes = (n if n in self.fixed else _past(n) for n in sources)
                    yield from ((cause, at_lag(head, step)) for cause in causes)


def _past(name: str) -> str:
    return f"{name}[t-∞]"


def _links(graph: Dag) -> Iterator[Link]:
    for edge in graph.drawn_edges:
        ends = split_lag(edge.tail), split_lag(edge.head)
        if edge.arrow == "->":
            yield Link(*ends[0], edge.head)
        else:
            earliest = max(lag for _, lag in ends)
            yield from (Link(f"({edge})", earliest - lag, name) for name, lag in ends)
