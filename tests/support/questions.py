"""Random graphs with a question, and their linear models as an independent judge of validity."""

from itertools import combinations
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from hypotest.engine.evaluate import without_data
from tests.support.specs import load


class Drawn(NamedTuple):
    """The effect sought is x's on y. Hidden nodes' names start with U, selected ones' with S."""

    graph: nx.DiGraph

    @property
    def observed(self):
        return sorted(node for node in self.graph if node[0] not in "US")

    @property
    def selected(self):
        return [node for node in self.graph if node[0] == "S"]

    @property
    def dag(self):
        marks = {"U": " [latent]", "S": " [selected]"}
        nodes = (node + marks.get(node[0], "") for node in self.graph)
        return "; ".join([*nodes, *(f"{tail} -> {head}" for tail, head in self.graph.edges)])

    def spec(self, **settings):
        question = {"exposure": "x", "outcome": "y"}
        return {"question": question, "hypotheses": {"h": {"dag": self.dag}}, **settings}

    def answered(self, **settings):
        problem = load(self.spec(tests="independence", c=1, **settings))
        return without_data(problem, with_claims=True).hypotheses[0]

    def changed(self, *edits):
        """Each is (tail, arrow, head), where the arrow `<-` reverses an edge. None if cyclic."""
        graph = self.graph.copy()
        for tail, arrow, head in edits:
            if arrow == "<-":
                graph.remove_edge(tail, head)
            cause = f"U{tail}{head}"
            edges = {
                "->": [(tail, head)],
                "<-": [(head, tail)],
                "<->": [(cause, tail), (cause, head)],
            }
            graph.add_edges_from(edges[arrow])
        return Drawn(graph) if nx.is_directed_acyclic_graph(graph) else None

    def edits(self):
        for one, other in combinations(self.observed, 2):
            yield one, "<->", other
            for tail, head in ((one, other), (other, one)):
                yield tail, "<-" if self.graph.has_edge(tail, head) else "->", head

    def separates(self, pair, given):
        return nx.is_d_separator(self.graph, *pair, {*given, *self.selected})


def random_graph(rng, observed, hidden=2, selected=0, density=0.35):
    names = [*"xyabcdefghijklmn"[:observed], *(f"U{i}" for i in range(hidden))]
    order = list(rng.permutation(names))
    if order.index("x") > order.index("y") and rng.random() < 0.9:
        order = [{"x": "y", "y": "x"}.get(name, name) for name in order]
    graph = nx.DiGraph()
    graph.add_nodes_from(map(str, order))
    for tail, head in combinations(list(graph), 2):
        if rng.random() < (0.7 if (tail, head) == ("x", "y") else density):
            graph.add_edge(tail, head)
    for i in range(selected):
        graph.add_edges_from((str(cause), f"S{i}") for cause in rng.choice(names, 2, replace=False))
    return Drawn(graph)


class Linear:
    def __init__(self, drawn, rng, least=0.5):
        self.drawn, self.at = drawn, {node: i for i, node in enumerate(drawn.graph)}
        slopes = np.zeros((len(self.at),) * 2)
        for tail, head in drawn.graph.edges:
            slopes[self.at[head], self.at[tail]] = rng.choice([-1, 1]) * rng.uniform(least, 1)
        self.total = np.linalg.inv(np.eye(len(slopes)) - slopes)
        self.effect = self.total[self.at["y"], self.at["x"]]

    def covariance(self, one, other, given):
        held, whole = (
            [self.at[n] for n in (*given, *self.drawn.selected)],
            self.total @ self.total.T,
        )
        left = whole - whole[:, held] @ np.linalg.solve(whole[np.ix_(held, held)], whole[held])
        return left[self.at[one], self.at[other]]

    def is_valid(self, adjust, instrument=None):
        """Whether that estimator's value in the population is the effect."""
        moves_y, moves_x = (self.covariance(instrument or "x", name, adjust) for name in "yx")
        return abs(moves_y - self.effect * moves_x) < 1e-10

    def upholds(self, answer):
        is_right = answer.strategy != "no-path" or abs(self.effect) < 1e-12
        estimates = answer.strategy != "no-path" or answer.minimal is not None
        return is_right and (not estimates or self.is_valid(answer.adjust, answer.instrument))

    def rows(self, rng, count):
        values = rng.normal(size=(count, len(self.at))) @ self.total.T
        return pd.DataFrame(values, columns=list(self.at))[self.drawn.observed]
