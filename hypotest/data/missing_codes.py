"""Values that may stand for a missing answer. Only the user can say whether they do."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.data.cells import as_number_either_mark
from hypotest.data.raw import spell

_WORDS = re.compile(
    r"(?:\d+ )?(?:unknown|unk|missing|refused|refusal|declined|dk|no data|(?:do not|don ?t) know"
    r"|no (?:answer|response)|prefer not|not (?:known|applicable|answered|asked|ascertained"
    r"|available|recorded|reported|stated))(?: data| values?| (?:to|or) .*)?"
)
_MARKS = re.compile(r"\*+|[-–—]+|\.{2,}|n\.a\.?", re.IGNORECASE)
# Such as 9, 77, 98, 999.9, -1 and -99.
_CODE = re.compile(r"-[1-9]|-9\d|[789]|-?(?:([6-9])\1+|9+[5-8]|999+\d)(?:\.9+)?|-?9\.9+")
_MOST_CODES, _MANY_VALUES, _FAR = 6, 20, 3


def suspected_levels(levels: Iterable[str], *, has_text: bool) -> list[str]:
    """`has_text` says that the cells were untyped, so that a mark may spell a missing value."""
    numbers = {level: as_number_either_mark(level) for level in levels}
    has_marks = has_text and "+" not in numbers
    words = [n for n in numbers if _says_missing(n) or (has_marks and _MARKS.fullmatch(n))]
    return words + far_off(np.array(list(numbers.values()), np.float64))


def suspected_labels(labels: Mapping[str, str], *, with_codes: bool) -> list[str]:
    """The labels that say missing and, `with_codes`, those of far-off codes."""
    codes = suspected_levels(labels, has_text=False) if with_codes else []
    return [label for code, label in labels.items() if code in codes or _says_missing(label)]


def far_off(numbers: Floats) -> list[str]:
    """The codes at either end that lie much further from the rest than those do from each other."""
    values = np.unique(numbers[np.isfinite(numbers)])
    below = _below_zero(values) or _far_end(values[::-1])[::-1]
    return below + _far_end(values[len(below) :])


def _says_missing(text: str) -> bool:
    words = re.findall(r"[^\W_]+", re.split(r"(?<=\w) ?[/(]", text)[0].casefold())
    return bool(_WORDS.fullmatch(" ".join(words)))


def _names(values: Floats) -> list[str]:
    return [spell(float(f"{value:.7g}")) for value in values]


def _below_zero(values: Floats) -> list[str]:
    """A few negative whole numbers that do not continue a scale which is otherwise positive."""
    negative, rest = values[values < 0], values[values >= 0]
    if not 0 < len(negative) <= _MOST_CODES or len(rest) < 2 or (negative % 1).any():
        return []
    steps = np.diff(values[: len(negative) + 1])
    is_apart = steps.max() >= _FAR or (len(rest) > _MANY_VALUES and len(negative) == 1)
    is_mirrored = np.isin(-negative, rest).all() and len(rest) <= len(negative) + 1
    names = _names(negative)
    if len(rest) <= _MANY_VALUES and (rest % 1).any() and negative[0] > -9:
        return []
    is_coded = all if len(rest) > _MANY_VALUES else any
    return names if is_apart and not is_mirrored and is_coded(map(_CODE.fullmatch, names)) else []


def _far_end(values: Floats) -> list[str]:
    # Among many values, a true outlier beside one that looks like a code is no rarity.
    is_coded = all if len(values) > _MANY_VALUES else any
    found: list[str] = []
    for count in range(1, min(_MOST_CODES + 1, len(values))):
        rest, names = values[:-count], _names(values[-count:])
        if not any(map(_CODE.fullmatch, names)):
            continue
        # A lone digit is a code only among other whole numbers.
        is_scale = not (rest % 1).any()
        coded = [bool(_CODE.fullmatch(name)) and (is_scale or len(name) > 1) for name in names]
        if len(rest) > 1:
            usual = max(1.0, float(np.abs(np.diff(rest[(len(rest) - 1) // 2 :])).max()))
        else:
            # Beside one other value, as in 0 and 9, no gap stands out by itself.
            usual = 10.0 if all(coded) else np.inf
        is_far = abs(values[-count] - rest[-1]) >= _FAR * usual and values[-count] != -rest[0]
        if is_far and is_coded(coded):
            found = names
    return found
