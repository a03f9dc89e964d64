"""A graph as it is drawn, with what failed marked on it, or what a repair changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from hypotest.core.graph import Dag, Edge
from hypotest.core.question import INSTRUMENT, Answer
from hypotest.core.results import HypothesisResult, Repair
from hypotest.core.text import counted

_MOST_NODES, _MOST_EDGES = 80, 300
MOST_FAILING = 10


@dataclass(frozen=True)
class Drawing:
    """`failing` are the worst pairs that the graph wrongly makes independent."""

    graph: Dag
    marked: frozenset[str] = frozenset()
    failing: tuple[tuple[str, ...], ...] = ()
    edited: frozenset[Edge] = frozenset()
    roles: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, hypothesis: HypothesisResult) -> "Drawing":
        effects = (c.variables for c in hypothesis.claims if c.effect and c.verdict == "rejected")
        pairs = (names for names in effects if len(names) == 2)
        marked = frozenset(hypothesis.lead.wording.culprits if hypothesis.lead else ())
        failing = tuple(dict.fromkeys(pairs))[:MOST_FAILING]
        # A lag that no edge has is drawn where it fails or is used.
        roles = _roles(hypothesis.answer)
        nodes = {*hypothesis.graph.nodes, *roles, *(node for pair in failing for node in pair)}
        graph = replace(hypothesis.graph, nodes=tuple(sorted(nodes)))
        return cls(graph, frozenset(failing[0]) if failing else marked, failing, roles=roles)

    @classmethod
    def of_repair(cls, repair: Repair) -> "Drawing":
        edits = frozenset(each.edit.result for each in repair.edits)
        return cls(repair.result.graph, edited=edits, roles=_roles(repair.result.answer))

    @property
    def too_large(self) -> str | None:
        nodes, edges = len(self.graph.drawn_nodes), len(self.graph.drawn_edges)
        if nodes <= _MOST_NODES and edges <= _MOST_EDGES:
            return None
        return f"With {counted(nodes, 'node')} and {edges:,} edges, it is too large to draw."

    def label(self, node: str) -> str:
        role = "selected" if node in self.graph.selected else self.roles.get(node)
        return f"{node} ({role})" if role and role != "adjusted" else node


def _roles(answer: Answer | None) -> dict[str, str]:
    if answer is None:
        return {}
    roles: dict[str, str] = dict.fromkeys(
        answer.adjust if answer.strategy != "none" else (), "adjusted"
    )
    roles |= {answer.instrument: INSTRUMENT} if answer.instrument else {}
    return roles | {answer.question.exposure: "exposure", answer.question.outcome: "outcome"}
