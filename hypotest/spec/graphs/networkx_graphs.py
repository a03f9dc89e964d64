"""networkx graphs, and GML and GraphML read by networkx, as dagitty text."""

import re
from collections.abc import Mapping
from itertools import starmap
from typing import Any
from xml.etree.ElementTree import ParseError

from hypotest.core.text import shorten
from hypotest.spec.graphs.graphml import GROUP_HAS_EDGE, direction, flattened
from hypotest.spec.graphs.syntax import FORM_KEYS, GraphSyntaxError, latent_flag, selected_flag

_GML = re.compile(
    r"(?:\s*(?:#|Creator|Version).*\n)*\s*graph\s*\[\s*(?:directed|node|multigraph|name)"
)
_GRAPHML = re.compile(r"\s*<(?:\?xml|graphml|!--)")
_NUMBERED = re.compile(r"n?\d+(?:::n\d+)*")


def is_graph(value: object) -> bool:
    return all(hasattr(value, name) for name in ("nodes", "edges", "is_directed"))


def as_dagitty(graph: Any, names: Mapping[Any, object] | None = None) -> str:
    """pgmpy lists its hidden nodes in `latents`, and DoWhy marks them `observed: no`."""

    def name(node: Any) -> str:
        return _string(str(names[node] if names else node))

    latents, lines = getattr(graph, "latents", ()), []
    for node, attributes in graph.nodes(data=True):
        said = [(str(key).lower(), str(value).lower()) for key, value in attributes.items()]
        is_latent = node in latents or any(starmap(latent_flag, said))
        is_selected = any(starmap(selected_flag, said))
        forms = "".join(f" [{key}={_string(value)}]" for key, value in said if key in FORM_KEYS)
        lines.append(name(node) + f" [latent]{forms}" * is_latent + " [selected]" * is_selected)
    for tail, head, attributes in graph.edges(data=True):
        arrow = _arrow(attributes) if graph.is_directed() else "--"
        lines.append(f"{name(tail)} {arrow} {name(head)}")
    return "\n".join(["dag {", *lines, "}"])


def _string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _arrow(attributes: Mapping[str, Any]) -> str:
    """As DOT's `dir`, or the arrowheads in GML's `graphics`, would draw it."""
    drawn, way = attributes.get("graphics"), str(attributes.get("dir"))
    if isinstance(drawn, Mapping) and {"sourceArrow", "targetArrow"} & drawn.keys():
        source, target = (
            drawn.get(f"{end}Arrow", "none") != "none" for end in ("source", "target")
        )
        way = direction(at_source=source, at_target=target)
    elif isinstance(drawn, Mapping):
        way = str(drawn.get("arrow", way))
    return {"both": "<->", "back": "<-", "first": "<-", "none": "--"}.get(way, "->")


def format_of(text: str, suffix: str) -> str | None:
    if suffix == ".gml" or _GML.match(text):
        return "GML"
    return "GraphML" if suffix == ".graphml" or _GRAPHML.match(text) else None


def convert(text: str, kind: str) -> str:
    import networkx as nx

    try:
        graph = (
            nx.parse_gml(text, label=None) if kind == "GML" else nx.parse_graphml(flattened(text))
        )
    except (
        nx.NetworkXError,
        ParseError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        cause = shorten(str(error), 100)
        raise GraphSyntaxError(
            0, f"this is not readable {kind}: {cause}. Export it again."
        ) from None
    if not graph.is_directed():
        mend = "Add `directed 1`" if kind == "GML" else 'Write edgedefault="directed"'
        raise GraphSyntaxError(0, f"this {kind} graph is not directed, so not a DAG. {mend}.")
    groups = [node for node, data in graph.nodes(data=True) if data.get("isGroup")]
    if any(map(graph.degree, groups)):
        raise GraphSyntaxError(0, GROUP_HAS_EDGE)
    graph.remove_nodes_from(groups)
    # A GML node goes by its label. A GraphML node goes by its ID, unless that is just a number.
    if kind == "GraphML" and not all(_NUMBERED.fullmatch(node) for node in graph):
        return as_dagitty(graph)
    names = {n: str(data.get("label", data.get("name", n))) for n, data in graph.nodes(data=True)}
    if len(set(names.values())) < len(names):
        raise GraphSyntaxError(0, "two nodes have the same label. Give each its own.")
    return as_dagitty(graph, names)
