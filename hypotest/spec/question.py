"""A spec's question and its background knowledge, held against its variables."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from hypotest.core.errors import InputError, Mistake, Place
from hypotest.core.graph import Edge
from hypotest.core.lags import longest_lag, split_lag
from hypotest.core.problem import Hypothesis, Settings
from hypotest.core.question import Knowledge, Question
from hypotest.core.text import listing, nearest, quoted
from hypotest.spec.document import Document
from hypotest.spec.graphs.build import marked_roles
from hypotest.spec.graphs.lags import shifted
from hypotest.spec.graphs.source import GraphSource
from hypotest.spec.models import SpecModel


class Asking:
    """Faults are added to the document's mistakes."""

    def __init__(
        self,
        document: Document,
        spec: SpecModel,
        settings: Settings,
        graphs: Mapping[str, Hypothesis],
    ) -> None:
        self._document, self._spec, self._settings, self._graphs = document, spec, settings, graphs
        self._hidden = {*spec.latent, *(n for each in graphs.values() for n in each.graph.hidden)}
        self.notes: list[str] = []

    def hypotheses(self, sources: Mapping[str, GraphSource]) -> list[Hypothesis]:
        is_stated = "question" in self._document.root.entries
        own = (
            {} if is_stated else {name: self._marked(name, sources[name]) for name in self._graphs}
        )
        # Rival graphs are about one question, so marks on one do for all.
        marked = set(filter(None, own.values()))
        shared = self._stated if is_stated else next(iter(marked)) if len(marked) == 1 else None
        found = []
        for name, each in self._graphs.items():
            question, sign = own.get(name) or shared, self._spec.hypotheses[name].expect_effect
            place = self._document.at("hypotheses", name, "expect_effect", key=True)
            if sign and not question and not self._document.mistakes:
                self._document.mistakes.append(
                    place.mistake(
                        "`expect_effect` needs a question. Add "
                        "`question: {exposure: X, outcome: Y}`."
                    )
                )
            place = place if sign and not each.expect else each.place
            found.append(replace(each, question=question, expect_effect=sign, place=place))
        return found

    def pairs_among(
        self, variables: Collection[str], hypotheses: Sequence[Hypothesis]
    ) -> tuple[tuple[str, str], ...]:
        """Each exposure with its outcome, for the posterior. That needs no graph."""
        questions = filter(None, [each.question for each in hypotheses] or [self._stated])
        pairs = dict.fromkeys((each.exposure, each.outcome) for each in questions)
        if not self._settings.time and (
            left_out := sorted({name for pair in pairs for name in pair} - set(variables))
        ):
            self.notes.append(
                "The ancestor posterior says nothing of the question, as `ancestors.variables` "
                f"leaves out {listing(left_out)}."
            )
        return tuple(pair for pair in pairs if set(pair) <= set(variables))

    def knowledge(self) -> Knowledge:
        document, spec, tiers = self._document, self._spec, dict[str, int]()
        for tier, names in enumerate(spec.tiers):
            for i, name in enumerate(names):
                place = document.at("tiers", tier, i)
                document.mistakes += self._unknown(name, place, may_be_hidden=True)
                if tiers.setdefault(name, tier) != tier:
                    document.mistakes.append(
                        place.mistake(f"{quoted(name)} is in two tiers. Keep one.")
                    )
        for i, name in enumerate(spec.randomised):
            document.mistakes += self._unknown(name, document.at("randomised", i))
        forbidden = frozenset(e for i, text in enumerate(spec.forbid) for e in self._links(text, i))
        return Knowledge(tiers, forbidden, frozenset(spec.randomised))

    def _links(self, text: str, position: int) -> list[Edge]:
        place, mistakes = self._document.at("forbid", position), self._document.mistakes
        try:
            sketch = GraphSource(text, lambda _: place).sketch
        except InputError as error:
            mistakes += error.mistakes
            return []
        mistakes += map(place.mistake, sketch.faults.values())
        if sketch.free_covariances or not (sketch.directed or sketch.bidirected or sketch.faults):
            mistakes.append(
                place.mistake(f"{quoted(text)} is not a link. Write A -> B or A <-> B.")
            )
            return []
        sketch = shifted(sketch) if self._settings.time else sketch
        for name in sketch.nodes:
            mistakes += self._unknown(name, place, may_be_hidden=True)
        arrows = [Edge(tail, "->", head) for tail, head in sketch.directed]
        return arrows + [Edge(one, "<->", other) for one, other in sketch.bidirected]

    @cached_property
    def _stated(self) -> Question | None:
        if (model := self._spec.question) is None:
            return None
        adjust = None if model.adjust is None else tuple(sorted(model.adjust))
        question = Question(model.exposure, model.outcome, adjust)
        places = [self._document.at("question", key) for key in ("exposure", "outcome")]
        places += [self._document.at("question", "adjust", i) for i in range(len(adjust or ()))]
        names = [model.exposure, model.outcome, *(model.adjust or ())]
        self._document.mistakes += self._faults(names, places)
        return question

    def _marked(self, name: str, source: GraphSource) -> Question | None:
        """A graph may mark what is no question here, and is then still tested."""
        exposures, outcomes = marked_roles(source, self._spec.observed)
        if not exposures or not outcomes:
            return None
        if len(names := [*exposures, *outcomes]) == 2 and not any(
            self._faults(names, [Place("")] * 2)
        ):
            return Question(exposures[0], outcomes[0])
        self.notes.append(
            f"No effect was taken from the marks in {name}, on {listing(exposures)} and "
            f"{listing(outcomes)}: that takes one observed exposure and another observed outcome. "
            "Name them in `question`."
        )
        return None

    def _faults(self, names: list[str], places: list[Place]) -> Iterator[Mistake]:
        """Of the exposure, the outcome and what is adjusted for."""
        reach = min((max(1, longest_lag(each.graph)) for each in self._graphs.values()), default=1)
        for i, (name, place) in enumerate(zip(names, places, strict=True)):
            yield from self._unknown(name, place)
            series, lag = split_lag(name) if self._settings.time else (name, 0)
            if name in names[:i]:
                role = "the exposure" if name == names[0] else "the outcome"
                yield place.mistake(f"{quoted(name)} is also {role}. Name another variable.")
            elif series in self._settings.indexes and (lag or i < 2):
                yield place.mistake(
                    f"{quoted(series)} is the `time` or the `unit`, which can only be held fixed."
                )
            elif i == 1 and lag:
                yield place.mistake(
                    "the outcome is at the present step. Put the lag on the exposure."
                )
            elif not 0 <= lag <= 2 * reach:
                yield place.mistake(
                    f"{quoted(name)} must lie from 0 to {2 * reach} steps back, which is twice "
                    "the longest lag drawn."
                )

    def _unknown(
        self, node: str, place: Place, *, may_be_hidden: bool = False
    ) -> Iterator[Mistake]:
        name, observed = split_lag(node)[0] if self._settings.time else node, self._spec.observed
        if name in observed or not observed or (may_be_hidden and name in self._hidden):
            return
        if name in self._hidden:
            yield place.mistake(
                f"{quoted(name)} is hidden, so the data lacks it. Name an observed variable."
            )
            return
        close = nearest(name, observed)
        mend = (
            f"Did you mean {quoted(close)}?" if close else "Add it to the graphs, or name another."
        )
        yield place.mistake(f"{quoted(name)} is not an observed variable. {mend}")
