"""A hypothesis' claims in words: their count, and a row for each."""

from collections import Counter
from typing import NamedTuple

from hypotest.core.claim_results import Cause, ClaimResult, Pattern
from hypotest.core.results import HypothesisResult, SpecResult
from hypotest.core.text import (
    counted,
    effect_size,
    p_value,
    reads_as_over_limit,
)

_CAUSES: dict[Cause, str] = {
    "binned": "it fails, but binning could explain that",
    "missing": "it fails, but missing cells could explain that",
    "repeated-ids": "it fails, but repeated subjects could explain that",
    "too-few-rows": "too few rows",
    "too-few-clusters": "too few clusters",
    "no-complete-rows": "no row has all its variables",
    "interval-spans-bound": "the data may lie on either side of the bound",
    "between-bounds": "the data is under this bound, but over what the graph is known to reach",
    "simulation-limit": "the limit on computing was reached",
    "claim-limit": "past the limit on claims",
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
    "r says how strongly a pair is related, like a correlation: 0 is not at all, and 1 or -1 is "
    "perfectly. Each p-value is already adjusted for the graph's other claims."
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


def not_holding(hypothesis: HypothesisResult) -> list[ClaimResult]:
    return [claim for claim in hypothesis.claims if claim.decides and claim.verdict != "plausible"]


def rows_differ(spec: SpecResult) -> bool:
    """Whether each claim has rows of its own."""
    return bool(spec.data and spec.data.dropped)


def row(claim: ClaimResult, *, with_rows: bool) -> Row:
    parts = [_CAUSES[claim.cause]] if claim.cause else []
    if claim.pattern:
        parts.append(_PATTERNS[claim.pattern])
    if claim.effect:
        parts.append(effect_size(claim.effect.r, claim.effect.low, claim.effect.high))
    if claim.of_limit is not None:
        chance = ", an excess that chance could explain" * reads_as_over_limit(claim.of_limit)
        parts.append(f"at {claim.of_limit:.0%} of the limit{chance}")
    if claim.p is not None:
        parts.append(p_value(claim.p))
    if with_rows and claim.rows:
        parts.append(counted(claim.rows, "row"))
    if claim.exact is False:
        parts.append("approximate")
    if not claim.decides:
        parts.append("not counted in the verdict")
    verdict = "holds" if claim.verdict == "plausible" else str(claim.verdict)
    return Row(str(claim.verdict), verdict, claim.statement, "; ".join(parts))
