"""From distinct rows of raw text to a count table: levels, missing cells and their faults."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from hypotest.core import limits
from hypotest.core.counts import Counts, Ints
from hypotest.core.errors import InputError, Mistake, Place
from hypotest.core.problem import Variable
from hypotest.core.text import counted, listing, quoted, shorten
from hypotest.data.levels import MISSING, Cell, Levels, clean, resolve

Spot = tuple[int, str]
"""A variable's position and a cell's text."""
Locator = Callable[[Collection[Spot]], Mapping[Spot, Place]]
_MOST_STRAYS = 5


class MissingCellsError(InputError):
    """Incomplete rows may not be dropped, or there are no others."""


@dataclass(frozen=True)
class Tally:
    """`codes[r, i]` indexes `cells[i]`, the distinct cells of variable i."""

    cells: Sequence[Sequence[Cell]]
    codes: NDArray[np.integer]
    counts: Ints


@dataclass(frozen=True)
class Tabulated:
    counts: Counts
    dropped: int
    missing: dict[str, int]


def tabulate(
    tally: Tally, variables: Sequence[Variable], locate: Locator, place: Place, drop_missing: bool
) -> Tabulated:
    if not 0 < (total := sum(tally.counts.tolist())) <= limits.ROWS:
        raise place.error(
            f"the counts add up to more than the limit of {limits.ROWS:.0e} rows. Check them."
            if total
            else "the data has no rows. Give a table with rows under its header."
        )
    resolved = resolve_all(variables, tally.cells, locate, place)
    codes = np.empty(tally.codes.shape, np.int8, order="F")
    for i, levels in enumerate(resolved):
        codes[:, i] = np.array(levels.codes, np.int8)[tally.codes[:, i]]
    absent = codes == MISSING
    missing = {
        variable.name: rows
        for variable, column in zip(variables, absent.T, strict=True)
        if (rows := int(tally.counts[column].sum()))
    }
    kept = ~absent.any(axis=1) & (tally.counts > 0)
    dropped = total - int(tally.counts[kept].sum())
    if dropped and (dropped == total or not drop_missing):
        markers = {
            clean(str(cell))
            for cells, levels in zip(tally.cells, resolved, strict=True)
            for cell, code in zip(cells, levels.codes, strict=True)
            if code == MISSING
        }
        message = _missing_message(missing, dropped, total) + _marker_hint(markers - {""})
        raise MissingCellsError([place.mistake(message)])
    codes, names = codes[kept], []
    for i, (variable, levels) in enumerate(zip(variables, resolved, strict=True)):
        used = np.bincount(codes[:, i], minlength=len(levels.names)) > 0
        used |= variable.declared_levels is not None
        codes[:, i] = (used.cumsum() - 1)[codes[:, i]]
        names.append([name for name, is_used in zip(levels.names, used, strict=True) if is_used])
    counts = Counts.of([v.name for v in variables], names, codes, tally.counts[kept])
    return Tabulated(counts, dropped, missing)


def resolve_all(
    variables: Sequence[Variable], cells: Sequence[Sequence[Cell]], locate: Locator, place: Place
) -> list[Levels]:
    resolved: list[Levels] = []
    mistakes: list[Mistake] = []
    strays: dict[Spot, str] = {}
    for i, variable in enumerate(variables):
        try:
            resolved.append(resolve(variable, cells[i]))
        except InputError as error:
            mistakes += error.mistakes
        else:
            first_few = islice(resolved[-1].strays.items(), _MOST_STRAYS)
            strays |= {(i, text): message for text, message in first_few}
    places = locate(strays) if strays else {}
    mistakes += [places.get(spot, place).mistake(message) for spot, message in strays.items()]
    if mistakes:
        raise InputError(mistakes)
    return resolved


def _marker_hint(markers: Collection[str]) -> str:
    named = listing(list(map(quoted, sorted(markers))), last="or")
    return (
        f" If {named} is a real value, declare it in that variable's `levels`." if markers else ""
    )


def _missing_message(missing: Mapping[str, int], dropped: int, total: int) -> str:
    worst_first = sorted(missing.items(), key=lambda item: -item[1])
    by_column = listing([f"{shorten(name)} {rows:,}" for name, rows in worst_first], most=20)
    if dropped == total:
        return (
            f"no complete rows are left: all {total:,} have missing cells ({by_column}). "
            f"Observe fewer variables, starting without {quoted(worst_first[0][0])}."
        )
    return (
        f"cells are missing in {dropped:,} of {counted(total, 'row')} ({by_column}). To use only "
        "the complete rows, add `missing: drop` under `data`. That assumes that which cells are "
        "missing has nothing to do with these variables."
    )
