"""What a graph implies, before any rows."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, ClassVar, Generic, Literal, NamedTuple, TypeVar

from hypotest.core.problem import Settings

if TYPE_CHECKING:
    from hypotest.core.claim_results import ClaimResult


Clusters = Literal["rows", "blocks", "units"]


class Timing(NamedTuple):
    """How a claim on time steps is tested: which sets of rows count as independent.

    Its graph's lags may be `assumed`. It is `on_trait` if one of its pair has one copy.
    """

    clusters: Clusters
    assumed: bool = False
    on_trait: bool = False


class Reference(NamedTuple):
    """A work as a sentence cites it, such as 'Finner, 1992', and in full."""

    cited: str
    full: str


class MethodInfo:
    """What reports know of a test. `methods.base.Method` adds how it is run."""

    title: ClassVar[str]
    """As it stands inside a sentence, such as 'the covariance inequality'."""
    label: ClassVar[str]
    """As a heading, which says what the test looks at."""
    references: ClassVar[tuple[Reference, ...]] = ()
    """Reports list those that `procedure` cites."""
    priority: ClassVar[int] = 0
    """Among equally strong results the highest leads, as the easiest to act on."""
    joint_event: ClassVar[str | None] = None
    """Set where one event covers all claims on the same variables, of any test that names it.

    A claim's `weight` is then that event's part of the share.
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"<{self.name}>"

    @property
    def family(self) -> str:
        """Tests of one family have one part of alpha, and one `procedure`, between them."""
        return self.joint_event or self.name

    def procedure(self, tested: Sequence["ClaimResult"], settings: Settings) -> str:
        """For a paper's methods paragraph: how the family's claims were tested."""
        cited = "; ".join(reference.cited for reference in self.references)
        return f"We applied {self.title} ({cited})." if cited else f"We applied {self.title}."


@dataclass(frozen=True)
class Claim:
    """Something that a graph says about `variables`, with `given` held fixed.

    Equal claims get the same finding in any graph. The fields that are not compared belong to the
    graph at hand: `weight` is the claim's part of its test's share of alpha, and at 0 it is listed
    but not tested; `binned` are the variables whose bins it holds fixed where it needs true values.
    A graph is not plausible unless one holds of the claims that are `essential` for the same thing.
    One that `is_sought` was picked as the worst of many, so it counts only where it looks false.
    """

    method: MethodInfo
    variables: tuple[str, ...]
    given: tuple[str, ...] = ()
    _: KW_ONLY
    timing: Timing | None = None
    weight: float = field(default=1.0, compare=False)
    binned: tuple[str, ...] = field(default=(), compare=False)
    essential: Hashable = field(default=None, compare=False)
    is_sought: bool = field(default=False, compare=False)

    is_separation: ClassVar[bool] = False
    """It says no more than that `given` separates a pair of observed variables."""
    stands_alone: ClassVar[bool] = False
    """With too few rows it does not keep the graph undecided, whatever its test's others had."""

    @property
    def statement(self) -> str:
        """The claim as a sentence, less its full stop."""
        raise NotImplementedError

    @property
    def names(self) -> tuple[str, ...]:
        """The observed variables that it is tested on."""
        return self.variables + self.given

    @property
    def blockers(self) -> tuple[str, ...]:
        """Those of `given` without which the graph would not make the claim."""
        return self.given

    def includes(self, other: "Claim") -> bool:
        """Whether it says all that another test's claim does, and more."""
        return False

    @property
    def c(self) -> float | None:
        """The c of I_c, for a claim about that."""
        return None

    @property
    def entry(self) -> Hashable:
        """A test's claims that agree on this are listed as one."""
        return self.variables, self.given


@dataclass(frozen=True)
class EffectClaim(Claim):
    """A claim that some effect is 0, so that its finding has a size and an interval.

    A graph is plausible only if all such claims hold, and they alone obey `negligible`.
    """

    is_separation = True


@dataclass(frozen=True)
class ModelClaim(Claim):
    """A search for a model tries it last. It is listed only if that search comes back empty."""

    @property
    def statement(self) -> str:
        return "Some version of the graph reproduces the whole table"


C = TypeVar("C", bound=Claim)


@dataclass(frozen=True)
class Implied(Generic[C]):
    """All that one graph implies for one test."""

    claims: Sequence[C] = ()
    weight: float = 1.0
    """The test's part of alpha, against the others that have a claim on this graph."""
    complete: bool = True
    """False where the search for claims stopped short."""
    covered: str | None = None
    """What that search went through, where the number of claims would not say."""
    silent: Mapping[float | None, str] = field(default_factory=dict)
    """Why a claim that a reader would look for is not made, by its c."""
    identity: Hashable = None
    """Graphs that agree on this imply the same. By default, that is when their claims are equal."""
    model: ModelClaim | None = None
