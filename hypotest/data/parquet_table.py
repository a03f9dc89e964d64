"""A Parquet file. Its rows are numbered as in a CSV file, with the header as line 1."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import duckdb

from hypotest.core.errors import InputError, Place
from hypotest.data.header import Header, Row
from hypotest.data.levels import clean
from hypotest.data.table import Table, sql_path, sql_text

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class ParquetTable(Table):
    has_blank_rows = False

    def __init__(self, path: Path, connection: duckdb.DuckDBPyConnection) -> None:
        self.path, self._connection = path, connection
        self._file = f"read_parquet({sql_path(path)}, hive_partitioning=false)"
        try:
            described = connection.execute(f"DESCRIBE FROM {self._file}").fetchall()
        except duckdb.Error:
            raise self._unreadable() from None
        names = [clean(row[0]) for row in described]
        self._cells = [f"coalesce(#{i + 1}::VARCHAR, '')" for i in range(len(names))]
        # A partitioned export keeps some columns in folder names, as in `site=a/part-0.parquet`.
        for name, found, value in (folder.name.partition("=") for folder in path.parents):
            if found and name.casefold() not in map(str.casefold, names):
                names.append(name)
                self._cells.append(sql_text(unquote(value.removeprefix(_HIVE_NULL))))
        self.header = Header(1, names, len(names), True)

    def direct_sql(self) -> str:
        texts = ", ".join(f"{cell} AS c{i}" for i, cell in enumerate(self._cells))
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
