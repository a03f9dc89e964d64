"""A Parquet file. Its rows are numbered as in a CSV file, with the header as line 1."""

from collections.abc import Iterator
from pathlib import Path

import duckdb

from hypotest.core.errors import InputError, Place
from hypotest.data.header import Header, Row
from hypotest.data.levels import clean
from hypotest.data.table import Table, sql_path


class ParquetTable(Table):
    has_blank_rows = False

    def __init__(self, path: Path, connection: duckdb.DuckDBPyConnection) -> None:
        self.path, self._connection = path, connection
        self._file = f"read_parquet({sql_path(path)}, hive_partitioning=false)"
        try:
            described = connection.execute(f"DESCRIBE FROM {self._file}").fetchall()
        except duckdb.Error:
            raise self._unreadable() from None
        self.header = Header(1, [clean(row[0]) for row in described], len(described), True)

    def direct_sql(self) -> str:
        width = range(len(self.header.names))
        texts = ", ".join(f"coalesce(#{i + 1}::VARCHAR, '') AS c{i}" for i in width)
        return f"(SELECT {texts} FROM {self._file})"

    def all_rows(self) -> Iterator[Row]:
        line = 1
        try:
            with self._connection.cursor() as cursor:
                cursor.execute(f"FROM {self.direct_sql()}")
                while batch := cursor.fetchmany(2048):
                    for cells in batch:
                        line += 1
                        yield line, list(cells)
        except duckdb.Error:
            raise self._unreadable() from None

    def _unreadable(self) -> InputError:
        return Place(str(self.path)).error("this is not a readable Parquet file. Export it again.")
