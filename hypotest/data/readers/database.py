"""Reading through DuckDB, which never gets to write to disk. Queries name columns by position."""

import glob
import os
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple, Self

import duckdb
import numpy as np
from numpy.typing import NDArray

from hypotest.core import limits
from hypotest.core.counts import Ints
from hypotest.data.cells import USUAL_MARKERS
from hypotest.data.raw import NULL, NUMBER, RawColumn, RawTable
from hypotest.data.readers.base import Report, TooManyValuesError, Wanted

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

    def head(self, relation: str, cells: Sequence[Cell]) -> list[RawColumn]:
        """Every row of `relation`, in order."""
        selected = ", ".join(_selection(cells, listed=()))
        self.execute(f"CREATE TABLE cells AS SELECT {selected} FROM {_projection(relation, cells)}")
        return [self._column(i, cell) for i, cell in enumerate(cells)]

    def read(
        self, relation: str, cells: Sequence[Cell], wanted: Sequence[Wanted], report: Report
    ) -> RawTable:
        """Equal rows are grouped as they stream by. A measurement's numbers are kept in lists."""
        listed = [i for i, w in enumerate(wanted) if w.is_measurement and cells[i].number]
        selected = ", ".join(_selection(cells, listed))
        grouped = (
            f"SELECT {selected}, count(*) AS n FROM {_projection(relation, cells)} GROUP BY ALL"
        )
        query = f"CREATE TABLE cells AS {grouped}"
        if listed:
            self.execute(query, report)
        elif not self._fits_in_little_memory(query, len(cells), report):
            self._refuse_ids(relation, cells, wanted, report)
            self.execute(query, report)
        columns, repeats = [self._column(i, c) for i, c in enumerate(cells)], self._fetch("n")
        if not listed:
            return RawTable(columns, repeats)
        columns = [
            RawColumn(
                column.texts,
                column.codes.repeat(repeats),
                self._fetch(f"unnest(list{i})")
                if i in listed
                else _repeated(column.numbers, repeats),
            )
            for i, column in enumerate(columns)
        ]
        return RawTable(columns, np.broadcast_to(np.int64(1), repeats.sum()))

    def hashes(self, relation: str, cell: Cell) -> Ints:
        """As `Reader.hashes`, without bringing millions of texts into Python."""
        value = f"trim({cell.text})" if cell.text else cell.number
        missing = ", ".join(map(sql_text, sorted(USUAL_MARKERS)))
        is_present = f"lower(x) NOT IN ({missing})" if cell.text else "NOT isnan(x)"
        query = f"SELECT hash(x) AS x FROM (SELECT {value} AS x FROM {relation}) WHERE {is_present}"
        return np.asarray(self.execute(query).fetchnumpy()["x"]).view(np.int64)

    def _fits_in_little_memory(self, query: str, columns: int, report: Report) -> bool:
        self.execute(f"SET memory_limit='{self._threads * (96 + 4 * columns)}MB'")
        try:
            self.execute(query, report)
        except duckdb.OutOfMemoryException:
            return False
        finally:
            self.execute("RESET memory_limit")
        return True

    def _refuse_ids(
        self, relation: str, cells: Sequence[Cell], wanted: Sequence[Wanted], report: Report
    ) -> None:
        """They are the usual reason for very many different rows, and cheap to find."""
        estimates = ", ".join(f"approx_count_distinct({c.text or c.number})" for c in cells)
        (found,) = self.execute(f"SELECT {estimates} FROM {relation}", report).fetchall()
        wide = [
            i for i, w in enumerate(wanted) if found[i] > limits.SPELLINGS and not w.is_unlimited
        ]
        if wide:
            raise TooManyValuesError(wide)

    def _column(self, i: int, cell: Cell) -> RawColumn:
        numbers = self._fetch(f"coalesce(n{i}, 0)") if cell.number else None
        texts: list[str] = []
        code = f"if(n{i} IS NULL OR isnan(n{i}), {NULL}, {NUMBER})" if cell.number else str(NULL)
        if cell.text:
            distinct = f"SELECT DISTINCT t{i} FROM cells WHERE t{i} NOT NULL ORDER BY 1"
            if texts := [text for (text,) in self.execute(distinct).fetchall()]:
                self.execute(f"CREATE TYPE texts{i} AS ENUM ({distinct})")
                code = f"coalesce(enum_code(t{i}::texts{i})::INTEGER, {code})"
        kind = "TINYINT" if len(texts) < 2**7 else "INTEGER"
        return RawColumn(texts, self._fetch(f"({code})::{kind}"), numbers)

    def _fetch(self, expression: str) -> NDArray[np.int64]:
        return np.asarray(self.execute(f"SELECT {expression} AS x FROM cells").fetchnumpy()["x"])


def _projection(relation: str, cells: Sequence[Cell]) -> str:
    """Cell i gives t{i} and x{i}."""
    selected = [f"{cell.text} AS t{i}" for i, cell in enumerate(cells) if cell.text]
    selected += [f"{cell.number} AS x{i}" for i, cell in enumerate(cells) if cell.number]
    return f"(SELECT {', '.join(selected)} FROM {relation})"


def _selection(cells: Sequence[Cell], listed: Collection[int]) -> Iterator[str]:
    """x{i} becomes n{i}. Where the numbers are listed, n{i} only says whether there are any."""
    for i, cell in enumerate(cells):
        if cell.text:
            yield f"t{i}"
        if i in listed:
            yield f"if(NOT isnan(x{i}), 0, NULL) AS n{i}, list(coalesce(x{i}, 0)) AS list{i}"
        elif cell.number:
            yield f"x{i} AS n{i}"


def _repeated(numbers: NDArray[Any] | None, repeats: Ints) -> NDArray[Any] | None:
    return None if numbers is None else numbers.repeat(repeats)
