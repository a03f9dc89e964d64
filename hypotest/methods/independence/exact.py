"""A claim under the permutation test, which takes variables of up to 100 different values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hypotest.core.progress import Progress
from hypotest.core.tables import Cells
from hypotest.methods.base import Finding
from hypotest.methods.independence.claims import Independency
from hypotest.methods.independence.tables import ValueTables
from hypotest.methods.rows import Sample
from hypotest.stats.correlation import PartialCorrelation
from hypotest.stats.dependence import TableDependence
from hypotest.stats.fillings import p_if_filled
from hypotest.stats.information import ConditionalInformation
from hypotest.stats.permutation import PermutationTest, pilot
from hypotest.stats.random import stream
from hypotest.stats.screening import screen
from hypotest.stats.strata import Strata

# A short run is enough for a strong dependence: one whose guessed p-value is under this share of
# the level. It is tried first there.
_CLEAR = 3e-3
# The approximate p-value is close in a well-filled table, and in one of many cells. A claim that it
# puts well clear of its level then passes, unless a simulation would be quick.
_MANY_CELLS, _CLOSE_MARGIN, _SLIGHT_WORK = 2000, 4, 50_000
# The bound on fillings lays the table out in full, and has little power on a larger one.
_MOST_FILLED_CELLS = 2**18


@dataclass(frozen=True)
class Table:
    """`bits` is the plug-in conditional mutual information."""

    bits: float
    strata: int
    rows_per_cell: float
    is_well_filled: bool


def screen_all(
    claims: Sequence[Independency], sample: Sample, progress: Progress
) -> dict[Independency, Finding[Table]]:
    """Less those with a variable of too many values. Rows with a design cannot be permuted."""
    if not sample.design.is_simple:
        return {}
    tables = sample.view(ValueTables)
    if not (claims := list(filter(tables.has, claims))):
        return {}

    def screen_together(places: list[int], cells: list[Cells]) -> list[Finding[Table]]:
        return _findings(Strata(list(map(tables.pair, (claims[i] for i in places), cells))))

    found: dict[Independency, Finding[Table]] = {}
    for place, finding in tables.margins.map(screen_together, list(map(tables.subset, claims))):
        progress("Counting tables", len(found) / len(claims))
        found[claims[place]] = finding
    return found


def with_gaps_filled(
    claim: Independency, finding: Finding[Table], sample: Sample
) -> Finding[Table]:
    """With the p-value that no filling of the gaps could raise, if the table is small enough."""
    tables = sample.view(ValueTables)
    subset, counts = tables.subset(claim), tables.margins.counts
    if math.prod(counts.sizes[column] for column in subset) > _MOST_FILLED_CELLS:
        return finding
    nats = finding.detail.bits * sample.rows_with(claim.names) * math.log(2)
    has_gaps = [column in tables.margins.with_gaps for column in subset]
    return replace(
        finding, p_despite={"missing": p_if_filled(counts.table(subset), has_gaps, nats)}
    )


def _findings(strata: Strata) -> list[Finding[Table]]:
    screenings = screen(strata)
    moments = np.array([(each.null_mean, each.null_variance) for each in screenings]).T
    dependences = map(
        TableDependence,
        ConditionalInformation.of_each(strata, *moments),
        PartialCorrelation.of_each(strata),
        (strata.by_table(strata.degrees_of_freedom) <= 1).tolist(),
    )
    bits = np.maximum(strata.by_table(strata.information), 0) / strata.rows / math.log(2)
    count = np.bincount(strata.table)
    rows_per_cell = strata.rows / (count * strata.levels.prod(axis=1))
    is_well_filled = (each.is_chi_square for each in screenings)
    details = map(Table, bits.tolist(), count.tolist(), rows_per_cell.tolist(), is_well_filled)
    return [
        Finding(detail, each.p, each.least_p, dependence=size, approximate_p=each.approximate_p)
        for detail, each, size in zip(details, screenings, dependences, strict=True)
    ]


def refine(
    claim: Independency, finding: Finding[Table], sample: Sample, level: float
) -> Finding[Table]:
    tables, guess = sample.view(ValueTables), finding.approximate_p or 0.0
    cells = tables.margins.cells(tables.subset(claim))
    is_close = finding.detail.is_well_filled or len(cells.keys) >= _MANY_CELLS
    if is_close and _CLOSE_MARGIN * level < guess < len(cells.keys) / _SLIGHT_WORK:
        return finding
    # From the table too, or the same Monte Carlo error would recur on every data set.
    rng = stream(sample.settings.seed, "permutations", tables.margins.counts.sha256, *claim.names)
    table = tables.pair(claim, cells)
    if guess >= _CLEAR * level or (found := pilot(table, rng)).p > level:
        found = PermutationTest(Strata([table])).simulate(level, rng)
    return replace(
        finding,
        p=min(finding.p, found.p),
        cause="simulation-limit" if found.is_cut_short and finding.p > level else None,
        work=found.work,
        approximate_p=None,
    )
