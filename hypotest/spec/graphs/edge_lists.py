"""Lists of edges with no arrows. Read as lone nodes, they would claim that all are independent."""

from hypotest.spec.graphs.syntax import FORMATS_READ, GraphReader, GraphSyntaxError, Token

_NAMES = ("name", "string")


def refuse_edge_list(reader: GraphReader, suffix: str, *, has_header: bool) -> None:
    """`suffix` is that of the graph's file, if it has one."""
    if reader.sketch.directed or reader.sketch.bidirected or reader.sketch.faults:
        return
    lines: list[list[Token]] = []
    for token in reader.scan():
        if token.kind == "end":
            break
        if token.starts_line:
            lines.append([])
        lines[-1].append(token)
    bare = [line for line in lines if not any(token.kind in "[=" for token in line)]
    names = [t.text for line in bare for t in line if t.kind in _NAMES and t.text != "subgraph"]
    is_table = suffix in (".csv", ".tsv") or len(set(names)) < len(names)
    # One line of names in a spec, or any inside `dag { }`, is plainly a list of nodes.
    may_be_rows = not has_header and (bool(suffix) or len(lines) > 1)
    for line in bare:
        on_line = sum(token.kind in _NAMES for token in line)
        is_statements = on_line <= 1 + sum(token.kind == ";" for token in line)
        if on_line > 1 and (is_table or (may_be_rows and not is_statements)):
            raise GraphSyntaxError(
                line[0].offset,
                f"this looks like a list of edges, but it has no arrows. {FORMATS_READ} "
                "For a graph with no edges, name each node once, with ';' between them.",
            )
