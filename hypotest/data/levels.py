"""Give raw cells their meaning under the spec: a level, a measurement, or a missing value."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hypotest.core import limits
from hypotest.core.arrays import Floats
from hypotest.core.dataset import MISSING, Column, recoded
from hypotest.core.dates import day_number
from hypotest.core.errors import InputError, Mistake
from hypotest.core.problem import Variable, VariableType
from hypotest.core.text import listing, quoted
from hypotest.data.cells import (
    as_number,
    as_number_either_mark,
    canonical,
    clean,
    common_word,
    is_missing,
)
from hypotest.data.dates import holds_dates
from hypotest.data.measurements import numbers_of, read_numbers
from hypotest.data.order import by_name, ordered_levels
from hypotest.data.raw import RawColumn


@dataclass
class Interpreted:
    """One source's part of a column.

    `strays` maps each raw text that fits no level to what is wrong with it. `has_text` says that
    the cells were untyped, and `markers` are those that spelt a missing value. `labels` has each
    code of a labelled column that was not taken for missing, with its label if it has one.
    `numbers` has the value of each level, where all are numbers or dates and so may be
    measurements. `ranks` and `is_unordered` are what the source says of the levels' order.
    """

    column: Column
    strays: dict[str, str] = field(default_factory=dict)
    has_text: bool = False
    labels: dict[str, str] = field(default_factory=dict)
    markers: set[str] = field(default_factory=set)
    numbers: list[float] | None = None
    ranks: dict[str, float] = field(default_factory=dict)
    is_unordered: bool = False

    @property
    def values(self) -> Floats:
        """Each row's number, where there are any."""
        if self.column.values is not None:
            return self.column.values
        return np.array([*(self.numbers or ()), np.nan]).take(self.column.codes)


def interpret(variable: Variable, raw: RawColumn, *, as_numbers: bool) -> Interpreted:
    """Unless `as_numbers`, it needs `raw.as_categories()`."""
    if len(raw.texts) > _most_spellings(variable) and not as_numbers:
        raise InputError([too_many_levels(variable)])
    if as_numbers and holds_dates(variable, raw):
        raw = raw.as_categories()
    texts = list(raw.texts if raw.is_typed else map(clean, raw.texts))
    markers = set() if raw.is_typed else _markers(texts)
    absent = markers | {t for t in texts if _is_missing_code(variable, t, raw.labels.get(t, t))}
    if as_numbers:
        coded = [c for c, label in raw.labels.items() if _is_missing_code(variable, c, label)]
        codes = [*variable.missing_codes, *coded]
        found = Interpreted(*read_numbers(variable, raw, texts, absent, codes))
    elif variable.levels is not None:
        found = _declared(variable.levels, raw, texts, absent)
    else:
        found = _seen(variable, raw, texts, absent)
    if raw.labels and found.column.type == "continuous":
        seen = set(np.unique(found.values).tolist())
        found.labels = {c: label for c, label in raw.labels.items() if as_number(c) in seen}
    elif raw.labels and found.column.type != "date":
        found.labels = {text: raw.labels.get(text, text) for text in texts if text not in absent}
    found.has_text = not raw.is_typed
    found.markers = markers - {"", *(variable.levels or ())}
    return found


def join(variable: Variable, parts: Sequence[Interpreted]) -> Column:
    """The parts in turn, under the levels of all of them. A measurement has only those of `cut`."""
    columns = [part.column for part in parts]
    numbers = {number for part in parts for number in part.numbers or ()}
    are_dates = {c.type == "date" for c in columns if not c.missing.all()} if parts[1:] else set()
    is_numeric = all(p.numbers is not None or p.column.values is not None for p in parts)
    is_numeric &= len(are_dates) < 2
    is_measured = any(column.values is not None for column in columns)
    if is_measured and not is_numeric:
        raise variable.place.error(
            f"{quoted(variable.name)} holds measurements in one file and other values in another. "
            f"To find the cell, say it {variable.declaration('type: continuous')}, or `date`."
        )
    if is_numeric and (is_measured or len(numbers) > limits.DISCRETE_VALUES):
        values, codes = [part.values for part in parts], [column.codes for column in columns]
        levels, is_date = variable.declared_levels or (), any(c.type == "date" for c in columns)
        joined = np.concatenate(values) if parts[1:] else values[0]
        kind: VariableType = "date" if is_date else "continuous"
        return Column(levels, np.concatenate(codes), bool(levels), joined, kind)
    names = {name for column in columns for name in column.levels}
    if len(names) > (limits.LEVELS if variable.type == "ordinal" else _most_spellings(variable)):
        raise InputError([too_many_levels(variable)])
    ranks = {name: rank for part in reversed(parts) for name, rank in part.ranks.items()}
    is_unordered = any(part.is_unordered for part in parts)
    levels, kind = ordered_levels(variable, names, ranks, is_unordered=is_unordered)
    code_of = {level: code for code, level in enumerate(levels)}
    own = [recoded(column.codes, [code_of[name] for name in column.levels]) for column in columns]
    is_declared = variable.levels is not None
    return Column(levels, np.concatenate(own) if own[1:] else own[0], is_declared, type=kind)


def pooled(column: Column) -> Column:
    """With one level in the count table, if it has too many.

    Any other way to merge them would rest on their names, or on chance.
    """
    if len(column.levels) <= limits.LEVELS:
        return column
    if len((column := column.on_seen_levels).levels) <= limits.LEVELS:
        return replace(column, is_declared=False)
    values = np.where(column.missing, np.nan, column.codes)
    return Column.of_values(values, "nominal", pooled=len(column.levels))


def too_many_levels(variable: Variable) -> Mistake:
    name = quoted(variable.name)
    if variable.type == "nominal" or variable.type == "ordinal":
        most = limits.LEVELS if variable.type == "ordinal" else limits.NOMINAL_LEVELS
        cause = f"{name} has more values than the limit of {most:,} {variable.type} levels."
        return measurement_mistake(variable, cause)
    cause = f"{name} has more values than the default limit of {limits.SPELLINGS:,} levels."
    return measurement_mistake(variable, cause, " If they are categories, give it `type: nominal`.")


def measurement_mistake(variable: Variable, cause: str, more: str = "") -> Mistake:
    return variable.place.mistake(
        f"{cause} If it is a measurement, say so {variable.declaration('type: continuous')}. "
        f"If it is an ID, leave it out.{more}"
    )


def _most_spellings(variable: Variable) -> int:
    return limits.NOMINAL_LEVELS if variable.type == "nominal" else limits.SPELLINGS


def _markers(texts: Sequence[str]) -> set[str]:
    """A star means missing only among numbers."""
    markers = set(filter(is_missing, texts))
    others = (text for text in texts if text not in markers and text != "*")
    if "*" in texts and all(as_number_either_mark(text) is not None for text in others):
        markers.add("*")
    return markers


def _is_missing_code(variable: Variable, text: str, label: str) -> bool:
    if not variable.missing_codes:
        return False
    number, words = as_number_either_mark(text), {text.casefold(), label.casefold()}
    return any(
        code.casefold() in words or (number is not None and as_number(code) == number)
        for code in variable.missing_codes
    )


def _coded(
    levels: tuple[str, ...], by_text: list[int], raw: RawColumn, null: int = MISSING
) -> Column:
    return Column(levels, recoded(raw.codes, by_text, null))


def _seen(variable: Variable, raw: RawColumn, texts: list[str], absent: set[str]) -> Interpreted:
    present = [text for text in texts if text not in absent]
    names = _typed_names(present, raw) if raw.is_typed else {t: canonical(t) for t in present}
    code_of = {level: code for code, level in enumerate(by_name(names.values()))}
    column = _coded(
        tuple(code_of), [code_of[names[t]] if t in names else MISSING for t in texts], raw
    )
    ranks = {names[text]: rank for text, rank in raw.ranks.items() if text in names}
    found = Interpreted(column, ranks=ranks, is_unordered=raw.is_unordered)
    days = [day for day in map(day_number, code_of) if day is not None]
    if variable.is_categorical:
        return found
    if 0 < len(days) == len(code_of):
        return replace(found, column=replace(column, type="date"), numbers=days)
    if raw.is_unordered or (numbers := numbers_of(present, raw)) is None:
        return found
    by_level = {names[text]: number for text, number in zip(present, numbers, strict=True)}
    return replace(found, numbers=[by_level[level] for level in code_of])


def _typed_names(texts: Sequence[str], raw: RawColumn) -> dict[str, str]:
    """Different values stay different levels, even where their labels are the same."""
    names = {text: common_word(raw.labels.get(text, text)) for text in texts}
    uses = Counter(names.values())
    return {
        text: name
        if uses[name] == 1
        else f"{raw.labels[text]} ({text})"
        if text in raw.labels
        else text
        for text, name in names.items()
    }


def _declared(
    levels: tuple[str, ...], raw: RawColumn, texts: list[str], absent: set[str]
) -> Interpreted:
    codes, strays = [], {}
    for typed, text in zip(raw.texts, texts, strict=True):
        label = raw.labels.get(text, text)
        matches = _matches(levels, label) or _matches(levels, text)
        # `NA` is missing even where `Na` is a level.
        is_absent = text in absent and not any(is_missing(levels[i]) for i in matches)
        is_level = len(matches) == 1 and (label in levels or text in levels or not is_absent)
        codes.append(matches[0] if is_level else MISSING)
        if not is_level and not is_absent:
            known = listing([quoted(levels[i]) for i in matches or range(len(levels))], last="or")
            relation = f"could be {known}" if matches else f"is not one of its levels ({known})"
            strays[typed] = (
                f"{relation}. Mend the cell, or add the value to `levels` or `missing_codes`."
            )
    null = levels.index("") if "" in levels else MISSING
    return Interpreted(_coded(levels, codes, raw, null), strays=strays)


def _matches(levels: Sequence[str], text: str) -> list[int]:
    for form in (str, canonical, str.casefold):
        if found := [i for i, name in enumerate(levels) if form(name) == form(text)]:
            return found
    return []
