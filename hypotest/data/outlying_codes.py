"""Numbers that look like codes, and that the tail of the other values does not account for."""

import math
import re
from typing import NamedTuple

import numpy as np

from hypotest.core import limits
from hypotest.core.arrays import Floats, Ints
from hypotest.data.raw import spell

# Such as 9, 77, 98, 999.9, -1 and -99.
_CODE = re.compile(r"-[1-9]|-9\d|[789]|-?(?:([6-9])\1+|9+[5-8]|999+\d)(?:\.9+)?|-?9\.9+")
_MOST_CODES, _MANY_VALUES = 6, 20
# A gap stands out if it is this many times the usual one.
_FAR = 3
# The tail is judged on its last rows. Fewer rows in all show none.
_TAIL_ROWS, _FEWEST_ROWS = 10, 30
# An exponential tail leaves a gap with a chance of exp(-surprise).
_SURPRISING = 5
# With a longer scale, a tail seldom ends on a number from -1 to -9.
_SLOW_TAIL = 100
# A heap has this many times the rows of any value near it, and as many more as chance could add.
_HEAP_RATIO, _HEAP_EXCESS, _NEAR = 3, 5, 3


class Tally(NamedTuple):
    """Different values, in order, and how many rows have each."""

    values: Floats
    rows: Floats

    @classmethod
    def of(cls, numbers: Floats, rows: Ints | Floats) -> "Tally":
        is_kept = np.isfinite(numbers) & (rows > 0)
        values, places = np.unique(numbers[is_kept], return_inverse=True)
        return cls(values, np.bincount(places, rows[is_kept]).astype(np.float64))

    def part(self, which: slice) -> "Tally":
        return Tally(self.values[which], self.rows[which])

    def rows_at(self, value: float) -> float:
        return float(self.rows[self.values == value].sum())

    @property
    def tail_scale(self) -> float:
        """How far its last rows lie past the one before them, on average."""
        values, reached = self.values[::-1], self.rows[::-1].cumsum()
        count = min(_TAIL_ROWS, int(reached[-1]) // 10 or 1)
        last = values[reached.searchsorted(np.arange(count + 1), side="right")]
        return float(np.abs(last[:-1] - last[-1]).mean())

    def could_reach(self, gap: float, rows: float) -> bool:
        """Whether its tail could well have `rows` more, that far past its last value."""
        is_shown = self.rows.sum() >= _FEWEST_ROWS
        return bool(is_shown and rows * (gap - 1) < _SURPRISING * self.tail_scale)


_REVERSED = slice(None, None, -1)


def spelt(value: float) -> str:
    """Without the digits that single precision adds."""
    return spell(value if value % 1 == 0 else float(f"{value:.7g}"))


def is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(spelt(value)))


def outlying(tally: Tally) -> list[float]:
    below = _below_zero(tally) or _far_end(tally.part(_REVERSED))
    return sorted({*below, *_far_end(tally.part(slice(len(below), None)))})


def far_dates(tally: Tally) -> list[float]:
    """The first or the last, as 1900-01-01 or 9999-12-31, if further off than the others span."""
    values = tally.values.tolist()
    if len(values) <= limits.DISCRETE_VALUES:
        return []
    span = max(values[-2] - values[1], 30 * 365)
    return [values[end] for end, by in ((0, 1), (-1, -2)) if abs(values[end] - values[by]) > span]


def _below_zero(tally: Tally) -> list[float]:
    """A few negative whole numbers that do not continue a scale which is otherwise positive."""
    count = int(tally.values.searchsorted(0))
    (negative, rows), rest = tally.part(slice(count)), tally.part(slice(count, None))
    if not 0 < count <= _MOST_CODES or len(rest.values) < 2 or (negative % 1).any():
        return []
    is_many, has_fractions = len(rest.values) > _MANY_VALUES, (rest.values % 1).any()
    is_mirrored = np.array_equal(-negative[::-1], rest.values[rest.values > 0])
    if is_mirrored or not (all if is_many else any)(map(is_code, negative)):
        return []
    if has_fractions and not is_many and negative[0] > -9:
        return []
    steps = np.diff(tally.values[: count + 1])
    widest, least = int(steps.argmax()), _FAR if rest.values[0] == 0 else 2
    tail = tally.part(slice(None, widest, -1))
    is_apart = steps[widest] >= least and not tail.could_reach(
        steps[widest], rows[: widest + 1].sum()
    )
    # A tail that thins out slowly, or has fractions, would not stop at just these numbers.
    is_coincidence = is_many and (has_fractions or tail.tail_scale > _SLOW_TAIL)
    at_zero, is_lopsided = rest.rows_at(0), rest.values[-1] >= -4 * negative[0]
    # A tail thins out on its way past zero.
    is_past_floor = negative[0] >= -2 and at_zero >= count * max(15, 0.4 * rest.rows_at(1))
    is_heaped = rows.max() - at_zero >= 2.5 * math.sqrt(rows.max() + at_zero)
    is_odd = is_apart or is_coincidence or (is_lopsided and (is_past_floor or is_heaped))
    return negative.tolist() if is_odd else []


def _far_end(tally: Tally) -> list[float]:
    """The codes at its end that lie much further from the rest than those do from each other."""
    # Among many values, a true outlier beside one that looks like a code is no rarity.
    is_coded = all if len(tally.values) > _MANY_VALUES else any
    found: list[float] = []
    for count in range(1, min(_MOST_CODES + 1, len(tally.values))):
        (last, rows), rest = tally.part(slice(-count, None)), tally.part(slice(-count))
        if not any(map(is_code, last)):
            continue
        # A lone digit is a code only among other whole numbers.
        is_scale = not (rest.values % 1).any()
        coded = [is_code(value) and (is_scale or len(spelt(value)) > 1) for value in last]
        steps, gap = np.abs(np.diff(rest.values)), abs(last[0] - rest.values[-1])
        if len(steps):
            least = _FAR * max(1.0, float(steps[len(steps) // 2 :].max()))
        else:
            # Beside one other value, as in 0 and 9, no gap stands out by itself.
            least = _FAR * 10.0 if all(coded) else np.inf
        # As 9 does after a full scale from 1 to 7.
        is_full = len(steps) >= 5 and steps.max() == 1 and rest.rows.min() >= _HEAP_EXCESS
        skips_one = is_full and gap == 2 and all(coded) and rows.sum() >= _HEAP_EXCESS
        is_far = (gap >= least or skips_one) and not rest.could_reach(gap, rows.sum())
        if is_far and is_coded(coded) and last[0] != -rest.values[0]:
            found = last.tolist()
    return found


def heaped(tally: Tally) -> list[float]:
    """Codes anywhere in a measurement, which far more rows have than any value near them."""
    values, rows = tally
    if len(values) <= _MANY_VALUES:
        return []
    coded = [i for i in np.flatnonzero(rows > _HEAP_EXCESS) if is_code(values[i])]
    others = rows.copy()
    others[[i for i in coded if abs(values[i]) > 9]] = 0
    found = []
    for i in coded:
        near = slice(*values.searchsorted([values[i] - _NEAR, values[i] + _NEAR + 0.5]))
        if near.stop - near.start == 1 and 0 < i < len(values) - 1:
            near = slice(i - 1, i + 2)
        peak = np.delete(others[near], i - near.start).max(initial=1)
        if not 0 < values[i] <= 9 and rows[i] >= _HEAP_RATIO * peak + _HEAP_EXCESS:
            found.append(float(values[i]))
    return found
