"""Finner's inequality, outcome by outcome: P(y) <= Π P(Y_i = y_i)^w_i for every packing w.

Half the level buys upper limits on all marginal shares. The other half buys lower limits on
every possible outcome of every subset, seen or not. After that, any search is free.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from typing_extensions import TypedDict

from hypotest.bounds.packing import Packings
from hypotest.core.arrays import Floats
from hypotest.core.claim_results import ClaimResult, Wording
from hypotest.core.claims import Reference
from hypotest.core.counts import Counts
from hypotest.core.problem import Settings
from hypotest.core.text import counted, decimals_apart, listing, p_value
from hypotest.methods.base import Finding
from hypotest.methods.finner.coincidences import Coincidence, Coincidences, cautious_surprisals
from hypotest.methods.packing import PackingClaim, PackingMethod
from hypotest.methods.rows import CountTable
from hypotest.methods.wording import not_broken, wider_cause_advice
from hypotest.stats.binomial import lower_limit, smallest_level, upper_limit

# Each takes a linear program, and the best is nearly always among the first few.
_FINALISTS = 6
# Outcomes and weights are chosen to suit this share of alpha. Any choice is valid at any level.
_TYPICAL_SHARE = 0.25


class FinnerEvidence(TypedDict):
    """An `outcome` whose `lower_limit` passes the product of the weighted `upper_limits`."""

    outcome: dict[str, str]
    share: float
    allowed: float
    weights: dict[str, float]
    marginal_shares: dict[str, float]
    lower_limit: float
    upper_limits: dict[str, float]


class _Limits:
    """Limits that all hold together at a given log level."""

    def __init__(self, counts: Counts, added_rows: int = 0) -> None:
        self._rows, self._levels = counts.rows + added_rows, sum(counts.sizes)
        # How many outcomes the subsets of each size have in all; these overflow a float.
        self._outcomes = [1]
        for size in counts.sizes:
            shifted = zip([*self._outcomes, 0], [0, *self._outcomes], strict=True)
            self._outcomes = [without + size * within for without, within in shifted]

    def log_parts(self, size: int) -> float:
        """The log of the number that the level is divided by for one outcome of this size."""
        return math.log(2 * (len(self._outcomes) - 2) * self._outcomes[size])

    def joint(self, count: int, size: int, log_level: float) -> float:
        return float(lower_limit(count, self._rows, log_level - self.log_parts(size)))

    def marginals(self, counts: Floats, log_level: float) -> Floats:
        return upper_limit(counts, self._rows, log_level - math.log(2 * self._levels))

    def is_far_from_broken(self, count: int, size: int, allowed: float) -> bool:
        """Whether it would stand at any level, even if the marginal shares were known."""
        share = count / self._rows
        if share <= allowed:
            return True
        nats = count * math.log(share / allowed)
        nats += (self._rows - count) * math.log(max(1 - share, 1e-300) / (1 - allowed))
        return math.sqrt(2 * max(nats, 0)) + 1 < math.sqrt(2 * self.log_parts(size))

    def broken(self, count: int, alone: Floats, weights: Floats, log_level: float) -> bool:
        allowed = float(np.prod(self.marginals(alone, log_level) ** weights))
        return self.joint(count, len(alone), log_level) > allowed * (1 + 1e-12)


@dataclass(frozen=True)
class _Candidate:
    """`alone` has the rows with each of the outcome's values."""

    coincidence: Coincidence
    alone: Floats
    weights: Floats
    p: float

    def allowed(self, rows: int) -> float:
        return float(np.prod((self.alone / rows) ** self.weights))


@dataclass(frozen=True)
class _Searched:
    best: _Candidate | None
    subsets: int
    complete: bool


class FinnerLimit(PackingClaim):
    @property
    def statement(self) -> str:
        return "No values occur together more often than the graph allows (Finner's inequality)"


class Finner(PackingMethod[_Searched]):
    title, label = "Finner's inequality", "Values coinciding (Finner)"
    references = (
        Reference(
            "Finner, 1992",
            "Finner H (1992). A generalization of Hölder's inequality and some probability "
            "inequalities. Annals of Probability 20(4), 1893–1901.",
        ),
    )
    claim_type, evidence = FinnerLimit, FinnerEvidence
    priority, cost = 1, 3

    def procedure(self, tested: Sequence[ClaimResult], settings: Settings) -> str:
        return f"We applied {self.title} (Finner, 1992), a limit on how often values can coincide."

    def test(self, claim: PackingClaim, table: CountTable) -> Finding[_Searched]:
        packings = claim.packings
        searched = table.view(_coincidences).search(packings)
        leading = searched.found[: 50 * _FINALISTS]
        limited = (
            each for each in leading if packings.reach_within(each.subset) < len(each.subset)
        )
        finalists = islice(limited, _FINALISTS)
        candidates = [_candidate(found, packings, table) for found in finalists]
        nearest = max((_of_limit(each, table) for each in candidates), default=None)
        best = min(candidates, key=lambda candidate: candidate.p, default=None)
        return Finding(
            _Searched(best, len(searched.found), searched.complete),
            p=best.p if best else 1.0,
            least_p=_least_p(packings, table),
            p_despite={"missing": _p_if_filled(best, table)},
            of_limit=nearest,
        )

    def word(
        self,
        claim: PackingClaim,
        finding: Finding[_Searched],
        result: ClaimResult,
        table: CountTable,
    ) -> Wording:
        best, complete = finding.detail.best, finding.detail.complete
        subsets = "every subset" if complete else counted(finding.detail.subsets, "subset")
        covered = f"every outcome of {subsets} of the variables"
        if not result.fails or best is None:
            what = "the share of the most suspect combination of values"
            passed = not_broken(self.title, what, finding, result, table)
            return replace(passed, covered=covered, complete=complete)
        subset, p = best.coincidence.subset, p_value(result.p)
        names = table.counts.names(subset)
        advice = wider_cause_advice(names, claim.packings.reach_within(subset))
        if not table.sample.can_name(best.coincidence.rows):
            reason = (
                f"Some rare values of {listing(names)} occur together more often than this graph "
                f"allows ({p}). So few rows have them that they are not named."
            )
            return Wording(reason, advice, names, covered=covered, complete=complete)
        evidence = _evidence(best, table, math.log(result.level))
        seen, most = decimals_apart(100 * evidence["share"], 100 * evidence["allowed"], least=1)
        outcome = listing([f"{name} = {value}" for name, value in evidence["outcome"].items()])
        reason = (
            f"{outcome} occur together in {seen}% of rows, where this graph allows at most "
            f"{most}% ({p})."
        )
        return Wording(reason, advice, names, evidence, covered, complete)


def _limits(table: CountTable) -> _Limits:
    return _Limits(table.counts)


def _coincidences(table: CountTable) -> Coincidences:
    limits, log_level = table.view(_limits), math.log(_TYPICAL_SHARE * table.settings.alpha)
    return Coincidences(table.counts, lambda size: log_level - limits.log_parts(size))


def _candidate(found: Coincidence, packings: Packings, table: CountTable) -> _Candidate:
    limits, pairs = table.view(_limits), zip(found.subset, found.codes, strict=True)
    alone = np.array([table.counts.marginals[variable][code] for variable, code in pairs])
    weights = packings.best(found.subset, cautious_surprisals(alone, table.counts.rows))
    candidate = _Candidate(found, alone, weights, 1.0)
    if limits.is_far_from_broken(found.rows, len(alone), candidate.allowed(table.counts.rows)):
        return candidate
    p = smallest_level(lambda level: limits.broken(found.rows, alone, weights, level))
    return replace(candidate, p=p)


def _of_limit(candidate: _Candidate, table: CountTable) -> float:
    """Less what the best of so many outcomes would gain by chance."""
    share = table.view(_limits).joint(candidate.coincidence.rows, len(candidate.alone), 0.0)
    return share / candidate.allowed(table.counts.rows)


def _p_if_filled(best: _Candidate | None, table: CountTable) -> float:
    """As if each incomplete row lacked the outcome, and yet had every one of its values."""
    if best is None or best.p == 1 or (added := table.added_rows) is None:
        return 1.0
    limits, rows = _Limits(table.counts, added), best.coincidence.rows
    return smallest_level(lambda at: limits.broken(rows, best.alone + added, best.weights, at))


def _least_p(packings: Packings, table: CountTable) -> float:
    """As if the variables were copies of one another."""
    limits, rows = table.view(_limits), table.telling_rows
    weights = packings.heaviest[packings.heaviest > 0]
    return smallest_level(
        lambda level: any(
            limits.broken(count, np.full(len(weights), float(count)), weights, level)
            for count in (rows // 2, rows // 4)
        )
    )


def _evidence(best: _Candidate, table: CountTable, log_level: float) -> FinnerEvidence:
    found, counts, limits = best.coincidence, table.counts, table.view(_limits)
    names = table.counts.names(found.subset)
    values = [table.shown(i)[j] for i, j in zip(found.subset, found.codes, strict=True)]

    def by_name(numbers: Floats) -> dict[str, float]:
        return dict(zip(names, numbers.tolist(), strict=True))

    return FinnerEvidence(
        outcome=dict(zip(names, values, strict=True)),
        share=found.rows / counts.rows,
        allowed=best.allowed(counts.rows),
        weights=by_name(best.weights),
        marginal_shares=by_name(best.alone / counts.rows),
        lower_limit=limits.joint(found.rows, len(names), log_level),
        upper_limits=by_name(limits.marginals(best.alone, log_level)),
    )
