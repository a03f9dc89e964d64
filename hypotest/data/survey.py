"""Look over a data file and suggest how to observe each column, for `hypotest init`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hypotest.core import limits
from hypotest.core.dataset import Column
from hypotest.core.errors import Place
from hypotest.core.problem import FileSource, Variable
from hypotest.core.progress import Progress
from hypotest.core.text import printable
from hypotest.data.cells import (
    as_number,
    as_number_either_mark,
    canonical,
    clean,
    decimal_mark,
    is_missing,
)
from hypotest.data.design_columns import (
    possible_weights,
    repeated_id,
    sampling_units,
    sampling_weights,
)
from hypotest.data.doubts import look_alikes
from hypotest.data.frequencies import count_column
from hypotest.data.globs import expand, folder_columns
from hypotest.data.load import load_files
from hypotest.data.measurements import looks_continuous
from hypotest.data.missing_codes import far_off, suspected_levels
from hypotest.data.raw import RawColumn
from hypotest.data.readers import open_file
from hypotest.data.readers.base import Reader
from hypotest.data.readers.header import match_columns

_SAMPLED_ROWS = 20_000
_MOST_NUMERIC_LEVELS = 20
_ID_NAME = re.compile(r"(?i:(.*[_ .])?(id|seqn)|index|row|x|unnamed: 0)|.*[a-z]I[Dd]")


@dataclass(frozen=True)
class Survey:
    """`left_out` maps a column to the reason. `gaps` says that some cells are missing.

    `other_weights` are columns that may be sampling weights, besides any that `source` takes.
    """

    source: FileSource
    variables: tuple[Variable, ...]
    left_out: dict[str, str]
    columns: Mapping[str, Column]
    gaps: bool
    other_weights: Sequence[str]


def survey(source: FileSource, names: Sequence[str] | None, progress: Progress) -> Survey:
    """With `names`, exactly those columns are observed."""
    path = expand(source)[0]
    reader = open_file(path, source, names)
    header, source = reader.header, replace(source, sheet=reader.sheet or source.sheet)
    place, folders = reader.place(header.line), folder_columns(path)
    in_folders = [n for n in folders if n not in header.names and (names is None or n in names)]
    if names is None:
        positions = {i: name for i, name in enumerate(header.names) if name}
    else:
        own = [name for name in names if name not in in_folders]
        positions = dict(zip(match_columns(header, own, reader.file), own, strict=True))
    samples = reader.columns(list(positions), _SAMPLED_ROWS) if positions else []
    if not samples or not len(samples[0].codes):
        raise place.error("the data has no rows. Give a table with rows under its header.")
    spare = [n for n in header.names if header.names.count(n) == 1 and n not in (names or ())]
    weights = _weights(reader, sampling_weights(spare))
    clusters = sampling_units(spare) or tuple(filter(None, [repeated_id([reader], names or ())]))
    source = replace(source, weight=next(iter(weights), None), cluster=clusters or None)
    design = {header.names.index(name) for name in (*weights, *clusters)}
    counted = count_column(reader, list(positions) if names else (), design, is_sure=True)
    if counted is not None:
        source = replace(source, count=header.names[counted])
    variables = [Variable(printable(n), n, None, None, None, place) for n in in_folders]
    left_out = {}
    for (position, name), sample in zip(positions.items(), samples, strict=True):
        if position in design:
            continue
        found, why_not = _suggest(name, sample, place)
        if header.names.count(name) > 1:
            why_not = "two columns have this name"
        elif len(variables) == limits.OBSERVED:
            why_not = f"past the limit of {limits.OBSERVED} variables"
        if why_not and names is None and position != counted:
            left_out[name] = why_not
        elif position != counted:
            variables.append(found)
    if len(variables) < 2:
        raise place.error(
            "fewer than two columns hold categories or numbers that vary. Check that the file has "
            "a header row, and name an unusual separator with --delimiter."
        )
    # Read every row as `check` would, since a gap, a level or a fault may lie past the sample.
    dataset = load_files(replace(source, count=source.count or "none"), variables, progress)
    others = weights[1:] or _weights(reader, [] if weights else possible_weights(spare))
    gaps = dataset.incomplete_rows > 0
    return Survey(source, tuple(variables), left_out, dataset.columns, gaps, others)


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
    cells = [cell for cell in sample.cells() if cell]
    if not sample.is_typed:
        spelt = {cell: canonical(clean(cell)) for cell in set(cells)}
        kept = {cell: own for cell, own in spelt.items() if not is_missing(own) and cell != "*"}
        cells = [kept[cell] for cell in cells if cell in kept]
    distinct = sorted(set(cells))
    variable = Variable(printable(name), name, None, None, None, place)
    if len(distinct) < 2:
        return variable, "it never varies" if distinct else "it is empty"
    is_wide = len(distinct) > limits.LEVELS or looks_continuous(distinct, len(cells))
    mark = sample.decimal or decimal_mark(distinct) or "."
    parsed = {cell: as_number(cell, mark) for cell in distinct}
    numbers = np.array([parsed[cell] for cell in cells], np.float64)
    is_numeric = not np.isnan(numbers).any() and not (sample.is_typed and sample.texts)
    if is_numeric and _is_id(name, numbers):
        return variable, "it looks like an ID"
    if is_numeric and len(distinct) > limits.DISCRETE_VALUES and not sample.labels:
        return replace(variable, missing_codes=tuple(_plain_guesses(far_off(numbers)))), None
    if is_wide and not is_numeric:
        return variable, "it looks like an ID or free text"
    if not sample.is_typed and look_alikes(distinct):
        return replace(variable, levels=tuple(distinct)), None
    levels = [sample.labels.get(cell, cell) for cell in distinct]
    codes = _plain_guesses(suspected_levels(levels, has_text=not sample.is_typed))
    return replace(variable, missing_codes=tuple(codes)), None


def _plain_guesses(codes: list[str]) -> list[str]:
    """A lone digit may well be real, so it is left for `check` to ask about."""
    return [] if any(len(code) == 1 and code.isdigit() for code in codes) else codes


def _is_id(name: str, numbers: np.typing.NDArray[np.float64]) -> bool:
    """Whole numbers with an ID's name; or all different, and too close together for chance."""
    different = len(np.unique(numbers))
    if different <= 4 or (numbers != np.round(numbers)).any():
        return False
    if _ID_NAME.fullmatch(name):
        return different == len(numbers) or (different > _MOST_NUMERIC_LEVELS and len(name) > 1)
    span = float(np.ptp(numbers)) + 1
    return different == len(numbers) and (span == different or 20 * span < different**2)
