"""Recognise a frequency table, which read as plain rows would count each combination once."""

import re
from collections.abc import Collection, Sequence

from hypotest.data.header import Row
from hypotest.data.levels import canonical, clean

_COUNT_NAME = re.compile(r"n|cnt|counts?|freq|frequency|count\(.*\)|count_star\(\)|len", re.I)
_TOTAL_NAME = re.compile(r"(grand |sub)?total|sum|all|\(all\)", re.I)


def count_column(names: Sequence[str], rows: Sequence[Row], taken: Collection[int]) -> int | None:
    """A column of whole numbers with a count's name, beside columns that never repeat together."""
    columns = list(zip(*(cells for _, cells in rows), strict=True))
    for position, name in enumerate(names):
        if position in taken or len(rows) < 2 or not _COUNT_NAME.fullmatch(name):
            continue
        counts = {canonical(clean(cell)) for cell in columns[position]}
        # Row numbers and IDs never repeat, so they would make any table look like one.
        keys = [c for i, c in enumerate(columns) if i != position and (i in taken or _repeats(c))]
        is_whole = all(re.fullmatch(r"\d+(\.?\d*e\+?\d+)?", count) for count in counts)
        if is_whole and counts != {"1"} and len(set(zip(*keys, strict=True))) == len(rows):
            return position
    return None


def _repeats(column: Sequence[str]) -> bool:
    return len(set(column)) < len(column)


def total_level(levels: Sequence[str]) -> str | None:
    """The label that a pivot table gives its margins, whose rows would be counted twice."""
    return next((level for level in levels if _TOTAL_NAME.fullmatch(level)), None)
