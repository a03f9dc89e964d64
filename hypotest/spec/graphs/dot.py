"""Graphviz DOT. A node's ID is its name, and an edge means what Graphviz would draw."""

import re

from hypotest.core.text import quoted
from hypotest.spec.graphs.syntax import (
    ARROW,
    NAME,
    Attributes,
    GraphReader,
    GraphSyntaxError,
    Sketch,
    Token,
)

_SKIP = r"\s+|(?:#|//)[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_QUOTED = r'"(?:[^"\\]|\\(?s:.))*+"'
_HTML = r"<(?!-)(?:[^<>]|<[^<>]*+>)*+>"
_OPENING = re.compile(rf"(?:{_SKIP})*+(?:strict\s+)?digraph\b[^{{>]*\{{", re.IGNORECASE)
_ARROWS = {("arrowhead",): "->", ("arrowtail",): "<-", ("arrowhead", "arrowtail"): "<->"}
_DRAWN_ENDS = {"forward": ["arrowhead"], "back": ["arrowtail"], "both": ["arrowhead", "arrowtail"]}


def looks_like_dot(text: str) -> bool:
    return _OPENING.match(text) is not None


class DotReader(GraphReader):
    pattern = re.compile(
        rf"(?P<skip>{_SKIP})|(?P<string>{_QUOTED}(?:\s*\+\s*{_QUOTED})*|{_HTML})"
        rf"|(?P<name>{NAME})|(?P<arrow>{ARROW})|(?P<mark>.)"
    )

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._defaults: dict[str, Attributes] = {"node": {}, "edge": {}, "graph": {}}
        self._scope: tuple[object, ...] = ()
        self._subgraphs: dict[
            tuple[object, ...], tuple[dict[str, None], dict[str, Attributes]]
        ] = {}
        self._own_defaults: dict[str, Attributes] = {kind: {} for kind in self._defaults}
        self._edges: dict[tuple[str, str, object], tuple[int, Attributes]] = {}
        self._strict = self._keyword("strict")

    def read(self) -> Sketch:
        if not self._keyword("digraph"):
            raise GraphSyntaxError(
                self.token.offset,
                "this is not a directed graph, so not a DAG. "
                "Start with `digraph {` and write edges as A -> B.",
            )
        self.accept("name", "string")
        self.expect("'{'", "{")
        self.body(mend="Keep one graph a file.")
        for (tail, head, _), (offset, attributes) in self._edges.items():
            self._add_as_drawn(tail, head, offset, attributes)
        return self.sketch

    def _keyword(self, word: str) -> bool:
        return (
            self.token.kind == "name" and self.token.text.lower() == word and bool(self.advance())
        )

    def unquote(self, text: str) -> str:
        if text.startswith("<"):
            return text[1:-1]
        joined = "".join(part[1:-1] for part in re.findall(_QUOTED, text))
        return joined.replace("\\\n", "").replace('\\"', '"')

    def setting(self, key: Token, value: Token) -> None:
        """Graph attributes only affect the drawing."""

    def statement(self, met: dict[str, None]) -> str:
        first = self.token
        for kind in self._defaults:
            if self._keyword(kind):
                if self.token.kind != "[":
                    raise GraphSyntaxError(
                        first.offset, f"{quoted(first.text)} is a DOT keyword. Put it in quotes."
                    )
                attributes = self.attributes()
                self._defaults[kind] = self._defaults[kind] | attributes
                self._own_defaults[kind] |= attributes
                return "other"
        is_subgraph = first.kind == "name" and first.text.lower() == "subgraph"
        shape = super().statement(met)
        return "other" if is_subgraph else shape

    def term(self, *, opens_statement: bool = False) -> dict[str, None]:
        if self._keyword("subgraph") or self.token.kind == "{":
            return self._subgraph(self.accept("name", "string"))
        nodes = super().term(opens_statement=opens_statement)
        while nodes and (mark := self.accept(":", ",")):
            if mark.kind == ":":
                self.name("a port")
            else:
                nodes |= super().term()
        return nodes

    def _subgraph(self, name: Token | None) -> dict[str, None]:
        """Reopening a named subgraph brings back its nodes and its own defaults."""
        outer = self._scope, self._defaults, self._own_defaults
        self._scope = (*self._scope, name.text if name else self.token.offset)
        nodes, own = self._subgraphs.setdefault(self._scope, ({}, {k: {} for k in self._defaults}))
        self._defaults = {kind: self._defaults[kind] | own[kind] for kind in own}
        self._own_defaults = own
        nodes.update(self.group())
        self._scope, self._defaults, self._own_defaults = outer
        return nodes

    def add_node(self, token: Token) -> None:
        if token.text not in self.sketch.nodes:
            flags = {key: v for key, v in self._defaults["node"].items() if key != "label"}
            self.describe({token.text: None}, flags)
        super().add_node(token)

    def connect(self, tail: str, arrow: Token, head: str, attributes: Attributes) -> None:
        if arrow.text in ("<-", "<->"):
            # dagitty writes these inside `digraph` too.
            attributes = {"dir": "back" if arrow.text == "<-" else "both"} | attributes
        elif arrow.text != "->":
            self.sketch.faults[arrow.offset] = (
                f"{quoted(arrow.text)} is not an edge of a DAG in DOT. Write '->', "
                "with [dir=both] for a hidden common cause."
            )
        # A strict graph keeps one edge per pair, to which later statements add attributes.
        key = (tail, head, arrow.text if self._strict else arrow.offset)
        offset, earlier = self._edges.get(key, (arrow.offset, self._defaults["edge"]))
        self._edges[key] = (offset, earlier | attributes)

    def _add_as_drawn(self, tail: str, head: str, offset: int, attributes: Attributes) -> None:
        direction = attributes.get("dir") or "forward"
        ends = {end: attributes.get(end, "") for end in _DRAWN_ENDS.get(direction, ())}
        if "invis" in attributes.get("style", ""):
            self.sketch.faults[offset] = (
                "an edge with style=invis may or may not be a cause. Remove it, or make it visible."
            )
        elif direction not in _DRAWN_ENDS:
            self.sketch.faults[offset] = (
                f"an edge with dir={quoted(direction)} has no direction, so this is not a DAG. "
                "Use dir=forward, dir=back or dir=both."
            )
        elif any("dot" in shape for shape in ends.values()):
            self.sketch.faults[offset] = (
                "a circle at an end of this edge leaves its direction open, as in a PAG, so this "
                "is not a DAG. Give each end an arrowhead or none."
            )
        elif arrow := _ARROWS.get(tuple(end for end, shape in ends.items() if shape != "none")):
            self.add_edge(tail, arrow, head, offset)
        else:
            self.sketch.faults[offset] = (
                "this edge is drawn without its arrowhead, so its direction is unclear. "
                "Remove `arrowhead=none` or `arrowtail=none`."
            )
