"""Evaluate a problem: with data for `check`, and without for `bounds`."""

from dataclasses import replace

from hypotest.core.ancestry import Ancestry
from hypotest.core.counts import Counts
from hypotest.core.paths import shareable
from hypotest.core.problem import Hypothesis, Problem
from hypotest.core.progress import Progress, no_progress
from hypotest.core.results import DataSummary, HypothesisResult, Origin, SpecResult
from hypotest.engine.assess import assess
from hypotest.engine.checks import checks_of
from hypotest.engine.compare import indistinguishable, separations
from hypotest.engine.notes import binning_notes, stray_level_notes
from hypotest.engine.plan import Plan
from hypotest.engine.shared_ancestor import shared_ancestor
from hypotest.engine.verdict import is_met, judge
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure


def evaluate(
    problem: Problem,
    counts: Counts,
    origin: Origin,
    *,
    fail_on_rejected: bool = False,
    progress: Progress = no_progress,
) -> SpecResult:
    sample = Sample(counts, problem.settings)
    levels = counts.levels_by_name
    structures, results, claims = [], [], []
    for done, hypothesis in enumerate(problem.hypotheses):
        progress("Testing hypotheses", done / len(problem.hypotheses))
        structure = Structure.of(hypothesis.graph, problem, levels)
        plan = Plan.of(structure)
        checks = checks_of(plan, [each for own in assess(plan, sample) for each in own])
        needs_binned = not plan.testable and _testable_unbinned(structure)
        judgement = judge(checks, counts, needs_binned=needs_binned)
        structures.append(structure)
        claims.append((hypothesis.name, plan.identity))
        results.append(
            replace(
                _without_data(hypothesis, structure, plan),
                verdict=judgement.verdict,
                reason=judgement.reason,
                lead=judgement.lead,
                ok=is_met(hypothesis.expect, judgement.verdict, fail_on_rejected),
                checks=checks,
            )
        )
    # A spec that asks only for the ancestor posterior has no bound to hold I_c against.
    c_values = problem.settings.c if problem.hypotheses else ()
    return replace(
        _heading(problem),
        data=DataSummary(
            origin=origin,
            rows=counts.rows,
            distinct_rows=len(counts.counts),
            levels={variable.name: levels[variable.name] for variable in problem.variables},
            sha256=counts.sha256(),
            resamples=sample.bootstrap.resamples if c_values else 0,
        ),
        estimates=tuple(map(sample.estimate, c_values)),
        hypotheses=tuple(results),
        shared_ancestor=shared_ancestor(sample) if problem.hypotheses else None,
        indistinguishable=indistinguishable(claims),
        ancestors=_ancestors(problem, counts, progress),
        notes=(*stray_level_notes(counts, structures), *binning_notes(problem, counts)),
    )


def bounds_only(problem: Problem) -> SpecResult:
    """Variables are binary unless the spec says otherwise."""
    levels = {variable.name: variable.declared_levels or () for variable in problem.variables}
    results, claims = [], []
    for hypothesis in problem.hypotheses:
        structure = Structure.of(hypothesis.graph, problem, levels)
        plan = Plan.of(structure)
        results.append(_without_data(hypothesis, structure, plan))
        claims.append((hypothesis.name, plan.identity))
    return replace(
        _heading(problem),
        hypotheses=tuple(results),
        indistinguishable=indistinguishable(claims),
        separations=separations(results),
    )


def _testable_unbinned(structure: Structure) -> bool:
    return bool(structure.binned) and Plan.of(replace(structure, binned=0)).testable


def _heading(problem: Problem) -> SpecResult:
    return SpecResult(
        path=shareable(problem.path),
        title=problem.title,
        description=problem.description,
        text=problem.text,
        observed=tuple(variable.name for variable in problem.variables),
        settings=problem.settings,
    )


def _without_data(hypothesis: Hypothesis, structure: Structure, plan: Plan) -> HypothesisResult:
    return HypothesisResult(
        name=hypothesis.name,
        graph=hypothesis.graph,
        expect=hypothesis.expect,
        line=hypothesis.place.line,
        column=hypothesis.place.column,
        testable=plan.testable,
        widest_reach=structure.graph_bounds.cover.widest,
        bounds=structure.bounds,
    )


def _ancestors(problem: Problem, counts: Counts, progress: Progress) -> Ancestry | None:
    if problem.ancestors is None:
        return None
    from hypotest.ancestors.analysis import analyse

    graphs = {hypothesis.name: hypothesis.graph for hypothesis in problem.hypotheses}
    return analyse(counts, problem.ancestors, graphs, progress)
