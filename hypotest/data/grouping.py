"""Reduce files to their distinct rows. Queries name columns by position, never by header."""

from collections.abc import Callable, Sequence

import duckdb
import numpy as np

from hypotest.core import limits
from hypotest.core.errors import InputError, Place
from hypotest.core.problem import FileSource, Variable
from hypotest.data.database import Database
from hypotest.data.levels import Cell, too_many_levels
from hypotest.data.number_sql import SPACE, bin_sql, count_sql, unpack_bins
from hypotest.data.table import Table
from hypotest.data.tally import Tally

# Enough spellings for the most levels allowed, and few enough to refuse an ID column at once.
MOST_SPELLINGS = 50 * limits.LEVELS
_EACH_ROW = "count(*)"


class Grouping:
    def __init__(self, database: Database, source: FileSource, variables: Sequence[Variable]):
        self._database, self._source, self._variables = database, source, variables
        self._names = [f"v{i}" for i in range(len(variables))]
        columns = ", ".join(f"{name} VARCHAR" for name in self._names)
        self._execute(f"CREATE TABLE grouped ({columns}, bad_count VARCHAR, n HUGEINT)")

    def add(self, table: Table, columns: Sequence[int], report: Callable[[float], None]) -> None:
        """`columns` has each variable's position in the file, then that of the counts if any."""
        # Where every cell is a level, it is far quicker to count whole lines and split them after.
        is_all_levels = len(table.header.names) == len(self._variables) and not any(
            variable.cut for variable in self._variables
        )
        lines = table.distinct_lines_sql() if is_all_levels else None
        relation, rows = (lines, "sum(repeats)") if lines else (table.direct_sql(), _EACH_ROW)
        try:
            if relation:
                self._group(relation, rows, table, columns, report)
                if table.has_blank_rows and self._has_blank_group():
                    # Only now is it worth parsing the other columns, to tell blank from missing.
                    cells = ", ".join(f"c{i}" for i in range(len(table.header.names)))
                    filled = f"(FROM {relation} WHERE trim(concat({cells}), {SPACE}) <> '')"
                    self._group(filled, rows, table, columns, report)
        except (duckdb.InvalidInputException, duckdb.IOException):
            relation = None
        if relation is None:
            # Row by row, a real fault gets its line, and mixed line ends and the like are read.
            copy = self._database.scratch / "tidy.csv"
            self._group(table.tidy_sql(copy, columns), _EACH_ROW, table, columns, report)
        self._execute("INSERT INTO grouped SELECT * EXCLUDE has_nul FROM part; DROP TABLE part")

    def bad_counts(self) -> list[str]:
        query = "SELECT DISTINCT bad_count FROM grouped WHERE bad_count NOT NULL ORDER BY 1 LIMIT 5"
        return [row[0] for row in self._execute(query).fetchall()]

    def cells(self) -> list[list[Cell]]:
        """Each variable's distinct cells, in the order of `tally`'s codes."""
        cells = []
        for name, variable in zip(self._names, self._variables, strict=True):
            distinct = f"SELECT DISTINCT {name} FROM grouped ORDER BY 1 LIMIT {MOST_SPELLINGS + 1}"
            self._execute(f"CREATE TYPE {name}_cell AS ENUM ({distinct})")
            listed = self._execute(f"SELECT unnest(enum_range(NULL::{name}_cell))").fetchall()
            texts = [row[0] for row in listed]
            cells.append(texts if variable.cut is None else unpack_bins(variable, texts))
        return cells

    def tally(self, cells: list[list[Cell]]) -> Tally:
        codes = ", ".join(f"enum_code({name}::{name}_cell) AS {name}" for name in self._names)
        query = f"SELECT {codes}, least(n, {limits.ROWS + 1})::BIGINT AS n FROM grouped"
        columns = self._execute(query).fetchnumpy()
        by_variable = np.array([columns[name] for name in self._names])
        return Tally(cells, by_variable.T, np.asarray(columns["n"], np.int64))

    def _execute(self, query: str) -> duckdb.DuckDBPyConnection:
        return self._database.connection.execute(query)

    def _group(
        self,
        relation: str,
        rows: str,
        table: Table,
        columns: Sequence[int],
        report: Callable[[float], None],
    ) -> None:
        cells, texts = [], []
        for j, (variable, i) in enumerate(zip(self._variables, columns, strict=False)):
            cell, text = f"c{i}", f"parts[{j + 1}]"
            if variable.cut is not None:
                cell = bin_sql(cell, variable.cut, table.delimiter, self._source.decimal)
                text = f"coalesce(nullif({text}, ''), '!')"
            cells.append(cell)
            texts.append(f"{text} AS {self._names[j]}")
        bad, weight = "NULL::VARCHAR", rows
        if len(columns) > len(self._names):
            bad, weight = count_sql(f"c{columns[-1]}")
        # One key joined by NULs groups faster, and in less memory, than a key for each column.
        joined = f"concat({', chr(0), '.join(cells)})"
        selected = f"{joined} AS key, {bad} AS bad_count, {weight} AS n"
        inner = f"SELECT {selected} FROM {relation} GROUP BY ALL"
        split = f"SELECT string_split(key, chr(0)) AS parts, bad_count, n FROM ({inner})"
        query = (
            f"CREATE OR REPLACE TABLE part AS SELECT {', '.join(texts)}, bad_count, n, "
            f"len(parts) > {len(cells)} AS has_nul FROM ({split})"
        )
        try:
            with self._database.in_memory_only():
                self._database.run(query, report)
        except duckdb.OutOfMemoryException:
            # Grouping on disk is slow, and the usual reason for it is a column of IDs.
            ungrouped = relation if rows == _EACH_ROW else str(table.direct_sql())
            self._refuse_wide_columns(cells, ungrouped, report)
            self._database.run(query, report)
        if self._execute("SELECT 1 FROM part WHERE has_nul LIMIT 1").fetchall():
            raise Place(str(table.path)).error("a cell holds a NUL byte. Export the table again.")

    def _refuse_wide_columns(
        self, cells: list[str], relation: str, report: Callable[[float], None]
    ) -> None:
        estimates = ", ".join(f"approx_count_distinct({cell})" for cell in cells)
        self._database.run(f"SELECT {estimates} FROM {relation}", report)
        spellings = self._database.connection.fetchall()[0]
        wide = [v for v, n in zip(self._variables, spellings, strict=True) if n > MOST_SPELLINGS]
        if wide:
            raise InputError(too_many_levels(variable, ()) for variable in wide)

    def _has_blank_group(self) -> bool:
        blank = f"trim(concat({', '.join(self._names)}), '!' || {SPACE}) = ''"
        return bool(self._execute(f"SELECT 1 FROM part WHERE {blank} LIMIT 1").fetchall())
