"""What the names of a variable's levels show: whether they are bins, and their order.

Taking a true category for a bin costs its user one line, and the reverse can reject a true graph.
So the patterns are generous.
"""

import re
from functools import lru_cache

from hypotest.core.dates import day_number

_NUMBER = r"(?:(?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?\b)"
_AMOUNT = rf"[$€£¥]? ?[-+−]?{_NUMBER}"
_UNIT = r"(?: ?[^\W\d][\w/²]*\.?| ?[%$€£¥°]\w?){0,2}"
_BELOW = r"[<≤≦]|\b(?:under|below|(?:less|fewer|younger|lower) than|up to|at most|before|l[te])"
_ABOVE = r"[>≥≧]|\b(?:over|above|(?:more|greater|older|higher) than|at least|after|g[te])"
_OR_LESS = r"(?:or|and|&) (?:less|fewer|under|below|younger|lower)\b"
_OR_MORE = r"\+|plus\b|(?:or|and|&) (?:more|over|above|older|higher|greater|up)\b"
_INTERVAL = re.compile(rf"[(\[\]] ?([^,;]+)[,;] ?{_AMOUNT} ?[)\[\]]|\{{'left': ([^,]+), 'right'")
_RANGE = re.compile(
    rf"(?<![\d/-]){_NUMBER}{_UNIT}[ _]?(?:[-‐-―−~_]|\.\.|to|through|thru)[ _]?<?=? ?{_AMOUNT}"
    rf"|(?:{_BELOW}|{_ABOVE})=?[ _]?{_AMOUNT}|^(?:[<>≤≥≦≧]|under |over )|between {_AMOUNT}"
    rf"|(?<![^\W_]){_NUMBER}{_UNIT}[ _]?(?:{_OR_LESS}|{_OR_MORE})|^\d{{1,3}}0'?s$"
    r"|(?:tert|terc|quart|quint|dec|cent|quant)ile|^[qt][1-5]$|^(?:grade|stage)[ _]?[\div]+[abc]?$"
)
_UNIT_AFTER = re.compile(r"\d ?\+? ?(y(?=ea|r)|mo|w(?=ee|k)|day|h(?=ou|r)|min|k\b|m\b|g\b|kg|mg)")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?:[ t]\d.*)?|(?:19|20)\d\d-(?:0[1-9]|1[0-2])")
_GRADES = {
    word: rank
    for rank, words in enumerate(
        (
            "none no never lowest youngest smallest poorest bottom",
            "low lower lo young younger small short light mild poor underweight rarely seldom "
            "few little weak slow cold bad below child children early lean least preterm "
            "l disagree",
            "medium med mid middle moderate average intermediate normal fair some sometimes "
            "occasionally adult adults term m neutral",
            "high higher hi old older large big tall long heavy severe rich good overweight "
            "often many much strong fast hot above upper elevated late most h agree",
            "highest oldest largest richest top elderly senior seniors obese excellent "
            "always daily",
        )
    )
    for word in words.split()
}
_STRONGER, _NEGATIONS = {"very", "extremely", "strongly"}, {"not", "non"}
_MIDDLE = 2


@lru_cache(maxsize=1024)
def are_bins(levels: tuple[str, ...]) -> bool:
    """One level reads as a range, such as `18-49 years`, or two as grades, such as `low`."""
    texts = list(map(_plain, levels))
    # Alone, `no` is half of yes and no, and a letter is a grade only in a set such as L, M, H.
    letters = {text for text in texts if len(text) == 1}
    worded = (t for t in texts if t != "no" and (t not in letters or letters >= {"l", "h"}))
    return any(map(is_range, levels)) or len(set(map(_grade, worded)) - {None}) > 1


@lru_cache(maxsize=1024)
def natural_order(levels: tuple[str, ...]) -> tuple[str, ...] | None:
    """From lowest to highest, if they are all numbers, ranges in one unit, grades or dates."""
    texts = list(map(_plain, levels))
    units = {tuple(set(_UNIT_AFTER.findall(text))) for text in texts}
    has_one_unit = len(units - ({()} if {("k",), ("m",)}.isdisjoint(units) else set())) <= 1
    edges = [_lower_edge(text) if has_one_unit else None for text in texts]
    days = [None if day is None else (day,) for day in map(day_number, levels)]
    for keys in (days, edges, list(map(_grade, texts))):
        if None not in keys and len(set(keys)) == len(keys):
            return tuple(level for _, level in sorted(zip(keys, levels, strict=True)))
    return None


def reads_as_ascending(levels: tuple[str, ...]) -> bool:
    """A reader would take these to run from low to high without being told."""
    is_yes_or_no = list(map(_plain, levels)) in (["no", "yes"], ["n", "y"], ["false", "true"])
    return is_yes_or_no or natural_order(levels) == levels


def is_range(level: str) -> bool:
    return _is_range(_plain(level))


def _plain(level: str) -> str:
    # The patterns backtrack, and no bin has a long name.
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", level[:80]).casefold().split())


def _is_range(text: str) -> bool:
    return bool(_INTERVAL.match(text) or (_RANGE.search(text) and not _DATE.fullmatch(text)))


def _lower_edge(text: str) -> tuple[float, ...] | None:
    """Where a number or a range begins. `under 50` comes before `50`, and that before `over 50`."""
    interval = _INTERVAL.match(text)
    if not (interval or _is_range(text) or re.fullmatch(rf"{_AMOUNT} ?%?", text)):
        return None
    edge = (interval[1] or interval[2]) if interval else text
    if not (found := re.search(rf"(?:(?<!\w)[-−])?{_NUMBER}", edge)):
        return None
    digits = re.sub(r"(?<=\d)(?<!\b0),(?=\d{3})", "", found[0]).replace(",", ".").replace("−", "-")
    side = bool(re.match(_ABOVE, text)) - bool(re.search(rf"^(?:{_BELOW})|{_OR_LESS}", text))
    try:
        return float(digits.partition("..")[0].rstrip(".")), side
    except ValueError:
        return None


def _grade(text: str) -> tuple[float, ...] | None:
    words = re.findall(r"[^\W\d_]+", text.replace("high school", "school"))
    ranks = [_GRADES[word] for word in words if word in _GRADES and (len(word) > 1 or word == text)]
    if not ranks:
        return None
    distance = (sum(ranks) / len(ranks) - _MIDDLE) * (1.5 if _STRONGER.intersection(words) else 1)
    return (-distance or -0.5,) if _NEGATIONS.intersection(words) else (distance,)
