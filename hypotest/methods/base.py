"""What a method gives the engine: claims, a finding for each, and words for them.

A claim is tested without its share of alpha, so one finding serves every hypothesis.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from hypotest.core.fit import Fit
from hypotest.core.progress import Progress
from hypotest.core.results import Cause, Check, ClaimVerdict, Effect, Pattern
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure
from hypotest.stats.dependence import Dependence


@dataclass(frozen=True)
class Claim:
    """Something that a graph says about `variables`, with `given` held fixed."""

    variables: tuple[str, ...]
    given: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.variables + self.given

    @property
    def c(self) -> float | None:
        """The c of I_c, for a claim about that."""
        return None


C = TypeVar("C", bound=Claim)
D = TypeVar("D")


@dataclass(frozen=True)
class Implication(Generic[C]):
    """A claim as one graph makes it.

    `weight` is its part of the method's share of alpha. At 0 it is listed but not tested.
    `binned` are the variables whose bins it holds fixed where it needs their true values.
    """

    claim: C
    weight: float = 1.0
    binned: tuple[str, ...] = ()


@dataclass(frozen=True)
class Implied(Generic[C]):
    """All that one graph implies for one method.

    `complete` is false where the search for claims stopped short. `silent` says why a claim that
    a reader would look for is not made. Graphs of equal `identity` imply the same; by default,
    that is when they make the same claims.
    """

    implications: Sequence[Implication[C]]
    complete: bool = True
    silent: Sequence[Check] = ()
    identity: Hashable = None
    covered: str | None = None
    """What the search for claims went through, where their number would not say."""


@dataclass(frozen=True)
class Doubt:
    """A p-value that cannot reject. Where it is small enough to, the claim is undecided."""

    cause: Cause
    p: float


@dataclass(frozen=True)
class Finding(Generic[D]):
    """What the data says of one claim. `detail` is for the method's own wording."""

    detail: D
    p: float
    """Not yet corrected for other claims."""
    least_p: float
    """The smallest p-value that some data with this many rows could give."""
    is_confirmed: bool = True
    """False where the claim's interval does not bear out a small p-value."""
    is_within_tolerance: bool | None = None
    """Whether that interval stays close to what the claim allows; None if there is none."""
    cause: Cause | None = None
    """Why the claim is untested or undecided, if it neither fails nor holds."""
    dependence: Dependence | None = None
    approximate_p: float | None = None
    """A guess at what `refine` would find. It only says where to spend the work."""
    work: int = 0
    """The cells that `refine` simulated, or as many as would have taken as long.

    Before `refine` it may give a forecast, for work too slow to spend on a rejected graph.
    """
    doubt: Doubt | None = None
    is_exact: bool = True
    """The p-value holds at any number of rows."""
    rows: int | None = None
    """How many were used, if not all that are complete for the claim."""
    thinning: int | None = None
    """The number of the thinned sample that `detail` is from, if any."""


@dataclass(frozen=True)
class Judgement:
    """The engine's ruling on a finding. `p` is corrected, and `level` is the claim's own alpha.

    A claim that `fails` is rejected, unless an open assumption could explain the failure.
    """

    verdict: ClaimVerdict
    fails: bool
    cause: Cause | None
    p: float
    level: float
    effect: Effect | None = None


@dataclass(frozen=True)
class Wording:
    """`variables` are those behind a failure. `evidence` is of the method's `evidence` type."""

    reason: str
    advice: str | None = None
    variables: tuple[str, ...] = ()
    evidence: Mapping[str, Any] | None = None
    covered: str | None = None
    complete: bool = True
    pattern: Pattern | None = None
    of_limit: float | None = None


class Method(ABC, Generic[C, D]):
    evidence: ClassVar[type]
    """A TypedDict of the numbers behind a verdict. The report's schema is made from it."""
    priority: ClassVar[int] = 0
    """Among overwhelming rejections the highest leads, as the easiest to act on."""
    measures_effects: ClassVar[bool] = False
    """Its findings have a `dependence`, and a graph is plausible only if all its claims hold."""
    takes_any_rows: ClassVar[bool] = False
    """It allows for gaps, weights and clusters. Any other gets complete and independent rows."""
    claims_stand_alone: ClassVar[bool] = False
    """A claim with too few rows does not keep the graph undecided, even if others had enough."""
    joint_event: ClassVar[str | None] = None
    """Set where one event covers all claims, of this method and of others that name it too."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def family(self) -> str:
        """Methods of one family have one part of alpha between them."""
        return self.joint_event or self.name

    def weight(self, structure: Structure) -> float:
        """Its part of alpha, against the other methods that have a claim on this graph."""
        return 1.0

    @abstractmethod
    def implied(self, structure: Structure) -> Implied[C]: ...

    def implied_by_reach(self, sample: Sample, most: int) -> Implied[C]:
        """What every graph implies in which no cause reaches over `most` of the variables."""
        return Implied(())

    def follows_from(self, claim: C, structure: Structure) -> bool:
        """Whether the graph implies a claim, even if that is not among those it is tested on."""
        return False

    def entry(self, claim: C) -> Hashable:
        """Claims that agree on this are listed as one."""
        return claim.variables, claim.given

    @abstractmethod
    def state(self, claim: C) -> str:
        """The claim as a sentence, less its full stop."""

    def prepare(self, claims: Sequence[C], sample: Sample, progress: Progress) -> None:
        """Do, for all these claims at once, any work that `test` would do for each."""

    @abstractmethod
    def test(self, claim: C, sample: Sample) -> Finding[D]: ...

    def refine(self, claim: C, finding: Finding[D], sample: Sample, level: float) -> Finding[D]:
        """Work out a finding that has an `approximate_p` far enough to compare with `level`."""
        return finding

    @abstractmethod
    def describe(
        self, claim: C, finding: Finding[D], judgement: Judgement, sample: Sample
    ) -> Wording: ...

    def fit(self, structure: Structure, sample: Sample) -> Fit | None:
        """The closest model of the whole graph, if the method looks for one."""
        return None


AnyMethod = Method[Any, Any]
