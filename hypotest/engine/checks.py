"""Each test's own result on a graph, from its claims: their failures, or else the worst of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hypotest.core.results import Check
from hypotest.core.text import counted
from hypotest.engine.assess import Assessment
from hypotest.engine.plan import Plan
from hypotest.methods.base import Implied

_MOST_FAILURES = 20
_SILENT = "This graph rules out nothing that this test looks for."


def checks_of(plan: Plan, assessed: Sequence[Assessment]) -> tuple[Check, ...]:
    checks: list[Check] = []
    for method, implied in plan.implied.items():
        by_c: dict[float | None, list[Assessment]] = {}
        for each in assessed:
            if each.method is method:
                by_c.setdefault(each.claim.c, []).append(each)
        own = list(implied.silent)
        for group in by_c.values():
            own += _summary(group, implied)
        checks += sorted(own, key=lambda c: c.c or 0) or [Check(method.name, "silent", _SILENT)]
    return tuple(checks)


def as_check(assessed: Assessment) -> Check:
    judgement, wording = assessed.judgement, assessed.wording
    is_tested = judgement.verdict != "untested"
    return Check(
        assessed.method.name,
        "undecided" if judgement.verdict == "untested" else judgement.verdict,
        wording.reason,
        c=assessed.claim.c,
        p=judgement.p if is_tested else None,
        cause=judgement.cause,
        variables=wording.variables,
        advice=wording.advice,
        covered=wording.covered,
        complete=wording.complete and is_tested,
        could_reject=assessed.could_reject,
        evidence=wording.evidence or {},
    )


def _summary(group: list[Assessment], implied: Implied[Any]) -> list[Check]:
    ranked = sorted(group, key=lambda each: each.rank)
    shown = [each for each in ranked if each.judgement.fails][:_MOST_FAILURES] or ranked[:1]
    checks = list(map(as_check, shown))
    if len(group) == 1 and implied.complete and not implied.covered:
        return checks
    tested = sum(each.judgement.verdict != "untested" for each in group)
    covered = counted(len(group), "claim")
    if implied.covered:
        covered = implied.covered
    elif tested < len(group):
        covered = f"{tested:,} of {covered}"
    elif not implied.complete:
        covered = f"the {covered} on the fewest variables"
    complete = implied.complete and tested == len(group)
    could_reject = any(each.could_reject for each in group)
    return [
        replace(check, covered=covered, complete=complete, could_reject=could_reject)
        for check in checks
    ]
