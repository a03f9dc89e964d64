"""Hold a typed graph against the spec's variables, and build the DAG."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from graphlib import CycleError
from itertools import islice, pairwise

from hypotest.core import limits
from hypotest.core.errors import InputError, Place
from hypotest.core.graph import FREE_COVARIANCES, Dag, Edge, Form
from hypotest.core.lags import split_lag
from hypotest.core.text import listing, nearest, quoted, shorten, yaml_name
from hypotest.spec.graphs.lags import lag_faults, needless_lag, shifted, without_lags
from hypotest.spec.graphs.source import GraphSource
from hypotest.spec.graphs.syntax import Attributes, Sketch

_MOST_FAULTS = 20
_FORMS_READ = (
    f"a hidden node has one form: `linear`, or `states=` with a number from 2 to {limits.LEVELS}. "
    "Write it as in `U [latent, states=2]`."
)


def observed_nodes(
    source: GraphSource, latent: Collection[str] = (), *, has_time: bool = False
) -> list[str]:
    sketch = _named(source.sketch, ())
    if has_time or sketch.typed_lags:
        sketch = without_lags(sketch)
    return [node for node in sketch.nodes if node not in latent and node not in sketch.hidden]


def marked_roles(source: GraphSource, observed: Collection[str]) -> tuple[list[str], list[str]]:
    """The nodes marked [exposure], and those marked [outcome]."""
    roles = _named(source.sketch, observed).roles
    return [*roles.get("exposure", ())], [*roles.get("outcome", ())]


def _named(sketch: Sketch, observed: Collection[str]) -> Sketch:
    """Where every ID is a number, and none is a variable, the labels are the names."""
    labels = {sketch.labels.get(node) for node in sketch.nodes} - {None}
    is_numbered = all(node.isdigit() and node not in observed for node in sketch.nodes)
    return (
        sketch.renamed(sketch.labels)
        if is_numbered and len(labels) == len(sketch.nodes)
        else sketch
    )


def build_graph(
    source: GraphSource,
    observed: Collection[str] | None,
    latent: Collection[str],
    named_at: Place,
    indexes: Collection[str] | None = None,
) -> Dag:
    """With `observed` unknown, because that part of the spec is faulty, names go unchecked.

    Where the data has a time, `indexes` are the variables that hold it or the unit.
    """
    sketch = _named(source.sketch, observed or ())
    faults = list(islice(sketch.faults.items(), _MOST_FAULTS))
    if indexes is None:
        for offset, message in needless_lag(sketch, observed):
            raise source.place(offset).error(message)
        hidden = {node for node in sketch.nodes if node in latent} | sketch.hidden
    else:
        sketch = shifted(replace(sketch, nodes=dict.fromkeys(indexes, 0) | sketch.nodes))
        hidden = {n for n in sketch.nodes if split_lag(n)[0] in {*latent, *sketch.hidden}}
        faults += islice(lag_faults(sketch, indexes, len(observed or ())), _MOST_FAULTS)
    forms = {node: _form(sketch.forms[node]) for node in sorted(hidden & sketch.forms.keys())}
    faults += [(sketch.nodes[node], _FORMS_READ) for node, form in forms.items() if not form]
    if sketch.free_covariances and indexes is not None and sketch.typed_lags:
        faults.append((0, f"`{FREE_COVARIANCES}` cannot go with lags. Draw a hidden cause."))
    graph = replace(
        _assemble(sketch, hidden),
        forms=tuple((n, form) for n, form in forms.items() if form and n not in sketch.selected),
        free_covariances=sketch.free_covariances,
    )
    faults += _cycle(graph, sketch)
    sketch = sketch if indexes is None else without_lags(sketch)
    if observed is not None:
        faults += islice(_name_faults(sketch, observed, hidden), _MOST_FAULTS)
    mistakes = [source.place(offset).mistake(message) for offset, message in faults]
    if absent := _absent(sketch, observed or (), hidden):
        names = [yaml_name(shorten(name)) for name in absent]
        drawn = [yaml_name(name) for name in observed or () if name not in absent]
        trimmed = f", leaving {', '.join(drawn)}" if 1 < len(drawn) <= 20 else ""
        mistakes.append(
            named_at.mistake(
                f"this graph leaves out the observed {listing(names, most=10)}. Remove what your "
                f"claim is not about from `observed`{trimmed}. Or add the edges; a name on a line "
                f"of its own, as `{names[0]}`, claims that it is independent of all the rest."
            )
        )
    if mistakes:
        raise InputError(mistakes)
    return graph


def _form(typed: Attributes) -> Form | None:
    if "states" not in typed:
        return "linear"
    states = int(typed["states"]) if re.fullmatch("[0-9]{1,9}", typed["states"]) else 0
    return states if "linear" not in typed and 2 <= states <= limits.LEVELS else None


def _assemble(sketch: Sketch, hidden: set[str]) -> Dag:
    edges = [Edge(tail, "->", head) for tail, head in sketch.directed]
    edges += [Edge(first, "<->", second) for first, second in sketch.bidirected]
    return Dag.of(sketch.nodes, edges, hidden, sketch.selected)


def _cycle(graph: Dag, sketch: Sketch) -> Iterator[tuple[int, str]]:
    try:
        _ = graph.order
    except CycleError as error:
        cycle = error.args[1]
        shown = [yaml_name(shorten(node)) for node in cycle]
        if len(shown) > 20:
            shown[10:-5] = ["…"]
        closing = max(sketch.directed[edge] for edge in pairwise(cycle))
        yield (
            closing,
            f"the graph has a cycle: {' -> '.join(shown)}. Remove one of these edges. In data over "
            "time, give one a lag, as in x[t-1] -> y.",
        )


def _name_faults(
    sketch: Sketch, observed: Collection[str], hidden: set[str]
) -> Iterator[tuple[int, str]]:
    split = _split_names(sketch, {*observed, *hidden})
    for name, offset in split.items():
        yield offset, f"{quoted(name)} reads as separate nodes. Write {yaml_name(name)}, in quotes."
    pieces = {piece for name in split for piece in name.split()}
    for node in sorted(sketch.latent.intersection(observed)):
        kind = "a factor" if node in sketch.forms else "marked [latent]"
        message = f"is both observed and {kind}. Remove it from one of the two."
        yield sketch.nodes[node], f"{quoted(node)} {message}"
    for node in sorted(sketch.selected.intersection(observed)):
        yield (
            sketch.nodes[node],
            f"{quoted(node)} is both observed and [selected], which says that every row has the "
            "same value of it. If so, remove it from `observed`. If it only affected which rows "
            f"were kept, write `{yaml_name(node)} -> Kept; Kept [selected]`.",
        )
    unknown = [n for n in sketch.nodes if n not in observed and n not in hidden and n not in pieces]
    strangers = []
    for position, node in enumerate(unknown):
        if node.strip() in observed:
            yield sketch.nodes[node], f"{quoted(node)} has a space inside its quotes. Remove it."
        elif (label := sketch.labels.get(node, "")) in observed:
            yield (
                sketch.nodes[node],
                f"{quoted(node)} has the label {quoted(label)}, but a node goes by its ID. "
                f"Write {yaml_name(label)} in place of {yaml_name(node)}.",
            )
        elif position < _MOST_FAULTS - 1 and (close := nearest(node, [*observed, *hidden])):
            yield (
                sketch.nodes[node],
                f"{quoted(node)} is neither observed nor latent. Did you mean {quoted(close)}? "
                f"If it is hidden, add `latent: [{yaml_name(node)}]`.",
            )
        else:
            strangers.append(node)
    if strangers:
        verb, pronoun = ("is", "it") if len(strangers) == 1 else ("are", "them")
        yield (
            sketch.nodes[strangers[0]],
            f"{listing([quoted(node) for node in strangers])} {verb} neither observed nor latent. "
            f"Add {pronoun} to `observed` or, if hidden, add "
            f"`latent: [{', '.join(map(yaml_name, strangers[:50]))}]`.",
        )


def _split_names(sketch: Sketch, known: set[str]) -> dict[str, int]:
    """Declared names with a space in them whose words stand unquoted in the graph."""
    return {
        name: sketch.side_by_side[words[0], words[1]]
        for name in sorted(known)
        if len(words := name.split()) > 1 and (words[0], words[1]) in sketch.side_by_side
    }


def _absent(sketch: Sketch, observed: Collection[str], hidden: set[str]) -> list[str]:
    """Observed variables that the graph lacks, less those that a reported slip explains."""
    absent = [name for name in observed if name not in sketch.nodes]
    unknown = [node for node in sketch.nodes if node not in observed and node not in hidden]
    explained = {nearest(node, [*observed, *hidden]) for node in unknown[: _MOST_FAULTS - 1]}
    explained.update(sketch.labels.get(node, node.strip()) for node in unknown)
    explained.update(_split_names(sketch, set(absent)))
    return [name for name in absent if name not in explained]
