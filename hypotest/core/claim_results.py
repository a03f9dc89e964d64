"""The one record of a tested claim, from its verdict to every report."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from hypotest.core.claims import Claim
from hypotest.core.problem import Settings

Verdict = Literal["rejected", "plausible", "undecided"]
ClaimVerdict = Verdict | Literal["untested"]
Cause = Literal[
    "binned",
    "heaped",
    "missing",
    "repeated-ids",
    "repeated-rows",
    "autocorrelated",
    "unused-weight",
    "undrawn-time",
    "short-panel",
    "tied",
    "too-few-rows",
    "too-few-clusters",
    "no-power",
    "too-many-levels",
    "over-limit",
    "part-fails",
    "no-complete-rows",
    "interval-spans-bound",
    "between-bounds",
    "simulation-limit",
    "claim-limit",
    "unsupported",
    "no-variation",
    "possible-bias",
    "approximate-only",
    "no-fit",
]
# In the order in which to settle them.
DEPENDENT_ROWS: tuple[Cause, ...] = (
    "autocorrelated",
    "repeated-ids",
    "repeated-rows",
    "unused-weight",
)
Pattern = Literal["trend", "groups", "spread", "spreads", "modified", "shape"]

# A little above the smallest double, so that a p-value always has a logarithm.
SMALLEST_P = 1e-300


@dataclass(frozen=True)
class Effect:
    """How strongly a pair is related, with an interval. Only a `correlation` has a sign."""

    measure: Literal["correlation", "information"]
    r: float
    low: float
    high: float

    @property
    def symbol(self) -> str:
        """What stands before its value. One with no sign must not be taken for a correlation."""
        return "r =" if self.measure == "correlation" else "strength"

    @property
    def reach(self) -> float:
        """The largest size that the interval allows."""
        return max(-self.low, self.high)

    @property
    def least(self) -> float:
        """The smallest size that it allows, or less than 0 if it spans 0."""
        return max(self.low, -self.high)


def correlation_of(bits: float) -> float:
    """The |r| of two normal variables that share this much (Linfoot 1957)."""
    return math.sqrt(-math.expm1(-2 * math.log(2) * bits))


def tolerated_r(settings: Settings) -> float:
    """An independence can hold only if its effect's interval lies within this."""
    return max(correlation_of(settings.tolerance), settings.negligible)


class Assumption(NamedTuple):
    """Something about the columns `names` that could explain a failure, and that is not settled.

    Under `missing`, the complete rows may be known to be `differing` from the rest in some.
    `lines` would settle it under `data`, where the data suggests any.
    """

    cause: Cause
    names: tuple[str, ...]
    differing: tuple[str, ...] = ()
    lines: str | None = None


@dataclass(frozen=True)
class Wording:
    """A result in words, with the numbers behind them. Nothing here bears on a verdict."""

    reason: str = ""
    advice: str | None = None
    culprits: tuple[str, ...] = ()
    """The variables behind a failure."""
    evidence: Mapping[str, Any] = field(default_factory=dict)
    """Of the method's `evidence` type."""
    covered: str | None = None
    complete: bool = True
    """What the test's own search went through, and whether it finished."""
    pattern: Pattern | None = None
    brief_cause: str | None = None
    """For a list of claims, where the usual words for the cause would not be true."""
    rows_needed: int | None = None
    """Roughly how many would settle a claim that has too few."""
    loosest: str | None = None
    """The kind of dependence that `largest_effect` is for."""
    caveat: str | None = None
    """A sentence on what a claim that holds still allows."""
    culprits_fail_alone: bool = True
    """False where they only lead in a failure of all the claim's variables."""


@dataclass(frozen=True)
class ClaimResult:
    """A claim with its verdict. Without data, it has the claim alone."""

    claim: Claim
    verdict: ClaimVerdict | None = None
    cause: Cause | None = None
    p: float | None = None
    """Already adjusted, so it compares with alpha."""
    p_unadjusted: float | None = None
    """For the claim by itself. It is approximate unless the claim came near to failing."""
    level: float = 0.0
    """The claim's own part of alpha."""
    is_significant: bool = False
    fails: bool = False
    """It is significant, and its interval agrees. That rejects, unless there is a `cause`."""
    could_reject: bool = False
    """Some data with this many rows could have failed it."""
    assumptions: tuple[Assumption, ...] = ()
    withstood: tuple[Assumption, ...] = ()
    """Those that could explain a failure, and those that were shown not to."""
    exact: bool | None = None
    """The p-value holds at any number of rows."""
    rows: int | None = None
    is_sampled: bool = False
    """Those `rows` are a sample of the ones that have its variables."""
    effect: Effect | None = None
    largest_effect: float | None = None
    """The most that r could be, by any measure."""
    of_limit: float | None = None
    """How near an inequality that did not fail came to its limit, which is 1."""
    decides: bool = True
    """False for a claim that is shown but has no say in the graph's verdict."""
    bears_on_question: bool | None = None
    """A change that would spoil the answer would break it too."""
    wording: Wording = Wording()
    stands_for: int = 1
    """In a list, the claims of which it is the worst."""

    @property
    def test(self) -> str:
        return self.claim.method.name

    @property
    def variables(self) -> tuple[str, ...]:
        return self.claim.variables

    @property
    def given(self) -> tuple[str, ...]:
        return self.claim.given

    @property
    def statement(self) -> str:
        if self.stands_for == 1:
            return self.claim.statement
        kind = "bounds" if self.claim.c else "claims"
        return f"{self.claim.statement}, one of {self.stands_for} such {kind}"

    @property
    def reason(self) -> str:
        return self.wording.reason

    @property
    def advice(self) -> str | None:
        return self.wording.advice

    @property
    def pattern(self) -> Pattern | None:
        return self.wording.pattern

    @property
    def rejects(self) -> bool:
        """Whether it rejects its graph."""
        return self.decides and self.verdict == "rejected"


def listed(results: Iterable[ClaimResult]) -> tuple[ClaimResult, ...]:
    """The first of each entry stands for the rest, as for those that differ only in c."""
    entries: dict[Hashable, list[ClaimResult]] = {}
    for result in results:
        entries.setdefault((result.claim.method, result.claim.entry), []).append(result)
    return tuple(
        replace(group[0], stands_for=len(group)) if group[1:] else group[0]
        for group in entries.values()
    )
