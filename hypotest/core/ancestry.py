"""Settings and results of the ancestor posterior."""

from dataclasses import dataclass
from typing import Literal

Prior = Literal["order-modular", "uniform"]
Score = Literal["bdeu", "k2"]
Matrix = tuple[tuple[float | None, ...], ...]

SUPPORTED_OVER = 0.5
CONTRADICTED_UNDER = 0.01
CONTRADICTED_OVER = 0.99


@dataclass(frozen=True)
class AncestorSettings:
    variables: tuple[str, ...]
    prior: Prior
    score: Score
    ess: float
    max_parents: int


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

    The truth lies within `error_bound` of each entry. `prior_probability` is what any pair gets
    with no data. `only_full` and `only_partial` are the relations on which full averaging and
    the transitive closure of the likely arcs disagree.
    """

    variables: tuple[str, ...]
    prior: Prior
    score: Score
    ess: float
    max_parents: int
    posterior: Matrix
    arcs: Matrix
    error_bound: float
    prior_probability: float
    supported: tuple[Relation, ...]
    only_full: tuple[Relation, ...]
    only_partial: tuple[Relation, ...]
    claims: tuple[Comparison, ...]
