"""Each test's own result on a graph, derived from its claims: their failures, or else the worst."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from hypotest.core.claim_results import Cause, ClaimResult, Verdict
from hypotest.core.claims import Implied, MethodInfo
from hypotest.core.text import counted

CheckVerdict = Verdict | Literal["silent"]

# Each failure carries its evidence, which can be long. The list of claims has them all.
_MOST_FAILURES = 20
_SILENT = "This graph rules out nothing that this test looks for."


@dataclass(frozen=True)
class Check:
    """A result as the reports' test-by-test parts show it."""

    method: MethodInfo
    verdict: CheckVerdict
    reason: str
    c: float | None = None
    p: float | None = None
    cause: Cause | None = None
    variables: tuple[str, ...] = ()
    advice: str | None = None
    covered: str | None = None
    complete: bool = True
    could_reject: bool = False
    evidence: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, result: ClaimResult) -> "Check":
        wording, verdict = result.wording, result.verdict or "untested"
        return cls(
            result.claim.method,
            "undecided" if verdict == "untested" else verdict,
            wording.reason,
            c=result.claim.c,
            p=result.p,
            cause=result.cause,
            variables=wording.culprits,
            advice=wording.advice,
            covered=wording.covered,
            complete=wording.complete and verdict != "untested",
            could_reject=result.could_reject,
            evidence=wording.evidence,
        )

    @property
    def test(self) -> str:
        return self.method.name


def checks_of(
    implied: Mapping[MethodInfo, Implied[Any]], results: Sequence[ClaimResult]
) -> tuple[Check, ...]:
    """`results` come worst first."""
    checks: list[Check] = []
    for method, search in implied.items():
        by_c: dict[float | None, list[ClaimResult]] = {}
        for result in results:
            if result.claim.method is method:
                by_c.setdefault(result.claim.c, []).append(result)
        found = [
            Check(method, "silent", reason, c, covered=search.covered, complete=search.complete)
            for c, reason in search.silent.items()
            if c not in by_c
        ]
        found += [check for group in by_c.values() for check in _summary(group, search)]
        checks += sorted(found, key=lambda check: check.c or 0) or [
            Check(method, "silent", _SILENT)
        ]
    return tuple(checks)


def _summary(group: list[ClaimResult], search: Implied[Any]) -> list[Check]:
    shown = [result for result in group if result.fails][:_MOST_FAILURES] or group[:1]
    checks = list(map(Check.of, shown))
    if len(group) == 1 and search.complete and not search.covered:
        return checks
    tested = sum(result.verdict != "untested" for result in group)
    covered = counted(len(group), "claim")
    if search.covered:
        covered = search.covered
    elif tested < len(group):
        covered = f"{tested:,} of {covered}"
    elif not search.complete:
        covered = f"the {covered} on the fewest variables"
    complete = search.complete and tested == len(group)
    could_reject = any(result.could_reject for result in group)
    return [
        replace(check, covered=covered, complete=complete, could_reject=could_reject)
        for check in checks
    ]
