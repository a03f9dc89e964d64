"""The rank test's results, in the terms of factor analysis and of latent classes."""

from collections.abc import Sequence

from typing_extensions import TypedDict

from hypotest.core.claim_results import ClaimResult, Effect, Wording, tolerated_r
from hypotest.core.text import effect_size, listing, p_value
from hypotest.methods.rank.claims import RankClaim
from hypotest.methods.rows import Sample
from hypotest.methods.wording import never_varies
from hypotest.stats.rank.canonical import Unexplained

_NOT_NORMAL = "responses that are not normal could explain that"


class RankEvidence(TypedDict):
    """The `sides` should have a least canonical `correlation` of 0, or within the `allowance`."""

    sides: list[list[str]]
    correlation: float
    standard_error: float
    allowance: float


def procedure_of(tested: Sequence[ClaimResult]) -> str:
    claims = [each.claim for each in tested if isinstance(each.claim, RankClaim)]
    text = (
        "Hidden nodes of a stated form were held fixed through two separate sets of their "
        "indicators, whose covariances then have a limited rank (Sullivant, Talaska and Draisma, "
        "2010). The least canonical correlation of the sets was tested with a sandwich error."
    )
    if any(not claim.states for claim in claims):
        text += (
            " A linear factor's children were taken to be linear in their parents. Any ordinal "
            "ones entered by polychoric correlations, with an allowance for responses that are not "
            "normal."
        )
    return text


def wording_of(
    claim: RankClaim, found: Unexplained | str, result: ClaimResult, sample: Sample
) -> Wording:
    if result.cause == "no-variation":
        observed = (name for name in claim.variables if name in sample.dataset.columns)
        return Wording(never_varies(sample.constant(observed)))
    if isinstance(found, str) or result.effect is None:
        return Wording(f"The rank test does not cover this, as {found}: {claim.statement}.")
    size = effect_size(result.effect, sample.settings.alpha)
    if result.fails:
        return _failure(claim, found, result, size)
    loosest = listing(claim.variables)
    if result.is_significant:
        text = f"{_fault(claim)}, but not clearly by more than is negligible ({size})."
    elif result.verdict == "plausible":
        text = f"{claim.statement}, as far as this test can tell ({size})."
    else:
        text = (
            f"This is left open: {claim.statement}. {_why_open(found, result.effect, size, sample)}"
        )
    return Wording(text, loosest=loosest)


def _fault(claim: RankClaim) -> str:
    first, last, given = claim.variables[0], claim.variables[-1], listing(claim.given)
    if claim.kind == "dimension":
        need = f"{claim.states} classes" if claim.states else "one factor"
        return f"The indicators of {first} need more than {need}"
    if claim.kind == "loading":
        return f"{first} also measures {last}"
    if not given:
        return f"{first} and {last} are correlated"
    verb = "do" if claim.given[1:] else "does"
    return f"{first} and {last} are related in a way that {given} {verb} not explain"


def _mend(claim: RankClaim) -> str:
    first, last = claim.variables[0], claim.variables[-1]
    if claim.states:
        return "Add a class" + (
            f", or a link between {first} and {last}." if first != last else "."
        )
    if claim.kind == "dimension":
        return f"Split {first} in two, or let some of its indicators' errors correlate."
    if claim.kind == "loading":
        return f"Let {first} load on {last} too, or leave it out."
    if claim.kind == "link":
        return f"Add an edge or a covariance between {first} and {last}."
    return f"Let the errors of {first} and {last} correlate, or add another link between them."


def _failure(claim: RankClaim, found: Unexplained, result: ClaimResult, size: str) -> Wording:
    evidence = RankEvidence(
        sides=[sorted({n for score in side for n in score.variables}) for side in claim.sides],
        correlation=found.r,
        standard_error=found.error,
        allowance=found.allowance,
    )
    numbers = f"({size}; {p_value(result.p)})"
    if result.cause == "possible-bias":
        return Wording(
            f"{_fault(claim)} {numbers}, if the ordinal items stand for normal responses. That "
            f"does not reject the graph, as {_NOT_NORMAL}.",
            "More rows may not settle it. Items whose answers are spread alike would.",
            claim.variables,
            evidence,
            brief_cause=f"it fails, but {_NOT_NORMAL}",
        )
    reason = f"{_fault(claim)} {numbers}. The test is approximate."
    return Wording(reason, _mend(claim), claim.variables, evidence)


def _why_open(found: Unexplained, effect: Effect, size: str, sample: Sample) -> str:
    if effect.high == 1 and effect.low <= 0:
        return "On these rows, the indicators are too weak to limit what is left."
    text = f"What is left ({size}) could be over the tolerated {tolerated_r(sample.settings):.2g}"
    if found.allowance > found.error:
        return f"{text}, with the allowance for ordinal responses that are not normal."
    return f"{text}; more rows would narrow that."
