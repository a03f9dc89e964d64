"""A sheet of a spreadsheet workbook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any, cast
from zipfile import is_zipfile

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from hypotest.core.arrays import Ints
from hypotest.core.errors import InputError, Place
from hypotest.core.problem import FileSource
from hypotest.core.text import listing, quoted, yaml_name
from hypotest.data.raw import NUMBER, RawColumn, RawTable, spell
from hypotest.data.readers.base import Reader, Report, Wanted
from hypotest.data.readers.header import SEARCHED_ROWS, Row, find_header
from hypotest.data.readers.workbook_xml import Merge, merges_in_ods, uncalculated_formulas


class WorkbookReader(Reader):
    has_loose_header = True

    def __init__(self, path: Path, source: FileSource, wanted: Sequence[str] | None) -> None:
        self.file, self._path, self._source = str(path), path, source
        sheets, has_others = _load(path, source.sheet)
        merges = {
            name: [*merges_in_ods(path, name)] if _is_ods(path) else sheet.merged_cell_ranges
            for name, sheet in sheets.items()
        }
        first_rows = {n: islice(_rows(sheets[n], merges[n]), SEARCHED_ROWS) for n in sheets}
        headers = {n: find_header([*map(_as_text, rows)], wanted) for n, rows in first_rows.items()}
        best = max(headers, key=lambda name: headers[name].named)
        self._cells, self._merges, self.header = sheets[best], merges[best], headers[best]
        self.sheet = best if has_others else None
        complete = [name for name, h in headers.items() if wanted and h.named == len(wanted)]
        if len(complete) > 1:
            which = f"the sheets {listing(list(map(quoted, complete)))} all"
            line = f"`sheet: {yaml_name(complete[0])}`"
            raise Place(self.file).error(
                f"{which} have these columns. Choose one under `data`, as {line}.",
                private={which: "several sheets", line: "`sheet: NAME`"},
            )

    def columns(self, positions: Sequence[int], rows: int | None) -> list[RawColumn]:
        body, mark = self._body[1][:rows], self._source.decimal
        columns = (_column(list(map(itemgetter(i), body))) for i in positions)
        return [replace(c, decimal=mark or ".", is_decimal_stated=bool(mark)) for c in columns]

    def read(self, wanted: Sequence[Wanted], report: Report) -> RawTable:
        is_xlsx = self._path.suffix.lower() in (".xlsx", ".xlsm") and is_zipfile(self._path)
        lines = uncalculated_formulas(self._path, self._cells.name) if is_xlsx else {}
        if found := sorted(lines.keys() & {column.position for column in wanted}):
            raise InputError(
                self.place(lines[i], i).mistake(
                    f"the formulas in {quoted(self.header.names[i])} were never calculated, so the "
                    "file holds no values for them. Open it in a spreadsheet program, recalculate "
                    "it, and save it."
                )
                for i in found
            )
        return super().read(wanted, report)

    def lines(self, rows: int) -> Ints:
        return np.array(self._body[0])

    @cached_property
    def _body(self) -> tuple[list[int], list[list[Any]]]:
        """The lines and the cells of the rows that have anything under the header."""
        first, headed = self.header.line, range(self.header.least_width)
        last = first + (self._source.header_rows or 1) - 1
        # A heading that is merged down is no value of the rows beside it.
        merges = [merge for merge in self._merges if merge[0][0] >= first]
        lines, rows = [], []
        for line, cells in _rows(self._cells, merges):
            if line > last and any(cells[i] != "" and str(cells[i]).strip() for i in headed):
                lines.append(line)
                rows.append(cells)
        return lines, rows


def _load(path: Path, chosen: str | None) -> tuple[dict[str, CalamineSheet], bool]:
    """With whether the workbook has several sheets."""
    place, sheets = Place(str(path)), {}
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names = workbook.sheet_names
            if chosen is not None and chosen not in names:
                known = listing(list(map(quoted, names)), last="or")
                raise place.error(
                    f"there is no sheet {quoted(chosen)}. Set `sheet` to {known}.",
                    private={known: "one of the workbook's"},
                )
            for name in names if chosen is None else [chosen]:
                sheets[name] = workbook.get_sheet_by_name(name, load_merged_cells=not _is_ods(path))
    except (CalamineError, OSError) as error:
        if "Cell limit" in str(error):
            raise place.error(
                "a sheet spans more cells than the limit of 100 million, as where a stray value "
                "lies far from the table. Ctrl+End finds it: delete its row and column, and save."
            ) from None
        raise place.error("this is not a readable workbook. Save it again as xlsx.") from None
    return sheets, len(names) > 1


def _is_ods(path: Path) -> bool:
    return path.suffix.lower() == ".ods"


def _as_text(row: tuple[int, list[Any]]) -> Row:
    return row[0], [spell(_value(cell)) for cell in row[1]]


def _rows(sheet: CalamineSheet, merges: Iterable[Merge]) -> Iterator[tuple[int, list[Any]]]:
    """Those that are not empty, with their lines."""
    if sheet.start is None:
        return
    margin: list[Any] = [""] * sheet.start[1]
    empty = [""] * sheet.width
    # A label merged down a column, as pandas and pivot tables write it, holds for each row.
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in merges:
        merged.setdefault(top, []).append((left, bottom))
    carried: list[tuple[int, int, Any]] = []
    for row, typed in enumerate(sheet.iter_rows(preserve_errors=True)):
        if typed == empty:
            continue
        cells = margin + cast(list[Any], typed)
        if merged:
            carried = [entry for entry in carried if row <= entry[1]]
            carried += [(i, end, cells[i]) for i, end in merged.get(row, ()) if i < len(cells)]
            for column, _, value in carried:
                cells[column] = value
        yield row + 1, cells


def _column(cells: Sequence[Any]) -> RawColumn:
    """Numbers are typed. Text is not, as people type `NA` and numbers into cells."""
    is_float = np.array([type(cell) is float for cell in cells], np.bool_)
    others = RawColumn.of_values((_value(c) for c in cells if type(c) is not float), is_typed=False)
    if not is_float.any():
        return others
    codes, numbers = np.full(len(cells), NUMBER, np.int32), np.full(len(cells), np.nan)
    seen, which = np.unique([cell for cell in cells if type(cell) is float], return_inverse=True)
    numbers[is_float] = np.array(list(map(_value, seen.tolist())))[which]
    codes[~is_float] = others.codes
    if others.numbers is not None:
        numbers[~is_float] = others.numbers
    return replace(others, codes=codes, numbers=numbers)


def _value(cell: Any) -> Any:
    if isinstance(cell, CellError):
        return cell.value
    # A sheet shows 15 digits, so 0.1 + 0.2 is the 0.3 that its owner sees.
    return float(f"{cell:.15g}") if isinstance(cell, float) else cell
