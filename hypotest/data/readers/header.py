"""Find the header row, the wanted columns in it, and the rows under it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from hypotest.core.errors import InputError, Mistake, Place
from hypotest.core.text import counted, listing, nearest, quoted, yaml_name
from hypotest.data.cells import clean

Row = tuple[int, list[str]]
"""A row's line, and its cells."""
SEARCHED_ROWS = 200
_ROWS_TO_TELL = 5


@dataclass(frozen=True)
class Header:
    """`named` is how many wanted columns it has. `fits` says that the next row is as wide."""

    line: int
    names: list[str]
    named: int
    fits: bool

    @classmethod
    def of(cls, names: Iterable[str]) -> "Header":
        """For a format that keeps its names apart from its rows."""
        cleaned = list(map(clean, names))
        return cls(1, cleaned, len(cleaned), True)

    @property
    def least_width(self) -> int:
        """A row may stop short of the empty headings that end a header."""
        return max((i + 1 for i, name in enumerate(self.names) if name), default=1)

    @property
    def merit(self) -> tuple[int, bool, int]:
        return self.named, self.fits, -self.line


def find_header(rows: Sequence[Row], wanted: Sequence[str] | None) -> Header:
    """The first row that names the most wanted columns; with none given, the first full row."""
    tidy = cache(clean)
    folded = Counter(tidy(name).casefold() for name in wanted or ())
    filled = [(line, list(map(tidy, cells))) for line, cells in rows]
    filled = [(line, cells) for line, cells in filled if any(cells)]
    headers = []
    for i, (line, cells) in enumerate(filled):
        below = filled[i + 1 : i + 1 + _ROWS_TO_TELL] or filled[-1:]
        fits = len(cells) == len(below[0][1]) or has_row_names(cells, below, numbered=True)
        named = sum(folded[cell] for cell in folded.keys() & map(str.casefold, cells))
        named = named if wanted else sum(map(bool, cells)) * fits
        headers.append(Header(line, cells, named, fits))
    if not wanted:
        # R and pandas leave the heading of their row names empty, so one short will do.
        enough = max(2, max((header.named for header in headers), default=0) - 1)
        headers = [header for header in headers if header.named >= enough and header.fits][:1]
    best = max(headers, key=lambda header: header.named, default=None)
    if best is None or not best.named:
        widest = max(filled, key=lambda row: len(row[1]), default=(1, []))
        return Header(widest[0], widest[1], 0, len(widest[1]) > 1)
    return best


def has_row_names(names: Sequence[str], below: Sequence[Row], *, numbered: bool = False) -> bool:
    """Each row has one cell more than the header, and its own first cell, as R writes them."""
    rows = [cells for _, cells in below if any(map(str.strip, cells))]
    firsts = {cells[0] for cells in rows if cells[0].isdigit() or not numbered}
    return len(firsts) == len(rows) > 0 and all(len(cells) == len(names) + 1 for cells in rows)


def body_rows(rows: Iterable[Row], header: Header, file: str) -> Iterator[Row]:
    """The rows under the header, less blank ones, each as wide as the header."""
    width, least = len(header.names), header.least_width
    for line, cells in rows:
        if line <= header.line or not "".join(cells).strip():
            continue
        if len(cells) == width:
            yield line, cells
            continue
        if len(cells) < least or any(map(clean, cells[width:])):
            raise Place(file, line).error(
                f"this row is ragged: it has {counted(len(cells), 'cell')} and the header has "
                f"{width}. Mend the row, and quote any cell that holds the separator."
            )
        yield line, (cells + [""] * (width - len(cells)))[:width]


def match_columns(
    header: Header, wanted: Sequence[str], file: str, *, are_variables: bool = True
) -> list[int]:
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
                f"two names in the spec match the column {quoted(name)}. "
                "Give each its own `column`."
            )
        positions += matches[:1]
    mistakes = list(map(place.mistake, faults))
    unused = [cell for i, cell in enumerate(header.names) if cell and i not in positions]
    if absent and len(header.names) == 1:
        mistakes.append(
            place.mistake(
                f"this row reads as one column, so there is no {quoted(absent[0])}. "
                'Name the separator under `data`, as `delimiter: ":"`.'
            )
        )
    else:
        mistakes += [_absent_column(name, unused, place, are_variables) for name in absent[:20]]
    if mistakes:
        raise InputError(mistakes)
    return positions


def _absent_column(name: str, unused: list[str], place: Place, is_variable: bool) -> Mistake:
    """What was taken for the header may be somebody's row, so it is never shared."""
    shared = " Check the header"
    shared += (
        ", set its `column`, or mark it latent if it was not measured." if is_variable else "."
    )
    if close := nearest(name, unused[:2000]):
        line = f"`{yaml_name(name)}: {{column: {yaml_name(close)}}}`"
        other_way = f", or write {line} under `observed`" if is_variable else ""
        mend = f" Did you mean {quoted(close)}? Use that name{other_way}."
    else:
        others = listing(list(map(quoted, unused)), 10)
        mend = (f" The other columns are {others}." if unused else "") + shared
    return place.mistake(f"there is no column {quoted(name)}.{mend}", private={mend: shared})
