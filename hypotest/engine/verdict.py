"""From the claims of a hypothesis to its verdict and the sentence that explains it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from hypotest.core.problem import Expectation
from hypotest.core.results import Check, ClaimResult, Verdict
from hypotest.core.text import counted, listing, reads_as_over_limit, sample_size, title_of
from hypotest.engine.assess import Assessment
from hypotest.engine.checks import as_check
from hypotest.methods.sample import Sample
from hypotest.methods.wording import never_varies

NO_PROOF = "That does not show that the graph is true."
_UNTESTABLE = (
    "This graph is untestable here: it rules out nothing that these tests look for, so no data on "
    "these variables could make them reject it."
)


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    reason: str
    lead: Check | None = None


def judge(assessed: Sequence[Assessment], claims: Sequence[ClaimResult], sample: Sample) -> Ruling:
    ranked = sorted((each for each in assessed if each.decides), key=lambda each: each.rank)
    overruled = _overruled(assessed)
    if not ranked:
        return _nothing_decides(bool(assessed), overruled)
    worst = ranked[0]
    if worst.judgement.fails:
        return _led_by(worst, "rejected" if worst.judgement.verdict == "rejected" else "undecided")
    if unseen := _never_seen_to_vary(ranked, sample):
        return Ruling("undecided", unseen)
    still_open = [each for each in ranked if each.judgement.verdict != "plausible"]
    is_untried = all(each.judgement.cause == "claim-limit" for each in ranked)
    if is_untried or (still_open and worst.method.measures_effects):
        return _led_by(worst, "undecided")
    if not (powered := {each.method.family for each in ranked if each.could_reject}):
        size = _size(sample)
        return Ruling(
            "undecided", f"No test could have rejected this graph on only {size}; it needs more."
        )
    # A test that could not have rejected does not hold back what the others found.
    holding_back = (
        each
        for each in still_open
        if each.method.family in powered
        and (each.could_reject or not each.method.claims_stand_alone)
    )
    if lead := next(holding_back, None):
        return _led_by(lead, "undecided")
    return Ruling("plausible", _established(ranked, claims, sample) + overruled)


def is_met(expect: Expectation | None, verdict: Verdict | None, fail_on_rejected: bool) -> bool:
    if expect == "not-rejected" or (expect is None and fail_on_rejected):
        return verdict != "rejected"
    return expect in (None, verdict)


def _never_seen_to_vary(deciding: Sequence[Assessment], sample: Sample) -> str | None:
    if constant := sample.constant(sample.levels):
        return never_varies(constant)
    unshown = "so I_c and the inequalities could show nothing about them"
    if in_one_bin := [n for n in sample.in_one_level if sample.about([n]).in_one_level]:
        return (
            f"All values of {listing(in_one_bin)} fall in one bin, {unshown}. Move the `cut`, or "
            "remove it."
        )
    if sample.in_one_level and not any(each.method.measures_effects for each in deciding):
        names = listing(sample.in_one_level)
        return f"In the complete rows all values of {names} are alike, {unshown}."
    return None


def _size(sample: Sample) -> str:
    data = sample.dataset
    rows = counted(sample.counts.rows, "complete row" if data.incomplete_rows else "row")
    clusters = None if data.design.clusters is None else data.design.sampling.clusters
    return sample_size(rows, clusters, is_weighted=data.design.weights is not None)


def _led_by(lead: Assessment, verdict: Verdict) -> Ruling:
    return Ruling(verdict, lead.wording.reason, as_check(lead))


def _overruled(assessed: Sequence[Assessment]) -> str:
    failed = (
        each for each in assessed if each.judgement.verdict == "rejected" and not each.decides
    )
    if not (tests := list(dict.fromkeys(title_of(each.method.name) for each in failed))):
        return ""
    return f" With `negligible` set, its failure of {listing(tests)} does not count."


def _nothing_decides(has_claims: bool, overruled: str) -> Ruling:
    if not has_claims:
        return Ruling("plausible", _UNTESTABLE)
    reason = (
        "This graph is untestable here: with `negligible` set only independence decides, and it "
        "implies no independence."
    )
    return Ruling("undecided" if overruled else "plausible", reason + overruled)


def _established(
    deciding: Sequence[Assessment], claims: Sequence[ClaimResult], sample: Sample
) -> str:
    verdicts = [claim.verdict for claim in claims if claim.decides]
    held, total = verdicts.count("plausible"), len(verdicts)
    if held < total:
        text = f"{held:,} of {total:,} claims {'holds' if held == 1 else 'hold'}"
        rest = {
            "untested": "went untested",
            "undecided": "would need more rows to show anything",
        }
        text += f", and the rest {' or '.join(why for v, why in rest.items() if v in verdicts)}"
    else:
        text = {1: "Its one claim holds", 2: "Both claims hold"}.get(
            total, f"All {total:,} claims hold"
        )
    alpha, found = sample.settings.alpha, (each.finding.dependence for each in deciding)
    if limits := [dependence.upper_limit(alpha) for dependence in found if dependence]:
        text += (
            f"; any dependence left is under r = {_rounded_up(max(limits))} in the "
            "independences tested"
        )
    elif near := [each for each in deciding if each.wording.of_limit is not None]:
        nearest = max(near, key=lambda each: each.wording.of_limit or 0)
        text += (
            f"; the data comes nearest to the limit set by {title_of(nearest.method.name)}, at "
            f"{nearest.wording.of_limit:.0%} of it"
        )
        if reads_as_over_limit(nearest.wording.of_limit or 0):
            text += ", an excess that chance could explain"
    if related := sum(each.judgement.p <= alpha for each in deciding):
        text += (
            f". In {counted(related, 'claim')} a dependence was found, but not one clearly over "
            f"the negligible r = {sample.settings.negligible:g}"
        )
    return f"{text}. {NO_PROOF}"


def _rounded_up(r: float) -> str:
    digits = max(2, -math.floor(math.log10(r)))
    return f"{math.ceil(r * 10**digits) / 10**digits:.{digits}f}"
