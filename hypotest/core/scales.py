"""What the names of a variable's levels show: whether they are bins, and their order.

Taking a true category for a bin costs its user one line, and the reverse can reject a true graph.
So the patterns are generous.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

_NUMBER = r"(?:(?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?\b)"
_AMOUNT = rf"[$€£¥]? ?[-+−]?{_NUMBER}"
_UNIT = r"(?: ?[^\W\d][\w/²]*\.?| ?[%$€£¥°]\w?){0,2}"
_BELOW = r"<|≤|\b(?:under|below|(?:less|fewer|younger|lower) than|up to|at most|before|l[te])"
_ABOVE = r">|≥|\b(?:over|above|(?:more|greater|older|higher) than|at least|after|g[te])"
_OR_LESS = r"(?:or|and|&) (?:less|fewer|under|below|younger|lower)\b"
_OR_MORE = r"\+|plus\b|(?:or|and|&) (?:more|over|above|older|higher|greater|up)\b"
_INTERVAL = re.compile(rf"[(\[\]] ?([^,;]+)[,;] ?{_AMOUNT} ?[)\[\]]|\{{'left': ([^,]+), 'right'")
_RANGE = re.compile(
    rf"(?<![\d/-]){_NUMBER}{_UNIT}[ _]?(?:[-–—−~]|\.\.|to|through|thru)[ _]?<?=? ?{_AMOUNT}"
    rf"|(?:{_BELOW}|{_ABOVE})=?[ _]?{_AMOUNT}|{_NUMBER}{_UNIT}[ _]?(?:{_OR_LESS}|{_OR_MORE})"
    rf"|between {_AMOUNT}|^\d{{1,3}}0'?s$|\b(?:ter|quar|quin|dec|percen)?t?ile[ _]?\d"
    r"|\b(?:ter|quar|quin|percen)tile\b|^q[1-5]$"
)
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?:[ t]\d.*)?")
_GRADES = {
    word: rank
    for rank, words in enumerate(
        (
            "none no never lowest youngest smallest poorest bottom",
            "low lower lo young younger small short light mild poor underweight rarely seldom "
            "few little weak slow cold bad below child",
            "medium med mid middle moderate average intermediate normal fair some sometimes "
            "occasionally adult",
            "high higher hi old older large big tall long heavy severe rich good overweight "
            "often many much strong fast hot above upper elevated",
            "highest oldest largest richest top elderly senior obese excellent always daily",
        )
    )
    for word in words.split()
}
_STRONGER = {"very", "extremely"}


@lru_cache(maxsize=1024)
def are_bins(levels: tuple[str, ...]) -> bool:
    """One level reads as a range, such as `18-49 years`, or two as grades, such as `low`."""
    texts = list(map(_plain, levels))
    grades = {_grade(text) for text in texts} - {None}
    return any(map(_is_range, texts)) or len(grades) > 1


@lru_cache(maxsize=1024)
def ascending(levels: tuple[str, ...]) -> Sequence[int] | None:
    """The levels' positions from lowest to highest; None if there are over two and no order."""
    texts, positions = list(map(_plain, levels)), range(len(levels))
    for keys in (list(map(_lower_edge, texts)), list(map(_grade, texts))):
        if None not in keys and len(set(keys)) == len(keys):
            return sorted(positions, key=lambda i: keys[i] or ())
    return list(positions) if len(levels) <= 2 else None


def _plain(level: str) -> str:
    # The patterns backtrack, and no bin has a long name.
    return " ".join(level[:80].casefold().split())


def _is_range(text: str) -> bool:
    return bool(_INTERVAL.match(text) or (_RANGE.search(text) and not _DATE.fullmatch(text)))


def _lower_edge(text: str) -> tuple[float, ...] | None:
    """Where a number or a range begins. `under 50` comes before `50`, and that before `over 50`."""
    interval = _INTERVAL.match(text)
    if not (interval or _is_range(text) or re.fullmatch(_AMOUNT, text)):
        return None
    edge = (interval[1] or interval[2]) if interval else text
    if not (found := re.search(rf"(?:(?<!\w)[-−])?{_NUMBER}", edge)):
        return None
    digits = re.sub(r"(?<=\d),(?=\d{3})", "", found[0]).replace(",", ".").replace("−", "-")
    side = bool(re.match(_ABOVE, text)) - bool(re.search(rf"^(?:{_BELOW})|{_OR_LESS}", text))
    try:
        return float(digits.partition("..")[0].rstrip(".")), side
    except ValueError:
        return None


def _grade(text: str) -> tuple[float, ...] | None:
    words = re.findall(r"[^\W\d_]+", text)
    # `No` is a grade only of something, as in `no pain`; alone, it is half of yes and no.
    ranks = [_GRADES[word] for word in words if word in _GRADES and words != ["no"]]
    if not ranks:
        return None
    rank = sum(ranks) / len(ranks)
    return (2 + (rank - 2) * (1.5 if _STRONGER.intersection(words) else 1),)
