"""Numeric columns: which are measurements, their values, and their levels in the count table."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hypotest.core import limits
from hypotest.core.arrays import Floats, Ints, Mask
from hypotest.core.bins import median_split
from hypotest.core.dataset import MISSING, Column, Dataset
from hypotest.core.dates import day_number, is_iso, spell_date
from hypotest.core.problem import Variable
from hypotest.core.text import quoted
from hypotest.data.cells import as_number, as_number_either_mark, clean
from hypotest.data.dates import date_fault, holds_dates, parse_dates
from hypotest.data.numerals import is_numeral, number_mend, parse_numbers, shown_mark
from hypotest.data.raw import NUMBER, RawColumn, spell

_MOST_WITH_DECIMALS = 20
# A smaller heap, in rows, as a share or against its neighbours, hides too little to matter.
_FEWEST_IN_HEAP, _LEAST_HEAP, _HEAP_RATIO = 5, 0.01, 2
_FRACTION = re.compile(r"-?\d*[.,]\d+")
# As in a postcode.
_ZERO_PADDED = re.compile(r"0\d+")


def is_measured(variable: Variable, raw: RawColumn) -> bool:
    """Whether to read it as numbers or dates: the spec says so, or it has too many to be levels."""
    if variable.cut is not None or variable.type in ("continuous", "date"):
        return True
    if variable.is_categorical:
        return False
    if holds_dates(variable, raw):
        return True
    texts = [] if raw.is_typed else list(map(clean, raw.texts[: limits.SPELLINGS]))
    if raw.is_unordered or any(map(_ZERO_PADDED.fullmatch, texts)):
        return False
    is_plain = {text: as_number_either_mark(text) is not None for text in texts}
    numerals = [text for text in texts if is_plain[text] or is_numeral(text)]
    most = limits.LEVELS if all(map(is_plain.get, numerals)) else limits.DISCRETE_VALUES
    if raw.numbers is not None:
        spelt = map(spell, _some_numbers(raw.numbers, raw.codes == NUMBER))
        numerals += [name for name in spelt if name not in raw.labels]
    others = len(raw.texts) if raw.is_typed else len(texts) - len(numerals)
    is_wide = len(numerals) > most or looks_continuous(numerals, limits.ROWS)
    return is_wide and len(numerals) > others


def are_amounts(names: Sequence[str]) -> bool:
    """Most are numbers, and none is padded as a postcode is."""
    is_padded = any(map(_ZERO_PADDED.fullmatch, names))
    return not is_padded and 2 * sum(map(is_numeral, names)) > len(names)


def looks_continuous(names: Sequence[str], rows: int) -> bool:
    """Nearly every row has its own value, or there are many values with decimals."""
    is_mostly_distinct = len(names) > limits.DISCRETE_VALUES and len(names) >= 0.9 * rows
    return (
        is_mostly_distinct or sum(map(bool, map(_FRACTION.fullmatch, names))) > _MOST_WITH_DECIMALS
    )


def numbers_of(texts: Sequence[str], raw: RawColumn) -> list[float] | None:
    """What the texts of a column with few values spell, if it is plainly one of numbers."""
    if raw.is_typed:
        is_numeric = raw.was_numeric and not raw.labels.keys() >= set(texts)
        return list(map(float, texts)) if is_numeric or not texts else None
    mark = raw.decimal or shown_mark(texts)
    if mark is None or any(map(_ZERO_PADDED.fullmatch, texts)):
        return None
    numbers = [number for text in texts if (number := as_number(text, mark)) is not None]
    return numbers if len(numbers) == len(texts) else None


def read_numbers(
    variable: Variable, raw: RawColumn, texts: Sequence[str], absent: set[str], codes: Sequence[str]
) -> tuple[Column, dict[str, str]]:
    """The column, binned by any `cut`, and what is wrong with each text that is no number or date.

    The texts in `absent` and the values in `codes` are missing.
    """
    is_date = holds_dates(variable, raw)
    present = [text for text in texts if text not in absent]
    coded = [n for n in map(day_number if is_date else as_number, codes) if n is not None]
    # Single precision is compared as such, so that its 0.7 equals a cut at 0.7.
    kind = np.float32 if raw.numbers is not None and raw.numbers.dtype == np.float32 else np.float64
    parsed: list[float | None] | None
    if is_date:
        parsed = parse_dates(variable, [raw.labels.get(text, text) for text in present])
    else:
        plain = raw.numbers[raw.codes == NUMBER] if present and raw.numbers is not None else []
        parsed = parse_numbers(raw, present, has_plain=not np.isin(plain, coded).all())
    if parsed is None:
        raise variable.place.error(
            f"in {quoted(variable.name)} a number such as 1.234 could have a decimal point or a "
            'thousands mark. Set `decimal: "."` or `decimal: ","` under `data`.'
        )
    by_text = dict(zip(present, parsed, strict=True))
    strays = {
        typed: date_fault(variable) if is_date else _number_fault(variable, text)
        for typed, text in zip(raw.texts, texts, strict=True)
        if by_text.get(text, 0) is None
    }
    values = np.array([*map(by_text.get, texts), None, None], kind)[raw.codes]
    if raw.numbers is not None:
        np.copyto(values, raw.numbers, where=raw.codes == NUMBER, casting="unsafe")
    with np.errstate(over="ignore"):
        values[np.isin(values, np.array(coded, kind))] = np.nan
        bins = _bins(values, np.array(variable.cut or (), kind))
    levels, measured = variable.declared_levels or (), values.astype(np.float64, copy=False)
    is_cut = variable.cut is not None
    return Column(levels, bins, is_cut, measured, "date" if is_date else "continuous"), strays


def _number_fault(variable: Variable, text: str) -> str:
    if variable.cut and is_iso(text):
        return "is a date, so `cut` must be dates too. Write it as `cut: [2024-12-31]`."
    why = "so `cut` cannot bin it" if variable.cut else "and the column holds measurements"
    return f"is not a number, {why}. {number_mend(text)}"


def tabulated(variable: Variable, dataset: Dataset) -> Column:
    """Settle whether a column of numbers is continuous, and give it levels where no `cut` does."""
    column = dataset.columns[variable.name]
    if (values := column.values) is None:
        return column
    seen, is_date = _some_numbers(values, ~column.missing), column.type == "date"
    if not variable.is_continuous(has_many_values=len(seen) > limits.DISCRETE_VALUES):
        column = replace(column, type="nominal" if variable.type == "nominal" else "ordinal")
    if column.is_continuous and variable.coarsened is None:
        column = replace(column, heaps=_heaps(values, dataset.frequencies))
    if variable.cut is not None:
        return column
    if len(seen) <= limits.LEVELS:
        names = tuple(map(spell_date if is_date else _shortest, seen))
        if len(set(names)) == len(names) and not looks_continuous(names, dataset.rows):
            return replace(column, levels=names, codes=_bins(values, seen[1:]))
    return median_split(column, dataset)


def _shortest(value: float) -> str:
    with np.errstate(over="ignore"):
        return spell(np.float32(value) if np.float32(value) == value else value)


def _heaps(values: Floats, frequencies: Ints) -> tuple[float, ...]:
    """The highest and the lowest value, if it has far more rows than the next few have each."""
    is_present, heaps = ~np.isnan(values), []
    values, frequencies = values[is_present], frequencies[is_present]
    least = max(_FEWEST_IN_HEAP, _LEAST_HEAP * frequencies.sum())
    for end, inward in ((values.min(), 1), (values.max(), -1)):
        if (rows := frequencies[values == end].sum()) >= least:
            counts = np.bincount(np.unique(values, return_inverse=True)[1], frequencies)[::inward]
            if len(counts) > limits.DISCRETE_VALUES and rows > _HEAP_RATIO * counts[1:4].max():
                heaps.append(float(end))
    return tuple(heaps)


def _bins(values: Floats, edges: Floats) -> np.typing.NDArray[np.int8]:
    bins = np.zeros(len(values), np.int8)
    for edge in edges:
        bins += values >= edge
    bins[np.isnan(values)] = MISSING
    return bins


def _some_numbers(numbers: Floats, is_present: Mask) -> Floats:
    """All the different ones, or enough of them to pass the limit on levels."""
    first = np.unique(numbers[: limits.PREVIEW_ROWS][is_present[: limits.PREVIEW_ROWS]])
    return (
        first if len(first) > limits.LEVELS else np.unique(numbers[is_present])[: limits.SPELLINGS]
    )
