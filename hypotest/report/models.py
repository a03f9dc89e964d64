"""The JSON report as typed models, which also generate its schema.

They are the stored format: a field may be added, with a default, but never renamed or removed.
Each is filled from the attributes of a result.
"""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasPath, BaseModel, ConfigDict, Field, PlainSerializer

from hypotest.core.ancestry import Prior, Score
from hypotest.core.checks import CheckVerdict
from hypotest.core.claim_results import Cause, ClaimVerdict, Pattern, Verdict
from hypotest.core.graph import Form
from hypotest.core.paths import shareable_file
from hypotest.core.problem import Expectation, Missing, VariableType
from hypotest.core.question import Route, Sign
from hypotest.core.version import REPORT_VERSION, VERSION

Names = list[str]
Probability = Annotated[float, Field(ge=0, le=1)]
Matrix = list[list[Probability | None]]
C = Annotated[float, PlainSerializer(lambda c: int(c) if c == int(c) else c, int | float)]
_ADJUSTED = "Adjusted, so that it compares with alpha."


def _from(*path: str, key: str | None = None, description: str | None = None) -> Any:
    return Field(
        validation_alias=AliasPath(*path), serialization_alias=key, description=description
    )


class Model(BaseModel):
    model_config = ConfigDict(from_attributes=True, allow_inf_nan=False, defer_build=True)


class Error(Model):
    file: Annotated[str, AfterValidator(shareable_file)]
    line: int
    column: int
    message: str


class Settings(Model):
    c: list[C]
    alpha: float
    tolerance: float
    negligible: float = 0.0
    resamples: int
    seed: int
    tests: Names
    missing: Missing | None = None
    monitor: bool = Field(False, description="alpha covers every rerun as rows are added.")


class Sampling(Model):
    weight: str | None = None
    cluster: Names = []
    clusters: int | None = None
    left_out: int = Field(
        default=0, description="Rows with a weight of 0, or with no weight, cluster, time or unit."
    )
    repeated_id: str | None = Field(
        default=None, description="Undeclared clusters that could explain a failure."
    )
    time: Names = []
    unit: str | None = None
    step: str | None = Field(default=None, description="Its length, such as '1 week'.")
    steps: int | None = Field(default=None, description="How many have a row.")
    units: int | None = None
    unchanging: Names = Field(default=[], description="The variables that were given no lags.")


class Data(Model):
    rows: int = Field(description="The complete rows.")
    distinct_rows: int
    kind: Literal["file", "counts", "simulated", "frame"] = _from("origin", "kind")
    source: str = _from("origin", "source")
    dropped: int = Field(description="The rows with a missing cell.")
    missing: dict[str, int] = Field(description="Missing cells by variable.")
    levels: dict[str, Names] = _from(
        "shown_levels", description="One of under five rows is unnamed."
    )
    ascending: dict[str, Names] = Field(
        {}, description="Each ordered variable's levels, lowest first. It fixes an effect's sign."
    )
    sha256: str = Field(pattern="^[0-9a-f]{64}$", description="Of the count table.")
    resamples: int = Field(description="How many were drawn.")
    types: dict[str, VariableType] = Field({}, description="As each variable was read.")
    pooled: dict[str, int] = Field(
        {}, description="The levels of each nominal variable that has too many for the count table."
    )
    continuous: Names = Field([], description="Independence claims use their exact values.")
    medians: dict[str, float | str | None] = Field(
        {},
        description="Rounded, for those that I_c splits there: a date as text; null if infinite.",
    )
    sampled_rows: int | None = Field(
        None, description="How many rows the approximate test drew, where it did not use all."
    )
    sampling: Sampling = Sampling()
    effective_rows: int | None = Field(
        None, description="With weights or clusters, the effective size of the complete rows."
    )


class Estimate(Model):
    """I_c, with its interval at level 1 - alpha."""

    c: C
    plugin: float
    estimate: float
    low: float
    high: float
    high_on_seen_levels: float | None = Field(
        None, description="The upper limit if no level is unseen. Bounds are compared with this."
    )
    reliable: bool


class Bound(Model):
    c: C
    r: int | None
    a: int | None
    printed: float | None
    attained: float | None
    proven: float = Field(description="The only bound that rejects.")
    ceiling: float = Field(description="The most that any data with these levels could reach.")
    roots: Names | None = Field(description="The coins of the network that reaches attained.")
    attained_is_best: bool | None = Field(description="False where that search stopped short.")


class Subtable(Model):
    """I_c on the well-filled group of variables that tells most against a graph.

    The interval does not allow for that choice. The p-value of the group's claim does.
    """

    variables: Names
    rows: int
    c: C = _from("bound", "c")
    estimate: float = _from("information", "estimate")
    low: float = _from("information", "low")
    high: float = _from("information", "high")
    proven: float = _from("bound", "proven", description="The graph's bound on this group.")


class Effect(Model):
    """How strongly a pair is related, with an approximate interval at level 1 - alpha."""

    r: float
    low: float
    high: float
    measure: Literal["correlation", "information"] = Field(
        description="A signed partial correlation, or the root of 1 - 4^-bits."
    )


class Claim(Model):
    """One thing that a graph implies. `claims` prints only what needs no data."""

    test: str
    variables: Names
    given: Names = Field(description="The variables held fixed.")
    verdict: ClaimVerdict | None = None
    cause: Cause | None = Field(None, description="Why it is undecided or untested.")
    p: Probability | None = Field(None, description=_ADJUSTED)
    p_unadjusted: Probability | None = Field(
        None, description="For the claim by itself; approximate unless it came near to failing."
    )
    exact: bool | None = Field(None, description="The p-value holds at any number of rows.")
    rows: int | None = Field(
        None, description="Those it used, of the rows that have its variables."
    )
    effect: Effect | None = None
    pattern: Pattern | None = Field(None, description="What the approximate test found.")
    of_limit: float | None = Field(
        None, description="How near an inequality that did not fail came to its limit, which is 1."
    )
    decides: bool = Field(True, description="False where `negligible` leaves it no say.")
    bears_on_question: bool | None = Field(
        None, description="A change that would spoil the answer would break it too."
    )
    reason: str = ""


class Check(Model):
    """One test's result: a failing claim, or else its worst."""

    test: str
    verdict: CheckVerdict
    reason: str
    c: C | None
    p: Probability | None = Field(description=_ADJUSTED)
    cause: Cause | None = Field(description="Why it is undecided.")
    variables: Names
    advice: str | None
    covered: str | None = Field(description="What the test covered.")
    complete: bool = Field(description="False where a search stopped short or a claim is untested.")
    could_reject: bool = Field(description="Some data with this many rows could have failed it.")
    evidence: dict[str, Any] = Field(description="The numbers behind the verdict.")


class Graph(Model):
    edges: list[Names]
    hidden: Annotated[Names, AfterValidator(sorted)]
    selected: Annotated[Names, AfterValidator(sorted)] = Field(
        [], description="The hidden nodes that have the same value in every row."
    )
    forms: dict[str, Form] = Field(
        {}, validation_alias="form_of", description="Of hidden nodes: linear, or how many states."
    )
    free_covariances: bool = Field(False, description="Its <-> edges allow any covariance.")


class Edge(Model):
    tail: str = Field(serialization_alias="from")
    arrow: Literal["->", "<->"]
    head: str = Field(serialization_alias="to")


class Edit(Model):
    """For a reversal, `from` and `to` give the edge as it was."""

    edit: Literal["add", "reverse"] = _from("edit", "kind")
    tail: str = _from("edit", "edge", "tail", key="from")
    arrow: Literal["->", "<->"] = _from("edit", "edge", "arrow")
    head: str = _from("edit", "edge", "head", key="to")
    answers: list[Claim] = Field(description="The claims that fail without it.")
    alternatives: list[Edge] = Field(description="Other links of the pair that would do as well.")
    spoiling: list[Edge] = Field([], description="Those of them that would spoil the answer.")


class Change(Model):
    """A link that the graph lacks. For a reversal, the edge as it would be."""

    tail: str = _from("result", "tail", key="from")
    arrow: Literal["->", "<->"] = _from("result", "arrow")
    head: str = _from("result", "head", key="to")


class EffectEstimate(Model):
    """In the outcome's units, for one unit of the exposure, with an interval at level 1 - alpha."""

    value: float
    low: float | None = Field(description="Null where a weak instrument leaves it unbounded.")
    high: float | None
    rows: int
    first_stage: float | None = Field(description="The instrument's effect on the exposure.")
    strength: float | None = Field(description="The F statistic of that.")
    clustered_by: str | None = Field(description="Undeclared groups that the interval allows for.")


class Question(Model):
    exposure: str
    outcome: str


class Challenge(Model):
    threats: list[Change] = Field(description="Each would explain a failure, and spoil the answer.")
    harmless: list[Edge] = Field(
        description="Each would explain a failure, and not spoil it alone."
    )
    together: bool = Field(description="The harmless links spoil it together.")
    unexplained: Names = Field(description="Inequalities that fail, and were not shown harmless.")


class Answer(Model):
    question: Question
    strategy: Route
    adjust: Names
    minimal: Names | None = Field(description="A minimal part of `adjust` that is valid too.")
    instrument: str | None
    obstacle: str | None = Field(description="Why there is no strategy.")
    binned: Names = Field(description="Their bins leave some confounding.")
    challenged: bool | None = Field(description="Null without data.")
    challenge: Challenge | None
    estimate: EffectEstimate | None
    why_no_estimate: str | None
    assumes_no: list[Change] = Field(description="What would spoil it unseen, the chief first.")
    fallback: "Answer | None" = Field(description="Adjusted for all that the two do not cause.")


class Holdout(Model):
    """The test of the edited graph, on rows that the search did not see."""

    rows: int
    clusters: int | None
    verdict: Verdict = _from("result", "verdict")
    reason: str = _from("result", "reason")
    claims: list[Claim] = _from("result", "claims")
    answer: Answer | None = Field(None, validation_alias=AliasPath("result", "answer"))


class Repair(Model):
    edits: list[Edit]
    dag: str = Field(description="The edited graph, as `dag` takes it.")
    verdict: Verdict = _from("result", "verdict", description="On the rows searched, so no test.")
    reason: str = _from("result", "reason")
    unneeded: list[Edge] = Field(description="Edges that the data gives no sign of needing.")
    reached_limit: bool
    holdout: Holdout | None
    claims: list[Claim] = Field([], validation_alias=AliasPath("result", "claims"))
    answer: Answer | None = Field(None, validation_alias=AliasPath("result", "answer"))
    keeps_strategy: bool | None = Field(
        None, description="The original graph's way to the effect is valid in the edited one."
    )


class Fit(Model):
    """The closest model of the graph that was found. Only the Python API has its tables."""

    found: bool = Field(description="It is within sampling error of the data.")
    bits: float = Field(description="The divergence of the data's table from it.")
    allowed_bits: float = Field(description="The most that counts as sampling error.")
    states: dict[str, int] = Field(description="How many each hidden cause has.")


class Hypothesis(Model):
    name: str
    verdict: Verdict | None = None
    reason: str = ""
    ok: bool = True
    expect: Expectation | None
    testable: bool = Field(description="False where the graph implies nothing for these tests.")
    m: int = _from("widest_reach", description="The most observed variables under one root.")
    graph: Graph
    lags: int | None = Field(
        None, description="With a time, the longest drawn. At 0, lags of one step were assumed."
    )
    bounds: list[Bound]
    subtable: Subtable | None = Field(None, description="Only where the whole table is sparse.")
    claims: list[Claim] = []
    checks: list[Check] = []
    fit: Fit | None = Field(None, description="Null where none was sought.")
    answer: Answer | None = Field(None, description="Null where there is no question.")
    expect_effect: Sign | None = None
    repair: Repair | None = Field(None, description="Only from `repair`.")


class SharedAncestor(Model):
    at_least: int
    of: int
    reason: str
    check: Check | None


class Separation(Model):
    """An I_c in this range passes the bound of one graph, and not that of the other."""

    rejects: str
    spares: str
    c: C
    above: float
    up_to: float


class Relation(Model):
    ancestor: str
    descendant: str
    posterior: float


class Comparison(Model):
    """A hypothesis' paths against the posterior, or why they were not compared."""

    hypothesis: str
    doubted: list[Relation]
    missing: list[Relation]
    skipped: str | None


class Ancestors(Model):
    """In a matrix, entry [i][j] is for variable i leading to variable j."""

    variables: Names
    prior: Prior
    score: Score
    ess: float
    max_parents: int
    posterior: Matrix
    arcs: Matrix
    error_bound: float = Field(description="Of rounding alone. It says nothing of the model's fit.")
    prior_probability: float | None = Field(description="Of any pair. Null where arcs are barred.")
    prior_by_pair: Matrix | None = Field(None, description="Where arcs are barred, if few enough.")
    rows: int | None = Field(None, description="Those that have all its variables.")
    bins: dict[str, int] = Field({}, description="How many each measurement got under bdeu or k2.")
    constant: Names = Field([], description="Under bge, these were given no arcs.")
    copies: list[Names] = Field([], description="Pairs of which one determines the other.")
    asked: list[Relation] = Field([], description="The question's exposure and outcome.")
    supported: list[Relation]
    only_full: list[Relation]
    only_partial: list[Relation]
    claims: list[Comparison]


class Spec(Model):
    path: str
    ok: bool
    errors: list[Error]
    title: str | None = None
    description: str | None = None
    observed: Names = []
    settings: Settings | None = None
    hypotheses: list[Hypothesis]
    indistinguishable: list[Names] = []
    separations: list[Separation] = []
    data: Data | None = None
    estimates: list[Estimate] = []
    shared_ancestor: SharedAncestor | None = None
    ancestors: Ancestors | None = None
    notes: list[str] = []


class Report(Model):
    """What `check`, `repair`, `claims` and `bounds` print as JSON. Information is in bits.

    Later releases may add keys.
    """

    model_config = ConfigDict(
        title="hypotest report",
        json_schema_extra={"required": ["schema_version", "version", "ok", "specs"]},
    )

    schema_version: int = Field(REPORT_VERSION, json_schema_extra={"const": REPORT_VERSION})
    version: str = VERSION
    ok: bool
    specs: list[Spec]
