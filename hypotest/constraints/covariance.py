"""The covariance test: Var(Σ f_i) <= Σ Var(f_i) / w_i for any scores f_i and any packing w.

Scores, packing and a bet are fitted on a quarter of the rows, and the bet is played on the rest.
The winnings are an e-value, and so is their mean over splits.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hypotest.bounds.packing import Cover
from hypotest.constraints.base import Budget, PackingConstraint, Sample, wider_cause_advice
from hypotest.constraints.scores import TRAINING_SHARE, Fit, Splits
from hypotest.core.counts import Floats
from hypotest.core.results import SMALLEST_P, Check
from hypotest.core.text import decimals_apart, listing, p_value
from hypotest.stats.betting import Bet

_MOST_AT_RISK = 0.75
_ROWS_TO_FIT = 8
_NEGLIGIBLE_NATS = 5.0
_OVERWHELMING_NATS = 10 - math.log(SMALLEST_P)
_ROUNDING = 1 + 1e-9


@dataclass(frozen=True)
class _Play:
    bet: Bet
    scores: Floats
    weights: Floats
    guess: float


class Covariance(PackingConstraint):
    test = "covariance"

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
        excess = float(self._packings.heaviest.sum())
        at_mean = math.log1p(_MOST_AT_RISK * (excess - 1))
        at_one_value = math.log((1 - _MOST_AT_RISK) * (1 + _MOST_AT_RISK * (4 * excess - 1))) / 2
        played = (1 - TRAINING_SHARE) * (rows - _ROWS_TO_FIT)
        return played * min(at_mean, at_one_value) >= -math.log(budget.level)

    def _rejection(
        self, play: _Play, p: float, sample: Sample, splits: Splits, covered: str
    ) -> Check:
        counts = sample.counts
        scores = np.split(play.scores, splits.starts[1:])
        allowances = np.array(list(map(_variance, scores, counts.marginals))) / play.weights

        def sides(subset: list[int]) -> tuple[float, float]:
            kept = np.where(np.isin(splits.owner, subset), play.scores, 0.0)
            total = splits.indicators.by_row(kept)
            return _variance(total, counts.counts.astype(float)), float(allowances[subset].sum())

        # Name the fewest leading variables that show half of the violation by themselves.
        ranked = np.argsort(-allowances, kind="stable").tolist()
        enough = (1 + float(np.divide(*sides(ranked)))) / 2
        size = max(2, int((allowances >= 0.1 * allowances.max()).sum()))
        while size < len(ranked) and np.divide(*sides(ranked[:size])) < max(1.0, enough):
            size += 1 + size // 8
        leading = sorted(ranked[:size])
        names, (variance, allowed) = sample.names(leading), sides(leading)
        return Check(
            self.test,
            "rejected",
            f"{listing(names)} move together more than this graph can produce: their combined "
            f"score varies {decimals_apart(variance / allowed, 1.0)[0]} times as much as it allows "
            f"({p_value(p)}).",
            p=p,
            variables=names,
            advice=wider_cause_advice(names, self._packings.reach_within(leading)),
            covered=covered,
            could_reject=True,
            evidence={
                "variance": variance,
                "allowed": allowed,
                "weights": {counts.variables[i]: float(play.weights[i]) for i in leading},
                "scores": {
                    counts.variables[i]: dict(
                        zip(counts.levels[i], scores[i].tolist(), strict=False)
                    )
                    for i in leading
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
