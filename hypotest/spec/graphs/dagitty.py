"""dagitty's model text, with or without the `dag { }` around it."""

import re

from hypotest.core.graph import FREE_COVARIANCES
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

_HEADER = re.compile(
    r"(?:strict\s+)?(dag|pdag|mag|pag|graph)(?:[ \t]+\w+[ \t]*|\s*)\{", re.IGNORECASE
)


def has_header(text: str) -> bool:
    return (
        found := _HEADER.match(re.sub(r"\A(?:\s|(?:#|//).*)*+", "", text))
    ) is not None and found[1].lower() != "graph"


class DagittyReader(GraphReader):
    pattern = re.compile(
        r"(?P<skip>\s+|(?:#|//)[^\n]*)"
        r"""|(?P<string>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
        rf"|(?P<name>{NAME})|(?P<arrow>{ARROW})|(?P<mark>.)"
    )

    def read(self) -> Sketch:
        header = _HEADER.match(self.text, self.token.offset)
        if header is None:
            self.statements(until="end")
            return self.sketch
        if header[1].lower() != "dag":
            raise GraphSyntaxError(
                header.start(),
                f"a {header[1]} is not a DAG. Give every edge a direction, inside `dag {{ }}`.",
            )
        while self.advance().kind != "{":
            pass
        self.body(mend="Move it inside.")
        return self.sketch

    def add_node(self, token: Token) -> None:
        if token.kind == "name" and token.text == "dag" and self.token.kind == "{":
            raise GraphSyntaxError(
                token.offset, "a second graph starts here. Delete the graph lines above it."
            )
        super().add_node(token)

    def unquote(self, text: str) -> str:
        return re.sub(r"""\\(["'\\])""", r"\1", text[1:-1])

    def setting(self, key: Token, value: Token) -> None:
        if f"{key.text}={value.text}" == FREE_COVARIANCES:
            self.sketch.free_covariances = True
        elif key.text != "bb":
            self.sketch.faults[key.offset] = (
                f"{quoted(key.text + ' =')} is not part of a graph. Write edges as A -> B."
            )

    def connect(self, tail: str, arrow: Token, head: str, attributes: Attributes) -> None:
        if "dir" in attributes:
            self.sketch.faults[arrow.offset] = (
                "`dir` belongs to DOT. Write '<->' or '<-' here, or use a .dot file."
            )
        self.add_edge(tail, arrow.text, head, arrow.offset)
