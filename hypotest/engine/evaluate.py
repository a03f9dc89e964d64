"""Evaluate a problem: with data for `check`, and without for `bounds` and `claims`.

A graph's claims go one way: they are planned, found, judged and then explained.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hypotest.core.claim_results import ClaimResult
from hypotest.core.dates import spell_date
from hypotest.core.graph import Dag
from hypotest.core.lags import longest_lag
from hypotest.core.paths import shareable
from hypotest.core.problem import Hypothesis, Problem, VariableType
from hypotest.core.progress import Progress, no_progress, within
from hypotest.core.results import DataSummary, HypothesisResult, Origin, SpecResult, Subtable
from hypotest.engine.compare import indistinguishable, separations
from hypotest.engine.explain import notes
from hypotest.engine.explain.forms import on_forms
from hypotest.engine.explain.graphs import explain_graph
from hypotest.engine.findings import Findings
from hypotest.engine.plan import Plan, chosen_methods, implied_by, is_testable
from hypotest.engine.posterior import ancestry, why_no_posterior
from hypotest.engine.question.answer import Asked
from hypotest.engine.question.estimate import Estimates
from hypotest.engine.shared_ancestor import shared_ancestor
from hypotest.engine.verdict import is_met, judge_claims, judge_graph
from hypotest.methods.dependent_rows import has_independent_clusters
from hypotest.methods.information import Information
from hypotest.methods.over_time import structure_of
from hypotest.methods.rows import Sample
from hypotest.methods.structure import Structure


def evaluate(
    problem: Problem,
    findings: Findings,
    origin: Origin,
    *,
    fail_on_rejected: bool = False,
    progress: Progress = no_progress,
) -> SpecResult:
    sample, shared = findings.sample, None
    structures = [structure_of(each.graph, problem, sample) for each in problem.hypotheses]
    listed = _listed(problem.hypotheses, structures, progress)
    every = (claim for each in listed for test in each.implied.values() for claim in test.claims)
    findings.screened(every, progress)
    hypotheses, estimates, information = [], Estimates(findings), sample.view(Information).sample
    has_table = bool(listed) and sample.view(has_independent_clusters)
    for done, (each, structure) in enumerate(zip(listed, structures, strict=True)):
        step = within(progress, done, len(listed), "Testing hypotheses")
        result = _tested(each, structure, findings, step)
        result = _answered(
            result, problem.hypotheses[done], problem, structure, findings, estimates
        )
        is_expected = is_met(each.expect, result.verdict, fail_on_rejected)
        subtable = _subtable(structure, information) if has_table else None
        hypotheses.append(replace(result, has_expected_verdict=is_expected, subtable=subtable))
    if has_table:
        shared = shared_ancestor(findings, hypotheses, progress)
    on_strays, private_notes = notes.stray_levels(information, structures)
    # A spec that asks only for the ancestor posterior has no bound to hold I_c against.
    c_values = problem.settings.c if has_table and sample.counts.rows else ()
    return replace(
        _heading(problem, hypotheses),
        data=_summary(problem, sample, origin, hypotheses, has_estimates=bool(c_values)),
        estimates=tuple(map(information.estimate, c_values)),
        shared_ancestor=shared,
        ancestors=ancestry(problem, findings, hypotheses, progress),
        private_notes=tuple(private_notes),
        notes=(
            *problem.notes,
            *notes.inherited_failures(hypotheses, structures),
            *on_strays,
            *[notes.NO_TABLE] * (bool(hypotheses) and not has_table),
            *filter(None, [why_no_posterior(problem.ancestors, sample)]),
        ),
    )


def result_of(
    hypothesis: Hypothesis, problem: Problem, findings: Findings, progress: Progress
) -> HypothesisResult:
    structure = structure_of(hypothesis.graph, problem, findings.sample)
    (listed,) = _listed([hypothesis], [structure], progress)
    result = _tested(listed, structure, findings, progress)
    return _answered(result, hypothesis, problem, structure, findings, Estimates(findings))


def without_data(
    problem: Problem, *, with_claims: bool, progress: Progress = no_progress
) -> SpecResult:
    structures = [structure_of(each.graph, problem, None) for each in problem.hypotheses]
    hypotheses = _listed(problem.hypotheses, structures, progress)
    if with_claims:
        each = zip(hypotheses, problem.hypotheses, structures, strict=True)
        hypotheses = [_unjudged(*one, problem) for one in each]
    return replace(_heading(problem, hypotheses), separations=separations(hypotheses))


def _listed(
    hypotheses: Sequence[Hypothesis], structures: Sequence[Structure], progress: Progress
) -> list[HypothesisResult]:
    """What is known of each before any rows."""
    listed: list[HypothesisResult] = []
    for hypothesis, structure in zip(hypotheses, structures, strict=True):
        progress("Listing claims", len(listed) / len(hypotheses))
        implied = implied_by(structure)
        listed.append(
            HypothesisResult(
                name=hypothesis.name,
                graph=hypothesis.graph,
                expect=hypothesis.expect,
                line=hypothesis.place.line,
                column=hypothesis.place.column,
                testable=is_testable(implied, structure.settings),
                widest_reach=structure.graph_bounds.cover.widest,
                bounds=structure.bounds,
                implied=implied,
                expect_effect=hypothesis.expect_effect,
                lags=longest_lag(hypothesis.graph) if structure.settings.time else None,
            )
        )
    return listed


def _tested(
    listed: HypothesisResult, structure: Structure, findings: Findings, progress: Progress
) -> HypothesisResult:
    sample = findings.sample
    plan = Plan.of(listed.implied, sample.settings, sample.dataset.rows)
    found = findings.of(plan, progress)
    judged = judge_claims(plan, found, sample, progress)
    ruling = judge_graph(plan, judged, sample, partial(findings.fit, structure))
    results, lead, reason = explain_graph(ruling, found, sample, progress)
    reason = " ".join([reason, *on_forms(structure, results, is_testable=listed.testable)])
    return replace(
        listed, verdict=ruling.verdict, reason=reason, results=results, lead=lead, fit=ruling.fit
    )


def _subtable(structure: Structure, information: Sample) -> Subtable | None:
    """One that cannot pass its bound is shown only in place of an unreliable estimate."""
    for group in structure.groups:
        if group.bound.silent and information.counts.rows and information.bootstrap.reliable:
            break
        own = information.only(group.variables)
        if (found := own.estimate(group.bound.c)).reliable:
            return Subtable(group.variables, own.counts.rows, found, group.bound)
    return None


def _answered(
    result: HypothesisResult,
    hypothesis: Hypothesis,
    problem: Problem,
    structure: Structure,
    findings: Findings,
    estimates: Estimates,
) -> HypothesisResult:
    if hypothesis.question is None:
        return result
    sample = findings.sample

    def other_failures(graph: Dag) -> list[ClaimResult]:
        implied = implied_by(structure_of(graph, problem, sample))
        plan = Plan.of(implied, sample.settings, sample.dataset.rows)
        plan = plan.only(claim for claim in plan.shares if not claim.is_separation)
        return [each for each in judge_claims(plan, findings.of(plan), sample) if each.fails]

    asked = Asked(hypothesis.question, result.graph, structure, problem.knowledge, result.results)
    answer, results = asked.with_data(estimates, other_failures)
    lead = result.lead and results[result.results.index(result.lead)]
    return replace(result, answer=answer, results=results, lead=lead)


def _unjudged(
    listed: HypothesisResult, hypothesis: Hypothesis, structure: Structure, problem: Problem
) -> HypothesisResult:
    """With the tests that are easiest to read first."""
    tests = sorted(listed.implied, key=lambda method: -method.priority)
    results = tuple(ClaimResult(claim) for each in tests for claim in listed.implied[each].claims)
    if hypothesis.question is None:
        return replace(listed, results=results)
    asked = Asked(hypothesis.question, listed.graph, structure, problem.knowledge, results)
    answer, results = asked.without_data()
    return replace(listed, answer=answer, results=results)


def _heading(problem: Problem, hypotheses: Sequence[HypothesisResult]) -> SpecResult:
    return SpecResult(
        path=shareable(problem.path),
        file=problem.path,
        title=problem.title,
        description=problem.description,
        text=problem.text,
        observed=tuple(variable.name for variable in problem.variables),
        settings=problem.settings,
        knowledge=problem.knowledge,
        methods=tuple(chosen_methods(problem.settings)),
        hypotheses=tuple(hypotheses),
        indistinguishable=indistinguishable(hypotheses),
    )


def _summary(
    problem: Problem,
    sample: Sample,
    origin: Origin,
    hypotheses: Sequence[HypothesisResult],
    *,
    has_estimates: bool,
) -> DataSummary:
    counts, sampling = sample.counts, sample.design.sampling
    information = sample.view(Information).sample
    results = [result for hypothesis in hypotheses for result in hypothesis.results]
    sampled = [r.rows for r in results if r.is_sampled and r.rows]
    groups = (a.names[-1] for r in results for a in r.assumptions if a.cause == "repeated-ids")
    sampling = replace(sampling, repeated_id=next(groups, None))
    levels = {each.name: counts.levels_by_name[each.name] for each in problem.variables}
    effective_rows = round(sample.table.effective_rows)
    types = {name: sample.dataset.columns[name].type for name in levels}
    return DataSummary(
        origin=origin,
        rows=counts.rows,
        distinct_rows=len(counts.counts),
        dropped=sample.dataset.incomplete_rows,
        missing=sample.dataset.missing_cells,
        levels=levels,
        shown_levels={name: sample.shown(name, each) for name, each in levels.items()},
        ascending=sample.ascending_levels,
        sha256=counts.sha256,
        resamples=information.bootstrap.resamples if has_estimates else 0,
        types=types,
        pooled=sample.pooled,
        medians={name: _shown(each, types[name]) for name, each in information.medians.items()},
        by_value=sample.view(Information).halved,
        sampled_rows=max(sampled, default=None),
        sampling=sampling,
        effective_rows=effective_rows if sampling.weight or sampling.cluster else None,
    )


def _shown(median: float, kind: VariableType) -> float | str | None:
    if kind == "date":
        return spell_date(median)
    return median if math.isfinite(median) else None
