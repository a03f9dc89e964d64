"""Pieces that the terminal reports share. Users' text only ever enters as plain `Text`."""

from rich.console import Console
from rich.text import Text

from hypotest.core.results import SpecResult
from hypotest.core.text import printable

STYLES = {"rejected": "red", "plausible": "green", "undecided": "yellow", "silent": "dim"}
_WIDEST = 100


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def width_of(console: Console) -> int:
    return min(console.width, _WIDEST)


def paragraph(console: Console, text: str | Text, indent: int = 0, style: str = "") -> None:
    body = plain(text, style) if isinstance(text, str) else text
    for line in body.wrap(console, max(10, width_of(console) - indent), overflow="fold"):
        line.rstrip()
        console.print(Text(" " * indent) + line, soft_wrap=True)


def section(console: Console, title: str) -> None:
    console.print()
    paragraph(console, title, style="bold")


def heading(console: Console, spec: SpecResult) -> None:
    where = plain(f" ({spec.path})", "not bold dim") if spec.title else Text()
    paragraph(console, plain(" ".join((spec.title or spec.path).split()), "bold") + where)


def print_table(console: Console, headers: list[str], rows: list[list[Text]]) -> None:
    """Where the first column does not fit beside the others, it goes on lines above them."""
    table = [[plain(header, "dim") for header in headers], *rows]
    widths = [max(cell.cell_len for cell in column) + 2 for column in zip(*table, strict=True)]
    is_stacked = sum(widths) > width_of(console)
    for first, *rest in table:
        if is_stacked and first:
            paragraph(console, first, 2)
        line = Text("  ")
        cells = [Text() if is_stacked else first, *rest]
        for cell, width in zip(cells, [2 if is_stacked else widths[0], *widths[1:]], strict=True):
            line += cell + " " * (width - cell.cell_len)
        line.rstrip()
        console.print(line, soft_wrap=True)
