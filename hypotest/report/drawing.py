"""A graph as it is drawn: `<->` edges stay edges, and the evidence's variables are marked."""

from dataclasses import dataclass

from hypotest.core.results import HypothesisResult
from hypotest.core.text import counted, yaml_name

_MOST_NODES, _MOST_EDGES = 80, 300


@dataclass(frozen=True)
class Drawing:
    nodes: tuple[str, ...]
    hidden: frozenset[str]
    selected: frozenset[str]
    marked: frozenset[str]
    directed: tuple[tuple[str, str], ...]
    bidirected: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, hypothesis: HypothesisResult) -> "Drawing":
        graph, lead = hypothesis.graph, hypothesis.lead
        pairs = (graph.children[node] for node in sorted(graph.unnamed))
        return cls(
            tuple(node for node in graph.nodes if node not in graph.unnamed),
            graph.hidden - graph.unnamed,
            graph.selected,
            frozenset(lead.variables if lead else ()),
            tuple(edge for edge in graph.edges if edge[0] not in graph.unnamed),
            tuple((first, second) for first, second in pairs),
        )

    @property
    def too_large(self) -> str | None:
        edges = len(self.directed) + len(self.bidirected)
        if len(self.nodes) <= _MOST_NODES and edges <= _MOST_EDGES:
            return None
        return (
            f"With {counted(len(self.nodes), 'node')} and {edges:,} edges, it is too large to draw."
        )

    def label(self, node: str) -> str:
        return node + " (selected)" * (node in self.selected)

    def dagitty(self) -> list[str]:
        """Lines that `dag:` reads back as this graph."""
        linked = {node for edge in (*self.directed, *self.bidirected) for node in edge}
        alone = [node for node in self.nodes if node not in linked and node not in self.hidden]
        return [
            *(f"{yaml_name(node)} [latent]" for node in sorted(self.hidden - self.selected)),
            *(f"{yaml_name(node)} [selected]" for node in sorted(self.selected)),
            *map(yaml_name, alone),
            *(f"{yaml_name(tail)} -> {yaml_name(head)}" for tail, head in self.directed),
            *(f"{yaml_name(one)} <-> {yaml_name(two)}" for one, two in self.bidirected),
        ]
