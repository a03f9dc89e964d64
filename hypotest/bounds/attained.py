"""The set R of roots that maximises |union of their sets| / c - |R|.

A local search settles most graphs, and HiGHS takes the rest as an integer program. It is capped
by nodes and never by the clock, so the answer is repeatable. Any R gives a value that a network
reaches, so a search that stops early is still right, only less sharp.
Values are held times c: variables covered less c per root.
"""

import math
from collections.abc import Sequence
from functools import reduce
from operator import or_

import numpy as np

from hypotest.bounds import programs

# On a larger program the first node alone takes seconds, so only the starts' sets are offered.
_MOST_ENTRIES = 600
_SLACK = 1e-7


def best_roots(
    sets: Sequence[int], c: float, starts: Sequence[Sequence[int]], ceiling: float
) -> tuple[list[int], bool]:
    """The best sets found, beginning from `starts`, and whether none is better.

    `ceiling` is an upper bound on the value, in bits.
    """
    best = max((_local_optimum(sets, c, start) for start in starts), key=lambda r: _value(c, r))
    if _is_highest(_value(c, best), c, ceiling * c, len(sets)):
        return best, True
    candidates = [mask for mask in sets if mask.bit_count() > c]
    is_whole = sum(mask.bit_count() for mask in candidates) <= _MOST_ENTRIES
    if not is_whole:
        candidates = sorted({*best, *(mask for start in starts for mask in start)})
    chosen, is_optimal = _integer_program(candidates, c)
    if _value(c, chosen) > _value(c, best) + _SLACK:
        best = _local_optimum(sets, c, chosen)
    return best, is_whole and is_optimal


def _value(c: float, chosen: Sequence[int]) -> float:
    return reduce(or_, chosen, 0).bit_count() - c * len(chosen)


def _is_highest(value: float, c: float, ceiling: float, roots: int) -> bool:
    """No whole number of variables and roots gives a value between this one and the ceiling."""
    next_up = min(
        math.floor(value + c * r + _SLACK) + 1 - c * r for r in range(min(roots, 200) + 1)
    )
    return next_up > ceiling + _SLACK


def _local_optimum(sets: Sequence[int], c: float, start: Sequence[int]) -> list[int]:
    """Drop roots that cost more than they add, then add those that pay, ties included."""
    chosen = list(start)
    candidates = [mask for mask in sets if mask.bit_count() >= c]
    while True:
        once = twice = 0
        for mask in chosen:
            once, twice = once | mask, twice | (once & mask)
        own = [(mask & ~twice).bit_count() for mask in chosen]
        if own and min(own) < c:
            del chosen[own.index(min(own))]
            continue
        gains = [(mask & ~once).bit_count() for mask in candidates]
        if not gains or max(gains) < c:
            return chosen
        chosen.append(candidates[gains.index(max(gains))])


def _integer_program(sets: Sequence[int], c: float) -> tuple[list[int], bool]:
    """One unknown for each root, then one for each variable, which counts only if it is covered."""
    width = reduce(or_, sets).bit_length()
    covers = np.array([[mask >> i & 1 for mask in sets] for i in range(width)], np.float64)
    gains, matrix = (
        np.r_[np.full(len(sets), -c), np.ones(width)],
        np.hstack([-covers, np.eye(width)]),
    )
    if (solved := programs.maximum(gains, matrix, 0.0, 1.0, integers=len(sets))) is None:
        return [], False
    return [
        mask for mask, x in zip(sets, solved.values, strict=False) if x > 0.5
    ], solved.is_optimal
