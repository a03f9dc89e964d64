"""The finding on an independence claim, in words."""

from collections.abc import Sequence
from typing import NotRequired

from typing_extensions import TypedDict

from hypotest.core.claim_results import ClaimResult, Effect, Wording, correlation_of
from hypotest.core.scales import has_natural_order
from hypotest.core.text import confidence, counted, effect_size, listing, p_value, sample_size
from hypotest.methods.independence.approximate import Associations
from hypotest.methods.independence.claims import Independency
from hypotest.methods.independence.exact import Table
from hypotest.methods.rows import Sample
from hypotest.methods.wording import held_fixed, link_advice
from hypotest.stats.mixed.association import Association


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
    return (
        "For each pair of variables that a graph makes independent by d-separation (Pearl, 2009), "
        "we tested independence given a minimal separating set, and again with the pair's observed "
        f"parents added, using {' or '.join(used)}. Effects are given as r with approximate "
        f"{confidence(alpha)} intervals: a partial correlation or, for unordered categories and "
        "for dependence that is not a trend, an unsigned measure on the same scale."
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
    size = effect_size(effect.r, effect.low, effect.high, sample.settings.alpha)
    if sample.gaps_in(claim.names):
        size += f"; {counted(sample.rows_with(claim.names), 'complete row')}"
    if not result.fails:
        return Wording(_not_failed(claim, detail, result, size, sample), evidence=evidence)
    reason = (
        f"{listing(claim.variables)} are related{held_fixed(claim.given)}, but this graph makes "
        f"them independent ({size}; {p_value(result.p)})."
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
        return f"{pair} pass the {test} of independence{held} ({size})."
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
    tolerated = correlation_of(sample.settings.tolerance)
    if clusters and not result.could_reject:
        return f"{unknown}: no dependence could fail this claim without more clusters ({size})."
    if result.effect and result.effect.least > tolerated:
        return f"{unknown}: they seem related ({size}), but chance could still explain that."
    return (
        f"{unknown}: a dependence over the tolerance of r = {tolerated:.2g} is still possible "
        f"({size})."
    )


def _exact_remarks(claim: Independency, effect: Effect, sample: Sample) -> str:
    """Spell out a sign that rests on the order of two plain names, such as case and control."""
    remarks = ""
    if effect.measure == "correlation" and not all(_has_scale(n, sample) for n in claim.variables):
        remarks = f" {_goes_with(claim, effect.r, sample)}."
    return f"{remarks} The test is exact." if sample.continuous else remarks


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
    if name in sample.continuous or len(sample.ascending_levels[name]) > 2:
        return f"{'higher' if is_high else 'lower'} {name}"
    return f"{name} = {sample.ascending_levels[name][-1 if is_high else 0]}"


def _is_ordered(name: str, sample: Sample) -> bool:
    return name in sample.continuous or name in sample.orders


def _has_scale(name: str, sample: Sample) -> bool:
    return name in sample.continuous or has_natural_order(sample.ascending_levels.get(name, ()))
