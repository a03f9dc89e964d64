"""The conclusion that needs no hypothesis: how many variables must share an ancestor.

"No more than c share one" is tested at c = 1, 2, ... until it stands. The claims are nested and
tested in a fixed order, so one alpha covers them all.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.core.counts import Counts
from hypotest.core.progress import Progress, no_progress
from hypotest.core.results import Cause, Check, SharedAncestor
from hypotest.core.text import listing, p_value, title_of
from hypotest.engine.assess import assess, assess_claim
from hypotest.engine.checks import as_check
from hypotest.engine.findings import findings_of
from hypotest.engine.plan import Plan
from hypotest.methods.sample import Sample

_MOST_NAMED = 8
_LIKELIEST_PAIRS, _GUIDING_ROWS = 3, 20_000
_EXCUSES: dict[Cause, str] = {"missing": "the missing cells", "repeated-ids": "the repeated IDs"}


def shared_ancestor(
    sample: Sample, progress: Progress, *, has_selection: bool
) -> SharedAncestor | None:
    """None if no chosen test bears on it. `has_selection` says that some hypothesis has."""
    width = len(sample.counts.variables)
    plans = cache(partial(Plan.by_reach, sample))
    if not plans(1).testable:
        return None
    at_least, evidence, found = 1, None, None

    def own(label: str, share: float) -> None:
        progress("Looking for a shared ancestor", (at_least - 1) / width)

    while (
        at_least < width
        and (found := _failure(plans(at_least), sample, own))
        and found.cause is None
    ):
        at_least, evidence = at_least + 1, found
    if evidence is None and found and found.cause in _EXCUSES:
        reason = (
            f"Some variables are related, but {_EXCUSES[found.cause]} could explain that. So no "
            "test shows that any two share an ancestor."
        )
    elif evidence is None:
        reason = "With no graph assumed, no test shows that any two variables share an ancestor."
    else:
        explanation = "explanation" + " without selection" * has_selection
        reason = f"In any {explanation}, {_conclusion(at_least, evidence, sample.counts.variables)}"
    return SharedAncestor(at_least, width, reason, evidence)


def _conclusion(at_least: int, evidence: Check, every: Sequence[str]) -> str:
    """The variables that lead in a covariance were not tested by themselves."""
    names = every if evidence.test == "covariance" else evidence.variables
    is_crowd = len(names) == len(every) > _MOST_NAMED
    which = f"the {len(names)} variables" if is_crowd else listing(names)
    which = f"at least {at_least} of {which}" if at_least < len(names) else which
    leading = f" The evidence lies mostly in {listing(evidence.variables)}."
    return (
        f"{which} share an ancestor: a common cause, which may be one of them (by "
        f"{title_of(evidence.test)}, {p_value(evidence.p or 1.0)})."
        + leading
        * (len(evidence.variables) < len(names))
    )


def _failure(plan: Plan, sample: Sample, progress: Progress) -> Check | None:
    """The strongest rejection by the first method that finds one, or else an excused failure."""
    excused = None
    if pair := _related_pair(plan, sample):
        return pair
    for own in assess(plan, sample, progress):
        if failed := [each for each in own if each.judgement.fails]:
            worst = as_check(min(failed, key=lambda each: each.rank))
            if worst.cause in (None, "repeated-ids"):
                return worst
            excused = excused or worst
    return excused


def _related_pair(plan: Plan, sample: Sample) -> Check | None:
    """The plainest evidence, and the quickest. Each pair has its share, so any may be picked."""
    pairs = [
        (m, made)
        for m, own in plan.implied.items()
        if m.measures_effects
        for made in own.implications
        if made.weight
    ]
    if not pairs or not sample.counts.rows:
        return None
    correlations, shares = _correlations(sample.counts), plan.shares()
    place = {name: i for i, name in enumerate(sample.counts.variables)}
    pairs.sort(key=lambda pair: -correlations[tuple(place[n] for n in pair[1].claim.variables)])
    for method, made in pairs[:_LIKELIEST_PAIRS]:
        share = shares[method, made.claim]
        finding = findings_of(method, {made.claim: share}, sample, no_progress)[made.claim]
        found = assess_claim(
            method, made, finding, share, replace(sample.settings, negligible=0), sample
        )
        if found.judgement.verdict == "rejected":
            return as_check(found)
    return None


def _correlations(counts: Counts) -> Floats:
    """Of the codes, without their signs. It is only a guide to where to look."""
    step = -(-len(counts.counts) // _GUIDING_ROWS)
    covariance = np.cov(counts.codes[::step].T, aweights=counts.counts[::step], ddof=0)
    spreads = np.sqrt(covariance.diagonal()) + 1e-9
    return np.asarray(np.abs(covariance) / np.outer(spreads, spreads))
