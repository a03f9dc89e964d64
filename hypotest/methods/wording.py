"""Sentences that several methods share."""

from collections.abc import Sequence
from dataclasses import replace

from hypotest.core.text import counted, listing, yaml_name
from hypotest.methods.base import Wording
from hypotest.methods.sample import Sample


def held_fixed(given: Sequence[str], *, in_full: bool = False) -> str:
    names = listing(given, len(given)) if in_full else listing(given)
    return f" with {names} held fixed" if given else ""


def too_few_rows(sample: Sample) -> Wording:
    rows = counted(sample.counts.rows, "row")
    return Wording(f"This test could not have rejected on {rows}; it needs more.")


def never_varies(names: Sequence[str]) -> str:
    verb, pronoun = ("varies", "it") if len(names) == 1 else ("vary", "them")
    return (
        f"{listing(names)} never {verb} in this data, so what the graph says about {pronoun} "
        "went untested."
    )


def excused_by_bins(failure: Wording, binned: Sequence[str], sample: Sample) -> Wording:
    first, is_one = sample.dataset.columns[binned[0]], len(binned) == 1
    known = "it only by its bin" if is_one else "them only by their bins"
    settings = "cut: [NUMBER], " * (first.median is not None) + "coarsened: false"
    advice = (
        f"If only the bin matters, and not the value within it, add `{settings}` to "
        f"{'it' if is_one else 'each'} under `observed`, as in "
        f"`{yaml_name(binned[0])}: {{{settings}}}`."
    )
    if not first.is_continuous:
        exact = "remove its `cut`" if first.values is not None else "give the exact values"
        advice += f" Otherwise {exact}."
    return replace(
        failure,
        reason=f"{failure.reason} That does not reject the graph: this test holds "
        f"{listing(binned)} fixed but knows {known}, and differences within a bin could "
        "explain it.",
        advice=f"{advice} Finer bins cannot settle it, but they shrink a dependence that binning "
        "caused.",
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
