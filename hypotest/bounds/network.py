"""The binary network that reaches `attained`: fair coins at some roots, copied downwards."""

from collections.abc import Collection

from hypotest.core.graph import Dag


def copied_from(graph: Dag, coins: Collection[str]) -> dict[str, str]:
    """For each node below a coin, the parent that it copies. All other nodes are constant."""
    sources: dict[str, str] = {}
    for node in graph.order:
        if live := [p for p in graph.parents[node] if p in coins or p in sources]:
            sources[node] = live[0]
    return sources
