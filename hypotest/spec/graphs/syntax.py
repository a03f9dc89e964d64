"""What dagitty text and DOT share: statements that chain nodes and groups with arrows."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hypotest.core import limits
from hypotest.core.lags import at_lag
from hypotest.core.text import quoted, shorten, yaml_name
from hypotest.spec.files import TOO_DEEP

_LETTER = r"(?:[\w.]|[^\x00-\x7f\s→←↔“”‘’–—])"
NAME = rf"-?{_LETTER}+(?:-{_LETTER}+)*"
ARROW = r"[<@]?-+[>@]?|[→←↔]"
FORMATS_READ = (
    "Graphs are read from dagitty text, lavaan syntax, DOT, GML and GraphML. Write each edge on a "
    "line, as A -> B."
)
_ARROWS = {"->": "->", "<-": "<-", "<->": "<->", "→": "->", "←": "<-", "↔": "<->"}
_LAG = re.compile(r"\[\s*(?:t|t?\s*([-−+])\s*(\w[\w.]*))\s*\]", re.IGNORECASE)
_ROLES = {"exposure": "exposure", "e": "exposure", "outcome": "outcome", "o": "outcome"}
FORM_KEYS = ("linear", "states")
_UNSET = ("false", "no", "0", "")
Attributes = dict[str, str]


def latent_flag(key: str, value: str) -> bool | None:
    """What an attribute says of whether its node is hidden, if anything."""
    is_set = value not in _UNSET
    if key == "observed":
        return not is_set
    return is_set if key in ("latent", "unobserved", "l", "u") else None


def selected_flag(key: str, value: str) -> bool | None:
    return value not in _UNSET if key in ("selected", "s") else None


class Token(NamedTuple):
    """`kind` is 'name', 'string', 'arrow', 'end', or the punctuation mark itself."""

    kind: str
    text: str
    offset: int
    starts_line: bool


class GraphSyntaxError(Exception):
    """A fault after which the rest of the text cannot be read."""

    def __init__(self, offset: int, message: str) -> None:
        self.offset, self.message = offset, message


@dataclass
class Sketch:
    """A graph as typed. Each node and edge maps to the offset at which it first appears."""

    nodes: dict[str, int] = field(default_factory=dict)
    directed: dict[tuple[str, str], int] = field(default_factory=dict)
    bidirected: dict[tuple[str, str], int] = field(default_factory=dict)
    latent: set[str] = field(default_factory=set)
    side_by_side: dict[tuple[str, str], int] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    selected: set[str] = field(default_factory=set)
    roles: dict[str, dict[str, None]] = field(default_factory=dict)
    """The nodes that are marked as the exposure, and as the outcome."""
    typed_lags: set[str] = field(default_factory=set)
    """The nodes whose lag stood outside any quotes, and so cannot be part of a column's name."""
    forms: dict[str, Attributes] = field(default_factory=dict)
    """Each node's `linear` and `states`, as typed."""
    free_covariances: bool = False
    passed_over: dict[str, None] = field(default_factory=dict)
    """What kinds of lavaan's syntax it had that a graph cannot hold."""

    @property
    def hidden(self) -> set[str]:
        return self.latent | self.selected

    def renamed(self, names: Mapping[str, str]) -> "Sketch":
        def edges(old: dict[tuple[str, str], int]) -> dict[tuple[str, str], int]:
            return {(names[tail], names[head]): offset for (tail, head), offset in old.items()}

        return Sketch(
            {names[node]: offset for node, offset in self.nodes.items()},
            edges(self.directed),
            {(min(pair), max(pair)): offset for pair, offset in edges(self.bidirected).items()},
            {names[node] for node in self.latent},
            faults=self.faults,
            selected={names[node] for node in self.selected},
            forms={names[node]: form for node, form in self.forms.items()},
            free_covariances=self.free_covariances,
            roles={role: {names[n]: None for n in nodes} for role, nodes in self.roles.items()},
        )


class GraphReader(ABC):
    def __init__(self, text: str) -> None:
        self.text = text
        self.sketch = Sketch()
        self._tokens = self.scan()
        self.token = self._previous = next(self._tokens)
        self._depth = 0
        self._edges_typed = 0

    pattern: re.Pattern[str]

    @abstractmethod
    def unquote(self, text: str) -> str: ...

    @abstractmethod
    def setting(self, key: Token, value: Token) -> None:
        """Handle `key = value` outside brackets."""

    @abstractmethod
    def connect(self, tail: str, arrow: Token, head: str, attributes: Attributes) -> None: ...

    def scan(self) -> Iterator[Token]:
        starts_line = True
        for found in self.pattern.finditer(self.text):
            kind, text = str(found.lastgroup), found[0]
            if kind == "skip":
                starts_line = starts_line or "\n" in text
                continue
            text = self.unquote(text) if kind == "string" else text
            text = unicodedata.normalize("NFC", text)
            yield Token(text if kind == "mark" else kind, text, found.start(), starts_line)
            starts_line = False
        while True:
            yield Token("end", "", len(self.text.rstrip()), True)

    def advance(self) -> Token:
        self._previous, self.token = self.token, next(self._tokens)
        return self._previous

    def accept(self, *kinds: str) -> Token | None:
        return self.advance() if self.token.kind in kinds else None

    def expect(self, wanted: str, *kinds: str) -> Token:
        if token := self.accept(*kinds):
            return token
        found = "the graph ends" if self.token.kind == "end" else f"found {quoted(self.token.text)}"
        mend = (
            "Add it."
            if self.token.kind in ("end", "}", ";", "arrow", "name", "string")
            else 'Write edges as A -> B, and put "straight double quotes" around unusual names.'
        )
        raise GraphSyntaxError(self.token.offset, f"expected {wanted} but {found}. {mend}")

    def name(self, wanted: str = "a node name") -> Token:
        return self.expect(wanted, "name", "string")

    def body(self, mend: str) -> None:
        """Read from just inside a graph's braces to the end of the text."""
        self.statements(until="}")
        self.accept(";")
        if self.token.kind != "end":
            raise GraphSyntaxError(
                self.token.offset, f"this comes after the graph's closing '}}'. {mend}"
            )

    def statements(self, until: str) -> dict[str, None]:
        """Read up to `until`, and return the nodes met, in order."""
        met: dict[str, None] = {}
        before: tuple[str, Token] | None = None
        while self.token.kind not in (until, "end"):
            if mark := self.accept(";", ","):
                before = None if mark.kind == ";" else before
                continue
            first = self.token
            shape = self.statement(met)
            if before and not first.starts_line:
                self._guard_split_name(before, (shape, first))
            before = (shape, self._previous)
        self.expect("'}'", until)
        return met

    def _guard_split_name(self, left: tuple[str, Token], right: tuple[str, Token]) -> None:
        """`blood pressure -> C` is valid dagitty for a lone `blood`, and never what was meant."""
        (left_shape, one), (right_shape, two) = left, right
        if not {one.kind, two.kind} <= {"name", "string"}:
            return
        if one.kind == two.kind == "name" and "," not in self.text[one.offset : two.offset]:
            self.sketch.side_by_side.setdefault((one.text, two.text), one.offset)
        if {left_shape, right_shape} == {"node", "edge"}:
            pair = " ".join(yaml_name(shorten(token.text)) for token in (one, two))
            joined = yaml_name(shorten(f"{one.text} {two.text}"))
            raise GraphSyntaxError(
                one.offset,
                f"only one of {quoted(one.text)} and {quoted(two.text)} touches the arrow. "
                f"Write {joined} for one name, {{{pair}}} for both, or put ';' between them.",
            )

    def statement(self, met: dict[str, None]) -> str:
        """Read one statement, and return its shape: 'edge', 'node' or 'other'."""
        terms = [self.term(opens_statement=True)]
        arrows = []
        while arrow := self.accept("arrow"):
            arrows.append(arrow)
            terms.append(self.term())
        shape = "edge" if arrows else "node" if terms[0] else "other"
        attributes = self.attributes()
        if not arrows:
            self.describe(terms[0], attributes)
        for tails, arrow, heads in zip(terms, arrows, terms[1:], strict=False):
            self._edges_typed += len(tails) * len(heads)
            if self._edges_typed > limits.EDGES:
                raise GraphSyntaxError(
                    arrow.offset,
                    f"this graph is past the limit of {limits.EDGES:,} edges. Use a smaller one.",
                )
            if not tails or not heads:
                self.sketch.faults[arrow.offset] = "this arrow has an empty side. Name a node."
            for tail in tails:
                for head in heads:
                    self.connect(tail, arrow, head, attributes)
        for term in terms:
            met.update(term)
        return shape

    def term(self, *, opens_statement: bool = False) -> dict[str, None]:
        if self.token.kind == "{":
            return self.group()
        token = self.name()
        if opens_statement and self.accept("="):
            self.setting(token, self.name("a value"))
            return {}
        token = self._with_lag(token)
        self.add_node(token)
        return {token.text: None}

    def _with_lag(self, token: Token) -> Token:
        if self.token.kind != "[" or not (found := _LAG.match(self.text, self.token.offset)):
            return token
        sign, steps = found[1], found[2] or "0"
        if not re.fullmatch("[0-9]{1,9}", steps):
            raise GraphSyntaxError(found.start(), "a lag is a whole number of steps, as in x[t-1].")
        while self.advance().kind not in ("]", "end"):
            pass
        name = at_lag(token.text, -int(steps) if sign == "+" else int(steps))
        self.sketch.typed_lags.add(name)
        return token._replace(text=name)

    def group(self) -> dict[str, None]:
        opening = self.expect("'{'", "{")
        self._depth += 1
        if self._depth > limits.NESTING:
            raise GraphSyntaxError(opening.offset, TOO_DEEP)
        nodes = self.statements(until="}")
        self._depth -= 1
        return nodes

    def attributes(self) -> Attributes:
        attributes = {}
        while self.accept("["):
            while not self.accept("]"):
                key = self.name("an attribute or ']'").text.lower()
                value = self.name("a value").text if self.accept("=") else "true"
                attributes[key] = value if key == "label" else value.lower()
                self.accept(",", ";")
        return attributes

    def describe(self, nodes: dict[str, None], attributes: Attributes) -> None:
        for key, value in attributes.items():
            if (is_latent := latent_flag(key, value)) is not None:
                hidden = self.sketch.latent
                (hidden.update if is_latent else hidden.difference_update)(nodes)
            elif key == "label" and value != "\\N":
                self.sketch.labels.update(dict.fromkeys(nodes, value.strip()))
            elif key in FORM_KEYS and (key == "states" or value not in _UNSET):
                for node in nodes:
                    self.sketch.forms.setdefault(node, {})[key] = value
            elif key in _ROLES and value not in _UNSET:
                self.sketch.roles.setdefault(_ROLES[key], {}).update(nodes)
            elif (is_selected := selected_flag(key, value)) is not None:
                selected = self.sketch.selected
                (selected.update if is_selected else selected.difference_update)(nodes)

    def add_node(self, token: Token) -> None:
        self.sketch.nodes.setdefault(token.text, token.offset)
        if len(self.sketch.nodes) > limits.NODES:
            message = f"this graph is past the limit of {limits.NODES:,} nodes. Use a smaller one."
            raise GraphSyntaxError(token.offset, message)

    def add_edge(self, tail: str, arrow: str, head: str, offset: int) -> None:
        match _ARROWS.get(arrow):
            case "->":
                self.sketch.directed.setdefault((tail, head), offset)
            case "<-":
                self.sketch.directed.setdefault((head, tail), offset)
            case "<->" if tail != head:
                self.sketch.bidirected.setdefault((min(tail, head), max(tail, head)), offset)
            case "<->":
                self.sketch.faults[offset] = f"{quoted(tail)} has '<->' to itself. Remove it."
            case _:
                self.sketch.faults[offset] = (
                    f"{quoted(arrow)} is not an edge of a DAG. Write '->' for a cause, "
                    "or '<->' for a hidden common cause."
                )
