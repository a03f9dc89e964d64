"""Dates as numbers: days since the start of 1970, with any time of day as a fraction."""

import re
from datetime import UTC, datetime, timedelta

_EPOCH, _DAY = datetime(1970, 1, 1), timedelta(days=1)
_ISO = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])(-\d\d(?:[ T]\d.*)?)?", re.ASCII)


def is_iso(text: str) -> bool:
    return bool(_ISO.fullmatch(text))


def day_number(text: str, form: str | None = None) -> float | None:
    """Of a date or a month in ISO 8601, or else in the `form` that `strptime` takes."""
    try:
        if found := _ISO.fullmatch(text):
            moment = datetime.fromisoformat(text if found[1] else f"{text}-01")
        elif form:
            moment = datetime.strptime(text, form)
        else:
            return None
    except ValueError:
        return None
    return (moment - (_EPOCH.replace(tzinfo=UTC) if moment.tzinfo else _EPOCH)) / _DAY


def spell_date(days: float) -> str:
    """To the second, and within the years 1 to 9999."""
    ends = ((end.replace(microsecond=0) - _EPOCH) / _DAY for end in (datetime.min, datetime.max))
    seconds = round(sorted([days, *ends])[1] * _DAY.total_seconds())
    return str(_EPOCH + timedelta(seconds=seconds)).removesuffix(" 00:00:00")
