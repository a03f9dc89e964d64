"""One data file of any format: its header, its rows one by one, and its SQL."""

import csv
import glob
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

from hypotest.core.errors import Place
from hypotest.core.text import counted
from hypotest.data.header import Header, Row
from hypotest.data.levels import clean


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def sql_path(path: Path) -> str:
    """DuckDB would take brackets and stars in a name for a glob."""
    return sql_text(glob.escape(str(path.absolute())))


def csv_sql(path: Path, width: int, delimiter: str, compression: str = "none") -> str:
    """Columns are c0, c1, ..., so that no header text enters a query. Nothing is guessed."""
    columns = ", ".join(f"'c{i}': 'VARCHAR'" for i in range(width))
    return (
        f"read_csv({sql_path(path)}, columns={{{columns}}}, delim={sql_text(delimiter)}, "
        f"compression='{compression}', header=true, auto_detect=false, quote='\"', escape='\"', "
        "strict_mode=true, hive_partitioning=false)"
    )


class Table(ABC):
    path: Path
    header: Header
    delimiter = ""
    has_blank_rows = True
    # The sheet that was read, where the file has several.
    sheet: str | None = None

    @abstractmethod
    def all_rows(self) -> Iterator[Row]:
        """Every row as it stands, the header and what precedes it included."""

    def direct_sql(self) -> str | None:
        """SQL that reads the file where it lies, if DuckDB can."""
        return None

    def distinct_lines_sql(self) -> str | None:
        """Like `direct_sql`, with each distinct line once and a column `repeats`, if possible."""
        return None

    def rows(self) -> Iterator[Row]:
        """The rows under the header, less blank ones, each as wide as the header."""
        width = len(self.header.names)
        needed = max((i + 1 for i, name in enumerate(self.header.names) if name), default=0)
        for line, cells in self.all_rows():
            if line <= self.header.line or (self.has_blank_rows and not "".join(cells).strip()):
                continue
            if len(cells) < needed or any(map(clean, cells[width:])):
                has_row_names = (line, len(cells)) == (self.header.line + 1, width + 1)
                raise Place(str(self.path), line).error(
                    f"this row is ragged: it has {counted(len(cells), 'cell')} and the header has "
                    f"{width}. Mend the row, and quote any cell that holds the separator."
                    + " From R, save with `row.names = FALSE`."
                    * has_row_names
                )
            yield line, (cells + [""] * (width - len(cells)))[:width]

    def tidy_sql(self, copy: Path, columns: Sequence[int]) -> str:
        """SQL that reads `columns` from a plain copy of the rows."""
        with copy.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["row", *columns])
            writer.writerows(["+", *(cells[i] for i in columns)] for _, cells in self.rows())
        renamed = ", ".join(f"c{j + 1} AS c{i}" for j, i in enumerate(columns))
        return f"(SELECT {renamed} FROM {csv_sql(copy, len(columns) + 1, ',')})"
