"""Reading through DuckDB, which never gets to write to disk. Queries name columns by position."""

import glob
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple, Self

import duckdb
import numpy as np
from numpy.typing import NDArray

from hypotest.core import limits
from hypotest.data.raw import NULL, NUMBER, RawColumn, RawTable
from hypotest.data.readers.base import Report, TooManyValuesError

_MOST_THREADS = 4


class Cell(NamedTuple):
    """SQL for a cell's text, its number, or both. The number counts where the text is null."""

    text: str | None = None
    number: str | None = None


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def sql_path(path: str | os.PathLike[str]) -> str:
    """DuckDB would take brackets and stars in a name for a glob."""
    return sql_text(glob.escape(os.path.abspath(path)))  # noqa: PTH100 (keeps links as named)


class Database:
    def __init__(self) -> None:
        self._threads = min(_MOST_THREADS, os.cpu_count() or 1)
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "threads": self._threads,
                # Each thread reserves address space, and local files need no readers of their own.
                "async_threads": 0,
                "enable_external_file_cache": False,
                "temp_directory": "",
            }
        )
        self.execute("SET enable_progress_bar=true; SET enable_progress_bar_print=false")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def execute(self, query: str, report: Report | None = None) -> duckdb.DuckDBPyConnection:
        """With `report`, it runs in a thread, so that this one can show progress and be stopped."""
        if report is None:
            return self._connection.execute(query)
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self._connection.execute, query)
            try:
                while not wait([running], timeout=0.2).done:
                    report(max(0.0, self._connection.query_progress()) / 100)
            except BaseException:
                self._connection.interrupt()
                raise
            return running.result()

    def read(
        self, relation: str, cells: Sequence[Cell], report: Report | None = None, *, grouped: bool
    ) -> RawTable:
        """Equal rows become one if `grouped`, which bounds the memory for categorical columns."""
        selected = [f"{cell.text} AS t{i}" for i, cell in enumerate(cells) if cell.text]
        selected += [f"{cell.number} AS n{i}" for i, cell in enumerate(cells) if cell.number]
        selected += ["count(*) AS repeats"] if grouped else []
        query = f"CREATE TABLE cells AS SELECT {', '.join(selected)} FROM {relation}"
        if grouped:
            self._group(f"{query} GROUP BY ALL", relation, cells, report)
        else:
            self.execute(query, report)
        columns = [self._column(i, cell) for i, cell in enumerate(cells)]
        ones = np.broadcast_to(np.int64(1), len(columns[0].codes))
        repeats = self._fetch("repeats") if grouped else ones
        self.execute("DROP TABLE cells")
        return RawTable(columns, repeats)

    def _group(
        self, query: str, relation: str, cells: Sequence[Cell], report: Report | None
    ) -> None:
        self.execute(f"SET memory_limit='{self._threads * (96 + 4 * len(cells))}MB'")
        try:
            self.execute(query, report)
            return
        except duckdb.OutOfMemoryException:
            pass
        finally:
            self.execute("RESET memory_limit")
        # The usual reason for so many different rows is a column of IDs, which can be refused now.
        estimates = ", ".join(f"approx_count_distinct({c.text or c.number})" for c in cells)
        (found,) = self.execute(f"SELECT {estimates} FROM {relation}", report).fetchall()
        if wide := [i for i, values in enumerate(found) if values > limits.SPELLINGS]:
            raise TooManyValuesError(wide)
        self.execute(query, report)

    def _column(self, i: int, cell: Cell) -> RawColumn:
        numbers = self._fetch(f"coalesce(n{i}, 0)") if cell.number else None
        texts: list[str] = []
        code = f"if(n{i} IS NULL OR isnan(n{i}), {NULL}, {NUMBER})" if cell.number else str(NULL)
        if cell.text:
            distinct = f"SELECT DISTINCT t{i} FROM cells WHERE t{i} NOT NULL ORDER BY 1"
            if texts := [text for (text,) in self.execute(distinct).fetchall()]:
                self.execute(f"CREATE OR REPLACE TYPE texts{i} AS ENUM ({distinct})")
                code = f"coalesce(enum_code(t{i}::texts{i})::INTEGER, {code})"
        kind = "TINYINT" if len(texts) < 2**7 else "INTEGER"
        return RawColumn(texts, self._fetch(f"({code})::{kind}"), numbers)

    def _fetch(self, expression: str) -> NDArray[np.int64]:
        return np.asarray(self.execute(f"SELECT {expression} AS x FROM cells").fetchnumpy()["x"])
