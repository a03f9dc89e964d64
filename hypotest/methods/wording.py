"""Sentences that several methods share."""

from collections.abc import Sequence

from hypotest.core.text import counted, listing
from hypotest.methods.base import Wording
from hypotest.methods.sample import Sample


def held_fixed(given: Sequence[str], *, in_full: bool = False) -> str:
    names = listing(given, len(given)) if in_full else listing(given)
    return f" with {names} held fixed" if given else ""


def too_few_rows(sample: Sample) -> Wording:
    rows = counted(sample.counts.rows, "row")
    return Wording(f"This test could not have rejected on {rows}; it needs more.")


def never_varies(names: Sequence[str], gaps: Sequence[str] = ()) -> str:
    verb, pronoun = ("varies", "it") if len(names) == 1 else ("vary", "them")
    where = f"the rows that have {listing(gaps)}" if gaps else "this data"
    return (
        f"{listing(names)} never {verb} in {where}, so what the graph says about {pronoun} "
        "went untested."
    )


def link_advice(pair: Sequence[str], given: Sequence[str] = ()) -> str:
    advice = f"Add an edge or a shared cause between {listing(pair)}."
    if not given:
        return advice
    suspects = listing(given, last="or")
    return f"{advice} Earlier binning or mismeasurement of {suspects} could also cause this."


def wider_cause_advice(names: Sequence[str], reach: int) -> str:
    if len(names) == 2:
        return link_advice(names)
    return (
        f"Add a cause that reaches more of {listing(names)}; "
        f"none now reaches more than {reach} of them."
    )
