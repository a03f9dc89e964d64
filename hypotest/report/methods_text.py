"""A methods paragraph for a paper, from what the run really did, with its references."""

from collections.abc import Iterator
from typing import NamedTuple

from hypotest.core.claim_results import DEPENDENT_ROWS, tolerated_r
from hypotest.core.problem import Settings
from hypotest.core.question import Knowledge
from hypotest.core.results import DataSummary, Sampling, SpecResult
from hypotest.core.text import confidence, counted, listing
from hypotest.core.version import VERSION
from hypotest.report.ancestor_text import score_name, terms_used
from hypotest.report.data_text import lag_lines

_MOST_ANSWERS = 6
_REFERENCES = {
    "Anderson and Rubin, 1949": "Anderson TW, Rubin H (1949). Estimation of the parameters of a "
    "single equation in a complete system of stochastic equations. Annals of Mathematical "
    "Statistics 20(1), 46–63.",
    "Geiger and Heckerman, 2002": "Geiger D, Heckerman D (2002). Parameter priors for directed "
    "acyclic graphical models and the characterization of several probability distributions. "
    "Annals of Statistics 30(5), 1412–1440.",
    "Robinson, 1988": "Robinson PM (1988). Root-N-consistent semiparametric regression. "
    "Econometrica 56(4), 931–954.",
    "Kish, 1965": "Kish L (1965). Survey Sampling. Wiley.",
    "Moritz, Reichardt and Ay, 2014": "Moritz P, Reichardt J, Ay N (2014). Discriminating between "
    "causal structures in Bayesian networks given partial observations. Kybernetika 50(2), "
    "284–295.",
    "Robbins, 1970": "Robbins H (1970). Statistical methods related to the law of the iterated "
    "logarithm. Annals of Mathematical Statistics 41(5), 1397–1409.",
    "Runge et al., 2019": "Runge J, Nowack P, Kretschmer M, Flaxman S, Sejdinovic D (2019). "
    "Detecting and quantifying causal associations in large nonlinear time series datasets. "
    "Science Advances 5(11), eaau4996.",
}


class Methods(NamedTuple):
    paragraph: str
    references: list[str]


def methods(spec: SpecResult) -> Methods:
    if spec.data is None or spec.settings is None:
        return Methods("", [])
    graphs, untestable = spec.hypotheses, [h.name for h in spec.hypotheses if not h.testable]
    is_tested = any(result.p is not None for each in graphs for result in each.results)
    sentences = [
        f"We {'tested' if is_tested else 'set out to test'} "
        f"{counted(len(graphs), 'causal graph')} against "
        f"{counted(spec.data.rows + spec.data.dropped, 'row')} of {len(spec.observed)} variables "
        f"with hypotest {VERSION} (seed {spec.settings.seed}).",
        "We call the independences and other constraints that a graph implies its claims.",
        *_untestable(untestable),
        *_information(spec, spec.data, spec.settings),
        *_procedures(spec, spec.settings),
        *_medians(spec.data),
        *_rows(spec.data, spec.settings),
        *_time(spec, spec.data.sampling),
        *_selection(spec),
        *(_verdicts(spec, spec.settings) if is_tested else ()),
        *_question(spec),
        *_posterior(spec),
        *_repairs(spec),
    ]
    paragraph = " ".join(sentences)
    known = _REFERENCES | dict(each for method in spec.methods for each in method.references)
    return Methods(paragraph, [known[key] for key in sorted(known) if key in paragraph])


def _untestable(names: list[str]) -> Iterator[str]:
    if names:
        verb = "implies" if len(names) == 1 else "imply"
        yield f"Of the graphs, {listing(names, 20)} {verb} nothing that could be tested here."


def _information(spec: SpecResult, data: DataSummary, settings: Settings) -> Iterator[str]:
    if spec.estimates:
        is_range = len(settings.c) > 2 and settings.c == tuple(range(1, len(settings.c) + 1))
        values = (
            f"1 to {len(settings.c)}" if is_range else listing([f"{c:g}" for c in settings.c], 20)
        )
        yield (
            "I_c, the information that the variables share beyond what causes of up to c of them "
            f"can produce (Moritz, Reichardt and Ay, 2014), was estimated at c = {values}, "
            f"with intervals from {counted(data.resamples, 'bootstrap resample')}."
        )


def _procedures(spec: SpecResult, settings: Settings) -> Iterator[str]:
    """Those of the tests that tested anything."""
    tested = [r for hypothesis in spec.hypotheses for r in hypothesis.results if r.p is not None]
    for family, method in {each.family: each for each in spec.methods}.items():
        if results := [each for each in tested if each.claim.method.family == family]:
            yield method.procedure(results, settings)


def _medians(data: DataSummary) -> Iterator[str]:
    for_all = [name for name in data.medians if name not in data.by_value]
    halved = [name for name in data.medians if name in data.by_value]
    for use, names in (("I_c and any test on the whole table", for_all), ("I_c", halved)):
        if names:
            was = "was" if len(names) == 1 else "were"
            yield f"For {use}, {listing(names, 20)} {was} split at the median."


def _rows(data: DataSummary, settings: Settings) -> Iterator[str]:
    sampling = data.sampling
    if data.dropped:
        assumed = (
            "This assumes that no gap depends on both variables of an independence and, for the "
            "inequalities, that gaps are unrelated to the variables."
            if settings.missing == "drop"
            else "A claim on incomplete variables could reject a graph only if it still failed "
            "with the incomplete rows taken to be as unfavourable as possible."
        )
        yield (
            f"Cells were missing in {counted(data.dropped, 'row')}; each claim used the rows that "
            f"were complete for its own variables. {assumed}"
        )
    design = [f"the sampling weights in {sampling.weight}"] * bool(sampling.weight)
    if sampling.clusters:
        design.append(
            f"{counted(sampling.clusters, 'cluster')} defined by {listing(sampling.cluster)}"
        )
    if design:
        size = f", for an effective sample size (Kish, 1965) of about {data.effective_rows or 0:,}"
        size *= bool(data.effective_rows)
        yield f"Tests and intervals allowed for {listing(design)}{size}."
        yield (
            "Stratification was ignored, and any inequalities were tested on random subsamples of "
            "independent, equally weighted rows."
        )
    if data.sampled_rows:
        yield f"The approximate test used a random sample of up to {data.sampled_rows:,} rows."


def _time(spec: SpecResult, sampling: Sampling) -> Iterator[str]:
    results = [result for hypothesis in spec.hypotheses for result in hypothesis.results]
    if sampling.time:
        units = f" for each of {counted(sampling.units, 'unit')}" if sampling.units else ""
        yield (
            f"The rows were up to {counted(sampling.steps or 0, 'step')} of {sampling.step} in "
            f"{listing(sampling.time)}{units}. Each graph was taken to repeat at every step, and "
            "each pair was tested with the observed parents of both held fixed "
            "(Runge et al., 2019)."
        )
        yield from lag_lines(spec)
        yield (
            "An independence of two series could reject a graph only if it also failed with the "
            "time held fixed, where both residuals were autocorrelated or the graph drew no lags."
        )
        if sampling.unit and spec.settings and spec.settings.unit_effects:
            yield "It also had to fail with the unit held fixed."
    if any(each.cause in DEPENDENT_ROWS for result in results for each in result.assumptions):
        yield "A failure that dependence among the rows could explain did not reject a graph."


def _selection(spec: SpecResult) -> Iterator[str]:
    if names := [hypothesis.name for hypothesis in spec.hypotheses if hypothesis.graph.selected]:
        yield (
            f"In {listing(names)}, selection into the sample was drawn as a node, and held fixed "
            "in every independence."
        )


def _verdicts(spec: SpecResult, settings: Settings) -> Iterator[str]:
    yield (
        "Within each graph, p-values were adjusted by Bonferroni's rule, with a fixed "
        f"share for each test, at a family-wise level of {settings.alpha:g}; there was no "
        "adjustment across graphs."
    )
    if settings.monitor:
        yield (
            "Each claim's level was lowered to a mixture boundary (Robbins, 1970), so that the "
            "family-wise level covers every rerun as rows are added."
        )
    if settings.negligible:
        yield (
            "Only claims with an effect size could reject a graph, and only if its adjusted "
            f"interval lay wholly beyond r = {settings.negligible:g}."
        )
    if any(claim.effect for hypothesis in spec.hypotheses for claim in hypothesis.claims):
        tolerated = tolerated_r(settings)
        yield (
            "A graph that was not rejected was called plausible only if every effect's interval "
            f"lay within ±{tolerated:.2g}."
        )
    if fitted := [hypothesis.name for hypothesis in spec.hypotheses if hypothesis.fit]:
        yield (
            f"For {listing(fitted)}, a verdict of plausible required a fitted model, with finitely "
            "many states for each hidden cause, whose G statistic lay within the "
            f"{confidence(settings.alpha)} chi-square quantile for the full table."
        )


def _question(spec: SpecResult) -> Iterator[str]:
    answers = {h.name: h.answer for h in spec.hypotheses if h.answer and h.answer.estimate}
    for name, answer in list(answers.items())[:_MOST_ANSWERS]:
        ways = [f"with {answer.instrument} as the instrument"] * bool(answer.instrument)
        ways.append(f"adjusting for {listing(answer.adjust, 40) or 'nothing'}")
        yield (
            f"Under {name}, we estimated the effect of {answer.question.exposure} on "
            f"{answer.question.outcome}, {' and '.join(ways)}."
        )
    if not answers:
        return
    yield (
        "Each estimate is a partially linear coefficient (Robinson, 1988), from flexible "
        "regressions on what is held fixed, with a sandwich interval."
    )
    if any(answer.instrument for answer in answers.values()):
        yield "With an instrument, the interval allows for a weak one (Anderson and Rubin, 1949)."
    yield (
        "We call an estimate challenged if a claim failed in a way that an added link or a "
        "reversed edge could explain, and that change would make the estimate invalid."
    )
    if limits := _knowledge(spec.knowledge):
        yield f"For those changes we took {limits}."


def _knowledge(known: Knowledge) -> str:
    limits = [f"{listing(sorted(known.randomised))} to be randomised"] * bool(known.randomised)
    if known.forbidden:
        limits.append(f"no link {listing(sorted(map(str, known.forbidden)), 20, 'or')}")
    if known.tiers:
        places = sorted({*known.tiers.values()})
        tiers = (sorted(n for n, tier in known.tiers.items() if tier == i) for i in places)
        limits.append(f"this order in time: {'; then '.join(listing(each, 20) for each in tiers)}")
    return ", and ".join(limits)


def _posterior(spec: SpecResult) -> Iterator[str]:
    if not (found := spec.ancestors):
        return
    remarks = ["Geiger and Heckerman, 2002"] * (found.score == "bge")
    remarks += [f"equivalent sample size {found.ess:g}"] * (found.score != "k2")
    score = f"{score_name(found)} score" + f" ({'; '.join(remarks)})" * bool(remarks)
    yield (
        f"Ancestor probabilities were averaged exactly over all DAGs with at most "
        f"{counted(found.max_parents, 'parent')} a node, under the {found.prior} prior and the "
        f"{score}."
    )
    yield from terms_used(found)
    if limits := _knowledge(spec.knowledge):
        yield f"For the arcs of those DAGs we took {limits}."


def _repairs(spec: SpecResult) -> Iterator[str]:
    repairs = [hypothesis.repair for hypothesis in spec.hypotheses if hypothesis.repair]
    is_edited = any(repair.edits for repair in repairs)
    if is_edited:
        yield (
            "Rejected graphs were then edited, by a beam search for the fewest added or reversed "
            "edges after which they were not rejected. The edited graphs were chosen to fit these "
            "rows, and were not tested by them."
        )
    if held := next((repair.holdout for repair in repairs if repair.holdout), None):
        which = "final graphs" if is_edited else "graphs"
        how = "as whole clusters, chosen at random" if held.clusters else "at random"
        yield f"The {which} were tested on {counted(held.rows, 'further row')}, held out {how}."
