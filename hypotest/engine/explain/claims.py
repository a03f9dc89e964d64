"""A claim's result in words: its test's own, and then what could excuse a failure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hypotest.core import limits
from hypotest.core.claim_results import Assumption, ClaimResult, Wording
from hypotest.core.claims import Claim
from hypotest.core.text import counted, listing, yaml_name
from hypotest.engine.explain.dependent_rows import dependent_rows, undrawn_time
from hypotest.methods.base import Finding
from hypotest.methods.registry import method_of
from hypotest.methods.rows import Sample


def explain_claim(result: ClaimResult, finding: Finding[Any], sample: Sample) -> ClaimResult:
    return replace(result, wording=_wording(result, finding, sample.of(result.claim)))


def _wording(result: ClaimResult, finding: Finding[Any], sample: Sample) -> Wording:
    claim = result.claim
    if result.cause == "claim-limit":
        return Wording(
            f"This claim is past the limits of {claim.method.title}, so it went untested: "
            f"{claim.statement}."
        )
    gaps = sample.gaps_in(claim.names)
    if result.cause == "no-complete-rows":
        if not gaps or not sample.dataset.rows:
            return Wording(f"No series has all the steps needed to test this: {claim.statement}.")
        return Wording(
            f"No row has all of {listing(gaps)}, so this went untested: {claim.statement}."
        )
    if result.cause == "part-fails":
        return Wording("Another test finds that a part of this claim fails, so it cannot hold.")
    wording = method_of(claim).describe(claim, finding, result, sample)
    if result.verdict == "rejected" and result.withstood:
        remarks = (_withstood(each, claim, sample) for each in result.withstood)
        wording = replace(wording, reason=" ".join([wording.reason, *remarks]))
    if result.cause == "tied" and finding.assumptions:
        why, mend = _excuse(finding.assumptions[-1], claim, sample)
        return replace(wording, reason=f"{wording.reason} In this data, {why}.", advice=mend)
    if result.assumptions:
        excuses, advice = zip(*(_excuse(a, claim, sample) for a in result.assumptions), strict=True)
        reason = f"{wording.reason} That does not reject the graph: {'; and '.join(excuses)}."
        return replace(wording, reason=reason, advice=" ".join(advice))
    if (
        result.verdict == "rejected"
        and gaps
        and "missing" not in {a.cause for a in result.withstood}
    ):
        suspect = (
            f"Dropping the rows that lack {listing(gaps, last='or')} could also cause this, if "
            "those gaps depend on the variables."
        )
        return replace(wording, advice=" ".join(filter(None, [wording.advice, suspect])))
    return wording


def _excuse(assumption: Assumption, claim: Claim, sample: Sample) -> tuple[str, str]:
    """A clause that says how it could explain a failure, and advice on settling it."""
    if assumption.cause == "binned":
        return _binned(assumption.names, sample)
    if assumption.cause == "heaped":
        return _heaped(assumption.names)
    if assumption.cause == "missing":
        return _missing(assumption, claim)
    if assumption.cause == "undrawn-time":
        return undrawn_time(assumption, claim, sample.settings)
    return dependent_rows(assumption, sample.settings)


def _withstood(assumption: Assumption, claim: Claim, sample: Sample) -> str:
    if assumption.cause == "heaped":
        return f"It also fails without the rows heaped at an end of {listing(assumption.names)}."
    if assumption.cause == "undrawn-time":
        more = ["more lags"] * bool(claim.timing and claim.timing.assumed)
        return f"It also fails with {listing([*assumption.names, *more])} held fixed too."
    if assumption.cause != "missing":
        if not assumption.names:
            return "It also fails without the rows that repeat others."
        return f"It also fails if rows are taken to be related by {listing(assumption.names)}."
    rows = counted(sample.dataset.rows - sample.rows_with(claim.names), "incomplete row")
    return f"It fails even if the {rows} went against it."


def _heaped(names: Sequence[str]) -> tuple[str, str]:
    return (
        f"many rows share the highest or the lowest value of {listing(names, last='or')}, as when "
        "values are capped, and without those rows the test does not fail",
        "If those values are exact, as a true zero is, add "
        f"`{yaml_name(names[0])}: {{coarsened: false}}` under `observed`. Otherwise give the "
        "values before the cap.",
    )


def _missing(assumption: Assumption, claim: Claim) -> tuple[str, str]:
    dropped = f"this test leaves out the rows that lack {listing(assumption.names, last='or')}"
    if assumption.differing:
        return (
            f"{dropped}, and those differ from the rest in {listing(assumption.differing)}, which "
            "could explain it",
            "No setting changes that, as this test needs gaps that are unrelated to the variables. "
            "Mark the incomplete variables latent, or fill the gaps from the source.",
        )
    on_pair = "do not depend on both of the pair"
    safe = on_pair if claim.is_separation else "are unrelated to the variables"
    return (
        f"{dropped}, and the reasons for those gaps could explain it",
        f"If the gaps {safe}, add `missing: drop` under `data`.",
    )


def _binned(binned: Sequence[str], sample: Sample) -> tuple[str, str]:
    if pooled := listing([name for name in binned if name in sample.pooled]):
        return (
            f"this test holds {pooled} fixed but takes all its levels as one, and differences "
            "between them could explain it",
            f"The test can tell apart {limits.LEVELS} levels at most.",
        )
    first, is_one = sample.dataset.columns[binned[0]], len(binned) == 1
    known = "it only by its bin" if is_one else "them only by their bins"
    keys = "coarsened: false" if first.median is None else "cut: [NUMBER], coarsened: false"
    advice = (
        "If the effects depend only on which bin a value is in, as with a legal age limit, add "
        f"`{keys}` to {'it' if is_one else 'each such variable'} under `observed`, as in "
        f"`{yaml_name(binned[0])}: {{{keys}}}`."
    )
    if not first.is_continuous:
        exact = "remove its `cut`" if first.values is not None else "give the exact values"
        advice += f" Otherwise {exact}."
    return (
        f"this test holds {listing(binned)} fixed but knows {known}, and differences within a bin "
        "could explain it",
        f"{advice} Finer bins cannot settle it, but they shrink a dependence that binning caused.",
    )
