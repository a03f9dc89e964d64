"""Look over a data file and suggest how to observe each column, for `hypotest init`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from hypotest.core import limits
from hypotest.core.errors import Place
from hypotest.core.problem import FileSource, Variable
from hypotest.core.progress import Progress
from hypotest.core.text import printable
from hypotest.data.database import open_database
from hypotest.data.files import open_table, read_files
from hypotest.data.frequencies import count_column
from hypotest.data.globs import expand
from hypotest.data.levels import (
    as_number,
    canonical,
    clean,
    is_missing,
    look_alikes,
    looks_continuous,
)
from hypotest.data.tally import MissingCellsError

_SAMPLED_ROWS = 20_000
_MOST_NUMERIC_LEVELS = 20
_ID_NAME = re.compile(r"(.*[_ .])?(id|index|row)|x|unnamed: 0", re.I)


@dataclass(frozen=True)
class Survey:
    """`left_out` maps a column to the reason. `gaps` says that some cells are missing."""

    source: FileSource
    variables: tuple[Variable, ...]
    left_out: dict[str, str]
    levels: dict[str, tuple[str, ...]]
    gaps: bool


def survey(source: FileSource, progress: Progress) -> Survey:
    path = expand(source)[0]
    with open_database(1) as database:
        table = open_table(path, source, None, database)
        rows = list(islice(table.rows(), _SAMPLED_ROWS))
    names, place = table.header.names, Place(str(path), table.header.line)
    if not rows:
        raise place.error("the data has no rows. Give a table with rows under its header.")
    source = replace(source, sheet=table.sheet or source.sheet)
    if (counted := count_column(names, rows, ())) is not None:
        source = replace(source, count=names[counted])
    variables: list[Variable] = []
    left_out = {}
    for position, name in enumerate(names):
        if name and position != counted:
            cells = [clean(cells[position]) for _, cells in rows]
            found = _suggest(name, cells, place, table.delimiter == ";" or source.decimal == ",")
            if names.count(name) > 1:
                found = "two columns have this name"
            elif len(variables) == limits.OBSERVED:
                found = f"past the limit of {limits.OBSERVED} variables"
            if isinstance(found, str):
                left_out[name] = found
            else:
                variables.append(found)
    if len(variables) < 2:
        raise place.error(
            "fewer than two columns hold categories or numbers that vary. Check that the file has "
            "a header row, and name an unusual separator with --delimiter."
        )
    return _read_through(source, variables, left_out, progress)


def _read_through(
    source: FileSource, variables: list[Variable], left_out: dict[str, str], progress: Progress
) -> Survey:
    """Read every row as `check` would, since a gap or a fault may lie past the sample."""
    trial = replace(source, drop_missing=True, count=source.count or "none")
    try:
        table = read_files(trial, variables, progress)
    except MissingCellsError:
        return Survey(source, tuple(variables), left_out, {}, gaps=True)
    levels = table.counts.levels_by_name
    return Survey(source, tuple(variables), left_out, levels, table.dropped > 0)


def _suggest(column: str, cells: Sequence[str], place: Place, comma: bool) -> Variable | str:
    """A variable for this column, or why it is left out."""
    values = [canonical(cell) for cell in cells if not is_missing(cell)]
    distinct = sorted(set(values))
    variable = Variable(printable(column), column, None, None, None, place)
    if len(distinct) < 2:
        return "it never varies" if distinct else "it is empty"
    numbers = [as_number(value.replace(",", ".") if comma else value) for value in values]
    ordered = sorted(number for number in numbers if number is not None)
    is_numeric = len(ordered) == len(values)
    is_wide = len(distinct) > limits.LEVELS or looks_continuous(distinct, len(values))
    if len(distinct) == len(values) > 4 and is_numeric:
        counts_up = ordered[-1] - ordered[0] == len(ordered) - 1
        if counts_up or (_ID_NAME.fullmatch(column) and all(map(str.isdigit, values))):
            return "it looks like an ID"
    if is_numeric and (is_wide or len(distinct) > _MOST_NUMERIC_LEVELS):
        above_lowest = [number for number in ordered[len(ordered) // 2 :] if number > ordered[0]]
        return replace(variable, cut=(min(above_lowest[0], 1e300),))
    if is_wide:
        return "it looks like an ID or free text"
    return replace(variable, levels=tuple(distinct)) if look_alikes(distinct) else variable
