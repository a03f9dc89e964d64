"""The ancestor posterior in the terminal."""

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from hypotest.core.ancestry import Ancestry
from hypotest.core.question import Knowledge
from hypotest.report import ancestor_text
from hypotest.report.console import paragraph, plain, section, width_of

# Shade characters survive a pipe and NO_COLOR.
_SHADES = " ░▒▓█"
_MOST_LISTED = 6


def print_ancestors(
    console: Console, ancestry: Ancestry, knowledge: Knowledge, verbose: bool
) -> None:
    section(console, "Ancestor posterior")
    for line in ancestor_text.ancestor_answers(ancestry):
        paragraph(console, line, 2, "bold")
    paragraph(console, ancestor_text.ancestor_model(ancestry, knowledge), 2, "dim")
    console.print()
    _print_matrix(console, ancestry)
    console.print()
    for line in ancestor_text.ancestor_findings(ancestry, 1000 if verbose else _MOST_LISTED):
        paragraph(console, line, 2)


def _print_matrix(console: Console, ancestry: Ancestry) -> None:
    size, room = len(ancestry.variables), width_of(console) - 5
    longest = min(24, max(map(cell_len, ancestry.variables)))
    has_numbers = size * 6 + min(longest, 12) <= room
    cell_width = 6 if has_numbers else 3
    name_width = max(4, min(longest, room - size * cell_width))
    numbers = "".join(f"{column + 1:>{cell_width}}" for column in range(size))
    console.print(Text(" " * (name_width + 5) + numbers, "dim"), soft_wrap=True)
    for position, row in enumerate(ancestry.posterior):
        name = plain(ancestry.variables[position])
        name.truncate(name_width, overflow="ellipsis", pad=True)
        cells = "".join(_cell(value, has_numbers).rjust(cell_width) for value in row)
        line = Text.assemble((f"{position + 1:>4} ", "dim"), name, cells.rstrip())
        console.print(line, soft_wrap=True)
    paragraph(console, "Shades: ░ from 0.2, ▒ from 0.4, ▓ from 0.6, █ from 0.8.", 5, "dim")


def _cell(value: float | None, with_number: bool) -> str:
    if value is None:
        return "·"
    shade = _SHADES[min(len(_SHADES) - 1, int(value * len(_SHADES)))]
    return f"{shade}{value:.2f}" if with_number else shade * 2
