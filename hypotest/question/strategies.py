"""Adjustment and instruments, on a projection of the graph. Selected nodes are held fixed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hypotest.core.bits import members, spread, union
from hypotest.core.separation import Projection


def with_arrow(graph: Projection, tail: int, head: int) -> Projection:
    parents = list(graph.parents)
    parents[head] |= 1 << tail
    return replace(graph, parents=tuple(parents))


@dataclass(frozen=True)
class Strategy:
    """With `adjust` None it estimates nothing. With `denies_path` it says that the effect is 0."""

    exposure: int
    outcome: int
    adjust: int | None
    instrument: int | None = None
    denies_path: bool = False

    @property
    def source(self) -> int:
        """What must be separated from the outcome."""
        return self.exposure if self.instrument is None else self.instrument

    def works(self, graph: Projection, binned: int = 0) -> bool:
        """The graph may have cycles, which only make this harder to meet."""
        if self.denies_path and graph.descendants(1 << self.exposure) >> self.outcome & 1:
            return False
        if self.adjust is None:
            return True
        used = self.adjust | graph.selected | (self.instrument is not None) << self.source
        if used & self.forbidden(graph):
            return False
        return self.cut(graph).separates(
            self.source, self.outcome, self.adjust, self.adjust & ~binned
        )

    def on_paths(self, graph: Projection) -> int:
        """The variables that carry the effect, with the outcome."""
        after = graph.descendants(1 << self.exposure) & ~(1 << self.exposure)
        return after & spread(1 << self.outcome, graph.parents, -1) | 1 << self.outcome

    def forbidden(self, graph: Projection) -> int:
        """Shpitser, VanderWeele and Robins (2010); for an instrument, Brito and Pearl (2002)."""
        exposure = 1 << self.exposure
        moved = self.on_paths(graph) | exposure * (self.instrument is not None)
        return graph.descendants(moved) | exposure

    def cut(self, graph: Projection) -> Projection:
        """Without the first edge of each causal path."""
        on_paths, kept = self.on_paths(graph), ~(1 << self.exposure)
        parents = (p & kept if on_paths >> i & 1 else p for i, p in enumerate(graph.parents))
        return replace(graph, parents=tuple(parents))

    def minimal(self, graph: Projection, allowed: int) -> int | None:
        return self.cut(graph).separator(
            self.source, self.outcome, allowed & ~self.forbidden(graph)
        )


def canonical(graph: Projection, exposure: int, outcome: int) -> int:
    """It is valid if any set is (van der Zander, Liśkiewicz and Textor, 2019)."""
    ancestors = spread(1 << exposure | 1 << outcome | graph.selected, graph.parents, -1)
    return ancestors & ~Strategy(exposure, outcome, 0).forbidden(graph) & ~graph.selected


def candidates(graph: Projection, exposure: int, outcome: int) -> Iterator[Strategy]:
    """The best first. The parents of what carries the effect leave the least variance.

    That is the optimal set of Henckel, Perković and Maathuis (2022).
    """
    plain = Strategy(exposure, outcome, 0)
    optimal = (
        union(graph.parents, plain.on_paths(graph)) & ~plain.forbidden(graph) & ~graph.selected
    )
    yield replace(plain, adjust=optimal)
    yield replace(plain, adjust=canonical(graph, exposure, outcome))
    others = graph.variables & ~graph.descendants(1 << exposure | 1 << outcome) & ~graph.selected
    # A cause of the exposure that has few itself is the likeliest to be meant.
    is_cause = graph.parents[exposure]
    for one in sorted(
        members(others), key=lambda i: (~is_cause >> i & 1, graph.parents[i].bit_count())
    ):
        plain, rest = replace(plain, instrument=one), others & ~(1 << one)
        if (needed := plain.minimal(graph, rest)) is None:
            continue
        nearest = union(graph.parents, spread(1 << outcome, graph.siblings, -1)) & rest
        for adjust in (needed | optimal & rest, needed, needed | nearest):
            if not graph.separates(one, exposure, adjust, adjust):
                yield replace(plain, adjust=adjust)


def identify(graph: Projection, exposure: int, outcome: int, own: int | None) -> Strategy | None:
    """With the user's `own` set, if there is one. With no path, as if the edge were there."""
    denies_path = not graph.descendants(1 << exposure) >> outcome & 1
    whole = with_arrow(graph, exposure, outcome) if denies_path else graph
    tried = (
        candidates(whole, exposure, outcome) if own is None else [Strategy(exposure, outcome, own)]
    )
    is_reverse = graph.descendants(1 << outcome) >> exposure & 1
    found = None if is_reverse else next((each for each in tried if each.works(whole)), None)
    if denies_path:
        return replace(found or Strategy(exposure, outcome, None), denies_path=True)
    return found


def widest(graph: Projection, exposure: int, outcome: int) -> Strategy:
    """Adjustment for all that the exposure and the outcome do not cause."""
    rest = graph.variables & ~graph.descendants(1 << exposure | 1 << outcome) & ~graph.selected
    return Strategy(exposure, outcome, rest)
