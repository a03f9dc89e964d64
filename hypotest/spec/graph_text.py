"""The text of a hypothesis' graph, and the way back from an offset in it to a place in a file."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from hypotest.core.errors import InputError, Place
from hypotest.core.paths import is_url
from hypotest.spec.dagitty import DagittyReader
from hypotest.spec.document import Document, Node
from hypotest.spec.dot import DotReader, looks_like_dot
from hypotest.spec.files import read_text
from hypotest.spec.graph_reader import GraphSyntaxError, Sketch


@dataclass(frozen=True)
class GraphText:
    text: str
    locate: Callable[[int], Place]
    is_dot: bool = False

    def sketch(self) -> Sketch:
        reader = DotReader if self.is_dot or looks_like_dot(self.text) else DagittyReader
        try:
            return reader(self.text).read()
        except GraphSyntaxError as error:
            raise self.locate(error.offset).error(error.message) from None


def from_file(name: str, folder: Path, named_at: Place) -> GraphText:
    if is_url(name):
        raise named_at.error("`dag_file` cannot be a URL. Download the file and give its path.")
    path = folder / name
    text = read_text(path, named_at)
    is_dot = path.suffix.lower() in (".dot", ".gv")
    return GraphText(text, lambda offset: _place(str(path), text, offset), is_dot)


def from_spec(document: Document, node: Node) -> GraphText:
    lines = [str(item.value) for item in node.items]
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    if folded := [item for item in node.items if _folds_a_comment(document, item)]:
        message = "YAML joins these lines, so a comment would hide what follows. Write `dag: |`."
        raise InputError(document.place(item).mistake(message) for item in folded)

    def locate(offset: int) -> Place:
        if not lines:
            return document.place(node)
        item = min(bisect_right(starts, offset), len(lines)) - 1
        index = _source_index(document.text, node.items[item], offset - starts[item])
        return _place(document.file, document.text, index)

    return GraphText("\n".join(lines), locate)


def _folds_a_comment(document: Document, node: Node) -> bool:
    typed_lines = document.text[node.start : node.end].strip().count("\n") - (node.style == ">")
    has_comment = "#" in node.value or "//" in node.value
    return node.style != "|" and typed_lines > 0 and has_comment and _lost_breaks(node, typed_lines)


def _lost_breaks(node: Node, typed_lines: int) -> bool:
    return node.style != '"' or str(node.value).count("\n") < typed_lines


def _source_index(source: str, node: Node, offset: int) -> int:
    """YAML strips quotes and indentation, so match the visible characters in order."""
    index = node.start
    if node.style in ("|", ">"):
        index = max(index, source.find("\n", index, node.end))
    found = node.start
    for character in str(node.value)[: offset + 1]:
        if not character.isspace() and (at := source.find(character, index, node.end)) >= 0:
            found, index = at, at + 1
    return found


def _place(file: str, text: str, index: int) -> Place:
    return Place(file, text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index))
