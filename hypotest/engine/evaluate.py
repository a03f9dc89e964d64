"""Evaluate a problem: with data for `check`, and without for `bounds` and `claims`."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

from hypotest.core.paths import shareable
from hypotest.core.problem import Hypothesis, Problem
from hypotest.core.progress import Progress, no_progress, within
from hypotest.core.results import DataSummary, HypothesisResult, Origin, SpecResult
from hypotest.core.workers import meanwhile
from hypotest.engine.assess import assess
from hypotest.engine.checks import checks_of
from hypotest.engine.claims import implied_claims, judged_claims
from hypotest.engine.compare import Tested, indistinguishable, inherited_failures, separations
from hypotest.engine.fits import with_fit
from hypotest.engine.notes import repeated_id_notes, stray_level_notes
from hypotest.engine.plan import Plan
from hypotest.engine.posterior import ancestry, why_no_posterior
from hypotest.engine.shared_ancestor import shared_ancestor
from hypotest.engine.verdict import is_met, judge
from hypotest.methods.base import AnyMethod, Claim
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure

_LONG_ROWS = 50_000


def evaluate(
    problem: Problem,
    sample: Sample,
    origin: Origin,
    *,
    fail_on_rejected: bool = False,
    progress: Progress = no_progress,
) -> SpecResult:
    dataset, counts = sample.dataset, sample.counts
    levels = counts.levels_by_name
    tested, identities, shared = [], [], None
    if graphs := len(problem.hypotheses):
        has_selection = any(hypothesis.graph.selected for hypothesis in problem.hypotheses)
        search = partial(shared_ancestor, sample, has_selection=has_selection)
        with meanwhile(search, progress, len(counts.counts) >= _LONG_ROWS) as searched:
            for done, (hypothesis, structure, plan) in enumerate(
                _planned(problem, sample, progress)
            ):
                own = within(progress, done, graphs, "Testing hypotheses")
                tested.append(_test(hypothesis, structure, plan, sample, fail_on_rejected, own))
                identities.append((hypothesis.name, plan.identity))
            shared = searched()
    # A spec that asks only for the ancestor posterior has no bound to hold I_c against.
    c_values = problem.settings.c if problem.hypotheses and counts.rows else ()
    return replace(
        _heading(problem),
        data=DataSummary(
            origin=origin,
            rows=counts.rows,
            distinct_rows=len(counts.counts),
            dropped=dataset.incomplete_rows,
            missing=dataset.missing_cells,
            levels={variable.name: levels[variable.name] for variable in problem.variables},
            ascending=sample.ascending_levels,
            sha256=counts.sha256,
            resamples=sample.bootstrap.resamples if c_values else 0,
            continuous=sample.continuous,
            medians={n: m if math.isfinite(m) else None for n, m in sample.medians.items()},
            sampled_rows=_sampled_rows(tested, sample),
            sampling=dataset.design.sampling,
            effective_rows=_effective_rows(sample),
        ),
        estimates=tuple(map(sample.estimate, c_values)),
        hypotheses=tuple(one.result for one in tested),
        shared_ancestor=shared,
        indistinguishable=indistinguishable(identities),
        ancestors=ancestry(problem, sample, progress),
        notes=(
            *inherited_failures(tested),
            *stray_level_notes(sample, [one.structure for one in tested]),
            *repeated_id_notes(sample),
            *filter(None, [why_no_posterior(problem.ancestors, sample)]),
        ),
    )


def _planned(
    problem: Problem, sample: Sample, progress: Progress
) -> list[tuple[Hypothesis, Structure, Plan]]:
    """Each method first sees the claims of all the graphs, as much of its work is shared."""
    planned: list[tuple[Hypothesis, Structure, Plan]] = []
    claims = defaultdict[AnyMethod, dict[Claim, None]](dict)
    for hypothesis in problem.hypotheses:
        progress("Listing claims", len(planned) / len(problem.hypotheses))
        structure = Structure.on(hypothesis.graph, problem, sample)
        planned.append((hypothesis, structure, plan := Plan.of(structure)))
        for method, implied in plan.implied.items():
            claims[method] |= dict.fromkeys(
                made.claim for made in implied.implications if made.weight
            )
    for method, own in claims.items():
        method.prepare(list(own), sample, progress)
    return planned


def result_of(
    hypothesis: Hypothesis, problem: Problem, sample: Sample, progress: Progress
) -> HypothesisResult:
    structure = Structure.on(hypothesis.graph, problem, sample)
    return _test(hypothesis, structure, Plan.of(structure), sample, False, progress).result


def without_data(
    problem: Problem, *, with_claims: bool, progress: Progress = no_progress
) -> SpecResult:
    """Variables are binary unless the spec says otherwise."""
    levels = {variable.name: variable.declared_levels or () for variable in problem.variables}
    numeric = [v for v in problem.variables if v.cut is not None or v.type is not None]
    continuous = [v.name for v in numeric if v.is_continuous(has_many_values=True)]
    split = [name for name in continuous if not levels[name]]
    results = []
    identities: list[tuple[str, Hashable]] = []
    for hypothesis in problem.hypotheses:
        progress("Listing claims", len(identities) / len(problem.hypotheses))
        structure = Structure.of(hypothesis.graph, problem, levels, continuous, split)
        plan = Plan.of(structure)
        claims = implied_claims(plan) if with_claims else ()
        results.append(replace(_described(hypothesis, structure, plan), claims=claims))
        identities.append((hypothesis.name, plan.identity))
    return replace(
        _heading(problem),
        hypotheses=tuple(results),
        indistinguishable=indistinguishable(identities),
        separations=separations(results),
    )


def _test(
    hypothesis: Hypothesis,
    structure: Structure,
    plan: Plan,
    sample: Sample,
    fail_on_rejected: bool,
    progress: Progress,
) -> Tested:
    assessed = [each for own in assess(plan, sample, progress) for each in own]
    claims = judged_claims(assessed, sample)
    ruling = judge(assessed, claims, sample)
    result = replace(
        _described(hypothesis, structure, plan),
        verdict=ruling.verdict,
        reason=ruling.reason,
        lead=ruling.lead,
        claims=claims,
        checks=checks_of(plan, assessed),
    )
    result = with_fit(result, plan, structure, sample)
    ok = is_met(hypothesis.expect, result.verdict, fail_on_rejected)
    return Tested(replace(result, ok=ok), structure, assessed)


def _sampled_rows(tested: Sequence[Tested], sample: Sample) -> int | None:
    used = ((each.finding.rows, each.claim.names) for one in tested for each in one.assessed)
    return max((n for n, names in used if n and n < sample.rows_with(names)), default=None)


def _effective_rows(sample: Sample) -> int | None:
    if sample.units:
        return round(sample.units.effective_rows)
    sampling = sample.dataset.design.sampling
    return sample.counts.rows if sampling.weight or sampling.cluster else None


def _heading(problem: Problem) -> SpecResult:
    return SpecResult(
        path=shareable(problem.path),
        file=problem.path,
        title=problem.title,
        description=problem.description,
        text=problem.text,
        observed=tuple(variable.name for variable in problem.variables),
        settings=problem.settings,
    )


def _described(hypothesis: Hypothesis, structure: Structure, plan: Plan) -> HypothesisResult:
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
