"""Times as whole steps: days, working days, weeks, months, quarters, years or plain numbers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.core.problem import Variable
from hypotest.core.text import counted
from hypotest.core.timeline import Timeline
from hypotest.data.levels import Interpreted, interpret
from hypotest.data.raw import RawColumn

_PERIOD = re.compile(
    r"(\d{4})[- ]?(?:q([1-4])|w(\d\d?)|m(\d\d?))|q([1-4])[- /](\d{4})", re.I | re.A
)
# As a share of a step. A change of the clocks moves a day by 4%.
_JITTER = 0.05
# At least this share of the rows follow another by one step. The rest come after gaps.
_LEAST_UNBROKEN = 0.25
_IN_DAYS = {"year": 365.25, "quarter": 91.3, "month": 30.44, "week": 7, "day": 1}
_IN_DAYS |= {"hour": 1 / 24, "minute": 1 / 1440, "second": 1 / 86400}


class Times(NamedTuple):
    """Dates are in days."""

    name: str
    values: Floats
    are_dates: bool


def as_date(text: str) -> str:
    """A period such as 2024Q3 or 2024-W05 becomes its first day."""
    if found := _PERIOD.fullmatch(text.strip()):
        year, quarter = int(found[1] or found[6]), found[2] or found[5]
        with suppress(ValueError):
            if found[3]:
                return str(date.fromisocalendar(year, int(found[3]), 1))
            return str(date(year, 3 * int(quarter) - 2 if quarter else int(found[4]), 1))
    return text


def read_times(variable: Variable, raw: RawColumn) -> Interpreted:
    """Of `variable`, only the name and the ways to read a date or a gap apply."""
    plain = replace(variable, type="continuous", levels=None, cut=None)
    return interpret(plain, replace(raw, texts=list(map(as_date, raw.texts))), as_numbers=True)


def timeline_of(columns: Sequence[Times], unit: str | None, units: Ints) -> Timeline:
    """Of several columns, such as year and month, each counts within the one before."""
    names, times = tuple(each.name for each in columns), joined(columns)
    order = np.lexsort((times.values, units))
    is_first = np.diff(units[order], prepend=-1) != 0
    for scale, values in _scales(times):
        intervals = np.diff(values[order], prepend=0)[~is_first]
        if not (intervals > 0).any():
            continue
        step = float(np.quantile(intervals[intervals > 0], _LEAST_UNBROKEN, method="lower"))
        counts = np.rint(intervals / step)
        if ((counts > 0) == (intervals > 0)).all() and _are_whole(intervals / step):
            moves = np.zeros(len(order))
            moves[~is_first] = counts
            since, starts = moves.cumsum(), np.flatnonzero(is_first)
            offsets = np.rint((values[order][starts] - values.min()) / step) - since[starts]
            steps = np.empty(len(order), np.int64)
            steps[order] = since + offsets[is_first.cumsum() - 1]
            return Timeline(names, unit, steps, units, _in_words(step, scale))
    return Timeline(names, unit, np.unique(times.values, return_inverse=True)[1], units, None)


def joined(columns: Sequence[Times]) -> Times:
    if not columns[1:]:
        return columns[0]
    values = np.zeros(len(columns[0].values))
    for each in columns:
        seen, ranks = np.unique(each.values, return_inverse=True)
        values = values * len(seen) + ranks
    return Times(columns[-1].name, values, False)


def _are_whole(counts: Floats) -> bool:
    return bool(counts.max() < 2**31 and np.abs(counts - np.rint(counts)).max() <= _JITTER)


def _scales(times: Times) -> Iterator[tuple[str | None, Floats]]:
    if not times.are_dates:
        yield None, times.values
        return
    days = np.floor(times.values).astype("datetime64[D]")
    is_daily = len(np.unique(days)) == len(seen := np.unique(times.values))
    if is_daily and np.is_busday(days).all() and np.diff(seen).min(initial=2) < 2:
        yield "working day", np.busday_count(days.min(), days).astype(np.float64)
    yield "day", times.values
    if len(np.unique(months := days.astype("datetime64[M]"))) == len(seen):
        yield "month", months.astype(np.float64)


def _in_words(step: float, scale: str | None) -> str:
    if scale not in _IN_DAYS:
        return counted(round(step), scale) if scale else f"{step:.3g}"
    days = step * _IN_DAYS[scale]
    for name, length in _IN_DAYS.items():
        if (count := round(days / length)) and abs(days / length - count) < 0.02:
            return counted(count, name)
    return f"{days * 86400:.3g} seconds"
