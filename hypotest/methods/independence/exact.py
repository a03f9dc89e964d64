"""A claim under the permutation test, which takes variables of up to 100 different values."""

import math
from dataclasses import dataclass, replace

from hypotest.methods.base import Finding
from hypotest.methods.independence.claims import Independency
from hypotest.methods.independence.rows import unbinned
from hypotest.methods.sample import Sample
from hypotest.stats.correlation import PartialCorrelation
from hypotest.stats.dependence import TableDependence
from hypotest.stats.information import ConditionalInformation
from hypotest.stats.permutation import PermutationTest, least_p
from hypotest.stats.random import stream
from hypotest.stats.strata import Strata


@dataclass(frozen=True)
class Table:
    """`bits` is the plug-in conditional mutual information."""

    bits: float
    strata: int
    rows_per_cell: float


def test(claim: Independency, sample: Sample) -> Finding[Table] | None:
    """None if a variable has too many values, or the rows cannot be permuted."""
    if sample.dataset.has_design or not unbinned(sample).levels.keys() >= set(claim.names):
        return None
    table = unbinned(sample).about(claim.names)
    strata = _strata(claim, table)
    pilot = PermutationTest(strata).pilot(stream(table.seed, "pilot", *claim.names))
    bits = max(0.0, float(strata.information.sum())) / strata.rows / math.log(2)
    cells = len(strata.sizes) * math.prod(strata.levels)
    return Finding(
        Table(bits, len(strata.sizes), strata.rows / cells),
        p=pilot.p,
        least_p=least_p(strata),
        approximate_p=pilot.approximate_p,
        dependence=TableDependence(
            ConditionalInformation.of(strata, pilot.null_mean, pilot.null_variance),
            PartialCorrelation.of(strata),
            is_all_trend=bool(strata.degrees_of_freedom.sum() <= 1),
        ),
    )


def refine(
    claim: Independency, finding: Finding[Table], sample: Sample, level: float
) -> Finding[Table]:
    table = unbinned(sample).about(claim.names)
    rng = stream(table.seed, "permutations", *claim.names)
    found = PermutationTest(_strata(claim, table)).simulate(level, rng)
    return replace(
        finding,
        p=min(finding.p, found.p),
        cause="simulation-limit" if found.is_cut_short and finding.p > level else None,
        work=found.work,
    )


def _strata(claim: Independency, table: Sample) -> Strata:
    scores = [table.scores[name] for name in claim.variables if name in table.scores]
    pair, given = table.positions(claim.variables), table.positions(claim.given)
    return Strata(table.counts, pair, given, scores if len(scores) == 2 else None)
