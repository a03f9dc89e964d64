"""Evaluate a problem as `check` does, and add a repair to each hypothesis."""

from dataclasses import replace

from hypotest.core.dataset import Dataset
from hypotest.core.errors import Place
from hypotest.core.problem import Hypothesis, Problem
from hypotest.core.progress import Progress
from hypotest.core.results import Holdout, Origin, Repair, SpecResult
from hypotest.core.text import listing, nearest, quoted
from hypotest.engine.evaluate import evaluate, result_of
from hypotest.engine.explain.dependent_rows import dependent_rows
from hypotest.engine.findings import Findings
from hypotest.engine.repair.explain import explained, unneeded_edges
from hypotest.engine.repair.holdout import split
from hypotest.engine.repair.search import Candidate, search
from hypotest.engine.repair.trials import Trials
from hypotest.methods.rows import Sample


def to_repair(problem: Problem, name: str | None, holdout: float | None) -> Problem:
    """With the named hypothesis alone. What the spec expects has no bearing on a repair."""
    place, names = Place(problem.path), [hypothesis.name for hypothesis in problem.hypotheses]
    if holdout is not None and not 0 < holdout < 1:
        raise place.error("the share to hold out must lie between 0 and 1, such as 0.3.")
    if not names:
        raise place.error("this spec has no graphs. Add `hypotheses`.")
    if name is not None and name not in names:
        close = nearest(name, names)
        mend = (
            f"Did you mean {quoted(close)}?"
            if close
            else f"It has {listing(list(map(quoted, names)))}."
        )
        raise place.error(f"this spec has no hypothesis {quoted(name)}. {mend}")
    chosen = (
        replace(h, expect=None, expect_effect=None)
        for h in problem.hypotheses
        if name in (None, h.name)
    )
    return replace(problem, hypotheses=tuple(chosen), ancestors=None)


def repair(
    problem: Problem, dataset: Dataset, origin: Origin, holdout: float | None, progress: Progress
) -> SpecResult:
    searched, held = Findings(Sample(dataset, problem.settings)), None
    if holdout is not None:
        sign = (
            None if dataset.timeline else searched.dependent_rows.evident_sign([*dataset.columns])
        )
        if sign:
            why, advice = dependent_rows(sign, problem.settings)
            raise Place(problem.path).error(
                f"the rows held out might not give a valid test: {why}. {advice}"
            )
        whole = dataset.reread(False) if dataset.reread else dataset
        parts = split(whole, holdout, searched.sample.table.seed)
        if any(column.missing.all() for part in parts for column in part.columns.values()):
            raise Place(problem.path).error(
                "there are too few rows or clusters to hold out that share: one part would have no "
                "value of some variable."
            )
        searched, held = (Findings(Sample(part, problem.settings)) for part in parts)
    result = evaluate(problem, searched, origin, progress=progress)
    hypotheses = (
        replace(found, repair=_repair(hypothesis, problem, searched, held, progress))
        for hypothesis, found in zip(problem.hypotheses, result.hypotheses, strict=True)
    )
    return replace(result, hypotheses=tuple(hypotheses))


def _repair(
    hypothesis: Hypothesis,
    problem: Problem,
    searched: Findings,
    held: Findings | None,
    progress: Progress,
) -> Repair:
    graph, trials = hypothesis.graph, Trials(hypothesis, problem, searched)
    found = search(graph, trials, progress) if trials.all_failures(graph) else Candidate((), graph)
    repaired = replace(hypothesis, graph=found.graph)
    result = result_of(repaired, problem, searched, progress)
    edits = tuple(explained(graph, found, trials, progress))
    is_mended = not trials.all_failures(found.graph)
    unneeded = tuple(unneeded_edges(graph, found, trials, progress)) if is_mended else ()
    holdout = None
    if held is not None:
        tested = result_of(repaired, problem, held, progress)
        data = held.sample.dataset
        holdout = Holdout(data.rows, data.design.sampling.clusters, tested)
    keeps = trials.keeps_strategy(found.graph)
    return Repair(edits, result, unneeded, is_mended, trials.spent >= 1, holdout, keeps)
