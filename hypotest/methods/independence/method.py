"""Choose between the exact and the approximate test of a claim, and join their findings.

| The claim has                       | Exact test          | Approximate test              |
| ----------------------------------- | ------------------- | ----------------------------- |
| thick strata                        | decides             |                               |
| thin strata, and only categories    | alone can reject    | may settle what that leaves   |
| thin strata, and a measurement      | a part of the level | the rest                      |
| a variable with over 100 values     |                     | decides                       |
| weights or clusters                 |                     | decides                       |
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, cast

from hypotest.core import limits
from hypotest.core.claim_results import ClaimResult, Wording, correlation_of
from hypotest.core.claims import Implied, Reference
from hypotest.core.problem import Settings
from hypotest.core.progress import Progress
from hypotest.core.text import listing
from hypotest.methods.base import Doubt, Finding, Method
from hypotest.methods.independence import approximate, exact
from hypotest.methods.independence.approximate import Associations
from hypotest.methods.independence.claims import Independency, independencies
from hypotest.methods.independence.exact import Table
from hypotest.methods.independence.ranks import RankedRows
from hypotest.methods.independence.wording import IndependenceEvidence, procedure_of, wording_of
from hypotest.methods.rows import Sample
from hypotest.methods.structure import Structure
from hypotest.methods.wording import never_varies
from hypotest.stats.mixed.contrasts import Contrast

# The exact test sees what a regression misses in a measurement whose values are really codes.
_EXACT_SHARE = 0.2
# For a regression to vouch for categories, where the exact test cannot.
_ROWS_PER_TERM = 10
# Rows a cell. With a level for each value, the exact test is slow and weak until they are many.
_THICK, _THICK_FOR_MEASUREMENTS = 10, 50
# On fewer, a claim is mostly small matrices, and threads only wait for the interpreter lock.
_ROWS_FOR_THREADS = 30_000


@dataclass(frozen=True)
class _Findings:
    """`lead` is the detail of the one whose effect is shown."""

    exact: Finding[Table] | None = None
    approximate: Finding[Associations] | None = None
    lead: Table | Associations | None = None


class Independence(Method[Independency, _Findings]):
    title, label = "the independence test", "Independence of pairs"
    references = (
        Reference(
            "Pearl, 2009", "Pearl J (2009). Causality, 2nd edition. Cambridge University Press."
        ),
        Reference(
            "Shah and Peters, 2020",
            "Shah RD, Peters J (2020). The hardness of conditional independence testing and the "
            "generalised covariance measure. Annals of Statistics 48(3), 1514–1538.",
        ),
    )
    claim_type, evidence = Independency, IndependenceEvidence
    priority, cost = 4, 4

    def procedure(self, tested: Sequence[ClaimResult], settings: Settings) -> str:
        return procedure_of(tested, settings.alpha)

    def implied(self, structure: Structure) -> Implied[Independency]:
        return independencies(self, structure)

    def implied_by_reach(self, sample: Sample, most: int) -> Implied[Independency]:
        pairs = combinations(sample.counts.variables, 2) if most == 1 else ()
        return Implied([Independency(self, pair) for pair in pairs])

    def follows_from(self, claim: Independency, structure: Structure) -> bool:
        first, second = map(structure.variables.index, claim.variables)
        given = structure.mask(claim.given)
        return structure.projection.separates(first, second, given, given & ~structure.coarsened)

    def screen(
        self, claims: Sequence[Independency], sample: Sample, progress: Progress
    ) -> list[Finding[_Findings]]:
        tables = exact.screen_all(claims, sample, progress)
        # Those with the same rows and separator share their fits.
        ordered = sorted(claims, key=lambda claim: (claim.given, sample.gaps_in(claim.names)))
        is_long = len(sample.dataset.frequencies) >= _ROWS_FOR_THREADS
        found = self._each(
            lambda c: _screened(c, tables.get(c), sample), ordered, is_long, progress
        )
        return list(map(dict(zip(ordered, found, strict=True)).__getitem__, claims))

    def refine(
        self, claim: Independency, finding: Finding[_Findings], sample: Sample, level: float
    ) -> Finding[_Findings]:
        table, regression = finding.detail.exact, finding.detail.approximate
        share = 0.0 if table is None else 1.0 if regression is None else _exact_share(claim, sample)
        if regression is not None:
            regression = approximate.refine(claim, regression, sample, level * (1 - share or 1))
        is_settled = regression is not None and regression.p <= level * (1 - share)
        guess = None if table is None or is_settled else table.approximate_p
        if table is not None and guess is not None and (share == 1 or guess <= level * share):
            table = exact.refine(claim, table, sample, level * share)
        return _joined(table, regression, share, level)

    def contrasts(self, claim: Independency, sample: Sample) -> Sequence[Contrast]:
        return [each for each in sample.view(RankedRows).contrasts(claim) if not each.tied]

    def describe(
        self, claim: Independency, finding: Finding[_Findings], result: ClaimResult, sample: Sample
    ) -> Wording:
        if result.cause == "too-many-levels":
            return Wording(
                f"{listing(claim.variables)} each have over {limits.LEVELS} levels, so whether "
                "they are independent went untested.",
                "Group the levels of one of them.",
            )
        if result.effect is None or finding.detail.lead is None:
            return Wording(
                never_varies(
                    sample.constant(claim.variables, claim.names), sample.gaps_in(claim.names)
                )
            )
        return wording_of(claim, finding.detail.lead, result, result.effect, sample)


def _screened(
    claim: Independency, table: Finding[Table] | None, sample: Sample
) -> Finding[_Findings]:
    if sample.constant(claim.variables, claim.names):
        return Finding(_Findings(), p=1.0, least_p=1.0, cause="no-variation")
    if sample.pooled.keys() >= set(claim.variables):
        return Finding(_Findings(), p=1.0, least_p=1.0, cause="too-many-levels")
    if table and sample.gaps_in(claim.names) and _might_fail(table, sample.settings):
        table = exact.with_gaps_filled(claim, table, sample)
    regression = None
    if table is None or not _is_enough(table, claim, sample):
        regression = approximate.test(claim, sample)
    return _joined(table, regression, _exact_share(claim, sample), sample.settings.alpha)


def _might_fail(table: Finding[Table], settings: Settings) -> bool:
    guess = 1.0 if table.approximate_p is None else table.approximate_p
    return settings.missing == "unknown" and min(table.p, guess) <= settings.alpha


def _exact_share(claim: Independency, sample: Sample) -> float:
    """Of the claim's level, where both tests run."""
    return 1.0 if set(claim.names).isdisjoint(sample.continuous) else _EXACT_SHARE


def _is_enough(table: Finding[Table], claim: Independency, sample: Sample) -> bool:
    if _exact_share(claim, sample) < 1:
        return table.detail.rows_per_cell >= _THICK_FOR_MEASUREMENTS
    if table.detail.rows_per_cell >= _THICK:
        return True
    # On categories the approximate test cannot reject, so it runs only where it could help.
    settings = sample.settings
    reach = table.dependence.upper_limit(settings.alpha) if table.dependence else 1.0
    terms = sum(max(1, len(sample.levels[name]) - 1) for name in claim.names)
    is_decided = table.p <= settings.alpha or reach <= correlation_of(settings.tolerance)
    return is_decided or sample.rows_with(claim.names) < _ROWS_PER_TERM * terms


def _joined(
    table: Finding[Table] | None,
    regression: Finding[Associations] | None,
    share: float,
    level: float,
) -> Finding[_Findings]:
    """The exact test has `share` of the level. Its effect is shown where it alone could reject."""
    if table is None or regression is None:
        (only,) = cast(list[Finding[Any]], [each for each in (table, regression) if each])
        return replace(only, detail=_Findings(table, regression, only.detail))
    exact_p, if_filled = table.p / share, table.p_despite.get("missing", 1.0) / share
    if share < 1:
        if_filled = min(if_filled, regression.p_despite.get("missing", 1.0) / (1 - share))
        approximate_p = regression.p / (1 - share)
        doubt = regression.doubt and replace(regression.doubt, p=regression.doubt.p / (1 - share))
    else:
        approximate_p = 1.0
        doubt = regression.doubt and Doubt("approximate-only", regression.doubt.p)
    lead: Finding[Any] = table if exact_p <= level < approximate_p else regression
    guesses = [each.approximate_p for each in (table, regression)]
    return replace(
        lead,
        detail=_Findings(table, regression, lead.detail),
        p=min(exact_p, approximate_p),
        least_p=min(table.least_p, regression.least_p),
        approximate_p=min((guess for guess in guesses if guess is not None), default=None),
        cause=table.cause or regression.cause,
        doubt=doubt,
        p_despite={"missing": if_filled},
        work=table.work + regression.work,
        is_exact=share == 1 or lead is table,
    )
