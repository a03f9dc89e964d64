"""Values that may stand for a missing answer. Only the user can say whether they do."""

import re
from collections.abc import Mapping

import numpy as np

from hypotest.core.arrays import Ints
from hypotest.core.dataset import Column
from hypotest.core.dates import spell_date
from hypotest.core.scales import is_range
from hypotest.data.cells import as_number_either_mark, common_word
from hypotest.data.outlying_codes import Tally, far_dates, heaped, is_code, outlying, spelt

_WORDS = re.compile(
    r"(?:\d+ )?(?:unknown|unk|missing|refused|refusal|declined|dk|no data|(?:do not|don ?t) know"
    r"|no (?:answer|response)|prefer not|inapplicable|iap|niu|skipped|not in universe"
    r"|(?:valid|legitimate) skip|can(?: ?t|not) (?:choose|say)"
    r"|not (?:known|applicable|answered|asked|ascertained|available|recorded|reported|stated))"
    r"(?: data| values?| (?:to|or|in|for|by|at|on|due|because|this) .*)?"
)
_MARKS = re.compile(r"\*+|[-–—]+|\.{2,}|n\.a\.?", re.IGNORECASE)


def suspected_codes(
    column: Column, frequencies: Ints, labels: Mapping[str, str], *, has_text: bool
) -> list[str]:
    """`labels` are those of the codes that it holds. `has_text` says that the cells were untyped,
    so that a mark may spell a missing value.
    """
    words = [label for label in labels.values() if _says_missing(label)]
    if column.values is not None:
        tally = Tally.of(column.values, frequencies)
    else:
        has_marks = has_text and "+" not in column.levels
        words += [
            n for n in column.levels if _says_missing(n) or (has_marks and _MARKS.fullmatch(n))
        ]
        codes = {common_word(label): code for code, label in labels.items()}
        numbers = [as_number_either_mark(codes.get(level, level)) for level in column.levels]
        rows = np.bincount(column.codes + 1, frequencies, len(numbers) + 1)[1:]
        tally = Tally.of(np.array(numbers, np.float64), rows)
    if column.type == "date":
        return list(map(spell_date, far_dates(tally)))
    # Among codes for categories, any one may be far more common than its neighbours.
    heaps = [] if column.values is None else heaped(tally)
    found = sorted([*outlying(tally), *heaps, *_labelled_alone(tally, labels)])
    return list(dict.fromkeys([*words, *(labels.get(code, code) for code in map(spelt, found))]))


def _says_missing(text: str) -> bool:
    words = re.findall(r"[^\W_]+", re.split(r"(?<=\w)(?: ?[/(:;,]| [-–] )", text)[0].casefold())
    return bool(_WORDS.fullmatch(" ".join(words)))


def _labelled_alone(tally: Tally, labels: Mapping[str, str]) -> list[float]:
    """Labelled codes beyond the plain values, other than the two ends of a scale."""
    named = {as_number_either_mark(code): label for code, label in labels.items() if code != label}
    if not named:
        return []
    is_named = np.isin(tally.values, [code for code in named if code is not None])
    if len(plain := tally.values[~is_named]) < 2:
        return []
    beyond = [v for v in tally.values[is_named].tolist() if not plain[0] < v < plain[-1]]
    ends = {plain[0] - 1, plain[-1] + 1}
    return [
        code
        for code in beyond
        if code and not is_range(named[code])
        if code not in ends or (not ends <= set(beyond) and is_code(code))
    ]
