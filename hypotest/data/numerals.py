"""Numbers as spreadsheets format them: with thousands marks, a currency or a percent sign."""

import re
from collections.abc import Iterable, Sequence

from hypotest.data.cells import as_number, as_number_either_mark, decimal_mark
from hypotest.data.raw import RawColumn

_WITH_UNIT = re.compile(r"([-+−]?)([$€£¥₹]?) ?([-−]?[\d.][\d.,'’ \u202f]*?)[ \u202f]?([%$€£¥]?)")
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([.,'’ \u202f])(?:\d{2,3}\1)*\d{3}(?:(?!\1)([.,])\d+)?")
_OTHER_MARK = {".": ",", ",": "."}


def is_numeral(text: str) -> bool:
    digits, _ = _split(text)
    return as_number_either_mark(digits) is not None or bool(_GROUPED.fullmatch(digits))


def shown_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark. None if the numbers have marks, and leave a doubt what those are."""
    digits = [_split(text)[0] for text in texts if "." in text or "," in text]
    if proven := _proven_marks(digits):
        return None if proven[1:] else proven[0]
    return decimal_mark(digits) if any(map(as_number_either_mark, digits)) else "."


def parse_numbers(
    raw: RawColumn, texts: Sequence[str], *, has_plain: bool = False
) -> list[float | None] | None:
    """None if the decimal mark is in doubt.

    A unit is passed over only if every number has it. `has_plain` says that some others lack one.
    """
    if (mark := raw.decimal or shown_mark(texts)) is None:
        return None
    parts = [_split(text.strip()) for text in texts]
    is_sure = raw.is_decimal_stated or _proven_marks(digits for digits, _ in parts) == [mark]

    def number(digits: str) -> float | None:
        if (found := _GROUPED.fullmatch(digits)) and found[1] != mark:
            is_grouped = is_sure or found[1] not in _OTHER_MARK
            return as_number(digits.replace(found[1], ""), mark) if is_grouped else None
        return as_number(digits, mark)

    numbers = [(number(digits), unit) for digits, unit in parts]
    units = {unit for value, unit in numbers if value is not None} | ({""} if has_plain else set())
    return [None if unit and len(units) > 1 else value for value, unit in numbers]


def number_mend(text: str) -> str:
    digits, unit = _split(text)
    if (found := _GROUPED.fullmatch(digits)) and (mark := found[1]) in _OTHER_MARK:
        mend = f'If "{mark}" groups thousands, set `decimal: "{_OTHER_MARK[mark]}"` under `data`.'
        if as_number(digits, mark) is None:
            return mend
        return f'{mend} If it is the decimal mark, set `decimal: "{mark}"`.'
    if unit and is_numeral(text):
        return f"Not every number there has the sign {unit}. Write them all alike."
    for mark in _OTHER_MARK:
        if mark in text and as_number(text, mark) is not None:
            return f'If "{mark}" is the decimal mark, set `decimal: "{mark}"` under `data`.'
    return (
        "Write a plain number, with no unit; leave the cell empty; or add the value to "
        "`missing_codes`."
    )


def _split(text: str) -> tuple[str, str]:
    """The signed digits, and any unit."""
    found = _WITH_UNIT.fullmatch(text)
    return (found[1] + found[3], found[2] + found[4]) if found else (text, "")


def _proven_marks(numbers: Iterable[str]) -> list[str]:
    """The decimal marks that follow from cells such as 1,234.5 and 1,234,567."""
    grouped = filter(None, map(_GROUPED.fullmatch, numbers))
    sure = (each[1] for each in grouped if each[2] or each[0].count(each[1]) > 1)
    return sorted({_OTHER_MARK[mark] for mark in sure if mark in _OTHER_MARK})
