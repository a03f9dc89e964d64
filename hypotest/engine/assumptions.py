"""Open assumptions: what could explain a claim's failure, and only the user can settle."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from hypotest.core.results import Cause
from hypotest.core.text import listing, yaml_name
from hypotest.methods.base import AnyMethod, Implication, Wording
from hypotest.methods.sample import Sample
from hypotest.stats.completeness import related_to_completeness


class Assumption(NamedTuple):
    """`excuse` is a clause that says how it could explain a failure."""

    cause: Cause
    excuse: str
    advice: str


def open_assumptions(
    method: AnyMethod, made: Implication[Any], sample: Sample
) -> Iterator[Assumption]:
    if made.binned:
        yield _binned(made.binned, sample)
    if column := sample.dataset.design.sampling.repeated_id:
        excuse = f"{column} repeats its values, and rows that share one may not be independent"
        yield Assumption("repeated-ids", excuse, cluster_advice(column))
    if gaps := sample.gaps_in(made.claim.names):
        yield from _missing(method, made.claim.names, gaps, sample)


def excused(failure: Wording, assumptions: Sequence[Assumption]) -> Wording:
    excuses = "; and ".join(each.excuse for each in assumptions)
    return replace(
        failure,
        reason=f"{failure.reason} That does not reject the graph: {excuses}.",
        advice=" ".join(each.advice for each in assumptions),
    )


def with_dropping_as_suspect(rejection: Wording, gaps: Sequence[str]) -> Wording:
    suspect = (
        f"Dropping the rows that lack {listing(gaps, last='or')} could also cause this, if those "
        "gaps depend on the variables."
    )
    return replace(rejection, advice=" ".join(filter(None, [rejection.advice, suspect])))


def cluster_advice(column: str) -> str:
    return (
        f"Under `data`, add `cluster: {yaml_name(column)}`, or `cluster: none` if the rows are "
        "independent."
    )


def differing_in_complete_rows(names: Sequence[str], sample: Sample) -> tuple[str, ...]:
    """Those of `names` in which the rows that have all of them differ from the other rows."""
    return sample.cached(
        ("completeness", frozenset(names)),
        lambda: related_to_completeness(sample.dataset.select(names), sample.settings.alpha),
    )


def _missing(
    method: AnyMethod, names: Sequence[str], gaps: Sequence[str], sample: Sample
) -> Iterator[Assumption]:
    """An independence survives gaps that follow one of its pair. An inequality survives none."""
    dropped = f"this test leaves out the rows that lack {listing(gaps, last='or')}"
    if not method.measures_effects and (related := differing_in_complete_rows(names, sample)):
        yield Assumption(
            "missing",
            f"{dropped}, and those differ from the rest in {listing(related)}, which could "
            "explain it",
            "No setting changes that, as this test needs gaps that are unrelated to the variables. "
            "Mark the incomplete variables latent, or fill the gaps from the source.",
        )
    elif sample.settings.missing == "unknown":
        safe = (
            "do not depend on both of the pair"
            if method.measures_effects
            else "are unrelated to the variables"
        )
        yield Assumption(
            "missing",
            f"{dropped}, and the reasons for those gaps could explain it",
            f"If the gaps {safe}, add `missing: drop` under `data`.",
        )


def _binned(binned: Sequence[str], sample: Sample) -> Assumption:
    first, is_one = sample.dataset.columns[binned[0]], len(binned) == 1
    known = "it only by its bin" if is_one else "them only by their bins"
    settings = "cut: [NUMBER], " * (first.median is not None) + "coarsened: false"
    advice = (
        "If the effects depend only on which bin a value is in, as with a legal age limit, add "
        f"`{settings}` to {'it' if is_one else 'each such variable'} under `observed`, as in "
        f"`{yaml_name(binned[0])}: {{{settings}}}`."
    )
    if not first.is_continuous:
        exact = "remove its `cut`" if first.values is not None else "give the exact values"
        advice += f" Otherwise {exact}."
    return Assumption(
        "binned",
        f"this test holds {listing(binned)} fixed but knows {known}, and differences within a bin "
        "could explain it",
        f"{advice} Finer bins cannot settle it, but they shrink a dependence that binning caused.",
    )
