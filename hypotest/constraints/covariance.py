"""The covariance test: Var(Σ f_i) <= Σ Var(f_i) / w_i for any scores f_i and any packing w.

Scores, packing and a bet are fitted on a quarter of the rows, and the bet is played on the rest.
The winnings are an e-value, and so is their mean over splits.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hypotest.bounds.packing import Cover, Packings
from hypotest.constraints.base import Budget, Constraint, Sample, Structure, wider_cause_advice
from hypotest.constraints.scores import Fit, Splits
from hypotest.core.counts import Floats
from hypotest.core.results import SMALLEST_P, Check
from hypotest.core.text import decimals_apart, listing, p_value
from hypotest.stats.betting import Bet

_MOST_AT_RISK = 0.75
_NEGLIGIBLE_NATS = 5.0
_OVERWHELMING_NATS = 10 - math.log(SMALLEST_P)
_ROUNDING = 1 + 1e-9


@dataclass(frozen=True)
class _Play:
    bet: Bet
    scores: Floats
    weights: Floats
    guess: float


class Covariance(Constraint):
    test = "covariance"

    def __init__(self, packings: Packings) -> None:
        self._packings = packings
        # With one cause of all, the inequality is Cauchy and Schwarz's and always holds.
        self.claims = packings.widest < packings.width and packings.identity

    @classmethod
    def of(cls, structure: Structure) -> Self:
        return cls(structure.graph_bounds.cover)

    def check(self, sample: Sample, budget: Budget) -> list[Check]:
        splits = sample.remember("splits", lambda: Splits(sample.counts, sample.settings.seed))
        fits = self._fits(sample, splits)
        plays = sorted(
            (play for fit in fits for play in _plays(splits, fit)), key=lambda play: -play.guess
        )
        p = budget.adjust(_p_value(plays, len(fits) * splits.number))
        covered = f"{splits.number} random splits of the rows"
        if p <= budget.alpha:
            return [self._rejection(plays[0], p, sample, splits, covered)]
        if not self._could_reject(sample.counts.rows, budget):
            return self.underpowered(sample)
        reason = "The variables do not move together more than the graph allows."
        return [Check(self.test, "plausible", reason, p=p, covered=covered, could_reject=True)]

    def _fits(self, sample: Sample, splits: Splits) -> list[Fit]:
        """An even packing, which cannot overfit, and a fitted one, which suits uneven graphs."""
        weights = self._packings.even(range(self._packings.width))
        top = weights.max()
        key = ("scores", (weights / top).tobytes())
        shared = sample.remember(key, lambda: splits.fit_scores(weights / top))
        even = Fit(shared.scores, shared.weights * top)
        if isinstance(self._packings, Cover):
            return [even, splits.fit_both(self._packings, even)]
        return [even]

    def _could_reject(self, rows: int, budget: Budget) -> bool:
        """As if every variable were a copy of one fair coin."""
        growth = math.log1p(_MOST_AT_RISK * (self._packings.heaviest.sum() - 1))
        return 0.5 * rows * growth >= -math.log(budget.level)

    def _rejection(
        self, play: _Play, p: float, sample: Sample, splits: Splits, covered: str
    ) -> Check:
        counts = sample.counts
        scores = np.split(play.scores, splits.starts[1:])
        variance = _variance(
            splits.indicators.by_row(play.scores), counts.counts.astype(np.float64)
        )
        allowed = np.array(list(map(_variance, scores, counts.marginals))) / play.weights
        leading = np.flatnonzero(allowed >= 0.1 * allowed.max()).tolist()
        while self._packings.reach_within(leading) == len(leading):
            leading = sorted(np.argsort(-allowed, kind="stable")[: len(leading) + 1].tolist())
        names = sample.names(leading)
        ratio, _ = decimals_apart(variance / allowed.sum(), 1.0)
        return Check(
            self.test,
            "rejected",
            f"{listing(names)} move together more than this graph can produce: their combined "
            f"score varies {ratio} times as much as it allows ({p_value(p)}).",
            p=p,
            variables=names,
            advice=wider_cause_advice(names, self._packings.reach_within(leading)),
            covered=covered,
            could_reject=True,
            evidence={
                "variance": variance,
                "allowed": float(allowed.sum()),
                "weights": dict(zip(counts.variables, play.weights.tolist(), strict=True)),
                "scores": {
                    name: dict(zip(levels, values.tolist(), strict=False))
                    for name, levels, values in zip(
                        counts.variables, counts.levels, scores, strict=True
                    )
                },
            },
        )


def _variance(values: Floats, counts: Floats) -> float:
    return float(np.average((values - np.average(values, weights=counts)) ** 2, weights=counts))


def _plays(splits: Splits, fit: Fit) -> Iterator[_Play]:
    """The splits whose training rows suggest a bet. The others count as winning nothing."""
    costs = _ROUNDING * fit.scores**2 / fit.weights[splits.owner]
    totals, allowances = map(splits.indicators.by_row, (fit.scores, costs))
    worst = np.maximum.reduceat(costs, splits.starts).sum(axis=0)
    gains = totals**2 - allowances
    mean, square = ((splits.training * gains**power).sum(axis=0) for power in (1, 2))
    for split in np.flatnonzero((mean > 0) & (square > 0) & splits.testing.any(axis=0)):
        stake = min(mean[split] / square[split], _MOST_AT_RISK / worst[split])
        rows = splits.testing[:, split] > 0
        bet = Bet(splits.testing[rows, split], totals[rows, split], allowances[rows, split], stake)
        yield _Play(bet, fit.scores[:, split], fit.weights[:, split], bet.log_wealth_guess())


def _p_value(plays: list[_Play], attempts: int) -> float:
    log_total = -math.inf
    for play in plays:
        if play.guess < max(0.0, log_total - _NEGLIGIBLE_NATS) or log_total > _OVERWHELMING_NATS:
            break
        log_total = float(np.logaddexp(log_total, play.bet.log_wealth()))
    return math.exp(min(0.0, math.log(attempts) - log_total))
