"""A graph's strategy for the question, which claims bear on it, and whether any challenge it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from hypotest.core.bits import mask_of, members
from hypotest.core.claim_results import ClaimResult
from hypotest.core.claims import EffectClaim
from hypotest.core.edits import Edit, edited
from hypotest.core.graph import Dag, Edge
from hypotest.core.lags import split_lag
from hypotest.core.question import INSTRUMENT, Answer, Challenge, Knowledge, Question, Route
from hypotest.core.text import listing
from hypotest.engine.question.estimate import Estimates
from hypotest.methods.structure import Structure
from hypotest.question.changes import possible_changes
from hypotest.question.openings import Change, Separation, changed
from hypotest.question.paths import on_or_after_causal_paths, open_path
from hypotest.question.strategies import Strategy, canonical, identify, widest, with_arrow
from hypotest.question.threats import Changes

OtherFailures = Callable[[Dag], Sequence[ClaimResult]]
"""Those of the claims without an effect size that fail in a graph."""


def _in_window(question: Question, structure: Structure) -> Question:
    """A variable that is unchanging has no lags, which only the data shows."""
    if (process := structure.process) is None:
        return question
    exposure, *adjust = (
        process.copy(*split_lag(n)) for n in (question.exposure, *(question.adjust or ()))
    )
    rest = tuple(sorted(set(adjust) - {exposure, question.outcome}))
    return Question(exposure, question.outcome, None if question.adjust is None else rest)


def strategy_of(question: Question, structure: Structure) -> Strategy | None:
    seen, question = structure.for_effects, _in_window(question, structure)
    exposure, outcome = map(seen.variables.index, (question.exposure, question.outcome))
    own = None if question.adjust is None else seen.mask(question.adjust)
    return None if exposure == outcome else identify(seen.projection, exposure, outcome, own)


class Asked:
    """A question, put to one graph whose claims have these `results`."""

    def __init__(
        self,
        question: Question,
        graph: Dag,
        structure: Structure,
        knowledge: Knowledge,
        results: Sequence[ClaimResult],
    ) -> None:
        self._question, self._graph, self._knowledge = (
            _in_window(question, structure),
            graph,
            knowledge,
        )
        self._structure, self._seen, self._results = structure, structure.for_effects, results
        self._strategy = strategy_of(question, structure)
        self._pairs = [each for each in results if isinstance(each.claim, EffectClaim)]
        self._failing = mask_of(i for i, each in enumerate(self._pairs) if each.fails)
        self._holding = mask_of(
            i for i, each in enumerate(self._pairs) if each.verdict == "plausible"
        )

    def without_data(self) -> tuple[Answer, tuple[ClaimResult, ...]]:
        if self._strategy is None:
            return self._unanswered(), tuple(self._results)
        threats = self._changes.threats(self._strategy)
        return self._answer(self._strategy, threats), self._marked(threats, ())

    def with_data(
        self, estimates: Estimates, others: OtherFailures
    ) -> tuple[Answer, tuple[ClaimResult, ...]]:
        if (strategy := self._strategy) is None:
            return replace(self._unanswered(), challenge=Challenge()), tuple(self._results)
        threats = self._changes.threats(strategy)
        answer = self._tested(strategy, threats, estimates, others)
        wider = widest(self._seen.projection, strategy.exposure, strategy.outcome)
        is_other = wider.adjust != strategy.adjust and not self._seen.settings.time
        if answer.challenged and is_other and wider.works(self._seen.projection):
            fallback = self._tested(wider, self._changes.threats(wider), estimates, others)
            answer = replace(answer, fallback=fallback if fallback.estimate else None)
        unexplained = answer.challenge.unexplained if answer.challenge else ()
        return answer, self._marked(threats, unexplained)

    @cached_property
    def _changes(self) -> Changes:
        seen, place = self._seen, {name: i for i, name in enumerate(self._seen.variables)}
        claims = [
            Separation(
                place[each.variables[0]],
                place[each.variables[1]],
                mask_of(map(place.__getitem__, each.given)),
            )
            for each in self._pairs
        ]
        possible = possible_changes(
            seen.graph,
            seen.variables,
            seen.projection,
            self._knowledge,
            seen.process,
            seen.settings.indexes,
        )
        return Changes(seen.projection, possible, claims)

    def _unanswered(self) -> Answer:
        question, seen = self._question, self._seen
        if question.exposure == question.outcome:
            return Answer(question, "none", obstacle="its last value always gives the next")
        exposure, outcome = map(seen.variables.index, (question.exposure, question.outcome))
        given, after = (
            question.adjust,
            on_or_after_causal_paths(seen.graph, question.exposure, question.outcome),
        )
        if given is None:
            given = tuple(
                n
                for n in seen.names(canonical(seen.projection, exposure, outcome))
                if n not in after
            )
        if moved := [name for name in given if name in after]:
            obstacle = (
                f"{listing(moved)} {'lie' if moved[1:] else 'lies'} on or after a causal path"
            )
        elif seen.graph.selected & after:
            obstacle = "the rows were selected on the outcome, or on what carries the effect"
        else:
            path = open_path(seen.graph, question.exposure, question.outcome, given)
            state = "cannot be blocked" if question.adjust is None else "is left open"
            obstacle = f"the path {path} {state}" if path else f"some path {state}"
        return Answer(question, "none", question.adjust or (), obstacle=obstacle)

    def _answer(self, strategy: Strategy, threats: Sequence[Change]) -> Answer:
        seen, graph = self._seen, self._seen.projection
        route: Route = "adjustment" if strategy.instrument is None else INSTRUMENT
        answer = Answer(
            self._question,
            "no-path" if strategy.denies_path else route,
            seen.names(strategy.adjust or 0),
            None if strategy.instrument is None else seen.variables[strategy.instrument],
            assumes_no=self._assumed(strategy, threats),
        )
        if strategy.adjust is None:
            return answer
        whole = (
            with_arrow(graph, strategy.exposure, strategy.outcome)
            if strategy.denies_path
            else graph
        )
        minimal = strategy.minimal(whole, strategy.adjust)
        is_rough = not strategy.works(graph, seen.coarsened)
        return replace(
            answer,
            minimal=None if minimal is None else seen.names(minimal),
            binned=seen.names(strategy.adjust & seen.coarsened * is_rough),
        )

    def _assumed(self, strategy: Strategy, threats: Sequence[Change]) -> tuple[Edit, ...]:
        """What the strategy rests on, and then the threats that no decided claim could show."""
        source, outcome = (self._seen.variables[i] for i in (strategy.source, strategy.outcome))
        chief = [Edit("add", Edge(min(source, outcome), "<->", max(source, outcome)))]
        if strategy.instrument is not None:
            chief.insert(0, Edit("add", Edge(source, "->", outcome)))
        edits, decided = {each.edit for each in threats}, self._failing | self._holding
        if all(each.verdict is None for each in self._pairs):
            decided = (1 << len(self._pairs)) - 1
        unseen = (each.edit for each in threats if not self._changes.breaks(each) & decided)
        return tuple(dict.fromkeys([*(each for each in chief if each in edits), *unseen]))

    def _tested(
        self,
        strategy: Strategy,
        threats: Sequence[Change],
        estimates: Estimates,
        others: OtherFailures,
    ) -> Answer:
        answer, question = self._answer(strategy, threats), self._question
        answer = replace(answer, challenge=self._challenge(strategy, threats, others))
        if strategy.adjust is None:
            return answer
        roles = (question.exposure, question.outcome, *filter(None, [answer.instrument]))
        found = estimates.of(roles, answer.adjust)
        on_pair = (
            e
            for e in self._results
            if set(e.variables[:2]) == {answer.instrument, question.outcome}
        )
        return replace(
            answer,
            estimate=None if isinstance(found, str) else found,
            why_no_estimate=found if isinstance(found, str) else None,
            is_exclusion_untested=bool(answer.instrument)
            and not any(e.could_reject for e in on_pair),
        )

    def _challenge(
        self, strategy: Strategy, threats: Sequence[Change], others: OtherFailures
    ) -> Challenge:
        changes, failing, holding = self._changes, self._failing, self._holding
        failed = [each for each in self._results if each.fails and each.decides]
        if not failed:
            return Challenge()
        spoiling, bearing = set(threats), 0
        links = (each for each in changes.each if each.edit.kind == "add" and each not in spoiling)
        feared, harmless = (changes.explaining(each, failing, holding) for each in (threats, links))
        for each in feared or threats:
            bearing |= changes.breaks(each) & failing
        found = Challenge(
            len({(each.claim.method, each.claim.entry) for each in failed}),
            bearing.bit_count(),
            tuple(each.edit for each in feared),
            tuple(c.edit.edge for c in harmless if not feared or changes.breaks(c) & bearing),
            together=not feared and not strategy.works(changed(changes.graph, harmless)),
        )
        if found.stands:
            titles = dict.fromkeys(e.claim.method.title for e in failed if e.effect is None)
            return replace(found, unexplained=tuple(titles))
        related = {
            name
            for each in failed
            if isinstance(each.claim, EffectClaim)
            for name in each.variables
        }
        culprits = {
            name for each in failed for name in each.wording.culprits if each.effect is None
        }
        options = (related | culprits, related)
        names = next((each for each in options if each and self._survives(strategy, each)), set())
        left_open = tuple(sorted({split_lag(name)[0] for name in names}))
        if all(isinstance(each.claim, EffectClaim) for each in failed):
            return replace(found, left_open=left_open * (not self._seen.settings.time))
        wider = self._graph.with_shared_cause(left_open) if names else self._linked(harmless)
        titles = dict.fromkeys(each.claim.method.title for each in others(wider))
        left_open *= not titles and not self._seen.settings.time
        return replace(found, unexplained=tuple(titles), left_open=left_open)

    def _survives(self, strategy: Strategy, names: set[str]) -> bool:
        """Whether the strategy would survive one hidden cause of them all, at any lags."""
        graph, series = self._seen.projection, {split_lag(name)[0] for name in names}
        shared = mask_of(i for i, n in enumerate(self._seen.variables) if split_lag(n)[0] in series)
        siblings = list(graph.siblings)
        for i in members(shared):
            siblings[i] |= shared & ~(1 << i)
        return strategy.works(replace(graph, siblings=tuple(siblings)))

    def _linked(self, links: Sequence[Change]) -> Dag:
        """With a link, if one makes no cycle, for each pair that fails."""
        graph, pairs = self._graph, {frozenset(e.variables) for e in self._pairs if e.fails}
        for edit in (each.edit for each in links):
            if (pair := frozenset((edit.edge.tail, edit.edge.head))) in pairs and (
                made := edited(graph, [edit])
            ):
                graph, pairs = made, pairs - {pair}
        return graph

    def _marked(
        self, threats: Sequence[Change], unexplained: Sequence[str]
    ) -> tuple[ClaimResult, ...]:
        broken = 0
        for each in threats:
            broken |= self._changes.breaks(each)
        bearing = {self._pairs[i].claim for i in members(broken)}

        def bears(result: ClaimResult) -> bool:
            claim = result.claim
            if isinstance(claim, EffectClaim):
                return claim in bearing
            if result.fails:
                return claim.method.title in unexplained
            return bool(claim.essential)

        return tuple(replace(each, bears_on_question=bears(each)) for each in self._results)
