"""Frequency tables: read their counts, and catch those that would be miscounted."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from hypotest.core import limits
from hypotest.core.errors import Mistake, Place
from hypotest.core.text import quoted
from hypotest.data.cells import as_number, clean, is_missing, may_have_thousands_mark
from hypotest.data.readers.base import Reader

Cells = Sequence[str]
_COUNT_NAME = re.compile(
    r"(?:n|cnt|counts?|freq|frequency|len|n ?(?:rows|obs|cases|records)|(?:row|record) ?count"
    r"|count (?:star|of .*|\d)|n(?:um|umber|o) (?:of )?(?:rows|cases|records))(?: \d)?|count\(.*\)"
)
_WEIGHT_NAME = re.compile(r"weight|wgh?t|wt|^[ps]w$")
_TOTAL_NAME = re.compile(
    r"(?:grand |sub-? ?)?totals?|sum|\(?all\)?|overall|both sexes|(?:all )?persons|all ages",
    re.IGNORECASE,
)
# Such as 1,400, or <5 and * for a small count that was held back.
_WRITTEN_COUNT = re.compile(r"\d{1,3}(?:[,. '’]\d{3})+")
_SUPPRESSED = re.compile(r"[<≤]=? ?\d+|\d+-\d+|[*x-]+|\[?[a-z]\]?|suppressed", re.IGNORECASE)
_LARGEST_CODE, _MOST_EQUAL_REPEATS, _FEWEST_WEIGHTS = 4, 6, 10
_MOST_GROUPS = 12
_CHECKED_ROWS = 100_000


def whole_count(text: str) -> int | None:
    number = as_number(re.sub(",00?$", "", text))
    if number is None or may_have_thousands_mark(text) or not 0 <= number <= limits.ROWS:
        return None
    return int(number) if number.is_integer() else None


def total_level(levels: Iterable[str]) -> str | None:
    """The label that a pivot table gives its margins, whose rows would be counted twice."""
    return next(filter(_TOTAL_NAME.fullmatch, levels), None)


def count_column(
    reader: Reader,
    observed: Collection[int],
    taken: Collection[object] = (),
    *,
    is_sure: bool = False,
) -> int | None:
    """A column outside `observed` and `taken` that seems to hold frequencies.

    The other columns list each combination of their values just once, or equally often, which a
    sample hardly ever does. Unless the answer has to be sure, a count's name is enough.
    """
    names = reader.header.names
    spare = [i for i in range(len(names)) if i not in observed and i not in taken]
    maybe = [i for i in spare if _is_named_count(names[i])]
    named = [
        i for i, cells in zip(maybe, _preview(reader, maybe), strict=True) if _are_counts(cells, 1)
    ]
    if named and not is_sure:
        return named[0]
    # No frequency table is this wide.
    spare = spare if len(spare) <= limits.OBSERVED else []
    keys = _preview(reader, list(observed)) if spare else []
    if not spare or (keys and not named and len(keys[0]) == limits.PREVIEW_ROWS and _repeat(keys)):
        return None
    others = dict(zip(spare, _preview(reader, spare), strict=True))
    for position in [*named, *reversed(spare)]:
        if position in named or _are_counts(others[position], _LARGEST_CODE):
            finer = [*keys, *_groupings(c for i, c in others.items() if i != position)]
            is_listed = position in named and not (finer and _repeat(finer))
            # Subjects and their visits fill a grid too, but there are many subjects.
            finer[len(keys) :] = [c for c in finer[len(keys) :] if len(set(c)) <= _MOST_GROUPS]
            if is_listed or _lists_a_grid(keys, _MOST_EQUAL_REPEATS) or _lists_a_grid(finer, 1):
                return position
    return None


def miscounts(
    reader: Reader, observed: Sequence[int], count: int, place: Place
) -> Iterator[Mistake]:
    """Survey weights given as `count`, and totals that an unobserved column marks."""
    names = reader.header.names
    columns = _preview(reader, list(range(len(names))), _CHECKED_ROWS)
    counts = [whole_count(cell) or 0 for cell in columns[count]]
    keys = [columns[i] for i in observed]
    spare = {i: c for i, c in enumerate(columns) if i != count and i not in observed}
    if _are_weights(names[count], counts, keys, _groupings(spare.values())):
        yield place.mistake(
            f"{quoted(names[count])} looks like survey weights, and `count` would take each unit "
            "of weight for an observation, which gets true graphs rejected. Write `weight` in "
            "place of `count` or, if the column does count rows, rename it `count`."
        )
    for position, cells in spare.items():
        if (label := _label_of_totals(cells, counts, keys)) is not None:
            found = f"{quoted(label)} in {quoted(names[position])}"
            yield reader.place(reader.header.line, position).mistake(
                f"the rows with {found} look like totals of other rows, which would be counted "
                "twice. Remove them from the file.",
                private={found: "one of this column's values"},
            )


def _preview(reader: Reader, positions: list[int], rows: int = limits.PREVIEW_ROWS) -> list[Cells]:
    tidy = cache(clean)
    columns = reader.columns(positions, rows) if positions else []
    return [list(map(tidy, column.cells())) for column in columns]


def _is_named_count(name: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", name.casefold()))
    return bool(_COUNT_NAME.fullmatch(words) or _COUNT_NAME.fullmatch(name.casefold()))


def _amounts(cells: Cells) -> list[float]:
    """The numbers in a column of little else; otherwise none."""
    amounts = []
    for cell in cells:
        number = (
            float(re.sub(r"\D", "", cell)) if _WRITTEN_COUNT.fullmatch(cell) else as_number(cell)
        )
        if number is not None and 0 <= number < math.inf:
            amounts.append(number)
        elif not (is_missing(cell) or _SUPPRESSED.fullmatch(cell)):
            return []
    return amounts if 2 * len(amounts) >= len(cells) > 1 else []


def _are_counts(cells: Cells, over: int) -> bool:
    """Whole numbers, some of them `over` that, which are not row numbers; or shares of a whole."""
    if not (amounts := _amounts(cells)):
        return False
    if all(amount.is_integer() for amount in amounts):
        counts_up = len(set(amounts)) == len(amounts) == max(amounts) - min(amounts) + 1
        return max(amounts) > over and not (counts_up and len(amounts) > 3)
    return any(math.isclose(sum(amounts), whole, rel_tol=0.01) for whole in (1, 100))


def _repeat(keys: Sequence[Cells]) -> bool:
    return len(set(zip(*keys, strict=True))) < len(keys[0])


def _groupings(columns: Iterable[Cells]) -> list[Cells]:
    """Those that a table could be grouped by. IDs and means would make any table look grouped."""
    return [cells for cells in columns if 2 * len(set(cells)) <= len(cells)]


def _lists_a_grid(keys: Sequence[Cells], most_repeats: int) -> bool:
    """All combinations occur equally often, and too many of the possible ones for chance."""
    repeats = Counter(zip(*keys, strict=True))
    seen, possible = len(repeats), math.prod(len(set(cells)) for cells in keys)
    is_even = len(set(repeats.values())) == 1 and max(repeats.values()) <= most_repeats
    # In a sample, about seen² / (2 possible) pairs of rows would coincide.
    return is_even and seen >= 4 and (5 * seen >= 3 * possible or seen**2 >= 10 * possible)


def _are_weights(name: str, counts: Sequence[int], keys: list[Cells], others: list[Cells]) -> bool:
    """Counts belong to combinations that fill their grid, or else many of them are 1."""
    if _is_named_count(name) or len(counts) < _FEWEST_WEIGHTS or max(counts) <= 1:
        return False
    has_ones, finer = 10 * counts.count(1) >= len(counts), [*keys, *others]
    if _lists_a_grid(finer, 1) or (has_ones and not (finer and _repeat(finer))):
        return False
    is_microdata = not has_ones and len(counts) >= 5 * len(set(zip(*keys, strict=True)))
    return is_microdata or bool(_WEIGHT_NAME.search(name.casefold()))


def _label_of_totals(cells: Cells, counts: Sequence[int], keys: Sequence[Cells]) -> str | None:
    """One with the sum of the others: roughly if it is named so, else in every combination."""
    sums: Counter[str] = Counter()
    for cell, count in zip(cells, counts, strict=True):
        sums[cell] += count
    if len(sums) < 2:
        return None
    if (label := total_level(sums)) and math.isclose(2 * sums[label], sums.total(), rel_tol=0.1):
        return label
    label, most = sums.most_common(1)[0]
    if len(sums) < 3 or 2 * most != sums.total():
        return None
    balance: Counter[tuple[str, ...]] = Counter()
    for count, cell, *key in zip(counts, cells, *keys, strict=True):
        balance[tuple(key)] += count if cell == label else -count
    return None if any(balance.values()) else label
