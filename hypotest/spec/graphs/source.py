"""The text of a hypothesis' graph, and the way back from an offset in it to a place in a file."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import accumulate
from pathlib import Path

from hypotest.core.errors import InputError, Place
from hypotest.core.paths import is_url
from hypotest.spec.document import Document, Node
from hypotest.spec.files import read_text
from hypotest.spec.graphs import lavaan, networkx_graphs
from hypotest.spec.graphs.dagitty import DagittyReader, has_header
from hypotest.spec.graphs.dot import DotReader, looks_like_dot
from hypotest.spec.graphs.edge_lists import refuse_edge_list
from hypotest.spec.graphs.syntax import FORMATS_READ, GraphSyntaxError, Sketch

_OTHER_FORMATS = {
    "Tetrad's text": r"\s*Graph Nodes:",
    "a bnlearn model string": r"\s*\"?\[[^\]\n]+\]\s*\[",
    "BIF": r"(?://.*|\s)*+network +[\w\x22-]+ *\{",
    "JSON": r"\s*[\[{]\s*(?:\"[^\"]*\"\s*:|\{\s*\"[^\"]*\"\s*:|\[)",
}


@dataclass(frozen=True)
class GraphSource:
    """`suffix` is that of its file, if it has one."""

    text: str
    locate: Callable[[int], Place]
    suffix: str = ""

    @cached_property
    def sketch(self) -> Sketch:
        try:
            return self._read()
        except GraphSyntaxError as error:
            raise self.place(error.offset).error(error.message) from None

    def place(self, offset: int) -> Place:
        """networkx gives no positions."""
        return self.locate(0 if networkx_graphs.format_of(self.text, self.suffix) else offset)

    def _read(self) -> Sketch:
        if kind := networkx_graphs.format_of(self.text, self.suffix):
            return DagittyReader(networkx_graphs.convert(self.text, kind)).read()
        if lavaan.looks_like_lavaan(self.text):
            return lavaan.read(self.text)
        for name, opening in _OTHER_FORMATS.items():
            if re.match(opening, self.text):
                raise GraphSyntaxError(0, f"this looks like {name}. {FORMATS_READ}")
        is_dagitty = has_header(self.text)
        is_dot = looks_like_dot(self.text) or (self.suffix in (".dot", ".gv") and not is_dagitty)
        reader = DotReader(self.text) if is_dot else DagittyReader(self.text)
        sketch = reader.read()
        refuse_edge_list(reader, self.suffix, has_header=is_dot or is_dagitty)
        return sketch


def from_file(name: str, folder: Path, named_at: Place) -> GraphSource:
    if is_url(name):
        raise named_at.error("`dag_file` cannot be a URL. Download the file and give its path.")
    path = folder / name
    text = read_text(path, named_at)
    return GraphSource(text, lambda offset: _place(str(path), text, offset), path.suffix.lower())


def from_spec(document: Document, node: Node) -> GraphSource:
    lines = [str(item.value) for item in node.items]
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    if folded := [item for item in node.items if _folds_a_comment(document, item)]:
        message = "YAML joins these lines, so a comment would hide what follows. Write `dag: |`."
        raise InputError(document.place(item).mistake(message) for item in folded)

    indexes_of = cache(partial(_source_indexes, document.text))

    def locate(offset: int) -> Place:
        if not lines:
            return document.place(node)
        item = min(bisect_right(starts, offset), len(lines)) - 1
        indexes = indexes_of(node.items[item])
        return _place(
            document.file, document.text, indexes[min(offset - starts[item], len(indexes) - 1)]
        )

    return GraphSource("\n".join(lines), locate)


def _folds_a_comment(document: Document, node: Node) -> bool:
    """Whether a comment runs on into text that was typed on a later line."""
    comments = list(re.finditer(r"(?:#|//).*\S", str(node.value))) if node.style != "|" else []
    indexes = _source_indexes(document.text, node) if comments else []
    typed = (document.text[indexes[found.start()] : indexes[found.end() - 1]] for found in comments)
    return any("\n" in text.replace("\\\n", "") for text in typed)


def _source_indexes(source: str, node: Node) -> list[int]:
    """Where each character of a scalar was typed.

    YAML strips quotes and indentation, so the visible characters are matched in order.
    """
    index = found = node.start
    if node.style in ("|", ">"):
        index = max(index, source.find("\n", index, node.end))
    indexes = []
    for character in f"{node.value} ":
        if not character.isspace() and (at := source.find(character, index, node.end)) >= 0:
            found, index = at, at + 1
        indexes.append(found)
    return indexes


def _place(file: str, text: str, index: int) -> Place:
    return Place(file, text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index))
