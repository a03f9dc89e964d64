"""What a run found. Every report format renders these values and nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from hypotest.core.ancestry import Ancestry
from hypotest.core.checks import Check, CheckVerdict, checks_of
from hypotest.core.claim_results import ClaimResult, Verdict, listed
from hypotest.core.claims import Implied, MethodInfo
from hypotest.core.edits import Edit
from hypotest.core.errors import Mistake
from hypotest.core.fit import Fit
from hypotest.core.graph import Dag, Edge
from hypotest.core.problem import Expectation, Settings, VariableType
from hypotest.core.question import Answer, Knowledge, Sign

_PRECEDENCE: tuple[CheckVerdict, ...] = ("rejected", "undecided", "plausible", "silent")


@dataclass(frozen=True)
class Estimate:
    """I_c in bits, with its interval at level 1 - alpha.

    `high` allows for a level that the sample missed. A graph's bound is for the levels seen, so
    verdicts compare it with `high_on_seen_levels`.
    """

    c: float
    plugin: float
    estimate: float
    low: float
    high: float
    high_on_seen_levels: float
    reliable: bool


@dataclass(frozen=True)
class Bound:
    """A graph's bounds on I_c in bits. Only `proven` and `ceiling` exist past two levels.

    `ceiling` is the most that any data could reach. `roots` are the fair coins of the network
    that reaches `attained`, and `attained_is_best` says that the search for them finished.
    """

    c: float
    r: int | None
    a: int | None
    printed: float | None
    attained: float | None
    proven: float
    ceiling: float
    roots: tuple[str, ...] | None
    attained_is_best: bool | None
    weights: tuple[float, ...]

    @property
    def limit(self) -> float:
        return self.proven if self.attained is None else self.attained

    @property
    def silent(self) -> bool:
        return self.proven >= self.ceiling - 1e-9 * max(1.0, abs(self.ceiling))

    @property
    def is_single(self) -> bool:
        """All the bounds that exist agree."""
        return self.printed is None or self.proven - self.printed < 1e-7 * max(1.0, self.proven)


@dataclass(frozen=True)
class Subtable:
    """I_c on a well-filled group of the variables, in the `rows` that have them all."""

    variables: tuple[str, ...]
    rows: int
    information: Estimate
    bound: Bound


@dataclass(frozen=True)
class HypothesisResult:
    """`verdict` is None when no data was read.

    `results` has every claim's, worst first, and `lead` is the one that `reason` comes from.
    With a time in the data, `lags` is the longest that the graph draws.
    """

    name: str
    graph: Dag
    expect: Expectation | None
    line: int
    column: int
    testable: bool
    widest_reach: int
    bounds: tuple[Bound, ...]
    implied: Mapping[MethodInfo, Implied[Any]] = field(repr=False)
    lags: int | None = None
    verdict: Verdict | None = None
    reason: str = ""
    has_expected_verdict: bool = True
    results: tuple[ClaimResult, ...] = field(default=(), repr=False)
    lead: ClaimResult | None = None
    fit: Fit | None = None
    repair: "Repair | None" = None
    answer: Answer | None = None
    expect_effect: Sign | None = None
    subtable: Subtable | None = None

    @property
    def ok(self) -> bool:
        return self.has_expected_verdict and self.shows_expected_effect

    @property
    def shows_expected_effect(self) -> bool:
        if not self.expect_effect or not self.verdict:
            return True
        return bool(self.answer and self.answer.shows(self.expect_effect))

    @cached_property
    def claims(self) -> tuple[ClaimResult, ...]:
        return listed(self.results)

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        return checks_of(self.implied, self.results) if self.verdict else ()

    def verdict_of(self, test: str) -> CheckVerdict:
        checks = [check for check in self.checks if check.test == test]
        # A c at which nothing could fail takes nothing from the others.
        has_power = any(check.could_reject for check in checks)
        found = {each.verdict for each in checks if not (has_power and each.cause == "no-power")}
        return next((verdict for verdict in _PRECEDENCE if verdict in found), "silent")

    @property
    def has_failure(self) -> bool:
        """A claim fails, whether or not something could excuse that."""
        return any(result.fails and result.decides for result in self.results)

    @property
    def rejected_by(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.test for each in self.results if each.rejects))


@dataclass(frozen=True)
class ExplainedEdit:
    """With the rejected claims that it `answers`, and the `alternatives` that would do as well.

    Those that are `spoiling` would leave the graph's answer invalid.
    """

    edit: Edit
    answers: tuple[ClaimResult, ...]
    alternatives: tuple[Edge, ...]
    spoiling: tuple[Edge, ...] = ()


@dataclass(frozen=True)
class Holdout:
    """The repaired graph's `result` on rows that the search did not see."""

    rows: int
    clusters: int | None
    result: HypothesisResult


@dataclass(frozen=True)
class Repair:
    """`result` is the repaired graph's on the rows that chose it, and so is no test of it.

    `unneeded` are edges that the data gives no sign of needing, each taken alone. It `is_mended`
    if no failure is left for an edit to answer. It `keeps_strategy` if the original graph's way to
    the effect is valid in it too.
    """

    edits: tuple[ExplainedEdit, ...]
    result: HypothesisResult
    unneeded: tuple[Edge, ...]
    is_mended: bool
    reached_limit: bool
    holdout: Holdout | None
    keeps_strategy: bool | None = None

    @property
    def dag(self) -> str:
        return "; ".join(self.result.graph.statements())


@dataclass(frozen=True)
class Origin:
    """Where the rows came from."""

    kind: Literal["file", "counts", "simulated", "frame"]
    source: str


@dataclass(frozen=True)
class Sampling:
    """The columns that say how the rows were drawn, and the number of `clusters` in them.

    `left_out` rows had a weight of 0, or no weight or cluster. `repeated_id` is a column that
    could explain a failure, as undeclared clusters. With `time`, the rows cover `steps` of one
    `step` each, in some `units`, and the variables that are `unchanging` have no lags.
    """

    weight: str | None = None
    cluster: tuple[str, ...] = ()
    clusters: int | None = None
    left_out: int = 0
    repeated_id: str | None = None
    time: tuple[str, ...] = ()
    unit: str | None = None
    step: str | None = None
    steps: int | None = None
    units: int | None = None
    unchanging: tuple[str, ...] = ()


@dataclass(frozen=True)
class DataSummary:
    """`ascending` has the levels of each ordered variable, which fixes the sign of an effect.
    There and in `shown_levels`, which reports give in place of `levels`, a rare level is not named.

    `rows` are the complete ones, and `missing` counts the missing cells of the `dropped` rest.
    `medians` has the `continuous` variables that I_c splits there, though the count table takes
    some `by_value`. `pooled` has the number of
    levels of each nominal one that the count table takes as one level. `sampled_rows` stood
    for all the rows in the approximate test, where there were too many. With weights or clusters,
    the complete rows are worth `effective_rows` independent ones.
    """

    origin: Origin
    rows: int
    distinct_rows: int
    dropped: int
    missing: Mapping[str, int]
    levels: Mapping[str, tuple[str, ...]]
    shown_levels: Mapping[str, tuple[str, ...]]
    ascending: Mapping[str, tuple[str, ...]]
    sha256: str
    resamples: int
    types: Mapping[str, VariableType] = field(default_factory=dict)
    pooled: Mapping[str, int] = field(default_factory=dict)
    medians: Mapping[str, float | str | None] = field(default_factory=dict)
    by_value: tuple[str, ...] = ()
    sampled_rows: int | None = None
    sampling: Sampling = field(default_factory=Sampling)
    effective_rows: int | None = None

    @property
    def continuous(self) -> tuple[str, ...]:
        return tuple(sorted(n for n, kind in self.types.items() if kind in ("continuous", "date")))


@dataclass(frozen=True)
class SharedAncestor:
    """In any explanation, `at_least` of the observed variables share an ancestor."""

    at_least: int
    of: int
    reason: str
    evidence: ClaimResult | None

    @property
    def check(self) -> Check | None:
        return Check.of(self.evidence) if self.evidence else None


@dataclass(frozen=True)
class Separation:
    """An I_c over `above` and up to `up_to` passes the bound of one graph and not of the other."""

    rejects: str
    spares: str
    c: float
    above: float
    up_to: float


@dataclass(frozen=True)
class SpecResult:
    """`path` and the messages of `errors` are fit to share. `file` and their paths are as typed.

    `private_notes` name rare levels, and so belong in no report.
    """

    path: str
    errors: tuple[Mistake, ...] = ()
    file: str = ""
    crashed: bool = False
    title: str | None = None
    description: str | None = None
    text: str | None = None
    observed: tuple[str, ...] = ()
    settings: Settings | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)
    methods: tuple[MethodInfo, ...] = ()
    data: DataSummary | None = None
    estimates: tuple[Estimate, ...] = ()
    hypotheses: tuple[HypothesisResult, ...] = ()
    shared_ancestor: SharedAncestor | None = None
    indistinguishable: tuple[tuple[str, ...], ...] = ()
    separations: tuple[Separation, ...] = ()
    ancestors: Ancestry | None = None
    notes: tuple[str, ...] = ()
    private_notes: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.errors and all(hypothesis.ok for hypothesis in self.hypotheses)


@dataclass(frozen=True)
class Run:
    specs: tuple[SpecResult, ...]

    @property
    def ok(self) -> bool:
        return all(spec.ok for spec in self.specs)
