"""The cells of delimited text, read by DuckDB."""

import csv
import os
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, NoReturn

import duckdb
import numpy as np

from hypotest.core import limits
from hypotest.core.errors import Place
from hypotest.data.cells import clean
from hypotest.data.raw import NULL, RawTable
from hypotest.data.readers.base import Report, Wanted
from hypotest.data.readers.database import Cell, Database, sql_path, sql_text
from hypotest.data.readers.delimited_rows import TextFile
from hypotest.data.readers.header import Header, Row
from hypotest.data.readers.quoting import has_plain_quotes

# Columns past the header's, which show a row that is too long.
_SPARE_COLUMNS = 3
_BLANKS = "' ' || chr(9) || chr(160) || '\"'"


@dataclass(frozen=True)
class DelimitedQuery:
    """Going through `rows` raises any fault in the file, with its line."""

    text: TextFile
    delimiter: str
    header: Header
    first_line: int | None
    rows: Callable[[], Iterator[Row]]

    def read(
        self, wanted: Sequence[Wanted], marks: Sequence[str | None], report: Report
    ) -> RawTable:
        cells = [_cell(column, mark) for column, mark in zip(wanted, marks, strict=True)]
        try:
            with self._relation() as relation, Database() as database:
                ragged = Cell(number=f"({self._is_ragged})::TINYINT")
                table = database.read(relation, [*cells, ragged], wanted, report)
                return self._without_blank_rows(table, relation, database, report)
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except (duckdb.InvalidInputException, duckdb.IOException):
            self._refuse()

    def _refuse(self) -> NoReturn:
        deque(self.rows(), maxlen=0)
        raise Place(str(self.text.path), 1, 1).error(
            "the cells of some row cannot be told apart. Export the table again."
        )

    @contextmanager
    def _relation(self) -> Iterator[str]:
        """Columns are c0, c1, ..., so that no header text enters a query. Nothing is guessed."""
        width = len(self.header.names) + _SPARE_COLUMNS
        columns = ", ".join(f"'c{i}': 'VARCHAR'" for i in range(width))
        with ExitStack() as copies:
            text, skipped = self.text, 1
            is_utf8 = text.encoding.lower() in ("utf-8", "utf8", "utf-8-sig")
            if not is_utf8 or self.first_line != 2 or self.delimiter == " ":
                text, skipped = copies.enter_context(self._copy(self._write_lines)), 0
            with text.open("rb") as file:
                is_plain = has_plain_quotes(file, self.delimiter, limits.LINE_BYTES)
            if not is_plain:
                text, skipped = copies.enter_context(self._copy(self._write_rows)), 0
            # An empty cell stays '', so that a null means a row that ended early.
            yield (
                f"read_csv({sql_path(text.path)}, columns={{{columns}}}, skip={skipped}, "
                f"delim={sql_text(self.delimiter)}, quote='\"', escape='\"', nullstr=chr(1), "
                f"compression='{'gzip' if text.is_gzip else 'none'}', parallel={is_plain}, "
                "header=false, auto_detect=false, strict_mode=false, null_padding=true, "
                "hive_partitioning=false)"
            )

    def _write_lines(self, copy: IO[str]) -> None:
        """DuckDB needs UTF-8, one line of headings at most, and one separator between cells."""
        lines = (
            islice(self.text.lines(), self.first_line - 1, None) if self.first_line else iter(())
        )
        if self.delimiter == " ":
            lines = (" ".join(re.findall(r'(?:"[^"]*"|[^ \n])+', line)) + "\n" for line in lines)
        copy.writelines(lines)

    def _write_rows(self, copy: IO[str]) -> None:
        """Readers differ on odd quotes. Written out again, the cells are those of the preview."""
        writer = csv.writer(copy, delimiter=self.delimiter, lineterminator="\n")
        writer.writerows(cells for _, cells in self.rows())

    @contextmanager
    def _copy(self, write: Callable[[IO[str]], None]) -> Iterator[TextFile]:
        """It has no name on disk, so it cannot outlive the process."""
        try:
            with tempfile.TemporaryFile("w", encoding="utf-8", newline="") as copy:
                write(copy)
                copy.seek(0)
                name = copy.name if os.name == "nt" else f"/dev/fd/{copy.fileno()}"
                yield TextFile(Path(name), "utf-8")
        except OSError as error:
            raise Place(str(self.text.path), 1, 1).error(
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
        for column in (column for column in columns if is_empty.any()):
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
