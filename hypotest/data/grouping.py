"""The SQL that reduces files to their distinct rows, binning numbers on the way.

Queries hold positions and numbers only. A cell of a `cut` column becomes its bin's index, or '!'
and its text if it is no number.
"""

from collections.abc import Callable, Sequence

import duckdb
import numpy as np

from hypotest.core import limits
from hypotest.core.errors import InputError, Place
from hypotest.core.problem import FileSource, Variable
from hypotest.core.text import quoted
from hypotest.data.database import Database
from hypotest.data.levels import Binned, Cell, too_many_levels
from hypotest.data.table import Table
from hypotest.data.tally import Tally

# Enough spellings for the most levels allowed, and few enough to refuse an ID column at once.
MOST_SPELLINGS = 50 * limits.LEVELS
_SPACE = "' ' || chr(9) || chr(160) || '\"'"
_MAYBE_THOUSANDS = r"[-+]?[1-9]\d{0,2}\.\d{3}"


class Grouping:
    def __init__(self, database: Database, source: FileSource, variables: Sequence[Variable]):
        self._database, self._source, self._variables = database, source, variables
        self._names = [f"v{i}" for i in range(len(variables))]
        columns = ", ".join(f"{name} VARCHAR" for name in self._names)
        self._execute(f"CREATE TABLE grouped ({columns}, bad_count VARCHAR, n HUGEINT)")

    def add(self, table: Table, columns: Sequence[int], report: Callable[[float], None]) -> None:
        """`columns` has each variable's position in the file, then that of the counts if any."""
        try:
            if relation := table.direct_sql():
                self._group(relation, table, columns, report)
                if table.has_blank_rows and self._has_blank_group():
                    # Only now is it worth parsing the other columns, to tell blank from missing.
                    cells = ", ".join(f"c{i}" for i in range(len(table.header.names)))
                    filled = f"(FROM {relation} WHERE trim(concat({cells}), {_SPACE}) <> '')"
                    self._group(filled, table, columns, report)
        except (duckdb.InvalidInputException, duckdb.IOException):
            relation = None
        if relation is None:
            # Row by row, a real fault gets its line, and mixed line ends and the like are read.
            copy = self._database.scratch / "tidy.csv"
            self._group(table.tidy_sql(copy, columns), table, columns, report)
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
            cells.append(texts if variable.cut is None else _unpack_bins(variable, texts))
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
        self, relation: str, table: Table, columns: Sequence[int], report: Callable[[float], None]
    ) -> None:
        cells, texts = [], []
        for j, (variable, i) in enumerate(zip(self._variables, columns, strict=False)):
            is_raw = variable.cut is None
            cells.append(
                f"c{i}" if variable.cut is None else self._bin(f"c{i}", variable.cut, table)
            )
            text = f"parts[{j + 1}]" if is_raw else f"coalesce(nullif(parts[{j + 1}], ''), '!')"
            texts.append(f"{text} AS {self._names[j]}")
        bad, weight = "NULL::VARCHAR", "count(*)"
        if len(columns) > len(self._names):
            bad, weight = _count_sql(f"c{columns[-1]}")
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
            self._refuse_wide_columns(cells, relation, report)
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
        blank = f"trim(concat({', '.join(self._names)}), '!' || {_SPACE}) = ''"
        return bool(self._execute(f"SELECT 1 FROM part WHERE {blank} LIMIT 1").fetchall())

    def _bin(self, column: str, cut: Sequence[float], table: Table) -> str:
        text = f"replace(trim({column}, {_SPACE}), '−', '-')"
        is_open = self._source.decimal is None and table.delimiter == ";"
        digits = text
        if is_open:
            digits = f"replace({text}, ',', '.')"
        elif self._source.decimal == "," and table.delimiter:
            digits = f"replace(replace({text}, '.', '!'), ',', '.')"
        value = f"try_cast({digits} AS DOUBLE)"
        steps = " ".join(
            f"WHEN {value} < '{edge!r}'::DOUBLE THEN '{i}'" for i, edge in enumerate(cut)
        )
        index = f"CASE {steps} ELSE '{len(cut)}' END"
        if is_open:
            # Note each number's mark, since a dot may group thousands where commas are decimal.
            index += (
                f" || CASE WHEN contains({text}, ',') THEN ','"
                f" WHEN regexp_full_match({text}, '{_MAYBE_THOUSANDS}') THEN '?'"
                f" WHEN contains({text}, '.') THEN '.' ELSE '' END"
            )
        return f"CASE WHEN NOT isnan({value}) THEN {index} ELSE '!' || {column} END"


def _count_sql(column: str) -> tuple[str, str]:
    """The text of a count that is not a whole number of rows, and the sum of the others."""
    text = f"trim(coalesce({column}, ''), {_SPACE})"
    value = f"try_cast(regexp_replace({text}, ',00?$', '') AS DOUBLE)"
    is_whole = (
        f"{value} BETWEEN 0 AND {limits.ROWS} AND {value} = floor({value}) "
        f"AND NOT regexp_full_match({text}, '{_MAYBE_THOUSANDS}')"
    )
    return (
        f"CASE WHEN {is_whole} THEN NULL ELSE {text} END",
        f"sum(CASE WHEN {is_whole} THEN {value}::BIGINT ELSE 0 END)",
    )


def _unpack_bins(variable: Variable, texts: list[str]) -> list[Cell]:
    marks = {text[-1] for text in texts if not text.startswith("!")} & set(",.?")
    if marks == {"?"} or ("," in marks and len(marks) > 1):
        raise variable.place.error(
            f"in {quoted(variable.name)} a number such as 1.234 could have a decimal point or a "
            'thousands mark. Set `decimal: "."` or `decimal: ","` under `data`, and save the '
            "numbers without thousands marks."
        )
    return [t[1:] if t.startswith("!") else Binned(int(t.rstrip(",.?"))) for t in texts]
