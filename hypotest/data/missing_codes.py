"""Values that may stand for a missing answer. Only the user can say whether they do."""

import re

import numpy as np

from hypotest.core.counts import Floats
from hypotest.core.dataset import Column
from hypotest.data.cells import as_number
from hypotest.data.raw import spell

_WORDS = re.compile(
    r"(?:[\d-]+[ .:)=]+)?(?:unknown|unk|missing|refused|refusal|declined|dk|n\.a\.?|no data"
    r"|(?:do not|don['’]?t) know|no (?:answer|response)|prefer not to (?:say|answer)"
    r"|not (?:known|applicable|answered|ascertained|available|recorded|reported|stated))"
    r"(?: ?[/(].*)?",
    re.IGNORECASE,
)
_MARKS = re.compile(r"\*+|[-–—]+|\.{2,}")
# Such as 9, 77, 98, 999.9, -1 and -99.
_CODE = re.compile(r"-[1-9]|[789]|-?(?:([6-9])\1+|9+[5-8]|999+\d)(?:\.9+)?|-?9\.9+")
_MOST_CODES = 6
_FAR = 3


def suspected_codes(column: Column, *, has_text: bool) -> list[str]:
    """`has_text` says that the cells were untyped, so that a mark may spell a missing value."""
    if column.values is not None:
        return _far_off(np.unique(column.values[np.isfinite(column.values)]))
    numbers = [
        n for level in column.levels if (n := as_number(level.replace(",", "."))) is not None
    ]
    words = [
        level
        for level in column.levels
        if _WORDS.fullmatch(level)
        or (has_text and _MARKS.fullmatch(level) and "+" not in column.levels)
    ]
    return words + _far_off(np.unique([number for number in numbers if np.isfinite(number)]))


def _far_off(values: Floats) -> list[str]:
    """The codes at either end that lie much further from the rest than those do from each other."""
    return _far_end(values[::-1])[::-1] + _far_end(values)


def _far_end(values: Floats) -> list[str]:
    names = [spell(float(f"{value:.7g}")) for value in values[-_MOST_CODES:]]
    found: list[str] = []
    for count in range(1, min(len(names) + 1, len(values))):
        rest, name = values[:-count], names[-count]
        # A lone digit is a code only among other whole numbers.
        if not _CODE.fullmatch(name) or (len(name) == 1 and (rest != np.round(rest)).any()):
            break
        # Between two levels, such as 0 and 9, no gap stands out by itself.
        usual = 1.0 if len(rest) > 1 else 10.0
        usual = float(np.abs(np.diff(rest[(len(rest) - 1) // 2 :])).max(initial=usual))
        if abs(values[-count] - rest[-1]) >= _FAR * usual and abs(values[-count]) != abs(rest[0]):
            found = names[-count:]
    return found
