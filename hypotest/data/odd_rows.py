"""Rows that are no observations: more rows of the header, and totals."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from hypotest.core import limits
from hypotest.core.arrays import Floats, Ints, Mask
from hypotest.core.dataset import Column, Dataset
from hypotest.core.errors import Mistake, Place
from hypotest.core.problem import Variable
from hypotest.core.text import listing, quoted
from hypotest.data.cells import clean, is_missing
from hypotest.data.numerals import is_numeral, parse_numbers
from hypotest.data.readers.base import Reader, Wanted

Locate = Callable[[Variable, str], Place]
"""Gives the place of a level's first cell."""
_FEWEST_ROWS = 30
_MOST_ODD_ROWS = 3
# So few numbers could add up to another by chance.
FEWEST_SUMMED = 20
# As a share of a total, which may have been taken before the rows were rounded.
_ROUNDING = 1e-4


def header_rows(reader: Reader, positions: Sequence[int]) -> int:
    """How many the header seems to take. A further one has words, and no value of the rows below.

    Qualtrics writes three, and SurveyMonkey two.
    """
    if not reader.has_loose_header or not positions:
        return 1
    previews = reader.columns(positions, limits.PREVIEW_ROWS)
    if len(previews[0].codes) < _FEWEST_ROWS:
        return 1
    columns = [preview.cells() for preview in previews]
    count = 1
    for row in range(_MOST_ODD_ROWS):
        found = {_is_heading(cells[row], cells[_MOST_ODD_ROWS:]) for cells in columns}
        if False in found:
            break
        count = row + 2 if True in found else count
    return count


def _is_heading(cell: str, below: Sequence[str]) -> bool | None:
    """None if it is blank, or in a column of words that seldom repeat."""
    if is_missing(clean(cell)):
        return None
    if cell in below or is_numeral(clean(cell)):
        return False
    lone = (clean(text) for text, count in Counter(below).items() if count == 1)
    return None if sum(not is_numeral(text) for text in lone) > _MOST_ODD_ROWS else True


def extra_header(reader: Reader, positions: Sequence[int]) -> Iterator[Mistake]:
    if (count := header_rows(reader, positions)) > 1:
        first = [raw.cells()[0] for raw in reader.columns(positions, limits.PREVIEW_ROWS)]
        (line,) = reader.find(list(map(Wanted, positions)), [dict(enumerate(first))])
        yield reader.place(line).mistake(
            "this row looks like more of the header: the rows below have none of its values. To "
            f"pass over it, add `header_rows: {count}` under `data`. If it is data, add "
            "`header_rows: 1`."
        )


def total_row(reader: Reader, position: int, values: Floats, repeats: Ints) -> Mistake | None:
    """The first or the last row, if its number in this column is the sum of all the others."""
    values = np.where(np.isfinite(values), values, 0)
    largest = max(values.max(initial=0), values.min(initial=0), key=abs)
    with np.errstate(over="ignore", invalid="ignore"):
        is_sum = math.isclose((values * repeats).sum() / 2, largest, rel_tol=_ROUNDING)
    if not is_sum or repeats[values != 0].sum() <= FEWEST_SUMMED:
        return None
    # `values` may be in any order, so the column is read again.
    (raw,) = reader.columns([position], None)
    cells = [cell for cell in raw.cells() if is_numeral(clean(cell))]
    numbers = dict(zip(cells, parse_numbers(raw, list(map(clean, cells))) or (), strict=False))
    for cell in cells[:1] + cells[-1:]:
        if math.isclose(numbers.get(cell) or 0, largest, rel_tol=_ROUNDING):
            (line,) = reader.find([Wanted(position)], [{0: cell}])
            return reader.place(line, position).mistake(
                f"this row looks like a total: its {quoted(reader.header.names[position])} is the "
                "sum of all the other rows'. Remove it."
            )
    return None


def unique_rows(
    dataset: Dataset, variables: Sequence[Variable], locate: Locate
) -> Iterator[Mistake]:
    """Each has values that no other row has, in columns whose values otherwise repeat."""
    if dataset.rows < _FEWEST_ROWS:
        return
    lone: dict[Variable, Mask] = {}
    shared: list[Column] = []
    for variable in variables:
        if (column := dataset.columns[variable.name]).is_declared or column.is_continuous:
            continue
        # The first rows nearly always have every level twice.
        for part in slice(limits.PREVIEW_ROWS), slice(None):
            codes, frequencies = column.codes[part] + 1, dataset.frequencies[part]
            if ((rows := np.bincount(codes, frequencies, len(column.levels) + 1)[1:]) > 1).all():
                break
        is_lone = rows == 1
        if not is_lone.any():
            shared.append(column)
        elif is_lone.sum() <= _MOST_ODD_ROWS <= 1 + (~is_lone).sum():
            lone[variable] = np.append(is_lone, False)[column.codes]
        else:
            return
    if len(lone) < 2:
        return
    is_odd = np.sum(list(lone.values()), axis=0) >= 2
    for variable, is_lone in lone.items():
        is_odd &= is_lone | dataset.columns[variable.name].missing
    for column in shared:
        is_odd &= column.missing
    for row in np.flatnonzero(is_odd):
        own = {v: dataset.columns[v.name] for v, is_lone in lone.items() if is_lone[row]}
        values = {variable: c.levels[c.codes[row]] for variable, c in own.items()}
        found = f"the values {listing(list(map(quoted, values.values())))}"
        yield locate(*next(iter(values.items()))).mistake(
            f"no other row has any of {found}. If this row is a total or a second header, remove "
            "it; if it is data, declare `levels`.",
            private={found: "this row's values"},
        )
