"""Whether a variable's levels have an order, and which: by the spec, the source or their names."""

from collections.abc import Collection, Iterable, Mapping

from hypotest.core import limits
from hypotest.core.problem import Variable, VariableType
from hypotest.core.scales import natural_order
from hypotest.core.text import quoted
from hypotest.data.cells import as_number_either_mark


def ordered_levels(
    variable: Variable, names: Collection[str], ranks: Mapping[str, float], *, is_unordered: bool
) -> tuple[tuple[str, ...], VariableType]:
    """An ordinal variable's run from lowest to highest.

    `ranks` are the places that the source gives the levels, and it may say that it `is_unordered`.
    """
    if variable.levels is not None:
        return _declared(variable, variable.levels)
    levels = by_name(names)
    in_source = None if set(levels) - ranks.keys() else sorted(levels, key=ranks.__getitem__)
    natural = None if len(levels) > limits.LEVELS else natural_order(levels)
    order = tuple(in_source) if in_source else natural
    if variable.type == "ordinal":
        if order is None and len(levels) > 2:
            raise variable.place.error(
                f"{quoted(variable.name)} is ordinal, but the data gives its values no order. List "
                f"them from lowest to highest {variable.declaration('levels: [...]')}."
            )
        return order or levels, "ordinal"
    # Programs call a column unordered by default, so that does not overrule grades or ranges.
    is_graded = natural is not None and not _are_numbers(levels)
    is_nominal = variable.type == "nominal" or (is_unordered and not is_graded)
    if order and not is_nominal and len(levels) <= limits.LEVELS:
        return order, "ordinal"
    # Two levels give an effect a sign all the same.
    return order if order and len(levels) == 2 else levels, "nominal"


def by_name(names: Iterable[str]) -> tuple[str, ...]:
    def numbers_first(name: str) -> tuple[bool, float, str]:
        number = as_number_either_mark(name)
        return number is None, number or 0.0, name

    return tuple(sorted(set(names), key=numbers_first))


def _declared(variable: Variable, levels: tuple[str, ...]) -> tuple[tuple[str, ...], VariableType]:
    """Numbers, and grades that are listed in no order, keep their own unless it is `ordinal`."""
    if variable.type in ("nominal", "ordinal"):
        return levels, variable.type
    natural = natural_order(levels)
    if natural is None or (natural == levels[::-1] and not _are_numbers(levels)):
        return levels, "ordinal"
    return natural, "ordinal"


def _are_numbers(levels: Iterable[str]) -> bool:
    return all(as_number_either_mark(level) is not None for level in levels)
