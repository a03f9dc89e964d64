"""Values that are unlikely to mean what they would be taken for. The spec settles each doubt."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from hypotest.core.dataset import Column, Dataset
from hypotest.core.errors import InputError, Mistake, Place
from hypotest.core.problem import FileSource, InlineSource, Missing, Variable
from hypotest.core.text import listing, quoted, shorten, yaml_name
from hypotest.data.cells import as_number_either_mark
from hypotest.data.frequencies import total_level
from hypotest.data.levels import Interpreted, declaration, measurement_mistake
from hypotest.data.measurements import looks_continuous
from hypotest.data.missing_codes import far_off, suspected_labels, suspected_levels
from hypotest.data.part import Part

Locate = Callable[[Variable, str], Place]
"""Gives the place of a level's first cell."""
_FEWEST_ROWS = 30
_MOST_ODD_ROWS = 3


def refuse_doubtful(
    dataset: Dataset,
    parts: Sequence[Part],
    variables: Sequence[Variable],
    source: FileSource | InlineSource,
    missing: Missing,
) -> None:
    """Counts that were typed into the spec are doubted only for their spelling."""

    def locate(variable: Variable, level: str) -> Place:
        return next(filter(None, (p.place_of(variable, level) for p in parts)), variable.place)

    mistakes: list[Mistake] = []
    for variable in variables:
        column, own = dataset.columns[variable.name], [p.interpreted[variable.name] for p in parts]
        if any(part.has_text for part in own):
            mistakes += _alike_levels(variable, column, locate)
        if isinstance(source, FileSource):
            mistakes += _measurements(variable, column, dataset.rows)
            mistakes += _missing_codes(variable, column, own)
            mistakes += _real_na(variable, column, own) if missing == "unknown" else ()
            mistakes += _totals(variable, column) if source.count not in (None, "none") else ()
    if isinstance(source, FileSource):
        # An odd row may be the cause of all the other doubts.
        mistakes = list(_odd_rows(dataset, variables, locate)) or mistakes
    if mistakes:
        raise InputError(mistakes)


def look_alikes(names: Sequence[str]) -> list[str]:
    """The first group of levels that differ only in how the same word or number is typed."""
    groups: dict[str | float, list[str]] = {}
    for name in names:
        text = unicodedata.normalize("NFKC", name)
        number = as_number_either_mark(text)
        words = text.casefold().rstrip(".,;:").split()
        key = " ".join(words) if number is None else number
        groups.setdefault({"true": 1.0, "false": 0.0}.get(name, key), []).append(name)
    return next((group for group in groups.values() if len(group) > 1), [])


def _alike_levels(variable: Variable, column: Column, locate: Locate) -> Iterator[Mistake]:
    if column.is_declared or not (alike := look_alikes(column.levels)):
        return
    found, line = listing(list(map(quoted, alike))), _levels_line(column.levels)
    yield locate(variable, alike[-1]).mistake(
        f"{quoted(variable.name)} has {found}, which may be one level or several. List the real "
        f"ones {declaration(variable, line)}, leaving out any that is just another letter case "
        "of one. Other spellings of one level need mending in the data.",
        private={found: "values spelt almost alike", line: "levels: [...]"},
    )


def _measurements(variable: Variable, column: Column, rows: int) -> Iterator[Mistake]:
    is_settled = column.is_declared or variable.type is not None
    if not is_settled and looks_continuous(column.levels, rows):
        cause = (
            f"{quoted(variable.name)} has {len(column.levels)} different values in {rows:,} rows."
        )
        more = " If they are categories, give it `type: categorical`."
        yield measurement_mistake(variable, cause, more)


def _missing_codes(
    variable: Variable, column: Column, parts: Sequence[Interpreted]
) -> Iterator[Mistake]:
    if variable.levels is not None or variable.lists_missing_codes:
        return
    labels = {code: label for part in parts for code, label in part.labels.items()}
    if column.values is None:
        codes = suspected_levels(column.levels, has_text=any(part.has_text for part in parts))
    else:
        codes = far_off(column.values)
    codes += suspected_labels(labels, with_codes=column.values is None)
    if not (codes := list(dict.fromkeys(codes))):
        return
    found = listing(list(map(quoted, codes)))
    line = f"missing_codes: [{', '.join(map(yaml_name, codes))}]"
    yield variable.place.mistake(
        f"{quoted(variable.name)} has {found}, which may stand for a missing value. If so, say it "
        f"{declaration(variable, line)}. If not, give it `missing_codes: []`"
        f"{'' if column.values is not None else ', or list its `levels`'}.",
        private={found: "a far-off number or a word", line: "missing_codes: [...]"},
    )


def _real_na(variable: Variable, column: Column, parts: Sequence[Interpreted]) -> Iterator[Mistake]:
    """Among other two-letter codes it may be Namibia, or North America."""
    is_settled = column.is_declared or variable.lists_missing_codes or variable.missing_codes
    are_codes = all(re.fullmatch("[A-Z]{2}", level) for level in column.levels)
    if not is_settled and are_codes and any("NA" in part.markers for part in parts):
        yield variable.place.mistake(
            f"{quoted(variable.name)} has 'NA' among other two-letter codes. If it means missing, "
            f"say it {declaration(variable, 'missing_codes: [NA]')}. If it is a real value, list "
            "the variable's `levels`."
        )


def _totals(variable: Variable, column: Column) -> Iterator[Mistake]:
    if not column.is_declared and (total := total_level(column.levels)):
        yield variable.place.mistake(
            f"{quoted(total)} in {quoted(variable.name)} looks like a total of other rows. "
            "Remove the totals from the file or, if it is a real value, declare `levels`.",
            private={quoted(total): "a value"},
        )


def _odd_rows(dataset: Dataset, variables: Sequence[Variable], locate: Locate) -> Iterator[Mistake]:
    """A totals row or a second header: each of its values is one that no other row has."""
    free: Mapping[Variable, Column] = {
        v: column for v in variables if not (column := dataset.columns[v.name]).is_declared
    }
    if len(free) < 2 or dataset.rows < _FEWEST_ROWS:
        return
    is_odd = dataset.complete.copy()
    for column in free.values():
        rows = np.bincount(column.codes + 1, dataset.frequencies)[1:]
        is_lone = rows == 1
        if not 0 < is_lone.sum() <= _MOST_ODD_ROWS <= 1 + (~is_lone).sum():
            return
        is_odd &= is_lone[column.codes]
    for row in np.flatnonzero(is_odd):
        values = {variable: c.levels[c.codes[row]] for variable, c in free.items()}
        found = f"the values {listing(list(map(quoted, values.values())))}"
        yield locate(*next(iter(values.items()))).mistake(
            f"no other row has any of {found}. If this row is a total or a second header, remove "
            "it; if it is data, declare `levels`.",
            private={found: "this row's values"},
        )


def _levels_line(names: Sequence[str]) -> str:
    shown = [yaml_name(shorten(name)) for name in names[:12]] + ["..."] * (len(names) > 12)
    return f"levels: [{', '.join(shown)}]"
