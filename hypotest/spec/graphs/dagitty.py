"""dagitty's model text, with or without the `dag { }` around it."""

import re
from itertools import takewhile

from hypotest.core.text import quoted
from hypotest.spec.graphs.syntax import (
    ARROW,
    FORMATS_READ,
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
    return (found := _HEADER.match(text.lstrip())) is not None and found[1].lower() != "graph"


class DagittyReader(GraphReader):
    pattern = re.compile(
        r"(?P<skip>\s+|(?:#|//)[^\n]*)"
        r"""|(?P<string>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
        rf"|(?P<name>{NAME})|(?P<arrow>{ARROW})|(?P<mark>.)"
    )

    def read(self, *, suffix: str = "") -> Sketch:
        header = _HEADER.match(self.text, self.token.offset)
        if header is None:
            self.statements(until="end")
            if not self.sketch.directed and not self.sketch.bidirected and not self.sketch.faults:
                self._refuse_a_list_of_edges(suffix)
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

    def _refuse_a_list_of_edges(self, suffix: str) -> None:
        """With no arrow, `A,B` and `B,C` would claim that all three are independent."""
        lines: list[list[Token]] = []
        for token in takewhile(lambda token: token.kind != "end", self._scan()):
            if token.starts_line:
                lines.append([])
            lines[-1].append(token)
        bare = [line for line in lines if not any(token.kind in "[{=" for token in line)]
        names = [token.text for line in bare for token in line if token.kind in ("name", "string")]
        is_table = suffix in (".csv", ".tsv") or len(set(names)) < len(names)
        # One line of names in a spec is plainly a list of nodes.
        may_be_rows = bool(suffix) or len(lines) > 1
        for line in bare:
            on_line = sum(token.kind in ("name", "string") for token in line)
            is_statements = on_line <= 1 + sum(token.kind == ";" for token in line)
            if on_line > 1 and (is_table or (may_be_rows and not is_statements)):
                raise GraphSyntaxError(
                    line[0].offset,
                    f"this looks like a list of edges, but it has no arrows. {FORMATS_READ} "
                    "For a graph with no edges, put ';' between the names.",
                )

    def add_node(self, token: Token) -> None:
        if token.kind == "name" and token.text == "dag" and self.token.kind == "{":
            raise GraphSyntaxError(
                token.offset, "a second graph starts here. Delete the graph lines above it."
            )
        super().add_node(token)

    def unquote(self, text: str) -> str:
        return re.sub(r"""\\(["'\\])""", r"\1", text[1:-1])

    def setting(self, key: Token) -> None:
        if key.text != "bb":
            self.sketch.faults[key.offset] = (
                f"{quoted(key.text + ' =')} is not part of a graph. Write edges as A -> B."
            )

    def connect(self, tail: str, arrow: Token, head: str, attributes: Attributes) -> None:
        if "dir" in attributes:
            self.sketch.faults[arrow.offset] = (
                "`dir` belongs to DOT. Write '<->' or '<-' here, or use a .dot file."
            )
        self.add_edge(tail, arrow.text, head, arrow.offset)
