"""The set R of roots that maximises |union of their sets| / c - |R|.

Branch and bound, capped by work and never by the clock, so the answer is repeatable. Any R gives
a value that a network reaches, so a search that stops early is still right, only less sharp.
Values are held times c: variables covered less c per root.
"""

import math
from collections.abc import Sequence
from functools import reduce
from operator import or_

_WORK = 600_000
_SLACK = 1e-7


def best_roots(
    sets: Sequence[int], c: float, starts: Sequence[Sequence[int]], ceiling: float
) -> tuple[list[int], bool]:
    """The best sets found, beginning from `starts`, and whether none is better.

    `ceiling` is an upper bound on the value, in bits.
    """
    best = max((_tidy(sets, c, start) for start in starts), key=lambda r: _value(c, r))
    if _is_highest(_value(c, best), c, ceiling * c, len(sets)):
        return best, True
    chosen: list[int] = []
    finished = True
    parts = _connected_parts([mask for mask in sets if mask.bit_count() > c])
    for part in parts:
        search = _Search(c, [mask for mask in best if mask in part], _WORK / max(c, 1) / len(parts))
        search.extend(list(part), 0, [])
        chosen += search.best
        finished &= search.work > 0
    return _tidy(sets, c, chosen), finished


def _value(c: float, chosen: Sequence[int]) -> float:
    return reduce(or_, chosen, 0).bit_count() - c * len(chosen)


def _is_highest(value: float, c: float, ceiling: float, roots: int) -> bool:
    """No whole number of variables and roots gives a value between this one and the ceiling."""
    next_up = min(
        math.floor(value + c * r + _SLACK) + 1 - c * r for r in range(min(roots, 200) + 1)
    )
    return next_up > ceiling + _SLACK


def _tidy(sets: Sequence[int], c: float, start: Sequence[int]) -> list[int]:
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


def _connected_parts(sets: Sequence[int]) -> list[dict[int, None]]:
    spans: list[int] = []
    for mask in sets:
        touching = [span for span in spans if span & mask]
        spans = [span for span in spans if not span & mask] + [reduce(or_, touching, mask)]
    return [dict.fromkeys(mask for mask in sets if mask & span) for span in spans]


class _Search:
    def __init__(self, c: float, start: list[int], work: float) -> None:
        self.c, self.best, self.work = c, start, work
        self.best_value = _value(c, start)

    def extend(self, candidates: list[int], covered: int, chosen: list[int]) -> None:
        value = covered.bit_count() - self.c * len(chosen)
        if value > self.best_value + _SLACK:
            self.best, self.best_value = chosen, value
        self.work -= len(candidates) + 10
        free = ~covered
        useful = [mask for mask in candidates if (mask & free).bit_count() > self.c]
        useful.sort(key=lambda mask: -(mask & free).bit_count())
        gains = [(mask & free).bit_count() for mask in useful]
        coverable = (reduce(or_, useful, 0) & free).bit_count()
        for position, mask in enumerate(useful):
            hope = self._most_to_gain(gains[position:], coverable)
            if self.work <= 0 or value + hope <= self.best_value + _SLACK:
                return
            self.extend(useful[position + 1 :], covered | mask, [*chosen, mask])

    def _most_to_gain(self, gains: list[int], coverable: int) -> float:
        """As if the largest sets left did not overlap."""
        total = 0.0
        for gain in gains:
            self.work -= 1
            if (added := min(gain, coverable)) <= self.c:
                break
            total, coverable = total + added - self.c, coverable - added
        return total
