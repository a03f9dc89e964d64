"""YAML as a tree of text, lists and mappings, in which every node knows its place.

The tree is built from parser events, so that depth and alias limits hold before anything grows,
and so that `no` and `010` stay text.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from hypotest.core import limits
from hypotest.core.errors import InputError, Mistake, Place
from hypotest.core.text import quoted
from hypotest.spec.files import TOO_DEEP, TOO_LARGE

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(slots=True, eq=False)
class Node:
    """`start` and `end` index the source. `keys` holds the nodes of a mapping's keys."""

    value: "str | list[Node] | dict[str, Node]"
    line: int
    column: int
    start: int
    end: int
    style: str | None = None
    keys: "dict[str, Node] | None" = None
    expanded_size: int = 1
    height: int = 0

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    @property
    def items(self) -> "list[Node]":
        """A list's items; anything else counts as a list of one."""
        return self.value if isinstance(self.value, list) else [self]

    @property
    def entries(self) -> "dict[str, Node]":
        return self.value if isinstance(self.value, dict) else {}


@dataclass
class Document:
    """`pairs` holds every key and value typed, even those that a merge overrides."""

    file: str
    text: str
    root: Node = field(init=False)
    mistakes: list[Mistake] = field(default_factory=list)
    pairs: list[tuple[str, Node]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._anchors: dict[str, Node] = {}
        if len(self.text) > limits.FILE_BYTES:
            raise Place(self.file).error(f"this spec is past {TOO_LARGE}. Split it.")
        try:
            self.root = self._read(iter(yaml.parse(self.text, Loader=LOADER)))
        except yaml.YAMLError as error:
            raise InputError([*self.mistakes, self._explain(error)]) from None

    def find(self, path: Sequence[str | int], *, key: bool = False) -> Node:
        """The node at `path`, or its key, or else the deepest node on the way there."""
        node = named = self.root
        for step in path:
            if node.keys and isinstance(step, str) and step in node.keys:
                named, node = node.keys[step], node.entries[step]
            elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
                node = named = node.value[step]
            else:
                break
        return named if key else node

    def place(self, node: Node) -> Place:
        return Place(self.file, node.line, node.column)

    def at(self, *path: str | int, key: bool = False) -> Place:
        return self.place(self.find(path, key=key))

    def _read(self, events: Iterator[Any]) -> Node:
        next(events)
        if isinstance(next(events), yaml.StreamEndEvent):
            raise Place(self.file).error(
                "this spec is empty. Start one with `hypotest init DATAFILE`."
            )
        root = self._node(next(events), events, depth=1)
        for event in events:
            if not isinstance(event, _BOUNDARIES) and getattr(event, "value", None) != "":
                raise Place(self.file, event.start_mark.line + 1).error(
                    "a second YAML document starts here. Keep one spec in each file."
                )
        return root

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> Node:
        mark = event.start_mark
        node = Node("", mark.line + 1, mark.column + 1, mark.index, event.end_mark.index)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self.place(node).error(
                    f"no anchor {quoted('&' + str(event.anchor))} is complete before this alias. "
                    "Define it above, or quote text that starts with '*'."
                )
            self._check_depth(node, depth - 1 + self._anchors[event.anchor].height)
            return self._anchors[event.anchor]
        if event.tag is not None and not event.tag.endswith(":str"):
            raise self.place(node).error(
                "YAML tags are not used here. Remove the tag, or quote text that starts with '!'."
            )
        if isinstance(event, yaml.ScalarEvent):
            node.value, node.style = unicodedata.normalize("NFC", event.value), event.style
            node.expanded_size += len(event.value)
        else:
            self._check_depth(node, depth)
            children = self._children(node, events, depth)
            if isinstance(event, yaml.SequenceStartEvent):
                node.value = children
            else:
                self.fill_mapping(node, list(zip(children[::2], children[1::2], strict=True)))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _children(self, parent: Node, events: Iterator[Any], depth: int) -> list[Node]:
        children = []
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            child = self._node(event, events, depth + 1)
            children.append(child)
            parent.end = max(parent.end, child.end, event.end_mark.index)
            parent.height = max(parent.height, child.height + 1)
            parent.expanded_size += child.expanded_size
            if parent.expanded_size > limits.FILE_BYTES:
                raise self.place(parent).error(
                    f"with its aliases expanded, this is past {TOO_LARGE}. Use fewer aliases."
                )
        closing: Any = event
        if closing.end_mark.index > closing.start_mark.index:  # A bracket closes it.
            parent.end = closing.end_mark.index
        return children

    def fill_mapping(self, node: Node, pairs: Sequence[tuple[Node, Node]]) -> None:
        values: dict[str, Node] = {}
        keys: dict[str, Node] = {}
        merged: list[Node] = []
        for key, value in pairs:
            if not isinstance(key.value, str):
                message = (
                    "a name must be plain text. Put quotes around it, or write a graph under "
                    "`dag: |` on the lines below."
                )
                self.mistakes.append(self.place(key).mistake(message))
            elif key.value == "<<" and not key.style and all(item.keys for item in value.items):
                merged += value.items
            elif key.value in keys:
                message = (
                    f"{quoted(key.value)} is a duplicate of line {keys[key.value].line}. "
                    "Remove or rename one."
                )
                self.mistakes.append(self.place(key).mistake(message))
            else:
                keys[key.value], values[key.value] = key, value
                self.pairs.append((key.value, value))
        for source in merged:
            for name, key in (source.keys or {}).items():
                keys.setdefault(name, key)
                values.setdefault(name, source.entries[name])
        node.value, node.keys = values, keys

    def _check_depth(self, node: Node, depth: int) -> None:
        if depth > limits.NESTING:
            raise self.place(node).error(TOO_DEEP)

    def _explain(self, error: yaml.YAMLError) -> Mistake:
        mark = getattr(error, "problem_mark", None)
        if mark is None:
            before = self.text.encode()[: getattr(error, "position", 0)]
            return Place(self.file, before.count(b"\n") + 1).mistake(
                "YAML cannot hold the control character on this line. Remove it, "
                "and save the file as UTF-8."
            )
        place = Place(self.file, mark.line + 1, mark.column + 1)
        if "nesting depth" in (problem := getattr(error, "problem", None) or ""):
            return place.mistake(TOO_DEEP)
        line = "".join(self.text.split("\n")[mark.line : mark.line + 1])
        if "\t" in line[: len(line) - len(line.lstrip())]:
            return place.mistake("this line is indented with a tab. Indent with spaces.")
        if "\xa0" in "".join(self.text.split("\n")[max(0, mark.line - 1) : mark.line + 1]):
            return place.mistake("this line or the one above has a no-break space. Retype it.")
        if pasted := _pasted_graph(self.text, mark.index):
            return Place(self.file, pasted).mistake(
                "a pasted graph is not indented enough. Write `dag: |`, and under it indent every "
                "line from `dag {` to `}` two spaces further. Or save the graph in a file, "
                "and write `dag_file: graph.txt`."
            )
        mend = (
            "Write a graph under `dag: |`, on indented lines of its own."
            if "->" in line or "<-" in line
            else "Check the indentation, brackets and quotes on this line and the one above."
        )
        return place.mistake(f"this is not valid YAML: {problem}. {mend}")


def _pasted_graph(text: str, index: int) -> int | None:
    """The line of a `dag {` whose lines, up to just past its closing brace, include `index`."""
    openings = list(re.finditer(r"\b(?:dag|digraph[ \w]*)[ ]*\{", text[: index + 20]))
    if not openings:
        return None
    start = openings[-1].start()
    closing = re.compile(r"^[ ]*\}[ ]*$\s*\S*", re.M).search(text, start)
    return text.count("\n", 0, start) + 1 if closing and index <= closing.end() else None


_BOUNDARIES = (yaml.DocumentStartEvent, yaml.DocumentEndEvent, yaml.StreamEndEvent)
