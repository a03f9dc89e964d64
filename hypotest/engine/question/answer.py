"""A graph's answer to the question: its strategy, with the evidence and the estimate."""

from collections.abc import Sequence
from dataclasses import replace

from hypotest.core.claim_results import ClaimResult
from hypotest.core.graph import Dag
from hypotest.core.lags import split_lag
from hypotest.core.question import INSTRUMENT, Answer, Challenge, Knowledge, Question, Route
from hypotest.core.text import listing
from hypotest.engine.question.estimate import Estimates
from hypotest.engine.question.evidence import Evidence, OtherFailures
from hypotest.methods.structure import Structure
from hypotest.question.paths import on_or_after_causal_paths, open_path
from hypotest.question.strategies import Strategy, canonical, identify, widest, with_arrow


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
        self._question, self._seen = _in_window(question, structure), structure.for_effects
        self._strategy, self._results = strategy_of(question, structure), tuple(results)
        self._evidence = Evidence(graph, structure, knowledge, results)

    def without_data(self) -> tuple[Answer, tuple[ClaimResult, ...]]:
        if self._strategy is None:
            return self._unanswered(), self._results
        return self._answer(self._strategy), self._evidence.marked(self._strategy, ())

    def with_data(
        self, estimates: Estimates, others: OtherFailures
    ) -> tuple[Answer, tuple[ClaimResult, ...]]:
        if (strategy := self._strategy) is None:
            return replace(self._unanswered(), challenge=Challenge()), self._results
        answer = self._tested(strategy, estimates, others)
        wider = widest(self._seen.projection, strategy.exposure, strategy.outcome)
        is_other = wider.adjust != strategy.adjust and not self._seen.settings.time
        if answer.challenged and is_other and wider.works(self._seen.projection):
            fallback = self._tested(wider, estimates, others)
            answer = replace(answer, fallback=fallback if fallback.estimate else None)
        unexplained = answer.challenge.unexplained if answer.challenge else ()
        return answer, self._evidence.marked(strategy, unexplained)

    def _unanswered(self) -> Answer:
        question, seen = self._question, self._seen
        if question.exposure == question.outcome:
            return Answer(question, "none", obstacle="its last value always gives the next")
        exposure, outcome = map(seen.variables.index, (question.exposure, question.outcome))
        after = on_or_after_causal_paths(seen.graph, question.exposure, question.outcome)
        if (given := question.adjust) is None:
            ancestors = seen.names(canonical(seen.projection, exposure, outcome))
            given = tuple(name for name in ancestors if name not in after)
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

    def _answer(self, strategy: Strategy) -> Answer:
        seen, graph = self._seen, self._seen.projection
        route: Route = "adjustment" if strategy.instrument is None else INSTRUMENT
        answer = Answer(
            self._question,
            "no-path" if strategy.denies_path else route,
            seen.names(strategy.adjust or 0),
            None if strategy.instrument is None else seen.variables[strategy.instrument],
            assumes_no=self._evidence.assumed(strategy),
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

    def _tested(self, strategy: Strategy, estimates: Estimates, others: OtherFailures) -> Answer:
        answer, question = self._answer(strategy), self._question
        answer = replace(answer, challenge=self._evidence.challenge(strategy, others))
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
