"""Each test's own result on a graph, from its claims: their failures, or else the closest call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hypotest.core.results import Check
from hypotest.core.text import counted
from hypotest.engine.assess import Assessment
from hypotest.engine.plan import Plan
from hypotest.methods.base import Implied

_MOST_FAILURES = 20
_SILENT = "The graph implies nothing that this test checks."


def checks_of(plan: Plan, assessed: Sequence[Assessment]) -> tuple[Check, ...]:
    checks: list[Check] = []
    for method, implied in plan.implied.items():
        by_c: dict[float | None, list[Assessment]] = {}
        for each in assessed:
            if each.method is method:
                by_c.setdefault(each.claim.c, []).append(each)
        own = [*implied.silent, *(c for group in by_c.values() for c in _summary(group, implied))]
        checks += sorted(own, key=lambda c: c.c or 0) or [Check(method.name, "silent", _SILENT)]
    return tuple(checks)


def as_check(assessed: Assessment) -> Check:
    judgement, wording = assessed.judgement, assessed.wording
    return Check(
        assessed.method.name,
        judgement.verdict,
        wording.reason,
        c=assessed.claim.c,
        p=judgement.p,
        cause=judgement.cause,
        variables=wording.variables,
        advice=wording.advice,
        covered=wording.covered,
        complete=wording.complete,
        could_reject=assessed.could_reject or judgement.fails,
        evidence=wording.evidence or {},
    )


def _summary(group: list[Assessment], implied: Implied[Any]) -> list[Check]:
    ranked = sorted(group, key=lambda each: each.judgement.p)
    shown = [each for each in ranked if each.judgement.fails][:_MOST_FAILURES]
    powered = [each for each in ranked if each.could_reject] or ranked
    shown = shown or [min(powered, key=lambda each: each.judgement.verdict == "plausible")]
    checks = list(map(as_check, shown))
    if len(group) == 1 and implied.complete:
        return checks
    covered = counted(len(group), "claim") + (
        "" if implied.complete else " on the fewest variables"
    )
    return [replace(check, covered=covered, complete=implied.complete) for check in checks]
