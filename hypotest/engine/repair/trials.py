"""Try out many graphs on one sample: screen every claim, and confirm only what is needed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from hypotest.core.graph import Dag
from hypotest.core.problem import Problem
from hypotest.core.progress import no_progress
from hypotest.core.results import SMALLEST_P
from hypotest.engine.assess import Assessment, assess, assess_claim
from hypotest.engine.assumptions import open_assumptions
from hypotest.engine.findings import MARGIN, findings_of, first_finding
from hypotest.engine.plan import Plan
from hypotest.methods.base import Claim, Finding, Implication
from hypotest.methods.registry import method
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure

# Evidence is -log p, in nats. Chance gives little over the first; past the second its log counts.
_CHANCE, _PLENTY = 3.0, 10.0
# What it costs that a graph no longer makes any claim on a pair.
_COST_OF_SILENCE = 4.0
# Work is counted in pairs of variables visited, which takes about as long as these.
_WORK_OF_TEST, _ROWS_PER_WORK, _CELLS_PER_WORK = 60, 150, 500
_MOST_WORK = 3_000_000


@dataclass(frozen=True)
class Trial:
    """A graph's independence claims that hint at a dependence, each with its share of alpha.

    `separated` are the pairs that it makes claims on; `with_gaps`, those where cells are missing.
    """

    structure: Structure
    hints: dict[Implication[Any], float]
    separated: frozenset[tuple[str, ...]]
    with_gaps: frozenset[tuple[str, ...]]


class Trials:
    def __init__(self, original: Dag, problem: Problem, sample: Sample) -> None:
        self._problem, self._sample, self._method = problem, sample, method("independence")
        self._trials: dict[Dag, Trial] = {}
        self._findings: dict[Claim, Finding[Any]] = {}
        self._evidence: dict[Claim, float] = {}
        self._refined: set[Claim] = set()
        self._rejections: dict[Dag, list[Assessment]] = {}
        self._work = 0.0
        self._with_gaps = self._trial(original).with_gaps

    @property
    def spent(self) -> float:
        """Of the limit on work."""
        return self._work / _MOST_WORK

    @property
    def tests_independence(self) -> bool:
        return self._method.name in self._sample.settings.tests

    def structure(self, graph: Dag) -> Structure:
        return self._trial(graph).structure

    def least_misfit(self, graph: Dag) -> float:
        return -_COST_OF_SILENCE * len(self._trial(graph).separated)

    def misfit(self, graph: Dag) -> float:
        """Low for a graph that makes many claims with little evidence against them."""
        trial, by_pair = self._trial(graph), dict[tuple[str, ...], float]()
        for made in trial.hints:
            pair = made.claim.variables
            by_pair[pair] = max(by_pair.get(pair, 0.0), self._evidence[made.claim] - _CHANCE)
        damped = (
            e if e < _PLENTY else _PLENTY * (1 + math.log(e / _PLENTY)) for e in by_pair.values()
        )
        return sum(damped) + self.least_misfit(graph)

    def failures(self, graph: Dag, most: int) -> list[Assessment]:
        """Rejected claims on different variables, strongest first. The list may miss some."""
        return self._rejections.get(graph, [])[:most] or list(islice(self._failing(graph), most))

    def fails(self, graph: Dag) -> bool:
        """Whether an independence does, for the least work, or `rejections` has found a failure."""
        return any(self._rejections.get(graph) or self._failing(graph, known_first=True))

    def rejections(self, graph: Dag) -> list[Assessment]:
        """Under every test, as `check` finds them, and any that an edit hid behind gaps."""
        if graph not in self._rejections:
            structure = self.structure(graph)
            assessed = (each for own in assess(Plan.of(structure), self._sample) for each in own)
            failed = (each for each in assessed if each.decides and self._is_failure(each))
            self._rejections[graph] = sorted(failed, key=lambda each: each.rank)
            self._work += 2 * _WORK_OF_TEST * len(structure.variables) ** 2
        return self._rejections[graph]

    def shows_no_need(self, graph: Dag, sparser: Dag) -> bool:
        """`sparser` separates more pairs, with no hint against any, and adds no claim in doubt."""
        own, other = self._trial(graph), self._trial(sparser)
        new_pairs, known = other.separated - own.separated, {made.claim for made in own.hints}
        is_quiet = all(made.claim.variables not in new_pairs for made in other.hints)
        doubts = (made.claim for made in self._suspects(other, margin=1))
        return bool(new_pairs) and is_quiet and known.issuperset(doubts)

    def _trial(self, graph: Dag) -> Trial:
        if graph not in self._trials:
            structure = Structure.on(graph, self._problem, self._sample)
            implied = (
                {self._method: self._method.implied(structure)} if self.tests_independence else {}
            )
            shares = Plan(implied, {self._method: 1.0}).shares()
            # The least that independence can get, so that what fails here fails in `check` too.
            weight = self._method.weight(structure)
            part = weight / (weight + len(structure.settings.tests) - 1)
            made = [m for own in implied.values() for m in own.implications if m.weight]
            self._method.prepare([m.claim for m in made], self._sample, no_progress)
            hints = {m: part * shares[self._method, m.claim] for m in made if self._hints(m.claim)}
            pairs = frozenset(m.claim.variables for m in made)
            gaps = frozenset(m.claim.variables for m in made if self._sample.gaps_in(m.claim.names))
            self._trials[graph] = Trial(structure, hints, pairs, gaps)
            self._work += math.comb(len(structure.variables), 2)
        return self._trials[graph]

    def _hints(self, claim: Claim) -> bool:
        if claim not in self._findings:
            finding = first_finding(self._method, claim, self._sample)
            self._record(claim, finding, min(finding.p, _or_one(finding.approximate_p)))
            self._work += _WORK_OF_TEST + self._rows(finding) / _ROWS_PER_WORK
        return self._evidence[claim] > _CHANCE

    def _rows(self, finding: Finding[Any]) -> int:
        return finding.rows or len(self._sample.dataset.frequencies)

    def _record(self, claim: Claim, finding: Finding[Any], p: float) -> None:
        """A p-value bottoms out, so the size of the effect ranks what is overwhelming."""
        settings, evidence = self._sample.settings, -math.log(max(p, SMALLEST_P))
        if evidence > _CHANCE and finding.dependence:
            r = finding.dependence.measure(settings.alpha, 0, is_found=True).interval(0.5).r
            rows = finding.rows or self._sample.rows_with(claim.names)
            by_size = -rows / 2 * math.log(max(1 - r**2, 1e-6))
            evidence = max(by_size, _PLENTY) if evidence > _PLENTY else evidence
            evidence *= abs(r) >= settings.negligible
        self._findings[claim], self._evidence[claim] = finding, evidence

    def _suspects(self, trial: Trial, margin: float = MARGIN) -> list[Implication[Any]]:
        alpha = self._sample.settings.alpha

        def guess(finding: Finding[Any], is_final: bool) -> float:
            return (
                finding.p if is_final else min(finding.p, _or_one(finding.approximate_p) / margin)
            )

        return [
            made
            for made, share in trial.hints.items()
            if guess(self._findings[made.claim], made.claim in self._refined) <= alpha * share
        ]

    def _counts(self, made: Implication[Any]) -> bool:
        """Whether its failure would. An edit must not just hide one behind missing cells."""
        causes = {each.cause for each in open_assumptions(self._method, made, self._sample)}
        return not causes or (causes == {"missing"} and made.claim.variables not in self._with_gaps)

    def _is_failure(self, found: Assessment) -> bool:
        is_hidden = found.judgement.cause == "missing" and found.method is self._method
        is_new = found.claim.variables not in self._with_gaps
        return found.judgement.verdict == "rejected" or (is_hidden and is_new)

    def _failing(self, graph: Dag, *, known_first: bool = False) -> Iterator[Assessment]:
        trial, sample, pairs = self._trial(graph), self._sample, set()

        def order(made: Implication[Any]) -> tuple[bool, float]:
            return known_first and made.claim not in self._refined, -self._evidence[made.claim]

        for made in sorted(filter(self._counts, self._suspects(trial)), key=order):
            claim, share = made.claim, trial.hints[made]
            if claim.variables in pairs:
                continue
            finding = self._findings[claim]
            if finding.p > sample.settings.alpha * share and claim not in self._refined:
                finding = findings_of(self._method, {claim: share}, sample, no_progress)[claim]
                self._record(claim, finding, finding.p)
                self._work += finding.work / _CELLS_PER_WORK
            self._refined.add(claim)
            found = assess_claim(self._method, made, finding, share, sample.settings, sample)
            if self._is_failure(found):
                pairs.add(claim.variables)
                yield found


def _or_one(p: float | None) -> float:
    return 1.0 if p is None else p
