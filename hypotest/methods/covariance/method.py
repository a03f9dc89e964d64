"""The covariance test: Var(Σ f_i) <= Σ Var(f_i) / w_i for any scores f_i and any packing w.

Scores, packing and a bet are fitted on a quarter of the rows, and the bet is played on the rest.
The winnings are an e-value, and so is their mean over splits.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from typing_extensions import TypedDict

from hypotest.bounds.packing import Cover, Packings
from hypotest.core.arrays import Floats, Ints
from hypotest.core.claim_results import ClaimResult, Wording
from hypotest.core.problem import Settings
from hypotest.core.text import decimals_apart, listing, p_value
from hypotest.methods.base import Finding
from hypotest.methods.covariance.scores import TRAINING_SHARE, Scoring, Splits
from hypotest.methods.packing import PackingClaim, PackingMethod
from hypotest.methods.rows import CountTable
from hypotest.methods.wording import not_broken, wider_cause_advice
from hypotest.stats.betting import Bet
from hypotest.stats.indicators import Indicators
from hypotest.stats.random import stream

# The share of the wealth that one row can lose. Under 1, so that no row can end the bet.
_MOST_AT_RISK = 0.75
# No bet is placed on fewer rows.
_ROWS_TO_FIT = 8
# A bet that wins this much less than the others adds under 1% to their sum.
_NEGLIGIBLE_NATS = 5.0
# Winnings past the first need no more bets. The second leaves room for heavy tails, which win less.
_OVERWHELMING_NATS, _AMPLE_PROMISE = 80.0, 300.0
# The first keeps rounding from winning a bet. The second is past what rounds to 100%.
_ROUNDING, _CLEARLY_OVER = 1 + 1e-9, 1.005


class CovarianceEvidence(TypedDict):
    """The `variance` of the summed `scores`, and what the packing `weights` allows."""

    variance: float
    allowed: float
    weights: dict[str, float]
    scores: dict[str, dict[str, float]]


@dataclass(frozen=True)
class _FittedBet:
    bet: Bet
    fit: Scoring
    log_wealth_guess: float


class CovarianceLimit(PackingClaim):
    @property
    def statement(self) -> str:
        return "The variables move together no more than the graph allows (covariance inequality)"


class Covariance(PackingMethod[Scoring | None]):
    """A finding keeps the scores and packing of the split that won most, if any bet was made."""

    title, label = "the covariance inequality", "Moving together (covariance)"
    claim_type, evidence = CovarianceLimit, CovarianceEvidence
    priority, cost = 2, 2

    def procedure(self, tested: Sequence[ClaimResult], settings: Settings) -> str:
        return f"We applied {self.title}, a limit on how much the variables can move together."

    def test(self, claim: PackingClaim, table: CountTable) -> Finding[Scoring | None]:
        splits = table.view(_splits)
        fits = _fits(claim.packings, table)
        bets = []
        for fitted in (fitted for fit in fits for fitted in _bets(splits, fit, table.seed)):
            bets.append(fitted)
            if fitted.log_wealth_guess > 1.02 * _OVERWHELMING_NATS:
                break
        bets.sort(key=lambda fitted: -fitted.log_wealth_guess)
        return Finding(
            bets[0].fit if bets else None,
            p=_p_value(bets, len(fits) * splits.number),
            least_p=_least_p(claim.packings, table.telling_rows),
            of_limit=_of_limit(fits, table),
        )

    def word(
        self,
        claim: PackingClaim,
        finding: Finding[Scoring | None],
        result: ClaimResult,
        table: CountTable,
    ) -> Wording:
        covered = f"{table.view(_splits).number} random splits of the rows"
        if not result.fails or finding.detail is None:
            what = "the variance of the variables' combined score"
            return replace(not_broken(self.title, what, finding, result, table), covered=covered)
        evidence = _evidence(finding.detail, table)
        names = tuple(evidence["weights"])
        ratio = decimals_apart(evidence["variance"] / evidence["allowed"], 1.0)[0]
        return Wording(
            f"{listing(names)} move together more than this graph can produce: their combined "
            f"score varies {ratio} times as much as it allows ({p_value(result.p)}).",
            wider_cause_advice(names, claim.packings.reach_within(table.counts.columns(names))),
            names,
            evidence,
            covered,
            culprits_fail_alone=False,
        )


def _splits(table: CountTable) -> Splits:
    return Splits(table.counts, table.seed)


def _fits(packings: Packings, table: CountTable) -> list[Scoring]:
    """An even packing, which cannot overfit, and a fitted one, which suits uneven graphs."""
    splits, weights = table.view(_splits), packings.even(range(packings.width))
    top = weights.max()
    shared = splits.fit_scores(tuple((weights / top).tolist()))
    even = Scoring(shared.scores, shared.weights * top)
    return [even, splits.fit_both(packings, even)] if isinstance(packings, Cover) else [even]


def _of_limit(fits: list[Scoring], table: CountTable) -> float | None:
    """The ratio of the inequality's two sides, on the rows that the scores were not fitted to.

    A fitted packing counts only past 1, which any one variable reaches by itself.
    """
    splits, ratios = table.view(_splits), []
    for fit in fits:
        variance, allowed = (float(side.sum()) for side in splits.testing_sides(fit))
        if allowed > 1e-9 and (fit is fits[0] or variance > _CLEARLY_OVER * allowed):
            ratios.append(max(0.0, variance / allowed))
    return max(ratios, default=None)


def _least_p(packings: Packings, rows: int) -> float:
    """As if every variable were a copy of one fair coin."""
    excess = float(packings.heaviest.sum())
    at_mean = math.log1p(_MOST_AT_RISK * (excess - 1))
    at_one_value = math.log((1 - _MOST_AT_RISK) * (1 + _MOST_AT_RISK * (4 * excess - 1))) / 2
    played = (1 - TRAINING_SHARE) * max(0, rows - _ROWS_TO_FIT)
    return math.exp(-played * max(0.0, min(at_mean, at_one_value)))


def _evidence(fit: Scoring, table: CountTable) -> CovarianceEvidence:
    """For the fewest leading variables that show half of the violation by themselves."""
    counts, splits = table.counts, table.view(_splits)
    scores = np.split(fit.scores, splits.starts[1:])
    allowances = np.array(list(map(_variance, scores, counts.marginals))) / fit.weights

    def sides(subset: list[int]) -> tuple[float, float]:
        kept = np.where(np.isin(splits.owner, subset), fit.scores, 0.0)
        mean = np.concatenate(counts.marginals) @ kept / counts.rows
        variance = splits.squares(kept[:, None])[0] / counts.rows - mean**2
        return float(variance), float(allowances[subset].sum())

    ranked = np.argsort(-allowances, kind="stable").tolist()
    enough = (1 + float(np.divide(*sides(ranked)))) / 2
    size = max(2, int((allowances >= 0.1 * allowances.max()).sum()))
    while size < len(ranked) and np.divide(*sides(ranked[:size])) < max(1.0, enough):
        size += 1 + size // 8
    leading = sorted(ranked[:size])
    variance, allowed = sides(leading)
    return CovarianceEvidence(
        variance=variance,
        allowed=allowed,
        weights={counts.variables[i]: float(fit.weights[i]) for i in leading},
        scores={
            counts.variables[i]: dict(zip(table.shown(i), scores[i].tolist(), strict=False))
            for i in leading
        },
    )


def _variance(values: Floats, counts: Floats) -> float:
    return float(np.average((values - np.average(values, weights=counts)) ** 2, weights=counts))


def _bets(splits: Splits, fit: Scoring, seed: int) -> Iterator[_FittedBet]:
    """The splits whose training rows suggest a bet. The others count as winning nothing."""
    counts, costs = splits.counts, _ROUNDING * fit.scores**2 / fit.weights[splits.owner]
    worst = np.maximum.reduceat(costs, splits.starts).sum(axis=0)
    squares, allowed = splits.training_sides(fit)
    testing_gain = np.subtract(*splits.testing_sides(fit))
    # A bet cannot win where the testing rows gain nothing on average.
    for split in np.flatnonzero((squares > allowed) & (testing_gain > 0)):
        training, testing = splits.training[split], counts.weights - splits.training[split]
        gain, most = squares[split] - allowed[split], _MOST_AT_RISK / worst[split]
        # Where the training rows promise far more than is needed, a sample of the rows will do.
        promise = gain * min(most, gain * training.sum() / (2 * squares[split] ** 2))
        rows: slice | Ints = slice(None)
        if promise > _AMPLE_PROMISE:
            rng = stream(seed, "thinned bet", str(split))
            kept = rng.binomial(np.array([training, testing], np.int64), _AMPLE_PROMISE / promise)
            rows = np.flatnonzero(kept[0] + kept[1])
            training, testing = kept.take(rows, axis=1) * 1.0
        scoring = Scoring(fit.scores[:, split], fit.weights[:, split])
        totals, allowances = map(
            Indicators.of(counts, rows).by_row, (scoring.scores, costs[:, split])
        )
        gains, tested = totals**2 - allowances, np.flatnonzero(testing > 0)
        if (mean := training @ gains) > 0 and len(tested):
            stake = min(mean / (training @ gains**2), most)
            bet = Bet(testing[tested], totals[tested], allowances[tested], stake)
            yield _FittedBet(bet, scoring, bet.log_wealth_guess())


def _p_value(bets: list[_FittedBet], attempts: int) -> float:
    # The guesses are upper bounds, so the exact amounts are needed only where they could matter.
    if np.logaddexp.reduce([fitted.log_wealth_guess for fitted in bets]) <= math.log(attempts):
        return 1.0
    log_total = -math.inf
    for fitted in bets:
        is_negligible = fitted.log_wealth_guess < max(0.0, log_total - _NEGLIGIBLE_NATS)
        if is_negligible or log_total >= _OVERWHELMING_NATS:
            break
        log_total = float(np.logaddexp(log_total, fitted.bet.log_wealth(_OVERWHELMING_NATS)))
    return math.exp(min(0.0, math.log(attempts) - log_total))
