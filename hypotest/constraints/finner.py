"""Finner's inequality, outcome by outcome: P(y) <= Π P(Y_i = y_i)^w_i for every packing w.

Half the level buys upper limits on all marginal shares. The other half buys lower limits on
every possible outcome of every subset, seen or not. After that, any search is free.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from hypotest.constraints.base import Budget, PackingConstraint, Sample, wider_cause_advice
from hypotest.constraints.coincidences import Coincidence, search
from hypotest.core.counts import Counts, Floats
from hypotest.core.results import Check
from hypotest.core.text import counted, decimals_apart, listing, p_value
from hypotest.stats.binomial import lower_limit, smallest_level, upper_limit

_FINALISTS = 6


class _Limits:
    """Limits that all hold together at a given log level."""

    def __init__(self, counts: Counts) -> None:
        self._rows, self._levels = counts.rows, sum(counts.sizes)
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

    def broken(self, count: int, alone: Floats, weights: Floats, log_level: float) -> bool:
        allowed = float(np.prod(self.marginals(alone, log_level) ** weights))
        return self.joint(count, len(alone), log_level) > allowed * (1 + 1e-12)


@dataclass(frozen=True)
class _Finding:
    coincidence: Coincidence
    alone: Floats
    weights: Floats
    p: float


class Finner(PackingConstraint):
    test = "finner"

    def check(self, sample: Sample, budget: Budget) -> list[Check]:
        counts, log_level = sample.counts, math.log(budget.level)
        limits = sample.remember("finner limits", lambda: _Limits(counts))
        searched = search(counts, self._packings, lambda size: log_level - limits.log_parts(size))
        finalists = [
            found
            for found in searched.found[: 50 * _FINALISTS]
            if self._packings.reach_within(found.subset) < len(found.subset)
        ][:_FINALISTS]
        findings = [self._weigh(found, counts, limits, log_level) for found in finalists]
        p = budget.adjust(min((finding.p for finding in findings), default=1.0))
        covered = (
            "every outcome of every subset of the variables"
            if searched.complete
            else f"every outcome of {counted(len(searched.found), 'subset')} of the variables"
        )
        check = Check(
            self.test,
            "plausible",
            "No values coincide more often than the graph allows.",
            p=p,
            covered=covered,
            complete=searched.complete,
            could_reject=True,
        )
        if p <= budget.alpha:
            best = min(findings, key=lambda finding: finding.p)
            return [self._rejection(check, best, sample, limits, log_level)]
        return (
            [check] if self._could_reject(counts, limits, log_level) else self.underpowered(sample)
        )

    def _weigh(
        self, found: Coincidence, counts: Counts, limits: _Limits, log_level: float
    ) -> _Finding:
        pairs = zip(found.subset, found.codes, strict=True)
        alone = np.array([counts.marginals[variable][code] for variable, code in pairs])
        weights = self._packings.best(found.subset, -np.log(limits.marginals(alone, log_level)))
        p = smallest_level(lambda level: limits.broken(found.count, alone, weights, level))
        return _Finding(found, alone, weights, p)

    def _could_reject(self, counts: Counts, limits: _Limits, log_level: float) -> bool:
        """As if the variables were copies of one another."""
        weights = self._packings.heaviest[self._packings.heaviest > 0]
        return any(
            limits.broken(count, np.full(len(weights), float(count)), weights, log_level)
            for count in (counts.rows // 2, counts.rows // 4)
        )

    def _rejection(
        self, check: Check, finding: _Finding, sample: Sample, limits: _Limits, log_level: float
    ) -> Check:
        found, rows = finding.coincidence, sample.counts.rows
        names = sample.names(found.subset)
        values = [
            sample.counts.levels[i][j] for i, j in zip(found.subset, found.codes, strict=True)
        ]
        allowed = float(np.prod((finding.alone / rows) ** finding.weights))
        seen, most = decimals_apart(100 * found.count / rows, 100 * allowed, least=1)
        outcome = listing([f"{name} = {value}" for name, value in zip(names, values, strict=True)])

        def by_name(numbers: Floats) -> dict[str, float]:
            return dict(zip(names, numbers.tolist(), strict=True))

        return replace(
            check,
            verdict="rejected",
            reason=f"{outcome} occur together in {seen}% of rows, where this graph allows at most "
            f"{most}% ({p_value(check.p or 1.0)}).",
            variables=names,
            advice=wider_cause_advice(names, self._packings.reach_within(found.subset)),
            evidence={
                "outcome": dict(zip(names, values, strict=True)),
                "share": found.count / rows,
                "allowed": allowed,
                "weights": by_name(finding.weights),
                "marginal_shares": by_name(finding.alone / rows),
                "lower_limit": limits.joint(found.count, len(names), log_level),
                "upper_limits": by_name(limits.marginals(finding.alone, log_level)),
            },
        )
