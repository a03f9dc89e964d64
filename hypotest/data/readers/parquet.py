"""Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import duckdb

from hypotest.core.problem import FileSource
from hypotest.data.raw import RawColumn, RawTable, spell
from hypotest.data.readers.base import Reader, Report, Wanted
from hypotest.data.readers.database import Cell, Database, sql_path
from hypotest.data.readers.header import Header

# Each is stored by itself, so a few at a time cost no more time, and far less memory.
_COLUMNS_AT_ONCE = 8


class ParquetReader(Reader):
    def __init__(self, path: Path, source: FileSource, names: Sequence[str] | None) -> None:
        self.file = str(path)
        self._relation = f"read_parquet({sql_path(path)}, hive_partitioning=false)"
        with self._database() as database:
            described = database.execute(f"DESCRIBE FROM {self._relation}").fetchall()
            query = f"SELECT name, num_children FROM parquet_schema({sql_path(path)})"
            schema = database.execute(query).fetchall()
        self._cells = [_cell(i + 1, row[1]) for i, row in enumerate(described)]
        # DuckDB's own names will not do, as it renames those that differ only in letter case.
        self.header = Header.of(_top_level(schema[1:]))

    def columns(self, positions: Sequence[int], rows: int | None) -> list[RawColumn]:
        relation = f"(FROM {self._relation} LIMIT {'ALL' if rows is None else rows})"
        with self._database() as database:
            columns = database.head(relation, [self._cells[i] for i in positions])
        return self._typed(columns, positions)

    def read(self, wanted: Sequence[Wanted], report: Report) -> RawTable:
        cells = [self._cells[column.position] for column in wanted]
        with self._database() as database:
            table = database.read(self._relation, cells, wanted, report, _COLUMNS_AT_ONCE)
        positions = [column.position for column in wanted]
        return replace(table, columns=self._typed(table.columns, positions))

    def _typed(self, columns: Sequence[RawColumn], positions: Sequence[int]) -> list[RawColumn]:
        orders = self._orders if any(column.texts for column in columns) else {}
        pairs = zip(columns, positions, strict=True)
        return [replace(column, is_typed=True, order=orders.get(i, ())) for column, i in pairs]

    @cached_property
    def _orders(self) -> dict[int, list[str]]:
        """The levels of each ordered category. DuckDB does not read Arrow's schema."""
        import pyarrow.parquet

        with pyarrow.parquet.ParquetFile(self.file) as file:
            fields = enumerate(file.schema_arrow)
            ordered = {i: each.name for i, each in fields if getattr(each.type, "ordered", False)}
            if not ordered or not file.metadata.num_rows:
                return {}
            # Each group of rows holds the whole dictionary.
            first = next(file.iter_batches(1, columns=list(ordered.values())))
        return {i: [*map(spell, first[name].dictionary.to_pylist())] for i, name in ordered.items()}

    @contextmanager
    def _database(self) -> Iterator[Database]:
        try:
            with Database() as database:
                yield database
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except duckdb.Error:
            raise self.place(1).error(
                "this is not a readable Parquet file. Export it again."
            ) from None


def _cell(number: int, kind: str) -> Cell:
    if kind in ("FLOAT", "DOUBLE") or (kind.endswith(("INT", "INTEGER")) and "HUGE" not in kind):
        return Cell(number=f"#{number}")
    if kind.startswith("DECIMAL") and kind.endswith(")"):
        # A whole number too large for a double stays text, which loses no digit.
        exact = f"if(abs(#{number}) > {2**53}, #{number}::VARCHAR, NULL)"
        return Cell(exact if kind.endswith(",0)") else None, f"#{number}::DOUBLE")
    if kind.startswith("TIMESTAMP"):
        return Cell(text=f"regexp_replace(#{number}::VARCHAR, ' 00:00:00$', '')")
    return Cell(text=f"#{number}::VARCHAR")


def _top_level(schema: Sequence[tuple[str, int | None]]) -> list[str]:
    """The schema lists each nested field after its parent."""
    names, nested = [], 0
    for name, children in schema:
        if nested:
            nested -= 1
        else:
            names.append(name)
        nested += children or 0
    return names
