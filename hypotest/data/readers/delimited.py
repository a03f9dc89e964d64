"""CSV, TSV and columns between spaces, plain or gzipped. DuckDB parses every such file."""

import os
import re
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NoReturn

import duckdb
import numpy as np

from hypotest.core import limits
from hypotest.core.counts import Ints
from hypotest.core.problem import FileSource
from hypotest.data.cells import clean, decimal_mark
from hypotest.data.raw import NULL, RawColumn, RawTable
from hypotest.data.readers.base import Match, Reader, Report, Wanted
from hypotest.data.readers.database import Cell, Database, sql_path, sql_text
from hypotest.data.readers.delimited_rows import TextFile
from hypotest.data.readers.header import Header, Row, body_rows, find_header, has_row_names
from hypotest.data.readers.quoting import has_plain_quotes

# Columns past the header's, which show a row that is too long.
_SPARE_COLUMNS = 3
_BLANKS = "' ' || chr(9) || chr(160) || '\"'"


class DelimitedReader(Reader):
    def __init__(self, path: Path, source: FileSource, names: Sequence[str] | None) -> None:
        self.file, self._text = str(path), TextFile(path, source.encoding or "utf-8")
        heads = {d: list(self._text.head(d)) for d in source.delimiter or ",;\t| "}
        headers = {delimiter: find_header(head, names) for delimiter, head in heads.items()}
        # Names and titles hold spaces too, so a space is the last resort.
        self._delimiter = max(
            headers, key=lambda d: (d != " " and headers[d].named > 1, headers[d].merit)
        )
        self.header, head = headers[self._delimiter], heads[self._delimiter]
        below = [row for row in head if row[0] > self.header.line]
        self._first_line = below[0][0] if below else None
        if has_row_names(self.header.names, below):
            self.header = self._with_row_names(below)
        self._decimal = source.decimal or (None if self._delimiter == ";" else ".")

    def _with_row_names(self, below: Sequence[Row]) -> Header:
        """R quotes its headings and row names. Otherwise any cell could be the extra one."""
        lines = list(islice(self._text.lines(), below[0][0]))
        is_quoted = lines[self.header.line - 1][0] == lines[-1][0] == '"'
        if not is_quoted or not any(cells[-1].strip() for _, cells in below if cells):
            raise self.place(below[0][0]).error(
                "every row has one cell more than the header, so the columns cannot be told apart. "
                "From R, save with `row.names = FALSE`; otherwise add the missing heading, or "
                "remove the separator that ends each row."
            )
        return replace(self.header, names=["", *self.header.names])

    def columns(self, positions: Sequence[int], rows: int | None) -> list[RawColumn]:
        found = [cells for _, cells in islice(self._rows(), rows)]
        columns = (RawColumn.of_values((r[i] for r in found), is_typed=False) for i in positions)
        return [replace(column, decimal=self._decimal) for column in columns]

    def read(self, wanted: Sequence[Wanted], report: Report) -> RawTable:
        marks = self._decimal_marks(wanted)
        cells = [_cell(column, mark) for column, mark in zip(wanted, marks, strict=True)]
        try:
            with self._relation() as relation, Database() as database:
                ragged = Cell(number=f"({self._is_ragged})::TINYINT")
                table = database.read(relation, [*cells, ragged], wanted, report)
                table = self._without_blank_rows(table, relation, database, report)
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except (duckdb.InvalidInputException, duckdb.IOException):
            self._refuse()
        if any("\0" in text for column in table.columns for text in column.texts):
            raise self.place(1).error("a cell holds a NUL byte. Export the table again.")
        columns = [replace(c, decimal=mark) for c, mark in zip(table.columns, marks, strict=True)]
        return replace(table, columns=columns)

    def hashes(self, position: int) -> Ints:
        with self._relation() as relation, Database() as database:
            return database.hashes(relation, Cell(text=f"c{position}"))

    def find(self, wanted: Sequence[Wanted], matches: Sequence[Match]) -> list[int]:
        sought = [[(wanted[i].position, clean(text)) for i, text in m.items()] for m in matches]
        lines: dict[int, int] = {}
        for line, cells in self._rows():
            for number, match in enumerate(sought):
                if all(clean(cells[position]) == text for position, text in match):
                    lines.setdefault(number, line)
            if len(lines) == len(sought):
                break
        return [lines.get(number, self.header.line) for number in range(len(sought))]

    def _rows(self) -> Iterator[Row]:
        rows = self._text.rows(self._delimiter, self._first_line) if self._first_line else iter(())
        return body_rows(rows, self.header, self.file)

    def _refuse(self) -> NoReturn:
        """Going through the rows raises the fault with its line."""
        deque(self._rows(), maxlen=0)
        raise self.place(1).error(
            "the cells of some row cannot be told apart. Remove any spaces before an opening quote."
        )

    def _decimal_marks(self, wanted: Sequence[Wanted]) -> list[str | None]:
        if self._decimal:
            return [self._decimal] * len(wanted)
        previews = self.columns([column.position for column in wanted], limits.PREVIEW_ROWS)
        return [decimal_mark(map(clean, preview.texts)) for preview in previews]

    @contextmanager
    def _relation(self) -> Iterator[str]:
        """Columns are c0, c1, ..., so that no header text enters a query. Nothing is guessed."""
        width = len(self.header.names) + _SPARE_COLUMNS
        columns = ", ".join(f"'c{i}': 'VARCHAR'" for i in range(width))
        with self._as_utf8() as (text, skipped):
            with text.open("rb") as file:
                is_plain = has_plain_quotes(file, self._delimiter, limits.LINE_BYTES)
            if not is_plain:
                self._check_quotes()
            # An empty cell stays '', so that a null means a row that ended early.
            yield (
                f"read_csv({sql_path(text.path)}, columns={{{columns}}}, skip={skipped}, "
                f"delim={sql_text(self._delimiter)}, quote='\"', escape='\"', nullstr=chr(1), "
                f"compression='{'gzip' if text.is_gzip else 'none'}', parallel={is_plain}, "
                "header=false, auto_detect=false, strict_mode=false, null_padding=true, "
                "hive_partitioning=false)"
            )

    def _check_quotes(self) -> None:
        deque(self._rows(), maxlen=0)
        # DuckDB would split such a cell, as it takes a quote after two spaces for text.
        mark = re.escape(self._delimiter)
        padded = re.compile(f'(?:^|{mark})  +"[^"]*{mark}')
        if self._delimiter != " " and any(map(padded.search, self._text.lines())):
            self._refuse()

    @contextmanager
    def _as_utf8(self) -> Iterator[tuple[TextFile, int]]:
        """The rows as DuckDB needs them, and how many lines to skip.

        That is UTF-8, under one line of headings at most, with one separator between cells. A copy
        has no name on disk, so it cannot outlive the process.
        """
        is_utf8 = self._text.encoding.lower() in ("utf-8", "utf8", "utf-8-sig")
        if is_utf8 and self._first_line == 2 and self._delimiter != " ":
            yield self._text, 1
            return
        lines = (
            islice(self._text.lines(), self._first_line - 1, None) if self._first_line else iter(())
        )
        if self._delimiter == " ":
            lines = (" ".join(re.findall(r'(?:"[^"]*"|[^ \n])+', line)) + "\n" for line in lines)
        try:
            with tempfile.TemporaryFile("w", encoding="utf-8", newline="") as copy:
                copy.writelines(lines)
                copy.seek(0)
                name = copy.name if os.name == "nt" else f"/dev/fd/{copy.fileno()}"
                yield TextFile(Path(name), "utf-8"), 0
        except OSError as error:
            raise self.place(1).error(
                f"cannot write to the temporary folder: {str(error.strerror).lower()}. "
                "Free some space, or set TMPDIR to another folder."
            ) from None

    @property
    def _is_ragged(self) -> str:
        width = len(self.header.names)
        spare = ", ".join(f"c{width + i}" for i in range(_SPARE_COLUMNS))
        too_long = f"if(c{width} IS NULL, false, trim(concat({spare}), {_BLANKS}) <> '')"
        return f"c{self.header.least_width - 1} IS NULL OR ({too_long})"

    def _without_blank_rows(
        self, table: RawTable, relation: str, database: Database, report: Report
    ) -> RawTable:
        """Also refuse ragged rows, and drop the last column, which marks them."""
        *columns, is_ragged = table.columns
        is_empty = np.ones(len(table.repeats), np.bool_)
        for column in columns:
            is_empty &= column.has(t for t in column.texts if not clean(t)) | (column.codes == NULL)
        if not is_empty.any() and not np.any(is_ragged.numbers):
            return RawTable(columns, table.repeats)
        # Only now is it worth parsing the other columns, to tell a blank row from missing cells.
        every = ", ".join(f"c{i}" for i in range(len(self.header.names) + _SPARE_COLUMNS))
        is_blank = f"trim(concat({every}), {_BLANKS}) = ''"
        counts = f"count_if({is_blank}), count_if(NOT {is_blank} AND ({self._is_ragged}))"
        ((blank, ragged),) = database.execute(f"SELECT {counts} FROM {relation}", report).fetchall()
        if ragged:
            self._refuse()
        # Short rows go first, as all of them are blank.
        empty = np.flatnonzero(is_empty)
        empty = empty[np.argsort(-np.asarray(is_ragged.numbers)[empty], kind="stable")]
        repeats = table.repeats.copy()
        repeats[empty] = np.diff(np.maximum(0, repeats[empty].cumsum() - blank), prepend=0)
        return RawTable(columns, repeats)


def _cell(wanted: Wanted, mark: str | None) -> Cell:
    """Plain numbers are read here, for speed. Any other cell stays text for `cells` to judge."""
    cell = f"c{wanted.position}"
    if not wanted.is_measurement:
        return Cell(text=cell)
    foreign = {".": "_", ",": "_.", None: "_.,"}[mark]
    is_plain = " AND ".join(f"NOT contains({cell}, '{character}')" for character in foreign)
    digits = f"replace({cell}, ',', '.')" if mark == "," else cell
    number = f"if({is_plain}, try_cast({digits} AS DOUBLE), NULL)"
    return Cell(f"if(NOT isnan({number}), NULL, {cell})", number)
