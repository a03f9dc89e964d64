"""Values that are unlikely to mean what they would be taken for. The spec settles each doubt."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from hypotest.core import limits
from hypotest.core.arrays import Ints
from hypotest.core.dataset import Column, Dataset
from hypotest.core.errors import InputError, Mistake, Place
from hypotest.core.problem import FileSource, InlineSource, Missing, Variable
from hypotest.core.text import listing, quoted, shorten, yaml_name
from hypotest.data.cells import as_number_either_mark
from hypotest.data.frequencies import total_level
from hypotest.data.levels import Interpreted, measurement_mistake
from hypotest.data.measurements import are_amounts, looks_continuous
from hypotest.data.missing_codes import suspected_codes
from hypotest.data.odd_rows import Locate, unique_rows
from hypotest.data.part import Part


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
            mistakes += _missing_codes(variable, column, own, dataset.frequencies)
            mistakes += _real_na(variable, column, own) if missing == "unknown" else ()
            mistakes += _totals(variable, column) if source.count not in (None, "none") else ()
    if isinstance(source, FileSource):
        # An odd row may be the cause of all the other doubts.
        mistakes = list(unique_rows(dataset, variables, locate)) or mistakes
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
    is_wide = len(column.levels) > limits.LEVELS
    if (
        column.is_declared
        or (is_wide and variable.type)
        or not (alike := look_alikes(column.levels))
    ):
        return
    found, line = listing(list(map(quoted, alike))), _levels_line(column.levels)
    settings = f"type: nominal, {line}" if column.type == "nominal" else line
    mend = (
        f"If they are several, say it {variable.declaration('type: nominal')}. "
        if is_wide
        else f"List the real ones {variable.declaration(settings)}, leaving out any that is just "
        "another letter case of one. "
    )
    yield locate(variable, alike[-1]).mistake(
        f"{quoted(variable.name)} has {found}, which may be one level or several. {mend}"
        "Other spellings of one level need mending in the data.",
        private={found: "values spelt almost alike", line: "levels: [...]"},
    )


def _measurements(variable: Variable, column: Column, rows: int) -> Iterator[Mistake]:
    is_settled = column.is_declared or variable.type is not None
    is_wide = len(column.levels) > limits.LEVELS and are_amounts(column.levels)
    if not is_settled and (is_wide or looks_continuous(column.levels, rows)):
        cause = (
            f"{quoted(variable.name)} has {len(column.levels):,} different values in {rows:,} rows."
        )
        more = " If they are categories, give it `type: nominal`."
        yield measurement_mistake(variable, cause, more)


def _missing_codes(
    variable: Variable, column: Column, parts: Sequence[Interpreted], frequencies: Ints
) -> Iterator[Mistake]:
    if variable.levels is not None or variable.lists_missing_codes:
        return
    labels = {code: label for part in parts for code, label in part.labels.items()}
    has_text = any(part.has_text for part in parts)
    if not (codes := suspected_codes(column, frequencies, labels, has_text=has_text)):
        return
    found = listing(list(map(quoted, codes)))
    can_list = column.values is None and len(column.levels) <= limits.LEVELS
    line = f"missing_codes: [{', '.join(map(yaml_name, codes))}]"
    yield variable.place.mistake(
        f"{quoted(variable.name)} has {found}, which may stand for a missing value. If so, say it "
        f"{variable.declaration(line)}. If not, give it `missing_codes: []`"
        f"{', or list its `levels`' if can_list else ''}.",
        private={found: "a far-off number or a word", line: "missing_codes: [...]"},
    )


def _real_na(variable: Variable, column: Column, parts: Sequence[Interpreted]) -> Iterator[Mistake]:
    """Among other two-letter codes it may be Namibia, or North America."""
    is_settled = column.is_declared or variable.lists_missing_codes or variable.missing_codes
    are_codes = all(re.fullmatch("[A-Z]{2}", level) for level in column.levels)
    if not is_settled and are_codes and any("NA" in part.markers for part in parts):
        yield variable.place.mistake(
            f"{quoted(variable.name)} has 'NA' among other two-letter codes. If it means missing, "
            f"say it {variable.declaration('missing_codes: [NA]')}. If it is a real value, list "
            "the variable's `levels`."
        )


def _totals(variable: Variable, column: Column) -> Iterator[Mistake]:
    if not column.is_declared and (total := total_level(column.levels)):
        yield variable.place.mistake(
            f"{quoted(total)} in {quoted(variable.name)} looks like a total of other rows. "
            "Remove the totals from the file or, if it is a real value, declare `levels`.",
            private={quoted(total): "a value"},
        )


def _levels_line(names: Sequence[str]) -> str:
    shown = [yaml_name(shorten(name)) for name in names[:12]] + ["..."] * (len(names) > 12)
    return f"levels: [{', '.join(shown)}]"
