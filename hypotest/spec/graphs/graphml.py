"""GraphML as drawing programs write it, made into the plain kind that networkx reads."""

from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from hypotest.spec.graphs.syntax import GraphSyntaxError

GROUP_HAS_EDGE = "an edge is drawn to a group of nodes. Draw it to each node that it is meant for."
_NAMESPACE = "{http://graphml.graphdrawing.org/xmlns}"
_KEY = "hypotest-dir"


def direction(*, at_source: bool, at_target: bool) -> str:
    """DOT's `dir`, for an edge with arrowheads at those ends."""
    return (("none", "forward"), ("back", "both"))[at_source][at_target]


def flattened(text: str) -> str:
    """With the nodes and edges of nested graphs at the top, no groups, and `dir` for arrowheads."""
    root = fromstring(text)
    if (top := root.find("{*}graph")) is None:
        return text
    nodes, edges = (top.findall(f".//{{*}}{kind}") for kind in ("node", "edge"))
    groups = {node.get("id") for node in nodes if node.find("{*}graph/{*}node") is not None}
    if any(edge.get(end) in groups for edge in edges for end in ("source", "target")):
        raise GraphSyntaxError(0, GROUP_HAS_EDGE)
    top[:] = [*(node for node in nodes if node.get("id") not in groups), *edges]
    root.insert(
        0, Element(f"{_NAMESPACE}key", {"id": _KEY, "attr.name": "dir", "attr.type": "string"})
    )
    for edge in edges:
        if (arrows := edge.find(".//{*}Arrows")) is not None:
            source, target = (arrows.get(end, "none") != "none" for end in ("source", "target"))
            drawn = SubElement(edge, f"{_NAMESPACE}data", key=_KEY)
            drawn.text = direction(at_source=source, at_target=target)
    return tostring(root, encoding="unicode")
