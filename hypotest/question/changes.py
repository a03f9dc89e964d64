"""Every single change to a graph that background knowledge allows, and that makes no cycle."""

from collections.abc import Collection, Iterator, Sequence
from itertools import permutations

from hypotest.core.bits import spread
from hypotest.core.edits import Edit
from hypotest.core.graph import Dag, Edge
from hypotest.core.lags import Process, split_lag
from hypotest.core.question import Knowledge
from hypotest.core.separation import Projection
from hypotest.question.openings import Change


def possible_changes(
    graph: Dag,
    variables: Sequence[str],
    projection: Projection,
    knowledge: Knowledge,
    process: Process | None = None,
    uncaused: Collection[str] = (),
) -> Iterator[Change]:
    """With a `process`, the graph is its window of steps, and a change is made at each of them."""
    place = {name: i for i, name in enumerate(variables)}
    for edit in _edits(graph, variables, projection):
        (tail, arrow, head), result = edit.edge, edit.result
        if not knowledge.allows(result) or any(end in uncaused for end in result.effects):
            continue
        if process is None:
            yield Change(edit, ((place[tail], place[head]),))
            continue
        ends = split_lag(tail), split_lag(head)
        lags = sorted(lag for _, lag in ends)
        is_forward = arrow == "<->" or not split_lag(result.head)[1]
        if is_forward and not lags[0] and lags[1] <= process.longest:
            steps = (
                [process.copy(n, lag + k) for n, lag in ends] for k in range(process.window + 1)
            )
            copies = {(place[u], place[v]) for u, v in steps if u in place and v in place}
            yield Change(edit, tuple(sorted(copies)))


def _edits(graph: Dag, variables: Sequence[str], projection: Projection) -> Iterator[Edit]:
    drawn, first_met = set(graph.edges), graph.reach(variables, through=False)
    for (u, tail), (v, head) in permutations(enumerate(variables), 2):
        if u < v and not projection.siblings[u] >> v & 1:
            yield Edit("add", Edge(tail, "<->", head))
        if (tail, head) in drawn:
            others = spread(projection.parents[v] & ~(1 << u), projection.parents, -1)
            hidden = (first_met[child] for child in graph.children[tail] if child in graph.hidden)
            if not others >> u & 1 and not any(reached >> v & 1 for reached in hidden):
                yield Edit("reverse", Edge(tail, "->", head))
        elif not projection.ancestors[u] >> v & 1:
            yield Edit("add", Edge(tail, "->", head))
