"""The effect that a study is for, what is known beforehand, and a graph's answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from hypotest.core.edits import Edit
from hypotest.core.graph import Edge
from hypotest.core.lags import split_lag

Sign = Literal["positive", "negative"]
Route = Literal["adjustment", "instrument", "no-path", "none"]
INSTRUMENT: Route = "instrument"


@dataclass(frozen=True)
class Question:
    """`adjust` is the user's own set, if there is one."""

    exposure: str
    outcome: str
    adjust: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Knowledge:
    """What cannot be. `tiers` has each variable's place in time, earliest first."""

    tiers: Mapping[str, int] = field(default_factory=dict)
    forbidden: frozenset[Edge] = frozenset()
    randomised: frozenset[str] = frozenset()

    def allows(self, edge: Edge) -> bool:
        """Tiers order the variables within one step."""
        tail, arrow, head = edge
        if edge in self.forbidden or any(split_lag(e)[0] in self.randomised for e in edge.effects):
            return False
        return arrow == "<->" or self.tiers.get(tail, -1) <= self.tiers.get(head, math.inf)

    def is_within_a_tier(self, edge: Edge) -> bool:
        return self.tiers.get(edge.tail, -1) == self.tiers.get(edge.head, -2)


@dataclass(frozen=True)
class EffectEstimate:
    """In the outcome's units, for one unit of the exposure. An end that is None is unbounded.

    A variable with two values has them in `..._levels`, lower first. `varying` is the share of the
    exposure's variance that is left by what is held fixed. An instrument moves the exposure by
    `first_stage`, with an F statistic of `strength`. The interval may be `clustered_by` a column
    that the spec does not declare.
    """

    value: float
    low: float | None
    high: float | None
    rows: int
    varying: float
    exposure_levels: tuple[str, ...] = ()
    outcome_levels: tuple[str, ...] = ()
    first_stage: float | None = None
    strength: float | None = None
    clustered_by: str | None = None

    @property
    def width(self) -> float:
        return math.inf if self.low is None or self.high is None else self.high - self.low

    @property
    def sign(self) -> Sign | None:
        """That the whole interval has."""
        if self.low is not None and self.low > 0:
            return "positive"
        return "negative" if self.high is not None and self.high < 0 else None


@dataclass(frozen=True)
class Challenge:
    """What the failed claims mean for one strategy.

    Of the `failures`, some are `bearing` on it, and `threats` would explain those. So would the
    `harmless` links, unless they spoil it `together`. `unexplained` tests fail in a way that no
    harmless link removes. Where all are harmless, a hidden cause of `left_open` would cover them.
    """

    failures: int = 0
    bearing: int = 0
    threats: tuple[Edit, ...] = ()
    harmless: tuple[Edge, ...] = ()
    together: bool = False
    unexplained: tuple[str, ...] = ()
    left_open: tuple[str, ...] = ()

    @property
    def stands(self) -> bool:
        return bool(self.threats or self.together or self.unexplained)


@dataclass(frozen=True)
class Answer:
    """How a graph identifies the effect, with `adjust` held fixed. `minimal` would do too.

    Where it has no way, the `obstacle` says why. `assumes_no` are the changes that would spoil it
    and that no claim has ruled out. `why_no_estimate` stands in for a number. Without data there
    is neither, and no `challenge`. Beside a challenged answer may stand a `fallback`.
    """

    question: Question
    strategy: Route
    adjust: tuple[str, ...] = ()
    instrument: str | None = None
    minimal: tuple[str, ...] | None = None
    obstacle: str | None = None
    binned: tuple[str, ...] = ()
    assumes_no: tuple[Edit, ...] = ()
    estimate: EffectEstimate | None = None
    why_no_estimate: str | None = None
    challenge: Challenge | None = None
    is_exclusion_untested: bool = False
    fallback: "Answer | None" = None

    @property
    def challenged(self) -> bool | None:
        return self.challenge.stands if self.challenge else None

    def shows(self, sign: Sign) -> bool:
        return bool(self.estimate and self.estimate.sign == sign and not self.challenged)
