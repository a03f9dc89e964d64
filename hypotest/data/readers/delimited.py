"""CSV, TSV and columns between spaces, plain or gzipped.

Python's `csv` finds the header, previews the first rows and locates faults. DuckDB reads the cells.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from hypotest.core import limits
from hypotest.core.problem import FileSource
from hypotest.data.cells import clean, decimal_mark
from hypotest.data.raw import RawColumn, RawTable
from hypotest.data.readers.base import Match, Reader, Report, Wanted
from hypotest.data.readers.delimited_query import DelimitedQuery
from hypotest.data.readers.delimited_rows import TextFile
from hypotest.data.readers.header import Header, Row, body_rows, find_header, has_row_names


class DelimitedReader(Reader):
    has_loose_header = True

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
        del below[: (source.header_rows or 1) - 1]
        self._first_line = below[0][0] if below else None
        if has_row_names(self.header.names, below):
            self.header = self._with_row_names(below)
        self._decimal = source.decimal or (None if self._delimiter == ";" else ".")
        self._is_decimal_stated = source.decimal is not None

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
        found = self._first_rows if rows == limits.PREVIEW_ROWS else islice(self._rows(), rows)
        picked = [[cells[i] for i in positions] for _, cells in found]
        columns = list(zip(*picked, strict=True)) or [()] * len(positions)
        return [self._with_mark(RawColumn.of_texts(cells), self._decimal) for cells in columns]

    @cached_property
    def _first_rows(self) -> list[Row]:
        return list(islice(self._rows(), limits.PREVIEW_ROWS))

    def read(self, wanted: Sequence[Wanted], report: Report) -> RawTable:
        marks = self._decimal_marks(wanted)
        table = self._query().read(wanted, marks, report)
        if any("\0" in text for column in table.columns for text in column.texts):
            raise self.place(1).error("a cell holds a NUL byte. Export the table again.")
        return replace(table, columns=list(map(self._with_mark, table.columns, marks)))

    def _with_mark(self, column: RawColumn, mark: str | None) -> RawColumn:
        return replace(column, decimal=mark, is_decimal_stated=self._is_decimal_stated)

    def _query(self) -> DelimitedQuery:
        return DelimitedQuery(
            self._text, self._delimiter, self.header, self._first_line, self._rows
        )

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

    def _decimal_marks(self, wanted: Sequence[Wanted]) -> list[str | None]:
        if self._decimal:
            return [self._decimal] * len(wanted)
        previews = self.columns([column.position for column in wanted], limits.PREVIEW_ROWS)
        return [decimal_mark(map(clean, preview.texts)) for preview in previews]
