"""A causal DAG, some of whose nodes are hidden."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Literal, NamedTuple

from hypotest.core.text import node_name

Form = Literal["linear"] | int
"""What is assumed of a hidden node: that it is a linear factor, or its number of states."""
FREE_COVARIANCES = "covariances=free"


class Edge(NamedTuple):
    """As it is typed. The ends of `<->` are in the order of their names."""

    tail: str
    arrow: Literal["->", "<->"]
    head: str

    @property
    def effects(self) -> tuple[str, ...]:
        """The ends that it points to."""
        return (self.head,) if self.arrow == "->" else (self.tail, self.head)

    def __str__(self) -> str:
        return f"{node_name(self.tail)} {self.arrow} {node_name(self.head)}"


@dataclass(frozen=True)
class Dag:
    """Nodes and edges are sorted, so nothing depends on the order they were typed in.

    `unnamed` holds the hidden parents that stand for `<->` edges. Each of `selected` is hidden
    too, and has the same value in every row. Some hidden nodes have stated `forms`. With
    `free_covariances`, `<->` is lavaan's `~~`, which unlike a cause of each pair limits nothing.
    """

    nodes: tuple[str, ...]
    edges: tuple[tuple[str, str], ...]
    hidden: frozenset[str]
    unnamed: frozenset[str] = frozenset()
    selected: frozenset[str] = frozenset()
    forms: tuple[tuple[str, Form], ...] = ()
    free_covariances: bool = False

    @classmethod
    def of(
        cls,
        nodes: Collection[str],
        edges: Iterable[Edge],
        hidden: Iterable[str],
        selected: Iterable[str],
    ) -> "Dag":
        directed: set[tuple[str, str]] = set()
        unnamed: set[str] = set()
        for tail, arrow, head in sorted(edges):
            if arrow == "->":
                directed.add((tail, head))
                continue
            cause = f"{tail} <-> {head}"
            while cause in nodes or cause in unnamed:
                cause += "'"
            unnamed.add(cause)
            directed |= {(cause, tail), (cause, head)}
        kinds = frozenset({*hidden, *unnamed}), frozenset(unnamed), frozenset(selected)
        return cls(tuple(sorted([*nodes, *unnamed])), tuple(sorted(directed)), *kinds)

    def redrawn(self, edges: Collection[Edge], more_hidden: Collection[str] = ()) -> "Dag":
        """With these edges in place of its own."""
        nodes = {*self.drawn_nodes, *(end for edge in edges for end in (edge.tail, edge.head))}
        made = Dag.of(nodes, edges, (self.hidden - self.unnamed).union(more_hidden), self.selected)
        return replace(made, forms=self.forms, free_covariances=self.free_covariances)

    @cached_property
    def form_of(self) -> dict[str, Form]:
        return dict(self.forms)

    def is_indicator(self, node: str) -> bool:
        """An observed child of a node with a form, which itself causes nothing."""
        is_leaf = node not in self.hidden and not self.children.get(node)
        return is_leaf and any(parent in self.form_of for parent in self.parents.get(node, ()))

    @cached_property
    def drawn_nodes(self) -> tuple[str, ...]:
        return tuple(node for node in self.nodes if node not in self.unnamed)

    @cached_property
    def drawn_edges(self) -> tuple[Edge, ...]:
        pairs = (self.children[node] for node in sorted(self.unnamed))
        return (
            *(Edge(tail, "->", head) for tail, head in self.edges if tail not in self.unnamed),
            *(Edge(first, "<->", second) for first, second in pairs),
        )

    def node_statements(self) -> list[str]:
        """With its edges, these are lines that `dag:` reads back as this graph."""
        linked = {node for edge in self.edges for node in edge}
        forms = {n: "linear" if form == "linear" else f"states={form}" for n, form in self.forms}
        return [
            *[FREE_COVARIANCES] * self.free_covariances,
            *(
                f"{node_name(n)} [latent{f', {forms[n]}' if n in forms else ''}]"
                for n in sorted(self.hidden - self.unnamed - self.selected)
            ),
            *(f"{node_name(n)} [selected]" for n in sorted(self.selected)),
            *(node_name(n) for n in self.nodes if n not in linked and n not in self.hidden),
        ]

    def statements(self) -> list[str]:
        return [*self.node_statements(), *map(str, self.drawn_edges)]

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        parents: dict[str, list[str]] = {node: [] for node in self.nodes}
        for parent, child in self.edges:
            parents[child].append(parent)
        return parents

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {node: [] for node in self.nodes}
        for parent, child in self.edges:
            children[parent].append(child)
        return children

    @cached_property
    def order(self) -> tuple[str, ...]:
        """Parents before children. Raises `graphlib.CycleError` on a cycle."""
        return tuple(TopologicalSorter(self.parents).static_order())

    @property
    def roots(self) -> list[str]:
        return [node for node in self.nodes if not self.parents[node]]

    @cached_property
    def for_inequalities(self) -> "Dag":
        """A plain graph that can produce whatever this one does."""
        return self.with_joint_causes._without_selection

    @cached_property
    def with_joint_causes(self) -> "Dag":
        """Under `free_covariances`, with one cause over each connected set of `<->` edges."""
        if not self.free_covariances:
            return self
        joined: list[set[str]] = []
        for pair in (set(self.children[node]) for node in sorted(self.unnamed)):
            touched = (each for each in joined if each & pair)
            joined = [*(each for each in joined if not each & pair), pair.union(*touched)]
        causes = {f"({' ~~ '.join(sorted(each))})": each for each in joined}
        edges = [edge for edge in self.drawn_edges if edge.arrow == "->"]
        edges += [Edge(cause, "->", node) for cause, nodes in causes.items() for node in nodes]
        return replace(self.redrawn(edges, causes), free_covariances=False)

    @property
    def _without_selection(self) -> "Dag":
        """A graph with no selection that can produce whatever this one does in the selected rows.

        Selection changes the joint distribution of a node's ancestors alone, and one hidden cause
        of them all can produce any. Selected nodes that share an ancestor share that cause.
        """
        if not self.selected:
            return self
        above = {node: {node} & self.selected for node in self.nodes}
        for node in reversed(self.order):
            if node not in self.selected:
                above[node].update(*(above[child] for child in self.children[node]))
        cause = {node: node for node in self.selected}
        for linked in above.values():
            merged = {cause[node] for node in linked}
            cause |= {node: min(merged) for node, own in cause.items() if own in merged}
        edges = [edge for edge in self.edges if self.selected.isdisjoint(edge)]
        edges += [(cause[min(s)], node) for node, s in above.items() if s and node not in cause]
        return Dag(self.nodes, tuple(sorted(edges)), self.hidden, self.unnamed)

    def with_shared_cause(self, names: Collection[str]) -> "Dag":
        cause = "*" * (1 + max(map(len, self.nodes)))
        edges = [*self.drawn_edges, *(Edge(cause, "->", name) for name in names)]
        return self.redrawn(edges, [cause])

    def with_outcomes(self, names: Collection[str]) -> "Dag":
        """Each of `names` becomes the childless child of a hidden node that takes its place."""
        # This makes names that no node has.
        mark = "*" * max(map(len, self.nodes))
        exact = {name: name + mark for name in names}
        edges = [(exact.get(tail, tail), exact.get(head, head)) for tail, head in self.edges]
        edges += [(hidden, name) for name, hidden in exact.items()]
        nodes = tuple(sorted([*self.nodes, *exact.values()]))
        hidden = self.hidden.union(exact.values())
        return Dag(nodes, tuple(sorted(edges)), hidden, self.unnamed, self.selected)

    def reach(self, variables: Sequence[str], *, through: bool = True) -> dict[str, int]:
        """For each node, the `variables` among itself and its descendants, as bits by position.

        With `through` off, a path ends at the first of `variables` that it meets.
        """
        own = {name: 1 << position for position, name in enumerate(variables)}
        reached: dict[str, int] = {}
        for node in reversed(self.order):
            mask = own.get(node, 0)
            if through or not mask:
                for child in self.children[node]:
                    mask |= reached[child]
            reached[node] = mask
        return reached
