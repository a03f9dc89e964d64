"""The list of a graph's claims. Several may stand as one entry, as those that differ in c do."""

from collections.abc import Hashable, Sequence

from hypotest.core.results import ClaimResult
from hypotest.engine.assess import Assessment
from hypotest.engine.plan import Plan
from hypotest.methods.base import AnyMethod, Claim
from hypotest.methods.sample import Sample


def implied_claims(plan: Plan) -> tuple[ClaimResult, ...]:
    """Before any data, with the methods that are easiest to read first."""
    groups: dict[Hashable, tuple[AnyMethod, list[Claim]]] = {}
    for method in sorted(plan.implied, key=lambda method: -method.priority):
        for made in plan.implied[method].implications:
            groups.setdefault(_key(method, made.claim), (method, []))[1].append(made.claim)
    return tuple(
        ClaimResult(method.name, first.variables, first.given, _statement(method, first, len(rest)))
        for method, (first, *rest) in groups.values()
    )


def judged_claims(assessed: Sequence[Assessment], sample: Sample) -> tuple[ClaimResult, ...]:
    """The worst first. An entry for several claims has the result of its worst."""
    groups: dict[Hashable, list[Assessment]] = {}
    for each in sorted(assessed, key=lambda each: (not each.decides, each.rank)):
        groups.setdefault(_key(each.method, each.claim), []).append(each)
    return tuple(_result(own[0], len(own) - 1, sample) for own in groups.values())


def _key(method: AnyMethod, claim: Claim) -> Hashable:
    return method, method.entry(claim)


def _statement(method: AnyMethod, claim: Claim, others: int) -> str:
    return method.state(claim) + (
        f", one of {others + 1} such {'bounds' if claim.c else 'claims'}" if others else ""
    )


def _result(each: Assessment, others: int, sample: Sample) -> ClaimResult:
    judgement, is_tested = each.judgement, each.judgement.verdict != "untested"
    return ClaimResult(
        test=each.method.name,
        variables=each.claim.variables,
        given=each.claim.given,
        statement=_statement(each.method, each.claim, others),
        verdict=judgement.verdict,
        cause=judgement.cause,
        p=judgement.p if is_tested else None,
        exact=_is_exact(each, sample) if is_tested else None,
        rows=each.finding.rows or sample.rows_with(each.claim.names),
        effect=judgement.effect,
        reason=each.wording.reason,
        advice=each.wording.advice,
        decides=each.decides,
        pattern=each.wording.pattern,
        of_limit=each.wording.of_limit,
    )


def _is_exact(each: Assessment, sample: Sample) -> bool:
    """The proofs take bins as given, and a median comes from the rows."""
    named = each.claim.names
    uses_medians = not each.method.measures_effects and not sample.medians.keys().isdisjoint(named)
    is_approximate = not each.finding.is_exact or each.judgement.cause == "approximate-only"
    return not (is_approximate or uses_medians)
