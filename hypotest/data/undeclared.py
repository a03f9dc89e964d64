"""The columns that a spec leaves unused, and that may show how its rows are related.

They are read only for a claim that fails, an effect's estimate or the posterior. The first rows
rule a column out only by what would rule it out anywhere in the file, so that the order of the rows
does not matter.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypotest.core.arrays import Floats, Ints
from hypotest.core.dataset import Column, Dataset
from hypotest.core.errors import InputError, Place
from hypotest.core.problem import FileSource, Variable
from hypotest.core.timeline import Grouping, Timeline, Undeclared
from hypotest.data import design_columns as named
from hypotest.data.cells import as_number_either_mark, clean, is_missing
from hypotest.data.dates import looks_like_date, usual_forms
from hypotest.data.design import label_numbers
from hypotest.data.raw import NUMBER, RawColumn
from hypotest.data.steps import Times, as_date, joined, read_times, timeline_of

# Fewer different values make a variable, such as a trial's arms, and not a sample of groups.
_FEWEST_SUBJECTS, _FEWEST_GROUPS = 3, 10
# Repeats that could inflate a variance by less than this factor, even as exact copies, are let be.
_HARMLESS = 1.02
_MOST_DATES, _LONGEST_LABEL, _SAMPLED = 4, 100, 20
# A unit's times may repeat in this share of the rows, by a slip.
_SLIPS = 0.01
_WHOLE = re.compile(r"[-+]?\d+(?:[.,]0*)?")


class Candidate(NamedTuple):
    """It `is_evident` if its name or its dates suggest that rows are related by it."""

    name: str
    is_numeric: bool
    are_dates: bool
    is_evident: bool


def candidate(name: str, preview: RawColumn) -> Candidate | None:
    """None for a measurement or free text."""
    texts = [clean(text) for text in (*preview.labels.values(), *preview.texts)[:_SAMPLED]]
    texts = [text for text in texts if not is_missing(text)]
    dates = sum(looks_like_date(as_date(text)) for text in texts)
    numerals = [text for text in texts if as_number_either_mark(text) is not None]
    numbers = preview.numbers[preview.codes == NUMBER] if preview.numbers is not None else ()
    is_numeric = bool(len(numbers)) or (not preview.is_typed and 2 * len(numerals) > len(texts))
    if 2 * dates > len(texts) or named.is_evident(name):
        return Candidate(name, is_numeric, 2 * dates > len(texts), True)
    has_decimals = np.any(np.nan_to_num(numbers, posinf=0, neginf=0) % 1) or (
        is_numeric and not all(map(_WHOLE.fullmatch, numerals))
    )
    if has_decimals or max(map(len, texts), default=0) > _LONGEST_LABEL:
        return None
    return Candidate(name, is_numeric, False, False)


def as_numbers(column: Candidate, parts: Sequence[RawColumn]) -> Floats:
    """Its dates or numbers, with NaN for any other cell; or else its labels, numbered."""
    if column.is_numeric or column.are_dates:
        # Where the day or the month could come first, either will show the rows' order.
        forms = usual_forms(clean(text) for raw in parts for text in raw.texts)
        variable = Variable(column.name, column.name, None, None, None, Place(""))
        variable = replace(variable, date_format=next(iter(forms), None))
        with suppress(InputError):
            return np.concatenate([read_times(variable, raw).values for raw in parts])
    return label_numbers(parts)


def undeclared(data: Dataset, columns: Sequence[Candidate], source: FileSource) -> Undeclared:
    """`data` has those `columns` as `unused`."""
    varying = [each for each in columns if _varies(data.unused[each.name])]
    names, are_clustered = [each.name for each in varying], source.cluster is not None
    weights = named.sampling_weights([each.name for each in varying if each.is_numeric])
    groupings = (
        [] if are_clustered else [_grouping(each, data.unused[each.name], data) for each in varying]
    )
    return Undeclared(
        tuple(_timelines(data, varying)) if source.time is None else (),
        tuple(each for each in groupings if each and each.name not in weights),
        not are_clustered and source.count in (None, "none"),
        () if source.weight or source.rules_out_weights else tuple(weights),
        () if are_clustered else named.sampling_units(names),
        () if are_clustered else tuple(filter(named.is_imputation, names)),
    )


def unit_among(columns: Mapping[str, NDArray[Any]], steps: Ints, rows: int) -> str | None:
    """The column of fewest values in each of which no time repeats."""
    found = []
    for name, values in columns.items():
        seen, codes = np.unique(values, return_inverse=True)
        if 2 * len(seen) <= rows <= len(seen) * (steps.max() + 1) / (1 - _SLIPS):
            pairs = len(np.unique(codes * (steps.max() + 1) + steps))
            found += [(len(seen), name)] * (pairs >= (1 - _SLIPS) * rows)
    return min(found)[1] if found else None


def _varies(values: Floats) -> bool:
    return bool(np.fmin.reduce(values) < np.fmax.reduce(values))


def column_grouping(name: str, data: Dataset) -> Grouping | None:
    """Of an observed variable, were it left out."""
    column = data.columns[name]
    as_unused = Candidate(name, column.type != "nominal", False, False)
    return _grouping(as_unused, np.where(column.missing, np.nan, column.exact), data)


def _grouping(column: Candidate, values: Floats, data: Dataset) -> Grouping | None:
    is_present = np.isfinite(values)
    seen, codes = np.unique(values[is_present], return_inverse=True)
    sizes = np.bincount(codes, data.frequencies[is_present])
    fewest = _FEWEST_SUBJECTS if named.is_subject(column.name) else _FEWEST_GROUPS
    has_decimals = (seen % 1).any() and not column.is_evident
    if has_decimals or len(seen) < fewest or sizes @ sizes <= _HARMLESS * sizes.sum():
        return None
    every = np.full(len(values), -1)
    every[is_present] = codes
    return Grouping(column.name, every, column.is_numeric and not column.is_evident)


def _timelines(data: Dataset, unused: Sequence[Candidate]) -> Iterator[Timeline]:
    """One for each column of dates, and one for those named like a time, taken together."""
    dated = {each.name for each in unused if each.are_dates}
    dated |= {name for name, column in data.columns.items() if column.type == "date"}
    numeric = [each.name for each in unused if each.is_numeric]
    numeric += [name for name, column in data.columns.items() if _may_count_steps(name, column)]
    calendar = named.times([name for name in numeric if name not in dated])
    if not dated and not calendar:
        return
    values = {each.name: data.unused[each.name] for each in unused}
    values |= {n: np.where(c.missing, np.nan, c.exact) for n, c in data.columns.items()}
    for names in [*([name] for name in sorted(dated)[:_MOST_DATES]), *calendar]:
        times = [Times(name, _filled(values[name]), name in dated) for name in names]
        if (timeline := _timeline(times, values, data.rows)) is not None:
            yield timeline


def _may_count_steps(name: str, column: Column) -> bool:
    """An observed T with decimals is a treatment or a temperature."""
    is_symbol = len(name) == 1 and np.any(np.nan_to_num(column.exact, posinf=0, neginf=0) % 1)
    return column.type != "nominal" and not is_symbol


def _filled(values: Floats) -> Floats:
    """Rows with no time count as the first."""
    return np.where(np.isfinite(values), values, values[np.isfinite(values)].min(initial=1e9))


def _timeline(times: Sequence[Times], values: Mapping[str, Floats], rows: int) -> Timeline | None:
    taken = {each.name for each in times}
    seen, ranks = np.unique(joined(times).values, return_inverse=True)
    others = {name: each for name, each in values.items() if name not in taken}
    unit = unit_among(others, ranks, rows) if len(seen) < (1 - _SLIPS) * rows else None
    if unit is None:
        is_long = len(seen) >= _FEWEST_GROUPS
        return timeline_of(times, None, np.zeros(len(ranks), np.int64)) if is_long else None
    return timeline_of(times, unit, np.unique(values[unit], return_inverse=True)[1])
