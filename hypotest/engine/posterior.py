"""The ancestor posterior, where the rows allow one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from hypotest.core import limits
from hypotest.core.ancestry import AncestorRequest, AncestorSettings, Ancestry
from hypotest.core.bins import in_even_bins
from hypotest.core.counts import Counts
from hypotest.core.dataset import Dataset
from hypotest.core.graph import Edge
from hypotest.core.problem import Problem
from hypotest.core.progress import Progress
from hypotest.core.question import Knowledge
from hypotest.core.results import HypothesisResult
from hypotest.core.text import listing
from hypotest.engine.explain.dependent_rows import dependent_rows
from hypotest.engine.findings import Findings
from hypotest.methods.rows import Sample
from hypotest.stats.bootstrap import RELIABLE_ROWS_PER_CELL

# A correlation then has a prior spread of 0.3. With 1, many true edges are missed.
_BGE_ESS = 10.0


def why_no_posterior(settings: AncestorRequest | None, sample: Sample) -> str | None:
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


def ancestry(
    problem: Problem, findings: Findings, results: Sequence[HypothesisResult], progress: Progress
) -> Ancestry | None:
    sample = findings.sample
    if (request := problem.ancestors) is None or why_no_posterior(request, sample):
        return None
    from hypotest.ancestors.analysis import analyse
    from hypotest.ancestors.comparison import Candidate
    from hypotest.ancestors.scores.terms import Terms, terms_of

    settings, names = _settled(request, problem.knowledge, sample), request.variables
    variables = [each for each in problem.variables if each.name in names]
    measured = [v for v in variables if v.name in sample.continuous and not v.coarsened]
    binned = {v.name for v in variables if v.is_binned(sample.levels[v.name])}
    rows = sample.dataset.only(names)
    bins: dict[str, int] = {}
    if settings.score == "bge":
        binned -= {each.name for each in measured}
        data: Counts | Terms = terms_of(rows, progress)
    else:
        uncut = [v.name for v in variables if v.name in sample.continuous and v.cut is None]
        data = (_in_bins(rows, uncut, settings) if uncut else rows).counts
        bins = {name: len(data.levels_by_name[name]) for name in sorted(uncut)}
    doubt = _doubt(request, findings) if results else None
    graphs = [
        Candidate(each.name, each.graph, each.verdict == "rejected", {*binned, *bins}, doubt)
        for each in results
    ]
    return replace(analyse(data, settings, graphs, progress, request.asked), bins=bins)


def _settled(request: AncestorRequest, knowledge: Knowledge, sample: Sample) -> AncestorSettings:
    names = request.variables
    score = request.score or ("bdeu" if set(names).isdisjoint(sample.continuous) else "bge")
    ess = request.ess or (_BGE_ESS if score == "bge" else 1.0)
    barred = (
        arc for arc in permutations(names, 2) if not knowledge.allows(Edge(arc[0], "->", arc[1]))
    )
    return AncestorSettings(
        names, request.prior, score, ess, request.max_parents, frozenset(barred)
    )


def _in_bins(data: Dataset, names: Sequence[str], settings: AncestorSettings) -> Dataset:
    """With as many bins as leave the table of the largest family well filled."""
    data, family = data.take(data.complete), min(settings.max_parents + 1, len(data.columns))
    count = int((data.rows / RELIABLE_ROWS_PER_CELL) ** (1 / family))
    count = min(max(2, count), limits.DISCRETE_VALUES)
    binned = {name: in_even_bins(data.columns[name], data.frequencies, count) for name in names}
    return data.with_columns(binned)


def _doubt(settings: AncestorRequest, findings: Findings) -> str | None:
    sample = findings.sample
    if sign := findings.dependent_rows.evident_sign(settings.variables):
        return dependent_rows(sign, sample.settings)[0]
    if not sample.gaps_in(settings.variables):
        return None
    if related := sample.differing_when_complete(frozenset(settings.variables)):
        return f"the complete rows differ from the rest in {listing(related)}"
    is_open = sample.settings.missing == "unknown"
    return "it uses the complete rows alone, and `missing: drop` is not set" if is_open else None
