"""The ancestor posterior, where the rows allow one."""

from hypotest.core import limits
from hypotest.core.ancestry import AncestorSettings, Ancestry
from hypotest.core.problem import Problem
from hypotest.core.progress import Progress
from hypotest.core.text import listing
from hypotest.engine.explain.dependent_rows import dependent_rows
from hypotest.engine.findings import Findings
from hypotest.methods.rows import Sample


def why_no_posterior(settings: AncestorSettings | None, sample: Sample) -> str | None:
    if settings is None:
        return None
    if not sample.design.is_simple:
        keys = "`time`" if sample.settings.time else "`weight` or `cluster`"
        why = f"it assumes independent, equally weighted rows, and cannot use {keys}"
    elif wide := [name for name in settings.variables if name in sample.pooled]:
        why = (
            f"it takes variables of up to {limits.LEVELS} levels. Leave {listing(wide)} out of "
            "`ancestors.variables`"
        )
    elif not sample.rows_with(settings.variables):
        why = "no row has all of its variables"
    else:
        return None
    return f"The ancestor posterior was not computed: {why}."


def ancestry(problem: Problem, findings: Findings, progress: Progress) -> Ancestry | None:
    sample = findings.sample
    if (settings := problem.ancestors) is None or why_no_posterior(settings, sample):
        return None
    from hypotest.ancestors.analysis import analyse
    from hypotest.ancestors.comparison import Evidence

    graphs = {hypothesis.name: hypothesis.graph for hypothesis in problem.hypotheses}
    binned = {v.name for v in problem.variables if v.is_binned(sample.levels[v.name])}
    counts = sample.dataset.counts_of(settings.variables)
    doubt = _doubt(settings, findings) if graphs else None
    evidence = Evidence(
        counts, {*binned, *sample.medians}, sample.settings.alpha, sample.table.seed, doubt
    )
    return analyse(evidence, settings, graphs, progress)


def _doubt(settings: AncestorSettings, findings: Findings) -> str | None:
    sample = findings.sample
    if sign := findings.dependent_rows.evident_sign(settings.variables):
        return dependent_rows(sign, sample.settings)[0]
    if not sample.gaps_in(settings.variables):
        return None
    if related := sample.differing_when_complete(frozenset(settings.variables)):
        return f"the complete rows differ from the rest in {listing(related)}"
    is_open = sample.settings.missing == "unknown"
    return "it uses the complete rows alone, and `missing: drop` is not set" if is_open else None
