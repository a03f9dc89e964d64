"""Try out many graphs on one sample: screen every claim of an effect, and refine few."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from hypotest.core.claim_results import SMALLEST_P, ClaimResult
from hypotest.core.claims import Claim, EffectClaim
from hypotest.core.edits import Edit, edited
from hypotest.core.graph import Dag, Edge
from hypotest.core.lags import longest_lag, split_lag
from hypotest.core.problem import Hypothesis, Problem
from hypotest.engine.explain.claims import explain_claim
from hypotest.engine.findings import MARGIN, Findings, Found
from hypotest.engine.plan import ImpliedByTest, Plan, chosen_methods, implied_by
from hypotest.engine.question.answer import strategy_of
from hypotest.engine.verdict import judge_claims
from hypotest.methods.base import Finding
from hypotest.methods.over_time import structure_of
from hypotest.methods.structure import Structure

# Evidence is -log p, in nats. Chance gives little over the first; past the second its log counts.
_CHANCE, _PLENTY = 3.0, 10.0
# What it costs, in nats, that a graph no longer makes any claim on a pair: a little over chance.
_COST_OF_SILENCE = 4.0
# Work is counted in pairs of variables visited. These take about as long as one of those.
_WORK_OF_TEST, _ROWS_PER_WORK, _CELLS_PER_WORK = 60, 150, 500
# About a minute.
_MOST_WORK = 3_000_000


@dataclass(frozen=True)
class Trial:
    """`hints` are a graph's claims that hint at a dependence.

    `separated` are the pairs that it makes claims on.
    """

    structure: Structure
    hints: Plan
    separated: frozenset[tuple[str, ...]]


@dataclass(frozen=True)
class _Evidence:
    """What the search has learnt of a claim. It refines each once, at the first level to ask."""

    finding: Finding[Any]
    nats: float
    is_final: bool


class Trials:
    def __init__(self, hypothesis: Hypothesis, problem: Problem, findings: Findings) -> None:
        original, question = hypothesis.graph, hypothesis.question
        self._problem, self._findings, self._sample = problem, findings, findings.sample
        methods = chosen_methods(problem.settings)
        self._methods = [each for each in methods if issubclass(each.claim_type, EffectClaim)]
        self._trials: dict[Dag, Trial] = {}
        self._evidence: dict[Claim, _Evidence] = {}
        self._all_failures: dict[Dag, list[ClaimResult]] = {}
        self._work = 0.0
        self._failed_at_first: set[tuple[str, ...]] = set()
        self._failed_at_first = {each.variables for each in self.all_failures(original)}
        self._strategy = question and strategy_of(question, self.structure(original))

    @property
    def spent(self) -> float:
        """Of the limit on work."""
        return self._work / _MOST_WORK

    @property
    def tests_effects(self) -> bool:
        return bool(self._methods)

    @property
    def is_over_time(self) -> bool:
        return bool(self._sample.settings.time)

    @property
    def has_preferences(self) -> bool:
        return bool(self._strategy or self._problem.knowledge.tiers)

    def structure(self, graph: Dag) -> Structure:
        return self._trial(graph).structure

    def edited(self, graph: Dag, edits: Sequence[Edit], without: Edge | None = None) -> Dag | None:
        """None if the spec rules that graph out, or would read it in another way."""
        if not all(self._problem.knowledge.allows(edit.result) for edit in edits):
            return None
        if not all(_suits_indicators(graph, edit.result) for edit in edits):
            return None
        made, settings = edited(graph, edits, without), self._sample.settings
        if made is None or not settings.time:
            return made
        for edge in set(made.drawn_edges) - set(graph.drawn_edges):
            causes_the_past = edge.arrow == "->" and split_lag(edge.head)[1]
            if causes_the_past or settings.indexes & set(edge.effects):
                return None
        return made if longest_lag(made) == longest_lag(graph) else None

    def keeps_strategy(self, graph: Dag) -> bool | None:
        """Whether the original graph's way to the effect, if it has one, is valid in this one."""
        if not self._strategy or self._strategy.adjust is None:
            return None
        seen = self.structure(graph).for_effects
        return replace(self._strategy, denies_path=False).works(seen.projection)

    def dislike(self, edge: Edge) -> int:
        """Of a link that the data cannot choose. An arrow is plainer, except within one tier."""
        is_shared = edge.arrow == "<->"
        return int(is_shared != self._problem.knowledge.is_within_a_tier(edge))

    def misfit(self, graph: Dag) -> float:
        """Low for a graph that makes many claims with little evidence against them."""
        by_pair: dict[tuple[str, ...], float] = {}
        for claim in self._trial(graph).hints.shares:
            excess = self._evidence[claim].nats - _CHANCE
            by_pair[claim.variables] = max(by_pair.get(claim.variables, 0.0), excess)
        damped = (
            e if e < _PLENTY else _PLENTY * (1 + math.log(e / _PLENTY)) for e in by_pair.values()
        )
        return sum(damped) - _COST_OF_SILENCE * len(self._trial(graph).separated)

    def failures(self, graph: Dag, most: int) -> list[ClaimResult]:
        """Failed claims on different variables, strongest first. The list may miss some."""
        return self._all_failures.get(graph, [])[:most] or list(islice(self._failing(graph), most))

    def fails(self, graph: Dag) -> bool:
        """Whether an effect is found, for the least work, or `all_failures` has found a failure."""
        return any(self._all_failures.get(graph) or self._failing(graph, known_first=True))

    def all_failures(self, graph: Dag) -> list[ClaimResult]:
        """Under every test, as `check` finds them, with those that an open assumption excuses."""
        if graph not in self._all_failures:
            structure = self.structure(graph)
            plan = Plan.of(implied_by(structure), structure.settings, self._sample.dataset.rows)
            self._all_failures[graph] = self._failed(plan, self._findings.of(plan))
            self._work += 2 * _WORK_OF_TEST * len(structure.variables) ** 2
        return self._all_failures[graph]

    def shows_no_need(self, graph: Dag, sparser: Dag) -> bool:
        """`sparser` separates more pairs, with no hint against any, and adds no claim in doubt."""
        before, after = self._trial(graph), self._trial(sparser)
        new_pairs = after.separated - before.separated
        is_quiet = all(claim.variables not in new_pairs for claim in after.hints.shares)
        is_known = all(claim in before.hints.shares for claim in self._suspects(after, margin=1))
        return bool(new_pairs) and is_quiet and is_known

    def _trial(self, graph: Dag) -> Trial:
        if graph not in self._trials:
            structure = structure_of(graph, self._problem, self._sample)
            implied: ImpliedByTest = {each: structure.claims_of(each) for each in self._methods}
            plan = Plan.of(implied, structure.settings, self._sample.dataset.rows)
            claims = [claim for claim in plan.shares if claim.weight]
            new = self._findings.screened(c for c in claims if c not in self._evidence)
            for claim, finding in new.items():
                self._record(claim, finding, is_final=False)
                rows = finding.rows or len(self._sample.dataset.frequencies)
                self._work += _WORK_OF_TEST + rows / _ROWS_PER_WORK
            # The least that these tests can get, so that what fails here fails in `check` too.
            weight = sum(each.weight for each in implied.values() if each.claims) or 1
            part = weight / (weight + len(structure.settings.tests) - len(implied))
            self._trials[graph] = Trial(
                structure,
                plan.only((c for c in claims if self._evidence[c].nats > _CHANCE), part),
                frozenset(claim.variables for claim in claims),
            )
            self._work += max(
                math.comb(len(structure.variables), 2), len(self._trials[graph].separated)
            )
        return self._trials[graph]

    def _record(self, claim: Claim, finding: Finding[Any], *, is_final: bool) -> None:
        """A p-value bottoms out, so the size of the effect ranks what is overwhelming."""
        settings = self._sample.settings
        nats = -math.log(max(_likely_p(finding, is_final, margin=1), SMALLEST_P))
        if nats > _CHANCE and finding.dependence:
            r = finding.dependence.measure(settings.alpha, 0, is_found=True).interval(0.5).r
            rows = finding.rows or self._sample.of(claim).rows_with(claim.names)
            if abs(r) < settings.negligible:
                nats = 0.0
            elif nats > _PLENTY:
                nats = max(_PLENTY, -rows / 2 * math.log(max(1 - r**2, 1e-6)))
        self._evidence[claim] = _Evidence(finding, nats, is_final)

    def _suspects(self, trial: Trial, margin: float = MARGIN) -> Iterator[Claim]:
        for claim in trial.hints.shares:
            known = self._evidence[claim]
            if _likely_p(known.finding, known.is_final, margin) <= trial.hints.level(claim):
                yield claim

    def _failed(self, plan: Plan, found: Found) -> list[ClaimResult]:
        """No edit may just hide a failure behind an excuse, or leave it in doubt."""

        def counts(result: ClaimResult) -> bool:
            is_clear = result.verdict == "rejected" or bool(result.assumptions)
            is_known = result.variables in self._failed_at_first
            return result.decides and result.fails and (is_clear or is_known)

        failed = filter(counts, judge_claims(plan, found, self._sample))
        return [explain_claim(each, found[each.claim], self._sample) for each in failed]

    def _failing(self, graph: Dag, *, known_first: bool = False) -> Iterator[ClaimResult]:
        trial, pairs = self._trial(graph), set()

        def order(claim: Claim) -> tuple[bool, float]:
            return known_first and not self._evidence[claim].is_final, -self._evidence[claim].nats

        for claim in sorted(self._suspects(trial), key=order):
            if claim.variables in pairs:
                continue
            plan, known = trial.hints.only([claim]), self._evidence[claim]
            if not known.is_final and known.finding.p > plan.level(claim):
                self._record(claim, self._findings.of(plan)[claim], is_final=True)
                self._work += self._evidence[claim].finding.work / _CELLS_PER_WORK
            else:
                self._evidence[claim] = _Evidence(known.finding, known.nats, is_final=True)
            for failure in self._failed(plan, {claim: self._evidence[claim].finding}):
                pairs.add(claim.variables)
                yield failure


def _suits_indicators(graph: Dag, edge: Edge) -> bool:
    """An indicator may gain a cause, or share its error with another observed variable."""
    if edge.arrow == "->":
        return not graph.is_indicator(edge.tail)
    return graph.hidden.isdisjoint(edge.effects) or not any(map(graph.is_indicator, edge.effects))


def _likely_p(finding: Finding[Any], is_final: bool, margin: float) -> float:
    if is_final or finding.approximate_p is None:
        return finding.p
    return min(finding.p, finding.approximate_p / margin)
