"""Changes to a graph's edges."""

from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import CycleError
from typing import Literal

from hypotest.core.graph import Dag, Edge


@dataclass(frozen=True)
class Edit:
    """For a reversal, `edge` is as it was."""

    kind: Literal["add", "reverse"]
    edge: Edge

    @property
    def result(self) -> Edge:
        return self.edge if self.kind == "add" else Edge(self.edge.head, "->", self.edge.tail)

    def __str__(self) -> str:
        return f"{self.kind} {self.edge}"


def edited(graph: Dag, edits: Iterable[Edit], without: Edge | None = None) -> Dag | None:
    """None if it would have a cycle."""
    edges = set(graph.drawn_edges) - {without}
    for edit in edits:
        edges = edges - {edit.edge} | {edit.result}
    made = graph.redrawn(edges)
    try:
        _ = made.order
    except CycleError:
        return None
    return made
