"""Reading through DuckDB, which never gets to write to disk. Queries name columns by position."""

import glob
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

import duckdb
import numpy as np
from numpy.typing import NDArray

from hypotest.core import limits
from hypotest.core.workers import thread_count
from hypotest.data.raw import NULL, NUMBER, RawColumn, RawTable
from hypotest.data.readers.base import Report, TooManyValuesError, Wanted

T = TypeVar("T")

_MOST_THREADS = 4
# So many repeats among the first rows suggest some 500,000 different rows at most.
_FIRST_ROWS, _FEWEST_REPEATS = 8192, 70
# Comparing a cell with each text is quicker than looking it up, until there are more than this.
_MOST_COMPARED = 8
_TEXT_COLUMNS_AT_ONCE = 50
_UNKNOWN = min(NULL, NUMBER) - 1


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
        self._threads = min(_MOST_THREADS, thread_count())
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
        return self._run(partial(self._connection.execute, query), report)

    def _run(self, work: Callable[[], T], report: Report | None) -> T:
        """With `report`, it runs in a thread, so that this one can show progress and be stopped."""
        if report is None:
            return work()
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(work)
            try:
                while not wait([running], timeout=0.2).done:
                    report(max(0.0, self._connection.query_progress()) / 100)
            except BaseException:
                self._connection.interrupt()
                raise
            return running.result()

    def head(self, relation: str, cells: Sequence[Cell]) -> list[RawColumn]:
        """Every row of `relation`, in order."""
        self._store("cells", _projection(relation, cells))
        return self._columns("cells", dict(enumerate(cells)), "cells")

    def read(
        self,
        relation: str,
        cells: Sequence[Cell],
        wanted: Sequence[Wanted],
        report: Report,
        columns_at_once: int | None = None,
    ) -> RawTable:
        """Equal rows are grouped as they stream by, if the first rows show that many are equal."""
        rows, every = _projection(relation, cells), dict(enumerate(cells))
        self._store("head", f"(FROM {rows} LIMIT {_FIRST_ROWS})")
        counts = "SELECT count(*), (SELECT count(*) FROM (SELECT DISTINCT * FROM head)) FROM head"
        ((first, different),) = self.execute(counts).fetchall()
        if first < _FIRST_ROWS:
            return RawTable(self._columns("head", every, "head"), np.ones(first, np.int64))
        is_repetitive = first - different >= _FEWEST_REPEATS
        if (
            is_repetitive
            and not any(column.is_measurement for column in wanted)
            and self._grouped(rows, len(cells), report)
        ):
            repeats = self.execute("SELECT n FROM cells").fetchnumpy()["n"]
            return RawTable(self._columns("cells", every, "cells"), np.asarray(repeats))
        columns = self._row_by_row(rows, cells, wanted, report, columns_at_once or len(cells))
        return RawTable(columns, np.broadcast_to(np.int64(1), len(columns[0].codes)))

    def _store(self, name: str, rows: str, report: Report | None = None) -> None:
        self.execute(f"CREATE OR REPLACE TABLE {name} AS FROM {rows}", report)

    def _grouped(self, rows: str, columns: int, report: Report) -> bool:
        """False if that takes much memory, as where later rows differ more than the first."""
        self.execute(f"SET memory_limit='{self._threads * (96 + 4 * columns)}MB'")
        try:
            self._store("cells", f"(SELECT *, count(*) AS n FROM {rows} GROUP BY ALL)", report)
        except duckdb.OutOfMemoryException:
            return False
        finally:
            self.execute("RESET memory_limit")
        return True

    def _row_by_row(
        self, rows: str, cells: Sequence[Cell], wanted: Sequence[Wanted], report: Report, step: int
    ) -> list[RawColumn]:
        """Cells are coded by the first rows' texts. A column that has others is read again.

        So is one with many, from the start: DuckDB goes through them all for each text it lacks.
        """
        found: dict[int, RawColumn] = {}
        many = self._with_more_than(
            limits.LEVELS, "head", [i for i, c in enumerate(cells) if c.text]
        )
        for own in _batches({i: cell for i, cell in enumerate(cells) if i not in many}, step):
            found |= zip(own, self._columns(rows, own, "head", report), strict=True)
        again = [*many, *(i for i, column in found.items() if column.codes.min() == _UNKNOWN)]
        for own in _batches({i: cells[i] for i in again}, _TEXT_COLUMNS_AT_ONCE):
            self._store("cells", f"(SELECT {', '.join(_names(own))} FROM {rows})", report)
            limited = [
                i
                for i in own
                if not (cells[i].number or wanted[i].is_unlimited or wanted[i].is_measurement)
            ]
            if wide := self._with_more_than(limits.SPELLINGS, "cells", limited):
                raise TooManyValuesError(sorted(wide))
            found |= zip(own, self._columns("cells", own, "cells", report), strict=True)
        return [found[i] for i in range(len(cells))]

    def _with_more_than(self, texts: int, table: str, indexes: Sequence[int]) -> list[int]:
        """Roughly."""
        estimates = "".join(f"approx_count_distinct(t{i}), " for i in indexes)
        (found,) = self.execute(f"SELECT {estimates} count(*) FROM {table}").fetchall()
        return [i for i, count in zip(indexes, found, strict=False) if count > texts]

    def _columns(
        self, rows: str, cells: Mapping[int, Cell], known: str, report: Report | None = None
    ) -> list[RawColumn]:
        """A text that the table `known` lacks gets the code _UNKNOWN."""
        with_text = [i for i, cell in cells.items() if cell.text]
        lists = "".join(f"list(DISTINCT t{i}), " for i in with_text)
        (seen,) = self.execute(f"SELECT {lists} count(*) FROM {known}").fetchall()
        texts: dict[int, list[str]] = {i: [] for i in cells}
        texts |= {
            i: sorted(set(own or ()) - {None}) for i, own in zip(with_text, seen, strict=False)
        }
        selected = [f"{self._code(i, cell, texts[i], known)} AS k{i}" for i, cell in cells.items()]
        selected += [f"coalesce(x{i}, 0) AS x{i}" for i, cell in cells.items() if cell.number]
        query = f"SELECT {', '.join(selected)} FROM {rows}"
        found = self._run(lambda: self._connection.execute(query).fetchnumpy(), report)
        return [
            RawColumn(texts[i], np.asarray(found.pop(f"k{i}")), _narrowed(found.pop(f"x{i}", None)))
            for i in cells
        ]

    def _code(self, i: int, cell: Cell, texts: Sequence[str], known: str) -> str:
        kind = "TINYINT" if len(texts) < 2**7 else "INTEGER"
        null, number, unknown = (f"({code})::{kind}" for code in (NULL, NUMBER, _UNKNOWN))
        if cell.number:
            null = f"if(x{i} IS NULL OR isnan(x{i}), {null}, {number})"
        if not cell.text:
            return null
        other = f"if(t{i} IS NULL, {null}, {unknown})"
        if len(texts) > _MOST_COMPARED:
            distinct = f"SELECT DISTINCT t{i} FROM {known} WHERE t{i} NOT NULL ORDER BY 1"
            self.execute(f"CREATE TYPE {known}{i} AS ENUM ({distinct})")
            return f"coalesce(enum_code(try_cast(t{i} AS {known}{i}))::{kind}, {other})"
        # In hexadecimal, so that no cell's text enters a query.
        cases = (
            f"WHEN decode(unhex('{text.encode().hex()}')) THEN {code}::{kind}"
            for code, text in enumerate(texts)
        )
        return f"CASE t{i} {' '.join(cases)} ELSE {other} END" if texts else other


def _projection(relation: str, cells: Sequence[Cell]) -> str:
    """Cell i gives t{i} and x{i}."""
    selected = [f"{cell.text} AS t{i}" for i, cell in enumerate(cells) if cell.text]
    selected += [f"{cell.number} AS x{i}" for i, cell in enumerate(cells) if cell.number]
    return f"(SELECT {', '.join(selected)} FROM {relation})"


def _names(cells: Mapping[int, Cell]) -> list[str]:
    return [
        f"{kind}{i}"
        for i, cell in cells.items()
        for kind, sql in zip("tx", cell, strict=True)
        if sql
    ]


def _batches(cells: Mapping[int, Cell], size: int) -> list[dict[int, Cell]]:
    items = list(cells.items())
    return [dict(items[start : start + size]) for start in range(0, len(items), size)]


def _narrowed(numbers: Any) -> NDArray[Any] | None:
    """Whole numbers are mostly small codes."""
    if numbers is None:
        return None
    is_small = (
        numbers.dtype.kind == "i"
        and len(numbers)
        and -(2**7) <= numbers.min() <= numbers.max() < 2**7
    )
    return np.asarray(numbers, np.int8 if is_small else None)
