"""Read data files into a count table."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from hypotest.core.errors import InputError, Mistake, Place
from hypotest.core.problem import FileSource, Variable
from hypotest.core.progress import Progress
from hypotest.core.text import quoted, yaml_name
from hypotest.data.database import Database, open_database
from hypotest.data.doubts import doubtful_levels, odd_rows
from hypotest.data.frequencies import count_column
from hypotest.data.globs import expand
from hypotest.data.grouping import MOST_SPELLINGS, Grouping
from hypotest.data.header import Row, match_columns
from hypotest.data.levels import (
    Cell,
    clean,
    seen_levels,
    too_many_levels,
)
from hypotest.data.parquet_table import ParquetTable
from hypotest.data.table import Table
from hypotest.data.tally import Spot, Tabulated, resolve_all, tabulate
from hypotest.data.text_table import TextTable

PREVIEW_ROWS = 1000
_OTHER_FORMATS = (
    *(".zip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".json", ".jsonl", ".feather", ".arrow"),
    *(".dta", ".sav", ".sas7bdat", ".rds", ".rdata", ".rda", ".pkl", ".db", ".sqlite"),
)


@dataclass(frozen=True)
class _Part:
    """A file, and the position in it of each variable and then of the counts."""

    table: Table
    columns: list[int]

    def rows(self) -> Iterator[Row]:
        for line, cells in self.table.rows():
            yield line, [clean(cells[i]) for i in self.columns]


def open_table(
    path: Path, source: FileSource, wanted: Sequence[str] | None, database: Database
) -> Table:
    if path.suffix.lower() in (".parquet", ".pq"):
        return ParquetTable(path, database.connection)
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        from hypotest.data.workbook_table import WorkbookTable

        return WorkbookTable(path, source, wanted)
    if path.suffix.lower() in _OTHER_FORMATS:
        raise Place(str(path)).error(
            f"{path.suffix} files are not read. Unpack it, or save it as CSV, TSV, either of those "
            "gzipped, Parquet or xlsx."
        )
    return TextTable(path, source, wanted)


def read_files(source: FileSource, variables: Sequence[Variable], progress: Progress) -> Tabulated:
    paths = expand(source)
    wanted = [variable.column for variable in variables]
    if source.count not in (None, "none"):
        wanted.append(str(source.count))
    with open_database(len(wanted)) as database:
        grouping = Grouping(database, source, variables)
        parts = []
        for done, path in enumerate(paths):
            table = open_table(path, source, wanted, database)
            parts.append(_Part(table, match_columns(table.header, wanted, str(path))))
            _preview(parts[-1], source, variables)
            report = partial(_report, progress, path, done, len(paths))
            grouping.add(table, parts[-1].columns, report)
        cells = grouping.cells()
        locate = partial(_locate, parts)
        _refuse_repeated_header(parts, variables, cells)
        if bad := [(len(variables), text) for text in grouping.bad_counts()]:
            raise InputError(_bad_counts(bad, locate(bad), source.place))
        if wide := [
            (v, c) for v, c in zip(variables, cells, strict=True) if len(c) > MOST_SPELLINGS
        ]:
            # Their cells are cut short, so there can be no tally. Name a faulty cell if any is.
            resolve_all(variables, cells, locate, source.place)
            raise InputError(too_many_levels(v, map(str, c)) for v, c in wide)
        tally = grouping.tally(cells)
        tabulated = tabulate(tally, variables, locate, source.place, source.drop_missing)
        counts, is_grouped = tabulated.counts, len(wanted) > len(variables)
        if doubts := [
            *doubtful_levels(counts, variables, is_grouped),
            *odd_rows(counts, variables, locate),
        ]:
            raise InputError(doubts)
    return tabulated


def _report(progress: Progress, path: Path, done: int, total: int, share: float) -> None:
    progress(f"Reading {path.name}", (done + share) / total)


def _preview(part: _Part, source: FileSource, variables: Sequence[Variable]) -> None:
    """Refuse on the first rows what would be slow, or silently wrong, to read in full."""
    rows = list(islice(part.table.rows(), PREVIEW_ROWS))
    mistakes: list[Mistake] = []
    for variable, i in zip(variables, part.columns, strict=False):
        if variable.declared_levels is None:
            try:
                seen_levels(variable, map(clean, {cells[i] for _, cells in rows}))
            except InputError as error:
                mistakes += error.mistakes
    names = part.table.header.names
    if source.count is None and (found := count_column(names, rows, part.columns)) is not None:
        mistakes.append(
            source.place.mistake(
                f"{quoted(part.table.path.name)} looks like a frequency table. Under `data`, add "
                f"`count: {yaml_name(names[found])}` if that column counts rows, "
                "or `count: none` if each row is one observation."
            )
        )
    if mistakes:
        raise InputError(mistakes)


def _locate(parts: Sequence[_Part], spots: Collection[Spot]) -> dict[Spot, Place]:
    """A second pass, made only for a message. Its column is the cell's number in the row."""
    places: dict[Spot, Place] = {}
    for part in parts:
        for line, cells in part.rows():
            for i, text in spots:
                if cells[i] == text and (i, text) not in places:
                    places[i, text] = Place(str(part.table.path), line, part.columns[i] + 1)
            if len(places) == len(spots):
                return places
    return places


def _refuse_repeated_header(
    parts: Sequence[_Part], variables: Sequence[Variable], cells: Sequence[Sequence[Cell]]
) -> None:
    names = [clean(variable.column).casefold() for variable in variables]
    seen = [{clean(c).casefold() for c in distinct if isinstance(c, str)} for distinct in cells]
    if any(name not in texts for name, texts in zip(names, seen, strict=True)):
        return
    # A header's words can be real values, as in a column `smoker` of smoker and nonsmoker.
    declared = [{level.casefold() for level in variable.levels or ()} for variable in variables]
    if all(name in levels for name, levels in zip(names, declared, strict=True)):
        return
    for part in parts:
        for line, row in part.rows():
            if [cell.casefold() for cell in row[: len(names)]] == names:
                raise Place(str(part.table.path), line).error(
                    "the header is repeated here. Remove this line; to join files, list them "
                    "under `file`. If these are real values, declare each variable's `levels`."
                )


def _bad_counts(spots: list[Spot], places: dict[Spot, Place], default: Place) -> Iterator[Mistake]:
    for spot in spots:
        yield places.get(spot, default).mistake(
            f"the count {quoted(spot[1])} is not a plain whole number of rows from 0 to the limit "
            "of 1e15. Write it without thousands marks; survey weights are not supported."
        )
