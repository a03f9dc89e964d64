"""Where the nodes and edges of a drawing go. Graphviz sees only sizes, never a user's text."""

import math
from dataclasses import dataclass

import pygraphviz
from rich.cells import cell_len, chop_cells

from hypotest.core.text import printable, shorten
from hypotest.report.drawing import Drawing

# The page sets labels in a 12px monospace font, so their size is known without measuring.
_CELL_WIDTH, LINE_HEIGHT = 7.3, 14
_LINE_CELLS = 18
_LONGEST_NAME = 120
_COMFORTABLE_WIDTH = 420
_MARGIN = 6
_POINTS_PER_INCH = 72
Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    lines: list[str]
    x: float
    y: float
    width: float
    height: float
    hidden: bool
    marked: bool
    role: str


@dataclass(frozen=True)
class Curve:
    path: str
    arrowheads: list[str]
    kind: str


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    boxes: list[Box]
    curves: list[Curve]


def lay_out(drawing: Drawing) -> Layout:
    """Top to bottom where that fits a phone, else whichever way is narrower."""
    downwards = _lay_out(drawing, "TB")
    if downwards.width <= _COMFORTABLE_WIDTH:
        return downwards
    return min(downwards, _lay_out(drawing, "LR"), key=lambda layout: layout.width)


def _lay_out(drawing: Drawing, direction: str) -> Layout:
    graph = pygraphviz.AGraph(directed=True, strict=False, rankdir=direction)
    graph.graph_attr.update(nodesep=0.2, ranksep=0.45)
    ids = {node: f"n{i}" for i, node in enumerate(drawing.graph.drawn_nodes)}
    labels = {node: _wrap(drawing.label(node)) for node in drawing.graph.drawn_nodes}
    sizes = {
        node: (max(map(cell_len, lines)) * _CELL_WIDTH + 24, len(lines) * LINE_HEIGHT + 14)
        for node, lines in labels.items()
    }
    for node, size in sizes.items():
        width, height = (side / _POINTS_PER_INCH for side in size)
        graph.add_node(ids[node], label="", shape="box", fixedsize=True, width=width, height=height)
    for edge in drawing.graph.drawn_edges:
        is_arrow = edge.arrow == "->"
        kind = ("" if is_arrow else "bidirected") + " edited" * (edge in drawing.edited)
        ends, drawn = (ids[edge.tail], ids[edge.head]), "forward" if is_arrow else "both"
        graph.add_edge(*ends, dir=drawn, weight=4 if is_arrow else 1, constraint=True, comment=kind)
    for one, two in drawing.failing:
        graph.add_edge(
            ids[one], ids[two], dir="none", weight=1, constraint=False, comment="failing"
        )
    graph.layout(prog="dot")
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return round(x - left + _MARGIN, 1), round(top - y + _MARGIN, 1)

    boxes = [
        Box(
            labels[node],
            *point(graph.get_node(ids[node]).attr["pos"]),
            *sizes[node],
            hidden=node in drawing.graph.hidden,
            marked=node in drawing.marked,
            role=drawing.roles.get(node, ""),
        )
        for node in drawing.graph.drawn_nodes
    ]
    curves = []
    for edge in graph.edges():
        parts = edge.attr["pos"].split()
        tips = {part[0]: point(part) for part in parts if part[0] in "se"}
        curves.append(
            _curve([point(part) for part in parts[len(tips) :]], tips, edge.attr["comment"] or "")
        )
    curves.sort(key=lambda curve: curve.path)
    return Layout(right - left + 2 * _MARGIN, top - bottom + 2 * _MARGIN, boxes, curves)


def _curve(points: list[Point], tips: dict[str, Point], kind: str) -> Curve:
    start, *rest = (f"{x},{y}" for x, y in points)
    heads = [_arrowhead(points[0 if end == "s" else -1], tip) for end, tip in tips.items()]
    return Curve(f"M{start} C{' '.join(rest)}", heads, kind.strip())


def _arrowhead(base: Point, tip: Point) -> str:
    scale = 3.5 / max(math.dist(base, tip), 1e-6)
    dx, dy = (tip[1] - base[1]) * scale, (base[0] - tip[0]) * scale
    corners = (tip, (base[0] + dx, base[1] + dy), (base[0] - dx, base[1] - dy))
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)


def _wrap(name: str) -> list[str]:
    """Break after spaces, underscores and hyphens where possible."""
    lines, word = [""], ""
    for character in shorten(printable(name), _LONGEST_NAME) + " ":
        word += character
        if character in " _-":
            if lines[-1] and cell_len((lines[-1] + word).rstrip()) > _LINE_CELLS:
                lines.append("")
            lines[-1:] = chop_cells(lines[-1] + word, _LINE_CELLS + 4)
            word = ""
    return [line.strip() for line in lines if line.strip()] or [""]
