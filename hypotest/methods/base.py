"""What a test gives the engine: a graph's claims, a finding for each, and words for its result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from hypotest.core.claim_results import Assumption, Cause, ClaimResult, Wording
from hypotest.core.claims import C, Claim, Implied, MethodInfo
from hypotest.core.fit import Fit
from hypotest.core.progress import Progress
from hypotest.core.workers import in_parallel
from hypotest.methods.rows import Sample
from hypotest.methods.structure import Structure
from hypotest.stats.dependence import Dependence
from hypotest.stats.mixed.contrasts import Contrast

D = TypeVar("D")

# Enough tasks to keep the threads busy and the progress bar moving, and few enough to be cheap.
_TASKS = 64


@dataclass(frozen=True)
class Doubt:
    """A p-value that cannot reject. Where it is small enough to, the claim is undecided."""

    cause: Cause
    p: float


@dataclass(frozen=True)
class Finding(Generic[D]):
    """What the data says of one claim, in any graph. `detail` is for the method's own use."""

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
    """The effect size, for an `EffectClaim`."""
    approximate_p: float | None = None
    """A guess at what `refine` would find. It cannot reject, and `refine` clears it."""
    work: int = 0
    """The cells that `refine` simulated, or as many as would have taken as long.

    Before `refine` it may give a forecast, for work that cannot be stopped half way.
    """
    doubt: Doubt | None = None
    p_despite: Mapping[Cause, float] = field(default_factory=dict)
    """For an open assumption, a p-value that holds even if it is false."""
    assumptions: tuple[Assumption, ...] = ()
    """Those that the data raised against its failure."""
    of_limit: float | None = None
    """For an inequality, the ratio of its two sides."""
    is_exact: bool = True
    """The p-value holds at any number of rows."""
    rows: int | None = None
    """How many were used, if not all that are complete for the claim."""
    level_terms: int = 1
    """How many coefficients were fitted to each level of a wide variable that is held fixed."""
    thinning: int | None = None
    """The number of the thinned table that `detail` is from, if any."""


class Method(MethodInfo, ABC, Generic[C, D]):
    """A test that allows for gaps, weights and clusters itself. Any other is a `TableMethod`."""

    claim_type: ClassVar[type[Claim]]
    evidence: ClassVar[type]
    """A TypedDict of the numbers behind a verdict. The report's schema is made from it."""
    cost: ClassVar[int] = 0
    """Where any one rejection will do, the tests of the least cost are tried first."""

    @abstractmethod
    def implied(self, structure: Structure) -> Implied[C]: ...

    def implied_by_reach(self, sample: Sample, most: int) -> Implied[C]:
        """What every graph implies in which no cause reaches over `most` of the variables."""
        return Implied()

    def would_apply(self, structure: Structure) -> str | None:
        """For an untestable graph: what more it could assume, to give this test a claim."""
        return None

    def follows_from(self, claim: C, structure: Structure) -> bool:
        """Whether the graph implies a claim, even if that is not among those it is tested on."""
        return False

    @abstractmethod
    def screen(self, claims: Sequence[C], sample: Sample, progress: Progress) -> list[Finding[D]]:
        """A quick, valid finding for each claim, which must not depend on the other claims."""

    def refine(self, claim: C, finding: Finding[D], sample: Sample, level: float) -> Finding[D]:
        """Work out a finding that has an `approximate_p` far enough to compare with `level`."""
        return finding

    def contrasts(self, claim: C, sample: Sample) -> Sequence[Contrast]:
        """The correlations of residuals in which a failure would show, if it has any."""
        return ()

    def fit(self, structure: Structure, sample: Sample) -> Fit | None:
        """The closest model of the whole graph, for a test that makes a `ModelClaim`."""
        return None

    @abstractmethod
    def describe(
        self, claim: C, finding: Finding[D], result: ClaimResult, sample: Sample
    ) -> Wording: ...

    def _each(
        self,
        test: Callable[[C], Finding[D]],
        claims: Sequence[C],
        is_worth_sharing: bool,
        progress: Progress,
    ) -> list[Finding[D]]:
        """`test` on each claim, shared among threads."""
        step = 1 + len(claims) // _TASKS
        tasks = [claims[start : start + step] for start in range(0, len(claims), step)]
        findings: list[Finding[D]] = []
        for found in in_parallel(lambda task: list(map(test, task)), tasks, is_worth_sharing):
            progress(f"{self.name}: testing claims", len(findings) / len(claims))
            findings += found
        return findings


AnyMethod = Method[Any, Any]
