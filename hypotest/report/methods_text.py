"""A methods paragraph for a paper, from what the run really did, with its references."""

from collections.abc import Iterator
from typing import NamedTuple

from hypotest.core.claim_results import ClaimResult, tolerated_r
from hypotest.core.problem import Settings
from hypotest.core.results import DataSummary, SpecResult
from hypotest.core.text import confidence, counted, is_theorem, listing, title_of
from hypotest.core.version import VERSION

_REFERENCES = {
    "Evans, 2012": "Evans RJ (2012). Graphical methods for inequality constraints in marginalized "
    "DAGs. IEEE International Workshop on Machine Learning for Signal Processing.",
    "Evans, 2016": "Evans RJ (2016). Graphs for margins of Bayesian networks. Scandinavian Journal "
    "of Statistics 43(3), 625–648.",
    "Finner, 1992": "Finner H (1992). A generalization of Hölder's inequality and some probability "
    "inequalities. Annals of Probability 20(4), 1893–1901.",
    "Guo and Richardson, 2021": "Guo FR, Richardson TS (2021). Chernoff-type concentration of "
    "empirical probabilities in relative entropy. IEEE Transactions on Information Theory 67(1), "
    "549–558.",
    "Kish, 1965": "Kish L (1965). Survey Sampling. Wiley.",
    "Moritz, Reichardt and Ay, 2014": "Moritz P, Reichardt J, Ay N (2014). Discriminating between "
    "causal structures in Bayesian networks given partial observations. Kybernetika 50(2), "
    "284–295.",
    "Pearl, 2009": "Pearl J (2009). Causality, 2nd edition. Cambridge University Press.",
    "Shah and Peters, 2020": "Shah RD, Peters J (2020). The hardness of conditional independence "
    "testing and the generalised covariance measure. Annals of Statistics 48(3), 1514–1538.",
}
_INEQUALITIES = {
    "covariance": " (a limit on how much the variables can move together)",
    "finner": " (a limit on how often their values can coincide; Finner, 1992)",
    "instrument": " (Evans, 2012)",
}


class Methods(NamedTuple):
    paragraph: str
    references: list[str]


def methods(spec: SpecResult) -> Methods:
    if spec.data is None or spec.settings is None:
        return Methods("", [])
    every = (claim for hypothesis in spec.hypotheses for claim in hypothesis.claims)
    claims = [claim for claim in every if claim.p is not None]
    sentences = [
        f"We tested {counted(len(spec.hypotheses), 'causal graph')} against "
        f"{counted(spec.data.rows + spec.data.dropped, 'row')} of {len(spec.observed)} variables "
        f"with hypotest {VERSION} (seed {spec.settings.seed}).",
        "We call the independences and inequalities that a graph implies its claims.",
        *_independence([claim for claim in claims if claim.effect], spec.settings),
        *_information(spec, spec.data, spec.settings, {claim.test for claim in claims}),
        *_rows(spec.data, spec.settings),
        *_selection(spec),
        *_verdicts(spec, spec.settings),
        *_repairs(spec),
    ]
    paragraph = " ".join(sentences)
    return Methods(paragraph, [full for key, full in _REFERENCES.items() if key in paragraph])


def _independence(claims: list[ClaimResult], settings: Settings) -> Iterator[str]:
    if not claims:
        return
    tests = {
        True: "an exact permutation test within strata",
        False: "a generalised covariance measure on ranks (Shah and Peters, 2020), which is "
        "approximate",
    }
    used = [text for is_exact, text in tests.items() if any(c.exact == is_exact for c in claims)]
    yield (
        "For each pair of variables that a graph makes independent by d-separation (Pearl, 2009), "
        "we tested independence given a minimal separating set, and again with the pair's observed "
        f"parents added, using {' or '.join(used)}."
    )
    yield (
        f"Effects are given as r with approximate {confidence(settings.alpha)} intervals: a "
        "partial correlation or, for unordered categories and for dependence that is not a trend, "
        "an unsigned measure on the same scale."
    )


def _information(
    spec: SpecResult, data: DataSummary, settings: Settings, tests: set[str]
) -> Iterator[str]:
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
    if theorems := [
        title_of(test) for test in settings.tests if is_theorem(test) and test in tests
    ]:
        corrected = " (with the bound of 4.3 corrected as in hypotest's documentation)"
        yield (
            f"It was compared with each graph's bound under their {listing(theorems)}"
            f"{corrected * ('theorem-4.3' in tests)}, using a finite-sample tail bound (Guo and "
            "Richardson, 2021)."
        )
    others = [t for t in settings.tests if t in tests and t in _INEQUALITIES]
    if others:
        yield f"We also tested {listing([title_of(t) + _INEQUALITIES[t] for t in others])}."
    if "likelihood" in tests:
        yield (
            "On groups of three to five variables, we compared the likelihood of a free table with "
            "an upper bound on that of any model of the graph's projection onto them "
            "(Evans, 2016), using a finite-sample tail bound."
        )
    if data.medians:
        names = list(data.medians)
        was = "was" if len(names) == 1 else "were"
        uses = listing(["I_c", "any inequalities", *["the likelihoods"] * ("likelihood" in tests)])
        yield f"For {uses}, {listing(names, 20)} {was} split at the median."


def _rows(data: DataSummary, settings: Settings) -> Iterator[str]:
    sampling = data.sampling
    if data.dropped:
        assumed = (
            "This assumes that no gap depends on both variables of an independence and, for the "
            "inequalities, that gaps are unrelated to the variables."
            if settings.missing == "drop"
            else "A claim on incomplete variables was not allowed to reject a graph."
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
    if column := sampling.repeated_id:
        yield (
            f"As {column} repeats its values and no clusters were declared, no claim was allowed "
            "to reject a graph."
        )
    if data.sampled_rows:
        yield f"The approximate test used a random sample of up to {data.sampled_rows:,} rows."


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
    if settings.negligible:
        yield (
            "Only independence claims could reject a graph, and only if the effect's adjusted "
            f"interval lay wholly beyond r = {settings.negligible:g}."
        )
    if any(claim.effect for hypothesis in spec.hypotheses for claim in hypothesis.claims):
        tolerated = tolerated_r(settings)
        yield (
            "A graph that was not rejected was called plausible only if every effect's interval "
            f"lay within r = ±{tolerated:.2g}."
        )
    if fitted := [hypothesis.name for hypothesis in spec.hypotheses if hypothesis.fit]:
        yield (
            f"For {listing(fitted)}, a verdict of plausible required a fitted model, with finitely "
            "many states for each hidden cause, whose G statistic lay within the "
            f"{confidence(settings.alpha)} chi-square quantile for the full table."
        )
    if found := spec.ancestors:
        score = (
            f"BDeu score (equivalent sample size {found.ess:g})"
            if found.score == "bdeu"
            else "K2 score"
        )
        yield (
            f"Ancestor probabilities were averaged exactly over all DAGs with at most "
            f"{counted(found.max_parents, 'parent')} a node, under the {found.prior} prior and the "
            f"{score}."
        )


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
