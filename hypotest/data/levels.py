"""Give raw cells their meaning under the spec: a level, a measurement, or a missing value."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from hypotest.core import limits
from hypotest.core.dataset import MISSING, Column
from hypotest.core.errors import InputError, Mistake
from hypotest.core.problem import Variable
from hypotest.core.text import listing, quoted, yaml_name
from hypotest.data.cells import (
    as_number,
    as_number_either_mark,
    canonical,
    clean,
    common_word,
    decimal_mark,
    is_missing,
)
from hypotest.data.raw import NUMBER, RawColumn


@dataclass
class Interpreted:
    """One source's part of a column.

    `strays` maps each raw text that fits no level to what is wrong with it. `has_text` says that
    the cells were untyped, and `markers` are those that spelt a missing value. `labels` has each
    code of a labelled column that was not taken for missing, with its label if it has one.
    """

    column: Column
    strays: dict[str, str] = field(default_factory=dict)
    has_text: bool = False
    labels: dict[str, str] = field(default_factory=dict)
    markers: set[str] = field(default_factory=set)


def interpret(variable: Variable, raw: RawColumn) -> Interpreted:
    """A categorical variable needs `raw.as_categories()`."""
    if len(raw.texts) > limits.SPELLINGS and variable.cut is None:
        raise InputError([too_many_levels(variable, raw.texts[:: len(raw.texts) // 100])])
    texts = list(raw.texts if raw.is_typed else map(clean, raw.texts))
    markers = set() if raw.is_typed else _markers(texts)
    absent = markers | {t for t in texts if _is_missing_code(variable, t, raw.labels.get(t, t))}
    if variable.cut is not None:
        found = _measured(variable, raw, texts, absent)
    elif variable.levels is not None:
        found = _declared(variable.levels, raw, texts, absent)
    else:
        found = _seen(variable, raw, texts, absent)
    if raw.labels and found.column.values is not None:
        seen = np.unique(found.column.values)
        found.labels = {c: label for c, label in raw.labels.items() if as_number(c) in seen}
    elif raw.labels:
        found.labels = {text: raw.labels.get(text, text) for text in texts if text not in absent}
    found.has_text = not raw.is_typed
    found.markers = markers - {"", *(variable.levels or ())}
    return found


def join(variable: Variable, parts: Sequence[Column]) -> Column:
    """The parts in turn, under the levels of all of them."""
    levels = variable.declared_levels or _ordered(variable, (n for p in parts for n in p.levels))
    codes = [np.array([*map(levels.index, p.levels), MISSING], np.int8)[p.codes] for p in parts]
    values = [part.values for part in parts if part.values is not None]
    return Column(
        levels,
        np.concatenate(codes),
        variable.declared_levels is not None,
        np.concatenate(values) if len(values) > 1 else next(iter(values), None),
    )


def too_many_levels(variable: Variable, names: Iterable[str]) -> Mistake:
    cause = f"{quoted(variable.name)} has more values than the limit of {limits.LEVELS} levels."
    return measurement_mistake(variable, names, cause)


def measurement_mistake(
    variable: Variable, names: Iterable[str], cause: str, more: str = ""
) -> Mistake:
    numbers = sorted(n for name in names if (n := as_number_either_mark(name)) is not None)
    cut = f"cut: [{numbers[len(numbers) // 2] if numbers else 10:.3g}]"
    return variable.place.mistake(
        f"{cause} If it is a measurement, bin it {declaration(variable, cut)}. "
        f"If it is an ID, leave it out.{more}",
        private={cut: "cut: [NUMBER]"},
    )


def declaration(variable: Variable, settings: str) -> str:
    """Where and how to give a variable these settings."""
    line = f"under `observed`, as `{yaml_name(variable.name)}: {{{settings}}}`"
    if variable.is_listed:
        return line
    return f"{line} (`hypotest init DATAFILE --dag GRAPHFILE` writes that section)"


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


def _ordered(variable: Variable, names: Iterable[str]) -> tuple[str, ...]:
    if len(distinct := set(names)) > limits.LEVELS:
        raise InputError([too_many_levels(variable, distinct)])

    def numbers_first(name: str) -> tuple[bool, float, str]:
        number = as_number_either_mark(name)
        return number is None, number or 0.0, name

    return tuple(sorted(distinct, key=numbers_first))


def _coded(
    levels: tuple[str, ...], by_text: list[int], raw: RawColumn, null: int = MISSING
) -> Column:
    return Column(levels, np.array([*by_text, null], np.int8)[raw.codes])


def _seen(variable: Variable, raw: RawColumn, texts: list[str], absent: set[str]) -> Interpreted:
    present = [text for text in texts if text not in absent]
    names = _typed_names(present, raw) if raw.is_typed else {t: canonical(t) for t in present}
    levels = _ordered(variable, names.values())
    column = _coded(levels, [levels.index(names[t]) if t in names else MISSING for t in texts], raw)
    return Interpreted(column)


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


def _measured(
    variable: Variable, raw: RawColumn, texts: list[str], absent: set[str]
) -> Interpreted:
    mark = raw.decimal or _shown_mark(variable, texts)
    parsed = [None if text in absent else as_number(text.strip(), mark) for text in texts]
    strays = {
        typed: f"is not a number, so `cut` cannot bin it. {_number_mend(text)}"
        for typed, text, number in zip(raw.texts, texts, parsed, strict=True)
        if number is None and text not in absent
    }
    # Single precision is compared as such, so that its 0.7 equals a cut at 0.7.
    kind = np.float32 if raw.numbers is not None and raw.numbers.dtype == np.float32 else np.float64
    values = np.array([*parsed, None, None], kind)[raw.codes]
    if raw.numbers is not None:
        np.copyto(values, raw.numbers, where=raw.codes == NUMBER, casting="unsafe")
    coded = [code for code, label in raw.labels.items() if _is_missing_code(variable, code, label)]
    numeric = [
        n
        for code in (*(variable.missing_codes or ()), *coded)
        if (n := as_number(code)) is not None
    ]
    with np.errstate(over="ignore"):
        values[np.isin(values, np.array(numeric, kind))] = np.nan
        edges = np.array(variable.cut, kind)
    bins = np.zeros(len(values), np.int8)
    for edge in edges:
        bins += values >= edge
    bins[np.isnan(values)] = MISSING
    measured = values.astype(np.float64, copy=False)
    return Interpreted(Column(variable.declared_levels or (), bins, True, measured), strays=strays)


def _shown_mark(variable: Variable, texts: Sequence[str]) -> str:
    has_marks = any(("." in t or "," in t) and as_number_either_mark(t) for t in texts)
    if (mark := decimal_mark(texts)) or not has_marks:
        return mark or "."
    raise variable.place.error(
        f"in {quoted(variable.name)} a number such as 1.234 could have a decimal point or a "
        'thousands mark. Set `decimal: "."` or `decimal: ","` under `data`, and save the '
        "numbers without thousands marks."
    )


def _number_mend(text: str) -> str:
    for mark in ",.":
        if mark in text and as_number(text, mark) is not None:
            return (
                f'If "{mark}" groups thousands, remove it from the file. '
                f'If it is the decimal mark, set `decimal: "{mark}"` under `data`.'
            )
    return (
        "Write a plain number, with no unit or thousands mark; leave the cell empty; "
        "or add the value to `missing_codes`."
    )
