"""Pieces that the terminal reports share. Users' text only ever enters as plain `Text`."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from hypotest.core.results import HypothesisResult, SpecResult
from hypotest.core.text import printable
from hypotest.report import sentences

STYLES = {
    "rejected": "red",
    "plausible": "green",
    "undecided": "yellow",
    "untested": "yellow",
    "silent": "dim",
}
_USUAL_WIDTH, _WIDEST = 80, 100
_MOST_SPACED_COLUMNS = 6


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def width_of(console: Console) -> int:
    return min(console.width, _WIDEST)


def paragraph(
    console: Console, text: str | Text, indent: int = 0, style: str = "", label: Text | None = None
) -> None:
    """A `label` hangs to the left of the first line."""
    body, margin = plain(text, style) if isinstance(text, str) else text, label or Text()
    room = max(10, width_of(console) - indent - len(margin))
    for line in body.wrap(console, room, overflow="fold"):
        line.rstrip()
        console.print(Text.assemble(" " * indent, margin, line), soft_wrap=True)
        margin = Text(" " * len(margin))


def section(console: Console, title: str) -> None:
    console.print()
    paragraph(console, title, style="bold")


def heading(console: Console, spec: SpecResult) -> None:
    where = plain(f" ({spec.path})", "not bold dim") if spec.title else Text()
    paragraph(console, plain(" ".join((spec.title or spec.path).split()), "bold") + where)


def verdict_title(group: list[HypothesisResult]) -> Text:
    """For hypotheses with the same result."""
    first, verdict = group[0], str(group[0].verdict)
    title = Text.assemble(
        (verdict.upper(), f"bold {STYLES[verdict]}"),
        " ",
        plain(", ".join(hypothesis.name for hypothesis in group), "bold"),
    )
    if remarks := sentences.remarks(first):
        title.append(f"  ({remarks})", "dim" if first.ok else "bold red")
    return title


def print_table(
    console: Console, headers: list[str], rows: list[list[Text]], *, indent: int = 2, wraps: int = 0
) -> None:
    """The column at `wraps` folds to fit. Headers that are all empty are left out."""
    table = Table(
        box=None,
        header_style="dim",
        show_header=any(headers),
        pad_edge=False,
        collapse_padding=len(headers) > _MOST_SPACED_COLUMNS,
    )
    for position, header in enumerate(headers):
        # In a narrow terminal every column folds, or it would be cut off.
        is_fixed = position != wraps and console.width >= _USUAL_WIDTH
        table.add_column(plain(header), no_wrap=is_fixed, overflow="fold")
    for row in rows:
        table.add_row(*row)
    options = console.options.update_width(max(10, width_of(console) - indent))
    for segments in console.render_lines(table, options, pad=False):
        line = Text.assemble(" " * indent, *((s.text, s.style or "") for s in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)
