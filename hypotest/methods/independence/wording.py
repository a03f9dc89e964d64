"""The finding on an independence claim, in words."""

import math
from collections.abc import Sequence
from typing import NotRequired

import numpy as np
from scipy.special import ndtri
from typing_extensions import TypedDict

from hypotest.core.claim_results import ClaimResult, Effect, Pattern, Wording, tolerated_r
from hypotest.core.scales import reads_as_ascending
from hypotest.core.text import (
    confidence,
    counted,
    effect_size,
    listing,
    p_value,
    quoted,
    roughly,
    sample_size,
)
from hypotest.methods.independence.approximate import Associations
from hypotest.methods.independence.claims import Independency
from hypotest.methods.independence.exact import Table
from hypotest.methods.rows import Sample
from hypotest.methods.wording import held_fixed, link_advice
from hypotest.stats.mixed.association import Association

# A variable with two values is rare if one has a smaller share. Then a small r can be a large risk.
_RARE_SHARE = 0.05
_TIED = "Under `data`, add `cluster`. If the shared values are codes, give them `type: nominal`."
_KINDS: dict[Pattern | None, str] = {
    "trend": "a trend",
    "groups": "a difference between groups",
    "spread": "a change in spread",
    "spreads": "linked spreads",
    "modified": "an effect that varies",
    "shape": "an irregular relation",
    None: "any kind of relation",
}


class IndependenceEvidence(TypedDict):
    """The exact test gives `bits`, the plug-in conditional mutual information over its `strata`.

    The approximate test gives the `terms` of its first regression and, for a failure, the
    `correlation` that was left on `rows`, and the `allowance` for bias in that.
    """

    pair: tuple[str, ...]
    given: tuple[str, ...]
    bits: NotRequired[float]
    strata: NotRequired[int]
    terms: NotRequired[int]
    correlation: NotRequired[float]
    allowance: NotRequired[float]
    rows: NotRequired[int]


def procedure_of(tested: Sequence[ClaimResult], alpha: float) -> str:
    tests = {
        True: "an exact permutation test within strata",
        False: "a generalised covariance measure on ranks (Shah and Peters, 2020), which is "
        "approximate",
    }
    used = [text for is_exact, text in tests.items() if any(r.exact == is_exact for r in tested)]
    given = "a separating set with the pair's observed parents"
    if not any(result.claim.timing for result in tested):
        given = "a minimal separating set, and again with the pair's observed parents added"
    else:
        used = [f"a permutation test within strata or {tests[False]}"]
    return (
        "For each pair of variables that a graph makes independent by d-separation (Pearl, 2009), "
        f"we tested independence given {given}, using {' or '.join(used)}. Effects have "
        f"approximate {confidence(alpha)} intervals. They are a partial correlation r or, for "
        "unordered categories and for dependence that is not a trend, an unsigned strength on the "
        "same scale."
    )


def wording_of(
    claim: Independency,
    detail: Table | Associations,
    result: ClaimResult,
    effect: Effect,
    sample: Sample,
) -> Wording:
    evidence = IndependenceEvidence(pair=claim.variables, given=claim.given)
    if isinstance(detail, Table):
        evidence["bits"], evidence["strata"] = detail.bits, detail.strata
    else:
        evidence["terms"] = detail.terms
    size = effect_size(effect, sample.settings.alpha)
    if sample.gaps_in(claim.names):
        size += f", among the {counted(sample.rows_with(claim.names), 'complete row')}"
    if not result.fails or result.cause == "tied":
        needed = _rows_needed(result, effect, sample) if result.cause == "too-few-rows" else None
        reason = _not_failed(claim, detail, result, size, sample)
        caveat = _risk_ratio(claim, effect, sample) if result.verdict == "plausible" else None
        more = f"Very roughly {needed:,} rows would settle it." if needed else caveat
        return Wording(
            f"{reason} {more}" if more else reason,
            _TIED if result.cause == "tied" else None,
            evidence=evidence,
            rows_needed=needed,
            loosest=_loosest(claim, detail, sample.settings.alpha),
            caveat=caveat,
        )
    reason = (
        f"{listing(claim.variables)} are related{held_fixed(claim.given)}, but this graph makes "
        f"them independent ({size}; {p_value(result.p)})."
    )
    if constant := sample.constant(claim.separator, claim.names):
        reason += (
            f" In these rows {listing(constant)} never {'vary' if constant[1:] else 'varies'}, so "
            "that adjusts for nothing: check the data."
        )
    advice = link_advice(claim.variables, given=claim.separator)
    if isinstance(detail, Table) or detail.found is None:
        return Wording(
            reason + _exact_remarks(claim, effect, sample), advice, claim.names, evidence
        )
    complete = sample.rows_with(claim.names)
    found, rows = detail.found, detail.confirmed_rows or complete
    evidence |= {"correlation": found.r, "allowance": found.allowance, "rows": rows}
    reason += f" {_pattern(claim, found, detail.subject, sample)} The test is approximate"
    reason += f", and confirmed this on a random {rows:,} rows." if rows < complete else "."
    if result.cause == "possible-bias":
        reason += (
            " That does not reject the graph: the adjustment for what is held fixed was still "
            "imperfect, and what it missed could explain this."
        )
        advice = "More rows may settle it, as they allow a finer adjustment."
    elif result.cause == "approximate-only":
        reason += (
            " That does not reject the graph: on categories only the exact test can, and the rows "
            "are spread too thinly for it."
        )
        advice = f"More rows, or fewer levels, would let the exact test decide. {advice}"
    return Wording(reason, advice, claim.names, evidence, pattern=found.kind)


def _not_failed(
    claim: Independency,
    detail: Table | Associations,
    result: ClaimResult,
    size: str,
    sample: Sample,
) -> str:
    pair, held = listing(claim.variables), held_fixed(claim.given)
    if result.cause == "simulation-limit":
        return (
            f"{pair} may be related{held} ({size}), but the limit on computing was reached "
            "before the test could say."
        )
    if result.is_significant:
        return (
            f"{pair} are related{held} ({size}), but not clearly by more than the "
            f"r = {sample.settings.negligible:g} that the spec calls negligible."
        )
    if result.verdict == "plausible":
        test = "test" if isinstance(detail, Table) else "approximate test"
        reason = f"{pair} pass the {test} of independence{held} ({size})."
        if (result.p_unadjusted or 1.0) <= sample.settings.alpha:
            reason += (
                f" Tested alone this claim could fail ({p_value(result.p_unadjusted)}), but among "
                "all the graph's claims chance can explain that."
            )
        return reason
    if result.cause == "tied" and isinstance(detail, Associations):
        fixed, by = detail.tied
        return (
            f"Whether {pair} are independent{held} cannot be told: rows that share a value of {by} "
            f"mostly share their {fixed} too, as copies of one case or rows from one site would "
            f"({size})."
        )
    if result.cause == "short-panel":
        return (
            f"Whether {pair} are independent{held} cannot be told from so few steps for each unit: "
            f"fitting each unit's own level biases the effect of a lag ({size})."
        )
    clusters = None if isinstance(detail, Table) else detail.clusters
    rows = counted(sample.rows_with(claim.names), "row")
    rows = sample_size(rows, clusters, is_weighted=sample.design.weights is not None)
    unknown = f"Whether {pair} are independent{held} cannot be told from {rows}"
    if not isinstance(detail, Table) and not detail.each:
        if not claim.given or clusters == 1:
            return f"{unknown}."
        return f"{unknown}: holding so much fixed takes a regression on {detail.terms:,} terms."
    if isinstance(detail, Table) and detail.strata > 1:
        unknown += f" spread over {detail.strata:,} combinations of the values held fixed"
    tolerated = tolerated_r(sample.settings)
    if clusters and not result.could_reject:
        return f"{unknown}: no dependence could fail this claim without more clusters ({size})."
    if result.effect and result.effect.least > tolerated:
        return f"{unknown}: they seem related ({size}), but chance could still explain that."
    return (
        f"{unknown}: a dependence over the tolerance of r = {tolerated:.2g} is still possible "
        f"({size})."
    )


def _loosest(claim: Independency, detail: Table | Associations, alpha: float) -> str:
    kind = detail.widest(alpha).kind if isinstance(detail, Associations) and detail.each else None
    return f"{listing(claim.variables)} ({_KINDS[kind]})"


def _rows_needed(result: ClaimResult, effect: Effect, sample: Sample) -> int | None:
    """Enough that any estimate is either clear of zero or clear of the tolerance."""
    limit, tolerated = result.largest_effect or 1.0, tolerated_r(sample.settings)
    if not result.rows or limit >= 1 or tolerated >= 1:
        return None
    size, limit, tolerated = np.arctanh([min(abs(effect.r), limit), limit, tolerated]).tolist()
    margins = (limit - size) * (1 + ndtri(result.level / 2) / ndtri(sample.settings.alpha / 2))
    return roughly(result.rows * max(1.5, (margins / tolerated) ** 2))


def _risk_ratio(claim: Independency, effect: Effect, sample: Sample) -> str | None:
    """Where one of the pair is a rare event, what the interval of r allows."""
    shares = {name: sample.minority_shares.get(name, 0.5) for name in claim.variables}
    event, other = sorted(shares, key=shares.__getitem__)
    if (risk := shares[event]) >= _RARE_SHARE:
        return None
    # With a share s exposed, risks `base` and `base + gap` give r^2 = gap^2 s (1 - s) / mean risk.
    share = shares[other]
    base = risk - abs(effect.r) * math.sqrt(risk * share / (1 - share))
    ratio = "any risk ratio"
    if base > risk / 100:
        half = effect.reach**2 / (2 * (1 - share))
        gap = half + math.sqrt(half**2 + 2 * half * base / share)
        ratio = f"a risk ratio of up to about {roughly(10 * (1 + gap / base)) / 10:,g}"
    return (
        f"The rarer value of {event} is in only {risk:.2%} of the rows, so that still allows "
        f"{ratio} for it with {other}."
    )


def _exact_remarks(claim: Independency, effect: Effect, sample: Sample) -> str:
    """Spell out a sign that rests on the order of plain names, such as case and control."""
    remarks = ""
    if effect.measure == "correlation" and not all(_has_scale(n, sample) for n in claim.variables):
        remarks = f" {_goes_with(claim, effect.r, sample)}."
    return f"{remarks} The test is exact." if sample.continuous and not claim.timing else remarks


def _pattern(claim: Independency, found: Association, subject: str | None, sample: Sample) -> str:
    first, second = claim.variables
    other = first if subject == second else second
    match found.kind:
        case "trend":
            return f"It is a trend: {_goes_with(claim, found.r, sample)}."
        case "groups":
            groups, other = (second, first) if _is_ordered(first, sample) else (first, second)
            return f"It is a difference between groups: {other} differs by the level of {groups}."
        case "spread":
            where = (
                f"with {_end(other, sample, is_high=found.r > 0)}"
                if _is_ordered(other, sample)
                else f"at some levels of {other}"
            )
            return (
                f"It is a change in spread, or a U shape: {subject} lies further from its "
                f"expected value {where}."
            )
        case "spreads":
            return (
                "Their spreads are linked: where one lies far from its expected value, the other "
                f"lies {'far from' if found.r > 0 else 'close to'} its own."
            )
        case "modified":
            modifier = subject or listing(claim.given)
            return f"It is an effect that varies: how they are related changes with {modifier}."
    return f"It is irregular: {other} changes with {subject or first}, but not as a simple trend."


def _goes_with(claim: Independency, r: float, sample: Sample) -> str:
    first, second = claim.variables
    return f"{_end(first, sample, is_high=True)} goes with {_end(second, sample, is_high=r > 0)}"


def _end(name: str, sample: Sample, *, is_high: bool) -> str:
    if sample.dataset.columns[name].type == "date":
        return f"{'later' if is_high else 'earlier'} {name}"
    levels = sample.ascending_levels[name]
    if name in sample.continuous or (len(levels) > 2 and _has_scale(name, sample)):
        return f"{'higher' if is_high else 'lower'} {name}"
    end = levels[-1 if is_high else 0]
    return f"{name} nearer to {quoted(end)}" if len(levels) > 2 else f"{name} = {end}"


def _is_ordered(name: str, sample: Sample) -> bool:
    return sample.dataset.columns[name].is_ordered


def _has_scale(name: str, sample: Sample) -> bool:
    return name in sample.continuous or reads_as_ascending(sample.levels[name])
