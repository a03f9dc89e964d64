"""A path that a set leaves open, to show why it will not do."""

from collections import deque
from collections.abc import Collection, Iterator

from hypotest.core.graph import Dag
from hypotest.core.text import node_name

_Step = tuple[str, str]


def on_or_after_causal_paths(graph: Dag, exposure: str, outcome: str) -> set[str]:
    """Also through hidden nodes, which a projection does not show."""
    leads, found = graph.reach([outcome]), set[str]()
    moved = {exposure}
    for node in graph.order:
        if not moved.isdisjoint(graph.parents[node]):
            moved.add(node)
            if leads[node] or not found.isdisjoint(graph.parents[node]):
                found.add(node)
    return found


def open_path(graph: Dag, exposure: str, outcome: str, given: Collection[str]) -> str | None:
    """The shortest that is not a chain of causes from the exposure."""
    held = {*given, *graph.selected}
    below = graph.reach(sorted(held))
    queue: deque[tuple[_Step, ...]] = deque([(("", exposure),)])
    seen: set[tuple[_Step, bool]] = set()
    while queue:
        path = queue.popleft()
        arrow, node = path[-1]
        is_causal = all(each != "<-" for each, _ in path)
        if node == outcome:
            if not is_causal:
                return _spelt(graph, path)
            continue
        for step in _steps(graph, node):
            is_open = below[node] if (arrow, step[0]) == ("->", "<-") else node not in held
            state = step, is_causal and step[0] == "->"
            if is_open and state not in seen and all(step[1] != name for _, name in path):
                seen.add(state)
                queue.append((*path, step))
    return None


def _steps(graph: Dag, node: str) -> Iterator[_Step]:
    yield from (("<-", parent) for parent in graph.parents[node])
    yield from (("->", child) for child in graph.children[node])


def _spelt(graph: Dag, path: tuple[_Step, ...]) -> str:
    words, follows_unnamed = [], False
    for arrow, node in path:
        if node not in graph.unnamed:
            words += ["<->" if follows_unnamed else arrow, node_name(node)]
        follows_unnamed = node in graph.unnamed
    return " ".join(words[1:])
