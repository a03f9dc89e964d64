"""Values in a file that are unlikely to be categories. Declaring `levels` settles each doubt."""

from collections.abc import Iterator, Sequence

from hypotest.core.counts import Counts
from hypotest.core.errors import Mistake
from hypotest.core.problem import Variable
from hypotest.core.text import listing, quoted
from hypotest.data.frequencies import total_level
from hypotest.data.levels import binning_mend, looks_continuous
from hypotest.data.tally import Locator

_FEWEST_ROWS = 30
_MOST_ODD_ROWS = 3


def doubtful_levels(
    counts: Counts, variables: Sequence[Variable], is_grouped: bool
) -> Iterator[Mistake]:
    seen = counts.levels_by_name
    for variable in (v for v in variables if v.declared_levels is None):
        name, levels = quoted(variable.name), seen[variable.name]
        if looks_continuous(levels, counts.rows):
            yield variable.place.mistake(
                f"{name} has {len(levels)} different values in {counts.rows:,} rows. "
                f"{binning_mend(variable, levels)} If they are categories, list them in `levels`."
            )
        elif is_grouped and (total := total_level(levels)):
            yield variable.place.mistake(
                f"{quoted(total)} in {name} looks like a total of other rows. Remove the totals "
                "from the file or, if it is a real value, declare `levels`."
            )


def odd_rows(counts: Counts, variables: Sequence[Variable], locate: Locator) -> Iterator[Mistake]:
    """A totals row or a second header: each of its values is one that no other row has."""
    free = [
        (i, counts.variables.index(v.name))
        for i, v in enumerate(variables)
        if not v.declared_levels
    ]
    if len(free) < 2 or counts.rows < _FEWEST_ROWS:
        return
    is_odd = counts.counts == 1
    for _, column in free:
        lone = counts.marginals[column] == 1
        is_odd &= lone[counts.codes[:, column]] & (
            lone.sum() <= _MOST_ODD_ROWS <= 1 + (~lone).sum()
        )
    for row in counts.codes[is_odd]:
        values = [counts.levels[column][row[column]] for _, column in free]
        spot = (free[0][0], values[0])
        place = locate([spot]).get(spot, variables[spot[0]].place)
        yield place.mistake(
            f"no other row has any of the values {listing(list(map(quoted, values)))}. If this row "
            "is a total or a second header, remove it; if it is data, declare `levels`."
        )
