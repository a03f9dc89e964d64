"""Columns of dates. Every reader gives a date as text, or as the label of a file's own number."""

import re
from collections.abc import Iterable, Sequence

from hypotest.core import limits
from hypotest.core.dates import day_number, is_iso
from hypotest.core.problem import Variable
from hypotest.core.text import quoted
from hypotest.data.cells import clean, is_missing
from hypotest.data.raw import NUMBER, RawColumn

_WRITTEN = re.compile(
    r"(?:\d\d?([/.-])\d\d?\1\d\d(?:\d\d)?|\d{4}/\d\d?/\d\d?|\d\d?([ -]?)[a-z]{3}\2\d\d(?:\d\d)?)"
    r"(?:[ :]\d.*)?",
    re.ASCII | re.IGNORECASE,
)
_SAMPLED = 100
_DAYS = "%d/%m/%Y %m/%d/%Y %d.%m.%Y %d-%m-%Y %m-%d-%Y %Y/%m/%d %d%b%Y %d-%b-%Y"
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_FORMS = [day + time for day in (*_DAYS.split(), "%d %b %Y") for time in _TIMES]


def looks_like_date(text: str) -> bool:
    return is_iso(text) or bool(_WRITTEN.fullmatch(text))


def usual_forms(texts: Iterable[str]) -> list[str]:
    """Those that fit every date that is not written as in ISO 8601."""
    written = list(filter(_WRITTEN.fullmatch, texts))
    return [f for f in _FORMS if written and all(day_number(t, f) is not None for t in written)]


def holds_dates(variable: Variable, raw: RawColumn) -> bool:
    """The spec says so, or most of its values are dates, and too many to be levels."""
    if variable.has_dates or variable.cut is not None:
        return variable.has_dates
    shown = list(raw.labels.values()) or raw.texts
    texts = [t for t in map(clean, shown[:: len(shown) // _SAMPLED + 1]) if not is_missing(t)]
    fewest = 1 if variable.type == "continuous" else limits.DISCRETE_VALUES + 1
    dates = sum(map(looks_like_date, texts))
    if dates < fewest or 2 * dates <= len(texts):
        return False
    # A spreadsheet may have turned a few numbers into dates.
    return bool(raw.labels or (raw.codes == NUMBER).sum() < (raw.codes >= 0).sum())


def parse_dates(variable: Variable, texts: Sequence[str]) -> list[float | None]:
    form = variable.date_format or _only_form(variable, list(filter(_WRITTEN.fullmatch, texts)))
    return [day_number(text, form) for text in texts]


def date_fault(variable: Variable) -> str:
    if variable.date_format:
        return "does not fit its `date_format`. Mend the cell, or add it to `missing_codes`."
    return (
        "is not a date such as 2024-12-31, and the column holds dates. Mend the cell, add it to "
        '`missing_codes`, or give the variable\'s `date_format`, such as `"%Y%m%d"`.'
    )


def _only_form(variable: Variable, written: Sequence[str]) -> str | None:
    """The one usual form that fits them all, as where some day is past the 12th."""
    if not written:
        return None
    likely, forms = usual_forms(written[:1]), usual_forms(written)
    if len(forms) == 1:
        return forms[0]
    why = "the day or the month could come first" if forms else "no usual form fits them all"
    found, (form, *_) = f"such as {quoted(written[0])}", [*likely, "%d/%m/%y"]
    raise variable.place.error(
        f"{quoted(variable.name)} has dates {found}, and {why}. Give their form "
        f"""{variable.declaration(f'date_format: "{form}"')}, where %d is the day, %m the month, """
        "and %Y or %y the year in four digits or two. If they are codes, give it `type: nominal`.",
        private={found: "not written as 2024-12-31"},
    )
