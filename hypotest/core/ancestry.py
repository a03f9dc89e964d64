"""Settings and results of the ancestor posterior."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Prior = Literal["order-modular", "uniform"]
Score = Literal["bdeu", "k2", "bge"]
Matrix = tuple[tuple[float | None, ...], ...]
Pair = tuple[str, str]

SUPPORTED_OVER = 0.5
CONTRADICTED_UNDER = 0.01
CONTRADICTED_OVER = 0.99


@dataclass(frozen=True)
class AncestorRequest:
    """As the spec has it. The data settles what is None. `asked` are exposures with outcomes."""

    variables: tuple[str, ...]
    prior: Prior
    score: Score | None
    ess: float | None
    max_parents: int
    asked: tuple[Pair, ...] = ()


@dataclass(frozen=True)
class AncestorSettings:
    """A DAG with one of the `barred` arcs gets no weight."""

    variables: tuple[str, ...]
    prior: Prior
    score: Score
    ess: float
    max_parents: int
    barred: frozenset[Pair] = frozenset()


@dataclass(frozen=True)
class Relation:
    """`ancestor` leads to `descendant` with this posterior probability."""

    ancestor: str
    descendant: str
    posterior: float


@dataclass(frozen=True)
class Comparison:
    """How one hypothesis' ancestor claims fare, or why they were `skipped`.

    `doubted` are paths that the graph has and the posterior all but rules out; `missing` are
    paths that it lacks and the posterior is all but sure of.
    """

    hypothesis: str
    doubted: tuple[Relation, ...]
    missing: tuple[Relation, ...]
    skipped: str | None


@dataclass(frozen=True)
class Ancestry:
    """`posterior[i][j]` is the probability that variable i is an ancestor of variable j.

    Rounding moves no entry by more than `error_bound`. With no data any pair gets
    `prior_probability`, unless arcs are barred: then few variables have a `prior_by_pair`.
    `only_full` and `only_partial` are the relations on which full averaging and the transitive
    closure of the likely arcs disagree. Of each of `copies`, one determines the other.
    """

    variables: tuple[str, ...]
    prior: Prior
    score: Score
    ess: float
    max_parents: int
    posterior: Matrix
    arcs: Matrix
    error_bound: float
    prior_probability: float | None
    prior_by_pair: Matrix | None
    rows: int
    asked: tuple[Relation, ...]
    supported: tuple[Relation, ...]
    only_full: tuple[Relation, ...]
    only_partial: tuple[Relation, ...]
    claims: tuple[Comparison, ...]
    bins: Mapping[str, int] = field(default_factory=dict)
    constant: tuple[str, ...] = ()
    copies: tuple[Pair, ...] = ()

    def prior_of(self, relation: Relation) -> float | None:
        if self.prior_by_pair is None:
            return self.prior_probability
        row, column = map(self.variables.index, (relation.ancestor, relation.descendant))
        return self.prior_by_pair[row][column]
