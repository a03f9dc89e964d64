"""Decide which level each distinct cell text stands for."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from hypotest.core import limits
from hypotest.core.errors import InputError, Mistake
from hypotest.core.problem import Variable
from hypotest.core.text import listing, quoted, shorten, yaml_name

MISSING = -1
# `Na` is sodium, and `None` is a common answer, so neither is here.
_MISSING_EXACTLY = {"", "NA", "na", "NaT", "?", ".", "\\N"}
_MISSING_IN_ANY_CASE = {"n/a", "nan", "null", "<na>"}
_SPREADSHEET_ERRORS = {"#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"}
_WORDS_IN_ANY_CASE = {"yes", "no", "true", "false"}
_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?)", re.I | re.A)


@dataclass
class Levels:
    """`codes[i]` indexes `names` for the i-th text. `strays` maps a text to its fault."""

    names: tuple[str, ...] = ()
    codes: list[int] = field(default_factory=list)
    strays: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Binned:
    """A cell of a `cut` column that the reader has already put in its bin."""

    index: int


Cell = str | Binned


def clean(text: str) -> str:
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ").removeprefix("\ufeff").strip()
    # A quoted cell keeps its quotes when spaces come before it.
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == '"' else text


def is_missing(text: str) -> bool:
    return (
        text in _MISSING_EXACTLY
        or text in _SPREADSHEET_ERRORS
        or text.lower() in _MISSING_IN_ANY_CASE
    )


def as_number(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) else None


def canonical(text: str) -> str:
    """One spelling for what programs write in several ways: 1 and 1.0, TRUE and true."""
    if text.lower() in _WORDS_IN_ANY_CASE:
        return text.lower()
    if re.fullmatch(r"[1-9]e\+(0[5-9]|1[0-5])", text):  # How R writes 100000.
        return str(int(float(text)))
    whole = re.fullmatch(r"(-?(?:0|[1-9][0-9]*))(?:\.0+|,00?)", text)
    return text if whole is None else "0" if whole[1] == "-0" else whole[1]


def resolve(variable: Variable, cells: Sequence[Cell]) -> Levels:
    """Raises InputError where the fault is the column's, and not one cell's."""
    if variable.cut is not None:
        return _binned(variable, cells)
    texts = [clean(str(cell)) for cell in cells]
    if variable.levels is not None:
        return _declared(variable, variable.levels, texts)
    names = seen_levels(variable, texts)
    position = {name: index for index, name in enumerate(names)}
    levels = Levels(names, [MISSING if is_missing(t) else position[canonical(t)] for t in texts])
    if alike := look_alikes(names):
        levels.strays[next(t for t in texts if canonical(t) == alike[-1])] = (
            f"{quoted(variable.name)} has {listing([quoted(name) for name in alike])}, which may "
            f"be one level or several. List the real ones under `observed`, as "
            f"`{_declaration(variable, names)}`, leaving out any that is just another "
            "letter case of one. Other spellings of one level need mending in the data."
        )
    return levels


def seen_levels(variable: Variable, texts: Iterable[str]) -> tuple[str, ...]:
    names = {canonical(text) for text in texts if not is_missing(text)}
    if len(names) > limits.LEVELS:
        raise InputError([too_many_levels(variable, names)])
    return tuple(sorted(names, key=_natural_order))


def too_many_levels(variable: Variable, names: Iterable[str]) -> Mistake:
    return variable.place.mistake(
        f"{quoted(variable.name)} has more values than the limit of {limits.LEVELS} levels. "
        + binning_mend(variable, names)
    )


def binning_mend(variable: Variable, names: Iterable[str]) -> str:
    numbers = sorted(n for name in names if (n := as_number(name.replace(",", "."))) is not None)
    example = f"{numbers[len(numbers) // 2]:.3g}" if numbers else "10"
    return (
        f"If it is a measurement, bin it under `observed`, as "
        f"`{yaml_name(variable.name)}: {{cut: [{example}]}}`. If it is an ID, leave it out."
    )


def looks_continuous(names: Sequence[str], rows: int) -> bool:
    """Nearly every row has its own value, or there are many values with decimals."""
    fractional = sum(bool(re.fullmatch(r"-?\d*[.,]\d+", name)) for name in names)
    return (len(names) > 12 and len(names) >= 0.9 * rows) or fractional > 20


def look_alikes(names: Sequence[str]) -> list[str]:
    """The first group of levels that differ only in case, spacing or the spelling of a number."""
    groups: dict[str | float, list[str]] = {}
    for name in names:
        number = as_number(name.replace(",", "."))
        key = " ".join(name.casefold().split()) if number is None else number
        groups.setdefault({"true": 1.0, "false": 0.0}.get(name, key), []).append(name)
    return next((group for group in groups.values() if len(group) > 1), [])


def _natural_order(name: str) -> tuple[bool, float, str]:
    number = as_number(name.replace(",", "."))
    return number is None, number or 0.0, name


def _declaration(variable: Variable, names: Sequence[str]) -> str:
    shown = [yaml_name(shorten(name)) for name in names[:12]] + ["..."] * (len(names) > 12)
    return f"{yaml_name(variable.name)}: {{levels: [{', '.join(shown)}]}}"


def _declared(variable: Variable, names: tuple[str, ...], texts: Sequence[str]) -> Levels:
    levels = Levels(names)
    for text in texts:
        matches = (
            [i for i, name in enumerate(names) if name == text]
            or [i for i, name in enumerate(names) if canonical(name) == canonical(text)]
            or [i for i, name in enumerate(names) if name.casefold() == text.casefold()]
        )
        # `NA` is missing even where `Na` is a level.
        is_absent = is_missing(text) and not any(is_missing(names[i]) for i in matches)
        is_level = len(matches) == 1 and (text in names or not is_absent)
        levels.codes.append(matches[0] if is_level else MISSING)
        if not is_level and not is_absent:
            known = listing([quoted(names[i]) for i in matches or range(len(names))], last="or")
            relation = f"could be {known}" if matches else f"is not one of its levels ({known})"
            levels.strays[text] = (
                f"{quoted(text)} in {quoted(variable.name)} {relation}. "
                "Mend the cell, or add the value to `levels`."
            )
    return levels


def _binned(variable: Variable, cells: Sequence[Cell]) -> Levels:
    levels = Levels(variable.declared_levels or ())
    for cell in cells:
        if isinstance(cell, Binned):
            levels.codes.append(cell.index)
        else:
            text = clean(cell)
            levels.codes.append(MISSING)
            if not is_missing(text):
                levels.strays[text] = (
                    f"{quoted(text)} in {quoted(variable.name)} is not a number, so `cut` cannot "
                    f"bin it. {_number_mend(text)}"
                )
    return levels


def _number_mend(text: str) -> str:
    if found := re.fullmatch(r"[-+]?\d*([,.])\d+", text):
        return (
            f'If "{found[1]}" groups thousands, remove it from the file. '
            f'If it is the decimal mark, set `decimal: "{found[1]}"` under `data`.'
        )
    return "Write a plain number, with no unit or thousands mark, or leave the cell empty."
