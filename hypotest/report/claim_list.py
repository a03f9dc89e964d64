"""A hypothesis' claims in words: their count, and a row for each."""

from collections import Counter
from typing import NamedTuple

from hypotest.core.claim_results import Cause, ClaimResult, Pattern
from hypotest.core.results import HypothesisResult, SpecResult
from hypotest.core.text import (
    against_limit,
    counted,
    effect_size,
    p_value,
)

_CAUSES: dict[Cause, str] = {
    "binned": "it fails, but binning could explain that",
    "heaped": "it fails, but capped values could explain that",
    "missing": "it fails, but missing cells could explain that",
    "repeated-ids": "it fails, but rows in groups could explain that",
    "repeated-rows": "it fails, but copied rows could explain that",
    "autocorrelated": "it fails, but autocorrelation could explain that",
    "unused-weight": "it fails, but unequal sampling could explain that",
    "undrawn-time": "it fails, but what the graph leaves out over time could explain that",
    "tied": "one of the pair ties wherever a measurement held fixed does",
    "short-panel": "too few steps for each unit",
    "too-few-rows": "too few rows",
    "too-few-clusters": "too few clusters",
    "too-many-levels": "both variables have too many levels",
    "no-power": "no values on these rows could have failed it",
    "over-limit": "over the limit, but chance could explain that",
    "part-fails": "another test finds that a part of it fails",
    "no-complete-rows": "no row has all its variables",
    "interval-spans-bound": "the data may lie on either side of the bound",
    "between-bounds": "the data is under this bound, but over what the graph is known to reach",
    "simulation-limit": "the limit on computing was reached",
    "claim-limit": "past the limit on claims",
    "unsupported": "the test does not cover it",
    "no-variation": "a variable never varies",
    "possible-bias": "it fails, but leftover confounding could explain that",
    "approximate-only": "it fails the approximate test, but the exact one has too few rows",
    "no-fit": "the search found none, but it can miss one",
}
_PATTERNS: dict[Pattern, str] = {
    "trend": "a trend",
    "groups": "a difference between groups",
    "spread": "a change in spread, or a U shape",
    "spreads": "linked spreads",
    "modified": "an effect that varies",
    "shape": "an irregular relation",
}
GUIDE = (
    "r is a correlation: 0 is no trend, and 1 or -1 a perfect one. A strength has the same scale "
    "but no sign, and is for relations that are not a trend. p allows for the graph's other claims."
)


class Row(NamedTuple):
    """`style` is the verdict, and `verdict` the word for it."""

    style: str
    verdict: str
    statement: str
    result: str


def count(hypothesis: HypothesisResult) -> str | None:
    """Such as '23 claims: 17 hold, 5 rejected, 1 undecided'."""
    verdicts = Counter(claim.verdict for claim in hypothesis.claims if claim.decides)
    parts = [f"{n:,} {'holds' if n == 1 else 'hold'}" for n in [verdicts["plausible"]] if n]
    parts += [f"{n:,} {v}" for v in ("rejected", "undecided", "untested") if (n := verdicts[v])]
    if shown := len(hypothesis.claims) - verdicts.total():
        parts.append(f"{shown:,} not counted, as `negligible` is set")
    return f"{counted(len(hypothesis.claims), 'claim')}: {', '.join(parts)}" if parts else None


def in_order(hypothesis: HypothesisResult) -> list[ClaimResult]:
    """Those that bear on the question first, and otherwise the worst."""
    return sorted(hypothesis.claims, key=lambda claim: not claim.bears_on_question)


def not_holding(hypothesis: HypothesisResult) -> list[ClaimResult]:
    return [claim for claim in hypothesis.claims if claim.decides and claim.verdict != "plausible"]


def _p_values(claim: ClaimResult, alpha: float) -> str:
    """An effect's interval is not adjusted, so the p-value that goes with it stands beside."""
    adjusted, alone = p_value(claim.p), p_value(claim.p_unadjusted)
    if claim.effect is None or alone == adjusted or claim.fails:
        return adjusted
    if not claim.is_significant and (claim.p_unadjusted or 1.0) <= alpha:
        return f"{adjusted}, though tested alone it could fail ({alone})"
    return f"{adjusted} ({alone} if tested alone)"


def row(claim: ClaimResult, spec: SpecResult) -> Row:
    alpha = spec.settings.alpha if spec.settings else 0.0
    parts = [claim.wording.brief_cause or _CAUSES[claim.cause]] if claim.cause else []
    if needed := claim.wording.rows_needed:
        parts[-1] += f" (roughly {needed:,} would settle it)"
    if claim.pattern:
        parts.append(_PATTERNS[claim.pattern])
    if claim.effect:
        parts.append(effect_size(claim.effect))
    if claim.of_limit is not None:
        is_over = claim.cause == "over-limit"
        parts.append(
            f"{claim.of_limit:.0%} of the limit" if is_over else against_limit(claim.of_limit)
        )
    if claim.p is not None:
        parts.append(_p_values(claim, alpha))
    if spec.data and spec.data.dropped and claim.rows:
        has_all = claim.rows == spec.data.rows + spec.data.dropped
        parts.append(f"on {counted(claim.rows, 'row' if has_all else 'complete row')}")
    if claim.bears_on_question:
        parts.append("bears on the question")
    if claim.exact is False:
        parts.append("approximate")
    if not claim.decides:
        parts.append("not counted in the verdict")
    verdict = "holds" if claim.verdict == "plausible" else str(claim.verdict)
    return Row(str(claim.verdict), verdict, claim.statement, "; ".join(parts))
