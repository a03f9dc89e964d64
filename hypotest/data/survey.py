"""Look over a data file and suggest how to observe each column, for `hypotest init`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hypotest.core import limits
from hypotest.core.dataset import Column, Dataset
from hypotest.core.errors import InputError, Place
from hypotest.core.problem import FileSource, StatedType, Variable
from hypotest.core.progress import Progress
from hypotest.core.text import printable
from hypotest.data.cells import as_number_either_mark, clean, is_missing
from hypotest.data.dates import holds_dates
from hypotest.data.design_columns import (
    is_id,
    is_subject,
    possible_weights,
    sampling_units,
    sampling_weights,
)
from hypotest.data.doubts import look_alikes
from hypotest.data.frequencies import count_column
from hypotest.data.globs import expand, folder_columns
from hypotest.data.levels import interpret, join
from hypotest.data.load import load_files
from hypotest.data.measurements import is_measured, looks_continuous
from hypotest.data.missing_codes import suspected_codes
from hypotest.data.odd_rows import header_rows
from hypotest.data.raw import RawColumn
from hypotest.data.readers import open_file
from hypotest.data.readers.base import Reader
from hypotest.data.readers.header import match_columns
from hypotest.data.undeclared import column_grouping
from hypotest.stats.mixed.scores import standardised
from hypotest.stats.related_rows import InGroups

_SAMPLED_ROWS = 20_000
_MOST_NUMERIC_LEVELS = 20
_ID_OR_TEXT = "it looks like an ID or free text"
_ID_NAME = re.compile(r"(?i:(.*[_ .])?(id|seqn)|index|row|x|unnamed: 0)|.*[a-z]I[Dd]")


@dataclass(frozen=True)
class Survey:
    """`left_out` maps a column to the reason. `gaps` says that some cells are missing.

    `other_weights` are columns that may be sampling weights, besides any that `source` takes, and
    `groups` may be clusters.
    """

    source: FileSource
    variables: tuple[Variable, ...]
    left_out: dict[str, str]
    columns: Mapping[str, Column]
    gaps: bool
    other_weights: Sequence[str]
    groups: Sequence[str]


def survey(source: FileSource, names: Sequence[str] | None, progress: Progress) -> Survey:
    """With `names`, exactly those columns are observed."""
    path = expand(source)[0]
    reader, source = _opened(path, source, names)
    header, source = reader.header, replace(source, sheet=reader.sheet or source.sheet)
    place, folders = reader.place(header.line), folder_columns(path)
    in_folders = [n for n in folders if n not in header.names and (names is None or n in names)]
    if names is None:
        positions = {i: name for i, name in enumerate(header.names) if name}
    else:
        own = [name for name in names if name not in in_folders]
        positions = dict(zip(match_columns(header, own, reader.file), own, strict=True))
    if not positions or not len(reader.columns([*positions][:1], limits.PREVIEW_ROWS)[0].codes):
        raise place.error("the data has no rows. Give a table with rows under its header.")
    uses = Counter(header.names)
    spare = [name for name in header.names if uses[name] == 1 and name not in (names or ())]
    weights = _weights(reader, sampling_weights(spare))
    source = replace(
        source, weight=next(iter(weights), None), cluster=sampling_units(spare) or None
    )
    design = {header.names.index(name) for name in (*weights, *(source.cluster or ()))}
    counted = count_column(reader, list(positions) if names else (), design, is_sure=True)
    if counted is not None:
        source = replace(source, count=header.names[counted])
    variables = [Variable(printable(n), n, None, None, None, place) for n in in_folders]
    left_out = {}
    positions = {i: name for i, name in positions.items() if i not in design and i != counted}
    samples = _samples(reader, list(positions))
    for name in positions.values():
        if len(variables) == limits.OBSERVED and names is None:
            left_out[name] = f"past the limit of {limits.OBSERVED} variables"
            continue
        found, why_not = _suggest(name, next(samples), place)
        why_not = "two columns have this name" if uses[name] > 1 else why_not
        if why_not and names is None:
            left_out[name] = why_not
        else:
            variables.append(found)
    if len(variables) < 2:
        raise place.error(
            "fewer than two columns hold categories or numbers that vary. Check that the file has "
            "a header row, and name an unusual separator with --delimiter."
        )
    # Read every row as `check` would, since a gap, a level or a fault may lie past the sample.
    dataset = load_files(
        replace(source, count=source.count or "none", header_rows=source.header_rows or 1),
        variables,
        progress,
    )
    source, groups = _with_structure(source, dataset, names)
    for name in (*source.time_columns, *(source.cluster or ())):
        left_out.pop(name, None)
    taken = {*source.time_columns, *(source.cluster or ())} if names is None else set()
    kept = [variable for variable in variables if variable.column not in taken]
    variables = kept if kept[1:] else variables
    others = weights[1:] or _weights(reader, [] if weights else possible_weights(spare))
    gaps = any(variable.name in dataset.missing_cells for variable in variables)
    return Survey(source, tuple(variables), left_out, dataset.columns, gaps, others, groups)


def _with_structure(
    source: FileSource, dataset: Dataset, names: Sequence[str] | None
) -> tuple[FileSource, list[str]]:
    """With the time and unit that the rows show, or else with an ID that repeats as the cluster.

    Also the other columns of labels by which two variables are both alike.
    """
    data = dataset.reread(names is None) if dataset.reread else dataset
    found = data.undeclared
    if timeline := next((each for each in found.timelines if each.lines), None):
        return replace(source, time=timeline.time, unit=timeline.unit), []
    observed = (column_grouping(name, data) for name in data.columns if names is None)
    groupings = [*found.groupings, *filter(None, observed)] if not source.cluster else []
    ids = sorted((not is_subject(each.name), each.name) for each in groupings if is_id(each.name))
    if ids:
        return replace(source, cluster=(ids[0][1],)), []
    rows = np.flatnonzero(data.complete)[:_SAMPLED_ROWS]
    measured = [c.exact[rows] for c in data.columns.values() if c.is_ordered]
    if not measured[1:] or not (labels := [each for each in groupings if not each.is_numeric]):
        return source, []
    ranks = standardised(np.array([np.unique(v, return_inverse=True)[1] for v in measured], float))
    owners = np.arange(len(ranks))
    return source, [
        each.name for each in labels if InGroups(each.codes[rows]).excess(ranks, owners) > 1
    ]


def _opened(
    path: Path, source: FileSource, names: Sequence[str] | None
) -> tuple[Reader, FileSource]:
    """Past any further rows of the header."""
    reader = open_file(path, source, names)
    headed = [i for i, name in enumerate(reader.header.names) if name][: limits.OBSERVED]
    if (count := header_rows(reader, headed)) == 1:
        return reader, source
    source = replace(source, header_rows=count)
    return open_file(path, source, names), source


def _samples(reader: Reader, positions: Sequence[int]) -> Iterator[RawColumn]:
    """In batches that double, as few of a very wide table's columns are needed."""
    start, size = 0, limits.OBSERVED + 20
    while start < len(positions):
        yield from reader.columns(positions[start : start + size], _SAMPLED_ROWS)
        start, size = start + size, 2 * size


def _weights(reader: Reader, names: Sequence[str]) -> list[str]:
    """Those of `names` whose first rows could be weights."""
    positions = list(map(reader.header.names.index, names))
    samples = reader.columns(positions, limits.PREVIEW_ROWS) if names else []
    cells = ([c for c in map(clean, sample.cells()) if not is_missing(c)] for sample in samples)
    numbers = (list(map(as_number_either_mark, own)) for own in cells)
    return [
        name
        for name, own in zip(names, numbers, strict=True)
        if any(own) and all(number is not None and number >= 0 for number in own)
    ]


def _suggest(name: str, sample: RawColumn, place: Place) -> tuple[Variable, str | None]:
    """A variable for this column, and any reason to leave it out."""
    variable = Variable(printable(name), name, None, None, None, place)
    as_numbers = is_measured(variable, sample)
    if not as_numbers and len((sample := sample.as_categories()).texts) > limits.SPELLINGS:
        return variable, _ID_OR_TEXT
    try:
        found = interpret(variable, sample, as_numbers=as_numbers)
    except InputError:
        if not holds_dates(variable, sample):
            raise
        return variable, "its dates need a `date_format`"
    if found.strays:
        return variable, "it mixes measurements with text"
    column = join(variable, [found])
    present = ~column.missing
    values = found.values[present] if as_numbers or found.numbers else column.codes[present]
    if not len(values) or values.min() == values.max():
        return variable, "it never varies" if len(values) else "it is empty"
    if (as_numbers or found.numbers) and found.column.type != "date" and _is_id(name, values):
        return variable, "it looks like an ID"
    is_wide = len(column.levels) > limits.LEVELS
    if looks_continuous(column.levels, len(values)) or (is_wide and _ID_NAME.fullmatch(name)):
        return variable, _ID_OR_TEXT
    if is_wide:
        variable = replace(variable, type="nominal")
    elif found.has_text and look_alikes(column.levels):
        kind: StatedType | None = "nominal" if column.type == "nominal" else None
        return replace(variable, levels=column.levels, type=kind), None
    rows = np.ones(len(present), np.int64)
    codes = suspected_codes(column, rows, found.labels, has_text=found.has_text)
    # A lone digit may well be real, so it is left for `check` to ask about.
    is_plain = not any(len(code) == 1 and code.isdigit() for code in codes)
    return replace(variable, missing_codes=tuple(codes) if is_plain else ()), None


def _is_id(name: str, numbers: np.typing.NDArray[np.number]) -> bool:
    """Whole numbers with an ID's name; or all different, and too close together for chance."""
    different = len(np.unique(numbers))
    if different <= 4 or (numbers != np.round(numbers)).any():
        return False
    if _ID_NAME.fullmatch(name):
        return different == len(numbers) or (different > _MOST_NUMERIC_LEVELS and len(name) > 1)
    span = float(np.ptp(numbers)) + 1
    return different == len(numbers) and (span == different or 20 * span < different**2)
