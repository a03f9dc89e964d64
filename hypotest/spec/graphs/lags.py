"""The lags in a typed graph. The graph repeats at every step, so only their differences count."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from hypotest.core import limits
from hypotest.core.lags import at_lag, split_lag
from hypotest.core.text import node_name, quoted, shorten
from hypotest.spec.graphs.syntax import Sketch

Fault = tuple[int, str]


def without_lags(sketch: Sketch) -> Sketch:
    """Each variable's node once, for checking the names."""
    nodes: dict[str, int] = {}
    for node, offset in sketch.nodes.items():
        nodes.setdefault(split_lag(node)[0], offset)
    latent, selected = ({split_lag(n)[0] for n in s} for s in (sketch.latent, sketch.selected))
    return replace(sketch, nodes=nodes, latent=latent, selected=selected)


def shifted(sketch: Sketch) -> Sketch:
    """With the later end of each edge at the present step."""

    def edges(typed: dict[tuple[str, str], int]) -> dict[tuple[str, str], int]:
        found = {}
        for edge, offset in typed.items():
            ends = list(map(split_lag, edge))
            tail, head = (at_lag(name, lag - min(e[1] for e in ends)) for name, lag in ends)
            found[tail, head] = offset
        return found

    plain, directed = without_lags(sketch), edges(sketch.directed)
    bidirected = {(min(pair), max(pair)): at for pair, at in edges(sketch.bidirected).items()}
    ends = {node: at for edge, at in (*directed.items(), *bidirected.items()) for node in edge}
    return replace(plain, nodes=ends | plain.nodes, directed=directed, bidirected=bidirected)


def needless_lag(sketch: Sketch, observed: Collection[str] | None) -> Iterator[Fault]:
    """Where the data has no time. A column may be named like a lag, as `"x[t-1]"`."""
    for node, offset in sketch.nodes.items():
        name, lag = split_lag(node)
        is_lag = node in sketch.typed_lags or name in (observed or ())
        if lag and is_lag and node not in (observed or ()) and node not in sketch.hidden:
            yield (
                offset,
                f"{node_name(shorten(node))} has a lag, but the data has no time. Under `data`, "
                "add `time:` with the column that holds each row's date or step.",
            )
            return


def lag_faults(sketch: Sketch, indexes: Collection[str], variables: int) -> Iterator[Fault]:
    """Of a graph that is `shifted`. `indexes` are the nodes of the time and the unit."""
    edges = [(*edge, at, True) for edge, at in sketch.directed.items()]
    edges += [(*edge, at, False) for edge, at in sketch.bidirected.items()]
    for tail, head, offset, is_arrow in edges:
        (cause, lag), (effect, back) = split_lag(tail), split_lag(head)
        if is_arrow and back:
            yield (
                offset,
                "this arrow points back in time. Write a lag on its cause, as x[t-1] -> y.",
            )
        elif effect in indexes or (cause in indexes and (lag or not is_arrow)):
            name = effect if effect in indexes else cause
            yield (
                offset,
                f"{quoted(name)} is the `time` or the `unit`, so it has no cause and no lag. Draw "
                f"it only as a cause, as in `{node_name(shorten(name))} -> x`.",
            )
        elif cause in sketch.selected or (effect in sketch.selected and not is_arrow):
            yield offset, "with `time`, a [selected] node can only be an effect. Remove this edge."
        elif variables * (1 + max(lag, back)) > limits.LAGGED_VARIABLES:
            yield (
                offset,
                f"with this lag, {variables} variables at {1 + max(lag, back):,} steps each are "
                f"past the limit of {limits.LAGGED_VARIABLES}. Use longer steps, or fewer "
                "variables.",
            )
