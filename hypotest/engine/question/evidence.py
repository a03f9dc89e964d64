"""What a graph's claims say of a strategy: which bear on it, and whether any challenge it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from hypotest.core.bits import mask_of, members
from hypotest.core.claim_results import ClaimResult
from hypotest.core.edits import Edit, edited
from hypotest.core.graph import Dag, Edge
from hypotest.core.lags import split_lag
from hypotest.core.question import Challenge, Knowledge
from hypotest.methods.structure import Structure
from hypotest.question.changes import possible_changes
from hypotest.question.openings import Change, Separation, changed
from hypotest.question.strategies import Strategy
from hypotest.question.threats import Changes

OtherFailures = Callable[[Dag], Sequence[ClaimResult]]
"""The claims that fail in a graph, other than its separations."""


class Evidence:
    """The `results` of a graph's claims, against every change that the `knowledge` allows."""

    def __init__(
        self, graph: Dag, structure: Structure, knowledge: Knowledge, results: Sequence[ClaimResult]
    ) -> None:
        self._graph, self._seen = graph, structure.for_effects
        self._knowledge, self._results = knowledge, results
        self._pairs = [each for each in results if each.claim.is_separation]
        self._failing = mask_of(i for i, each in enumerate(self._pairs) if each.fails)
        self._holding = mask_of(i for i, e in enumerate(self._pairs) if e.verdict == "plausible")
        self.threats = cache(lambda strategy: self._changes.threats(strategy))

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

    def assumed(self, strategy: Strategy) -> tuple[Edit, ...]:
        """What the strategy rests on, and then the threats that no decided claim could show."""
        source, outcome = (self._seen.variables[i] for i in (strategy.source, strategy.outcome))
        chief = [Edit("add", Edge(min(source, outcome), "<->", max(source, outcome)))]
        if strategy.instrument is not None:
            chief.insert(0, Edit("add", Edge(source, "->", outcome)))
        threats = self.threats(strategy)
        edits, decided = {each.edit for each in threats}, self._failing | self._holding
        if all(each.verdict is None for each in self._pairs):
            decided = (1 << len(self._pairs)) - 1
        unseen = (each.edit for each in threats if not self._changes.breaks(each) & decided)
        return tuple(dict.fromkeys([*(each for each in chief if each in edits), *unseen]))

    def challenge(self, strategy: Strategy, others: OtherFailures) -> Challenge:
        changes, failing, holding = self._changes, self._failing, self._holding
        failed = [each for each in self._results if each.fails and each.decides]
        if not failed:
            return Challenge()
        threats = self.threats(strategy)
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
            titles = dict.fromkeys(
                e.claim.method.title for e in failed if not e.claim.is_separation
            )
            return replace(found, unexplained=tuple(titles))
        related = {name for each in failed if each.claim.is_separation for name in each.variables}
        culprits = {
            name
            for each in failed
            for name in each.wording.culprits
            if not each.claim.is_separation and name not in self._graph.hidden
        }
        options = (related | culprits, related)
        names = next((each for each in options if each and self._survives(strategy, each)), set())
        left_open = tuple(sorted({split_lag(name)[0] for name in names}))
        if all(each.claim.is_separation for each in failed):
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

    def marked(self, strategy: Strategy, unexplained: Sequence[str]) -> tuple[ClaimResult, ...]:
        broken = 0
        for each in self.threats(strategy):
            broken |= self._changes.breaks(each)
        bearing = {self._pairs[i].claim for i in members(broken)}

        def bears(result: ClaimResult) -> bool:
            claim = result.claim
            if claim.is_separation:
                return claim in bearing
            if result.fails:
                return claim.method.title in unexplained
            return bool(claim.essential)

        return tuple(replace(each, bears_on_question=bears(each)) for each in self._results)
