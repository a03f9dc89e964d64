"""What a cell of untyped text spells: a missing value, a number, or a level's usual name."""

import re
import unicodedata
from collections.abc import Iterable

# `Na` is sodium, and `None` is a common answer, so neither is here.
_MISSING_EXACTLY = {"", "NA", "na", "NaT", "?", ".", "\\N"}
_MISSING_IN_ANY_CASE = {"n/a", "nan", "null", "<na>"}
_SPREADSHEET_ERRORS = {
    "#N/A",
    "#NULL!",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#SPILL!",
    "#CALC!",
}
_WORDS_IN_ANY_CASE = {"yes", "no", "true", "false"}
_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?)", re.I | re.A)
# As Stata and SAS write the reasons why a value is missing.
_LETTERED_MISSING = re.compile(r"\.[a-zA-Z_]")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")


def clean(text: str) -> str:
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ").removeprefix("\ufeff").strip()
    # A quoted cell keeps its quotes when spaces come before it.
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == '"' else text


def is_missing(text: str) -> bool:
    return (
        text in _MISSING_EXACTLY
        or text in _SPREADSHEET_ERRORS
        or text.lower() in _MISSING_IN_ANY_CASE
        or bool(_LETTERED_MISSING.fullmatch(text))
    )


def as_number(text: str, decimal: str = ".") -> float | None:
    if decimal != "." and "." in text:
        return None
    digits = text.replace(decimal, ".").replace("−", "-")
    return float(digits) if _NUMBER.fullmatch(digits) else None


def as_number_either_mark(text: str) -> float | None:
    """For where it does not matter, or is not yet known, whether decimals follow `.` or `,`."""
    return as_number(text.replace(",", "."))


def may_have_thousands_mark(text: str) -> bool:
    return bool(_MAYBE_THOUSANDS.fullmatch(text))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that these numbers show, if they show one and leave no doubt."""
    numbers = [text for text in texts if as_number_either_mark(text) is not None]
    dotted = [text for text in numbers if "." in text]
    if any("," in text for text in numbers):
        return None if dotted else ","
    return None if all(map(may_have_thousands_mark, dotted)) else "."


def common_word(text: str) -> str:
    return text.lower() if text.lower() in _WORDS_IN_ANY_CASE else text


def canonical(text: str) -> str:
    """One spelling for what programs write in several ways: 1 and 1.0, TRUE and true."""
    if re.fullmatch(r"[1-9]e\+(0[5-9]|1[0-5])", text):  # How R writes 100000.
        return str(int(float(text)))
    whole = re.fullmatch(r"(-?(?:0|[1-9][0-9]*))(?:\.0+|,00?)", text)
    return common_word(text) if whole is None else "0" if whole[1] == "-0" else whole[1]
