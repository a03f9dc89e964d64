"""Find the header row, and the wanted columns in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from hypotest.core.errors import InputError, Place
from hypotest.core.text import listing, nearest, quoted, yaml_name
from hypotest.data.levels import clean

Row = tuple[int, list[str]]
"""A row's line, and its cells."""
SEARCHED_ROWS = 200


@dataclass(frozen=True)
class Header:
    """`named` is how many wanted columns it has. `fits` says that the next row is as wide."""

    line: int
    names: list[str]
    named: int
    fits: bool

    @property
    def merit(self) -> tuple[int, bool, int]:
        return self.named, self.fits, -self.line


def find_header(rows: Sequence[Row], wanted: Sequence[str] | None) -> Header:
    """The first row that names the most wanted columns; with none given, the first full row."""
    filled = [(line, [clean(cell) for cell in cells]) for line, cells in rows]
    filled = [(line, cells) for line, cells in filled if any(cells)]
    headers = []
    for (line, cells), (_, following) in zip(filled, [*filled[1:], *filled[-1:]], strict=True):
        named = _named(cells, wanted) if wanted else _headings(cells, following)
        headers.append(Header(line, cells, named, len(cells) == len(following)))
    if not wanted:
        # R and pandas leave the heading of their row names empty, so one short will do.
        enough = max(2, max((header.named for header in headers), default=0) - 1)
        headers = [header for header in headers if header.named >= enough and header.fits][:1]
    best = max(headers, key=lambda header: header.named, default=None)
    if best is None or not best.named:
        widest = max(filled, key=lambda row: len(row[1]), default=(1, []))
        return Header(widest[0], widest[1], 0, len(widest[1]) > 1)
    return best


def _named(cells: list[str], wanted: Sequence[str]) -> int:
    folded = {cell.casefold() for cell in cells}
    return sum(clean(name).casefold() in folded for name in wanted)


def _headings(cells: list[str], following: list[str]) -> int:
    return sum(map(bool, cells)) if len(cells) == len(following) else 0


def match_columns(header: Header, wanted: Sequence[str], file: str) -> list[int]:
    """Each wanted column's position: by its exact name, else in any letter case."""
    if not header.names:
        raise Place(file).error("this file is empty. Give a table with a header and rows.")
    place = Place(file, header.line)
    positions: list[int] = []
    faults, absent = [], []
    for name in map(clean, wanted):
        matches = [i for i, cell in enumerate(header.names) if cell == name] or [
            i for i, cell in enumerate(header.names) if cell.casefold() == name.casefold()
        ]
        if not matches:
            absent.append(name)
        elif len(matches) > 1:
            numbers = listing([str(i + 1) for i in matches])
            faults.append(f"columns {numbers} each match {quoted(name)}. Rename all but one.")
        elif matches[0] in positions:
            faults.append(
                f"two names in the spec match the column {quoted(header.names[matches[0]])}. "
                "Give each its own `column`."
            )
        positions += matches[:1]
    unused = [cell for i, cell in enumerate(header.names) if cell and i not in positions]
    if absent and len(header.names) == 1:
        faults.append(
            f"this row reads as one column, so there is no {quoted(absent[0])}. "
            'Name the separator under `data`, as `delimiter: " "`.'
        )
    else:
        faults += [_absent_column(name, unused) for name in absent[:20]]
    if faults:
        raise InputError(map(place.mistake, faults))
    return positions


def _absent_column(name: str, unused: list[str]) -> str:
    if close := nearest(name, unused[:2000]):
        return (
            f"there is no column {quoted(name)}. Did you mean {quoted(close)}? Use that name, or "
            f"write `{yaml_name(name)}: {{column: {yaml_name(close)}}}` under `observed`."
        )
    others = f" The other columns are {listing(list(map(quoted, unused)), 10)}." if unused else ""
    return f"there is no column {quoted(name)}.{others} Set its `column`, or leave it out."
