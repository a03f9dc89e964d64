"""The step that finds: screen every claim, and then refine those that might fail.

A claim is screened once for all graphs. Each test has a budget for each graph, and work counts
against it even where it was already done. So no finding depends on the other graphs.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any

from hypotest.core.claim_results import Cause
from hypotest.core.claims import Claim, ModelClaim
from hypotest.core.fit import Fit
from hypotest.core.progress import Progress, no_progress
from hypotest.core.workers import in_parallel
from hypotest.engine.assumptions import open_assumptions
from hypotest.engine.plan import Plan, decides
from hypotest.engine.row_check import RowCheck
from hypotest.engine.time_effects import stricter, with_bias_within_units
from hypotest.methods.base import AnyMethod, Finding
from hypotest.methods.registry import method_of
from hypotest.methods.rows import KEPT_FOR_GAPS, Sample, lags_of
from hypotest.methods.structure import Structure

Found = dict[Claim, Finding[Any]]

# In cells simulated, of which a core does some 20 million a second. Once one of a test's claims has
# failed, or any claim beyond excuse, only a little more is spent, on listing the faults.
_BUDGET, _BUDGET_ONCE_FAILED = 200_000_000, 5_000_000
# An approximate p-value within this factor of a claim's level might turn out to pass it.
MARGIN = 20
# A reader gains nothing from a sharper p-value than this.
_SMALL_ENOUGH = 1e-6
_PAST_THE_LIMIT: Finding[Any] = Finding(None, p=1.0, least_p=1.0, cause="claim-limit")
_NO_ROWS: Finding[Any] = Finding(None, p=1.0, least_p=1.0, cause="no-complete-rows")


class Findings:
    """What one sample says of any claim."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._screened: Found = {}
        self._refined: dict[tuple[Claim, float], Finding[Any]] = {}
        self._without_heaps = lru_cache(KEPT_FOR_GAPS)(self._findings_without_heaps)
        self.dependent_rows = RowCheck(sample, _p_on)

    def of(
        self, plan: Plan, progress: Progress = no_progress, *, evident_only: bool = False
    ) -> Found:
        """With `evident_only`, a failure sends no search through the file's other columns."""
        found = self._tested(plan, progress)
        found |= self._outside_heaps(found, plan, progress)
        return found | self._despite_dependence(found, plan, progress, evident_only)

    def _despite_dependence(
        self, found: Found, plan: Plan, progress: Progress, evident_only: bool
    ) -> Found:
        """The failures, with what dependent rows or the passing of time could do to each."""
        failing = [c for c, each in found.items() if each.p <= plan.level(c) and each.is_confirmed]
        on_time = self.dependent_rows.follows_time
        retests = {
            claim: each for claim in failing if (each := stricter(claim, self.sample, on_time))
        }
        shares = {retest: plan.shares[claim] for claim, (retest, _) in retests.items()}
        again = self._tested(Plan(shares, plan.settings), progress, is_listing=False)
        tied = ((c, each.doubt) for c, each in found.items() if each.cause == "tied")
        failing += [
            c for c, doubt in tied if doubt and doubt.p <= plan.level(c) and c not in failing
        ]
        changed: Found = {}
        for done, claim in enumerate(failing):
            progress("Checking that the rows are independent", done / len(failing))
            raised = self.dependent_rows.of(claim, plan.level(claim), evident_only=evident_only)
            if claim in retests:
                raised = [*raised, (retests[claim][1], again[retests[claim][0]].p)]
            changed[claim] = replace(
                found[claim],
                assumptions=tuple(each for each, _ in raised),
                p_despite={**found[claim].p_despite, **{each.cause: p for each, p in raised}},
            )
        return changed

    def _tested(self, plan: Plan, progress: Progress, *, is_listing: bool = True) -> Found:
        """Where it `is_listing` a graph's faults, little is spent once one is found."""
        found = self.screened(plan.shares, progress)
        failing = [c for c, each in found.items() if each.p <= plan.level(c) and each.is_confirmed]
        is_refuted = any(
            decides(claim, plan.settings)
            and not any(open_assumptions(claim, self.sample.of(claim)))
            for claim in failing
        )
        for method, claims in groupby(plan.shares, method_of):
            screened = {claim: found[claim] for claim in claims if claim.weight}
            has_failed = is_refuted or any(claim.method is method for claim in failing)
            once_failed = _BUDGET_ONCE_FAILED if is_listing else _BUDGET
            budgets = once_failed if has_failed else _BUDGET, once_failed
            found |= self._within_budget(method, screened, plan, budgets, progress)
        return {c: with_bias_within_units(c, found[c], plan.level(c), self.sample) for c in found}

    def screened(self, claims: Iterable[Claim], progress: Progress = no_progress) -> Found:
        """Tests share much work among their claims, so it pays to ask for many at once."""
        claims = list(claims)
        new: dict[object, list[Claim]] = {}
        for claim in dict.fromkeys(c for c in claims if c.weight and c not in self._screened):
            key = claim.method, claim.timing and lags_of(claim, claim.timing)
            new.setdefault(key, []).append(claim)
        for batch in new.values():
            sample = self.sample.of(batch[0])
            self._screened |= dict.fromkeys(batch, _NO_ROWS)
            if batch := [claim for claim in batch if sample.rows_with(claim.names)]:
                findings = method_of(batch[0]).screen(batch, sample, progress)
                self._screened.update(zip(batch, findings, strict=True))
        return {c: self._screened[c] if c.weight else _PAST_THE_LIMIT for c in claims}

    def fit(self, structure: Structure, claim: ModelClaim) -> Fit | None:
        return method_of(claim).fit(structure, self.sample)

    def _outside_heaps(self, found: Found, plan: Plan, progress: Progress) -> Found:
        """Test again each failure that holds a heaped variable fixed, without the heaps' rows."""
        by_heaps: dict[tuple[Sample, tuple[str, ...]], list[Claim]] = {}
        for claim in (c for c, finding in found.items() if finding.p <= plan.level(c)):
            if heaped := (sample := self.sample.of(claim)).heaped(claim.blockers):
                by_heaps.setdefault((sample, heaped), []).append(claim)
        changed: Found = {}
        for heaps, claims in by_heaps.items():
            rest = self._without_heaps(*heaps)
            for claim, again in rest._tested(plan.only(claims), progress).items():
                if_filled = max(
                    each.p_despite.get("missing", 1.0) for each in (found[claim], again)
                )
                despite: dict[Cause, float] = {"heaped": again.p, "missing": if_filled}
                changed[claim] = replace(found[claim], p_despite=despite)
        return changed

    def _findings_without_heaps(self, sample: Sample, heaped: tuple[str, ...]) -> "Findings":
        rest = sample.dataset.outside_heaps(heaped)
        return Findings(Sample(rest, sample.settings, is_lagged=sample.is_lagged))

    def _within_budget(
        self,
        method: AnyMethod,
        screened: Found,
        plan: Plan,
        budgets: tuple[int, int],
        progress: Progress,
    ) -> Found:
        """The findings that refining changes, or that the budget leaves open."""
        spent, (budget, once_failed) = 0, budgets

        def is_affordable(claim: Claim) -> bool:
            """Once false it stays so, which lets a thread look ahead and change no result."""
            return spent + screened[claim].work <= budget

        def refine(claim: Claim) -> Finding[Any] | None:
            if not is_affordable(claim):
                return None
            key = claim, plan.level(claim)
            if key not in self._refined:
                sample = self.sample.of(claim)
                self._refined[key] = method.refine(claim, screened[claim], sample, key[1])
            return self._refined[key]

        changed: Found = {}
        queue = _worth_refining(screened, plan)
        for done, refined in enumerate(in_parallel(refine, queue, self.sample.is_long)):
            progress(f"{method.name}: confirming", done / len(queue))
            claim = queue[done]
            if refined and is_affordable(claim):
                changed[claim], spent = refined, spent + refined.work
                if refined.p <= plan.level(claim):
                    budget = min(budget, once_failed)
            elif screened[claim].p > plan.level(claim):
                changed[claim] = replace(screened[claim], cause="simulation-limit")
        return changed


def _p_on(sample: Sample, claim: Claim, level: float) -> float:
    plan = Plan({claim: level / sample.settings.alpha}, sample.settings)
    return Findings(sample)._tested(plan, no_progress)[claim].p


def _worth_refining(screened: Mapping[Claim, Finding[Any]], plan: Plan) -> list[Claim]:
    """Those that might fail, likeliest first.

    Where no p-value is yet small, those that already fail follow, as theirs are cautious ones.
    """
    alpha, shares = plan.settings.alpha, plan.shares
    needs_sharpening = all(each.p / shares[c] > _SMALL_ENOUGH for c, each in screened.items())
    ranks: dict[Claim, tuple[bool, float, float]] = {}
    for claim, finding in screened.items():
        if finding.approximate_p is None:
            continue
        fails, guess = finding.p / shares[claim] <= alpha, finding.approximate_p / shares[claim]
        if guess <= max(1.0, MARGIN * alpha) and (needs_sharpening or not fails):
            size = finding.dependence.upper_limit(alpha) if finding.dependence else 0.0
            ranks[claim] = fails, guess, -size
    return sorted(ranks, key=ranks.__getitem__)
