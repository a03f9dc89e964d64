"""What the rank test asks of a graph, with sets of its nodes held as bits."""

import re
from functools import cache

from hypotest.core.bits import mask_of, members, spread, union
from hypotest.core.graph import Dag


def _natural(name: str) -> list[str]:
    """So that x2 comes before x10, as on a questionnaire."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


class Paths:
    """Selected nodes are always held fixed."""

    def __init__(self, graph: Dag) -> None:
        self.nodes = sorted(graph.nodes, key=_natural)
        self.place = {node: i for i, node in enumerate(self.nodes)}
        self.parents = [self.mask(*graph.parents[node]) for node in self.nodes]
        self.children = [self.mask(*graph.children[node]) for node in self.nodes]
        self.observed = self.mask(*set(graph.nodes) - graph.hidden)
        self.formed, self._selected = self.mask(*graph.form_of), self.mask(*graph.selected)
        self.factors = self.mask(*(node for node, form in graph.forms if form == "linear"))
        self.connected, self.is_linear = cache(self._connected), cache(self._is_linear)
        self.below = cache(lambda node: spread(1 << node, self.children, -1) ^ 1 << node)
        self._walks = cache(self._walk)

    def mask(self, *names: str) -> int:
        return mask_of(map(self.place.__getitem__, names))

    def names(self, nodes: int) -> tuple[str, ...]:
        return tuple([self.nodes[i] for i in members(nodes)])

    def indicators(self, node: int) -> int:
        """Its observed children or, for a factor of factors, all its observed descendants."""
        return self.children[node] & self.observed or self.below(node) & self.observed

    def _connected(self, node: int, given: int) -> int:
        """The nodes that are d-connected to it, itself included."""
        held = given | self._selected
        if self.children[node]:
            return self._walks(1 << node, held)
        # Items have the same few parents, and a walk from one goes on as from those.
        return self._walks(self.parents[node] & ~held, held) | 1 << node

    def _walk(self, start: int, held: int) -> int:
        """Shachter's Bayes ball: it comes `up` from a child, or `down` from a parent."""
        up = new_up = start
        down = new_down = 0
        while new_up or new_down:
            rising = union(self.parents, new_up & ~held | new_down & held)
            new_down = union(self.children, (new_up | new_down) & ~held) & ~down
            new_up = rising & ~up
            up, down = up | new_up, down | new_down
        return (up | down) & ~held

    def _is_linear(self, node: int, given: int) -> bool:
        """Whether its mean is linear in `given`. A factor's child is linear in all its parents."""
        held = given | self._selected
        if given >> node & 1 or not self._walks(1 << node, 0) & held:
            return True
        parents = self.parents[node]
        if self.below(node) & held or not parents & self.factors:
            return False
        return all(self.is_linear(parent, given) for parent in members(parents))
