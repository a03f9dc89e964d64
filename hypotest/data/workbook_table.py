"""A sheet of a spreadsheet workbook."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from hypotest.core.errors import Place
from hypotest.core.problem import FileSource
from hypotest.core.text import listing, quoted, yaml_name
from hypotest.data.header import SEARCHED_ROWS, Row, find_header
from hypotest.data.table import Table


class WorkbookTable(Table):
    def __init__(self, path: Path, source: FileSource, wanted: Sequence[str] | None) -> None:
        self.path = path
        place = Place(str(path))
        try:
            with CalamineWorkbook.from_path(path) as workbook:
                names = workbook.sheet_names
                if source.sheet is not None and source.sheet not in names:
                    raise place.error(
                        f"there is no sheet {quoted(source.sheet)}. Set `sheet` to "
                        f"{listing(list(map(quoted, names)), last='or')}."
                    )
                chosen = names if source.sheet is None else [source.sheet]
                sheets = {
                    name: workbook.get_sheet_by_name(name, load_merged_cells=True)
                    for name in chosen
                }
        except (CalamineError, OSError):
            raise place.error("this is not a readable workbook. Save it again as xlsx.") from None
        headers = {
            name: find_header(list(islice(_rows(sheet), SEARCHED_ROWS)), wanted)
            for name, sheet in sheets.items()
        }
        best = max(headers, key=lambda name: headers[name].named)
        self._cells, self.header = sheets[best], headers[best]
        self.sheet = best if len(names) > 1 else None
        complete = [name for name, h in headers.items() if wanted and h.named == len(wanted)]
        if len(complete) > 1:
            raise place.error(
                f"the sheets {listing(list(map(quoted, complete)))} all have these columns. "
                f"Choose one under `data`, as `sheet: {yaml_name(complete[0])}`."
            )

    def all_rows(self) -> Iterator[Row]:
        return _rows(self._cells)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    # A label merged down a column, as pandas and pivot tables write it, holds for each row.
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right:
            merged.setdefault(top, []).append((left, bottom))
    carried: list[tuple[int, int, str]] = []
    for row, typed in enumerate(sheet.iter_rows()):
        cells = [*margin, *map(_text, typed)]
        carried = [entry for entry in carried if row <= entry[1]]
        carried += [(i, end, cells[i]) for i, end in merged.get(row, ()) if i < len(cells)]
        for column, _, text in carried:
            cells[column] = text
        yield row + 1, cells


def _text(cell: object) -> str:
    # A sheet shows 15 digits, so 0.1 + 0.2 is the 0.3 that its owner sees.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
