"""Recognise a frequency table, which read as plain rows would count each combination once."""

import math
import re
from collections.abc import Collection, Sequence

from hypotest.data.header import Row
from hypotest.data.levels import as_number, clean

_COUNT_NAME = re.compile(
    r"n|cnt|counts?|freq|frequency|len|n_rows|count\(.*\)|count_star\(\)|count of .*", re.I
)
_TOTAL_NAME = re.compile(r"(grand |sub)?total|sum|all|\(all\)", re.I)
_LARGEST_CODE = 4


def count_column(names: Sequence[str], rows: Sequence[Row], taken: Collection[int]) -> int | None:
    """A spare column of amounts, beside columns whose combinations never repeat.

    It needs a count's name, or else to be last while the combinations nearly fill their grid,
    which a sample without repeats hardly ever does.
    """
    columns = list(zip(*(cells for _, cells in rows), strict=True))
    for position, name in enumerate(names):
        is_named = bool(_COUNT_NAME.fullmatch(name))
        if position in taken or len(rows) < 2 or not (is_named or position == len(names) - 1):
            continue
        parsed = [as_number(clean(cell)) for cell in columns[position]]
        amounts = [amount for amount in parsed if amount is not None and amount >= 0]
        # Row numbers and IDs never repeat, so they would make any table look like one.
        keys = [c for i, c in enumerate(columns) if i != position and (i in taken or _repeats(c))]
        if len(amounts) < len(rows) or _repeats(list(zip(*keys, strict=True))) or not keys:
            continue
        fills_grid = len(rows) >= max(4, 0.6 * math.prod(len(set(key)) for key in keys))
        if set(amounts) != {1} and (is_named or (fills_grid and _could_be_counts(amounts))):
            return position
    return None


def _could_be_counts(amounts: list[float]) -> bool:
    """Whole numbers that are neither small codes nor row numbers, or else shares of a whole."""
    if all(amount.is_integer() for amount in amounts):
        counts_up = amounts == [amounts[0] + step for step in range(len(amounts))]
        return max(amounts) > _LARGEST_CODE and not counts_up
    return any(math.isclose(sum(amounts), whole, rel_tol=0.01) for whole in (1, 100))


def _repeats(column: Sequence[object]) -> bool:
    return len(set(column)) < len(column)


def total_level(levels: Sequence[str]) -> str | None:
    """The label that a pivot table gives its margins, whose rows would be counted twice."""
    return next((level for level in levels if _TOTAL_NAME.fullmatch(level)), None)
