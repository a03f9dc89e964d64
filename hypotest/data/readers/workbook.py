"""A sheet of a spreadsheet workbook."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import cast

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from hypotest.core.arrays import Ints
from hypotest.core.errors import Place
from hypotest.core.problem import FileSource
from hypotest.core.text import listing, quoted, yaml_name
from hypotest.data.raw import RawColumn, spell
from hypotest.data.readers.base import Reader
from hypotest.data.readers.header import SEARCHED_ROWS, Row, body_rows, find_header


class WorkbookReader(Reader):
    def __init__(self, path: Path, source: FileSource, wanted: Sequence[str] | None) -> None:
        self.file = str(path)
        place = Place(str(path))
        try:
            with CalamineWorkbook.from_path(path) as workbook:
                names = workbook.sheet_names
                if source.sheet is not None and source.sheet not in names:
                    known = listing(list(map(quoted, names)), last="or")
                    raise place.error(
                        f"there is no sheet {quoted(source.sheet)}. Set `sheet` to {known}.",
                        private={known: "one of the workbook's"},
                    )
                chosen = names if source.sheet is None else [source.sheet]
                sheets = {
                    name: workbook.get_sheet_by_name(name, load_merged_cells=True)
                    for name in chosen
                }
        except (CalamineError, OSError):
            raise place.error("this is not a readable workbook. Save it again as xlsx.") from None
        headers = {
            name: find_header(list(map(_as_text, islice(_rows(sheet), SEARCHED_ROWS))), wanted)
            for name, sheet in sheets.items()
        }
        best = max(headers, key=lambda name: headers[name].named)
        self._cells, self.header = sheets[best], headers[best]
        self._decimal = source.decimal or "."
        self.sheet = best if len(names) > 1 else None
        complete = [name for name, h in headers.items() if wanted and h.named == len(wanted)]
        if len(complete) > 1:
            which = f"the sheets {listing(list(map(quoted, complete)))} all"
            line = f"`sheet: {yaml_name(complete[0])}`"
            raise place.error(
                f"{which} have these columns. Choose one under `data`, as {line}.",
                private={which: "several sheets", line: "`sheet: NAME`"},
            )

    def columns(self, positions: Sequence[int], rows: int | None) -> list[RawColumn]:
        """Numbers are typed. Text is not, as people type `NA` and numbers into cells."""
        body = list(self._body.values())[:rows]
        columns = (RawColumn.of_values((r[i] for r in body), is_typed=False) for i in positions)
        return [replace(column, decimal=self._decimal) for column in columns]

    def lines(self, rows: int) -> Ints:
        return np.array(list(self._body))

    @cached_property
    def _body(self) -> dict[int, list[Hashable]]:
        typed = dict(_rows(self._cells))
        kept = body_rows(map(_as_text, typed.items()), self.header, self.file)
        return {line: typed[line] for line, _ in kept}


def _as_text(row: tuple[int, list[Hashable]]) -> Row:
    return row[0], list(map(spell, row[1]))


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[Hashable]]]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    # A label merged down a column, as pandas and pivot tables write it, holds for each row.
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right:
            merged.setdefault(top, []).append((left, bottom))
    carried: list[tuple[int, int, Hashable]] = []
    for row, typed in enumerate(sheet.iter_rows(preserve_errors=True)):
        cells = [*margin, *map(_value, cast(list[Hashable], typed))]
        carried = [entry for entry in carried if row <= entry[1]]
        carried += [(i, end, cells[i]) for i, end in merged.get(row, ()) if i < len(cells)]
        for column, _, value in carried:
            cells[column] = value
        yield row + 1, cells


def _value(cell: Hashable) -> Hashable:
    if isinstance(cell, CellError):
        return cell.value
    # A sheet shows 15 digits, so 0.1 + 0.2 is the 0.3 that its owner sees.
    return float(f"{cell:.15g}") if isinstance(cell, float) else cell
