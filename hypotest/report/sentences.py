"""The wording that all formats share. Everything here is plain text, which each format escapes."""

from collections.abc import Sequence

from hypotest.core.checks import Check, CheckVerdict
from hypotest.core.claim_results import Verdict
from hypotest.core.paths import shareable_file
from hypotest.core.results import (
    Bound,
    Estimate,
    HypothesisResult,
    Run,
    Sampling,
    Separation,
    SpecResult,
)
from hypotest.core.text import (
    capitalised,
    confidence,
    counted,
    listing,
    number,
    percent,
)
from hypotest.report.answer_text import figure

VERDICT_GUIDE: dict[Verdict, str] = {
    "rejected": (
        "The data contradicts the graph, whatever its hidden nodes and mechanisms are, within any "
        "form that it states for them. A true "
        "graph is rejected with probability at most alpha, if the rows or their clusters are "
        "independent draws, or their time is declared. That is proven for exact claims, and "
        "measured by simulation for approximate ones. "
        "A single wrong or missing edge is enough; the rest of the graph may be right."
    ),
    "plausible": (
        "These tests found no conflict, and the rows leave little room for a dependence that the "
        "graph rules out. That does not show that the graph is true, or that any of its edges "
        "exists: other graphs fit the same data. One marked untestable rules out nothing that the "
        "tests look for."
    ),
    "undecided": (
        "The data cannot say: there are too few rows, a claim went untested, no model of the graph "
        "was found that fits, or a claim fails in "
        "a way that binning, capped values, missing cells, dependent rows or leftover "
        "confounding could explain. The graph has neither passed nor been rejected."
    ),
}
CHECK_WORDS: dict[CheckVerdict, str] = {
    "rejected": "rejected",
    "undecided": "undecided",
    "plausible": "plausible",
    "silent": "does not apply",
}
SILENT_GUIDE = "A test applies only to graphs that rule out something that it looks for."
MEASURE_GUIDE = (
    "I_c measures, in bits, how much information the variables share. It is 0 or negative unless "
    "some cause reaches more than c of them. Each graph sets a bound on it, and data clearly over "
    "that bound rejects the graph."
)
SHORT_MEASURE_GUIDE = "I_c is in bits. Data clearly over a graph's bound rejects the graph."
_FAIL_ON = "--fail-on rejected"


def promise(spec: SpecResult) -> str:
    alpha = percent(spec.settings.alpha) if spec.settings else "alpha"
    chance = f"a true graph has at most a {alpha} chance of being rejected{_looks(spec)}"
    exact = [claim.exact for h in spec.hypotheses for claim in h.claims]
    if False not in exact:
        approximate = " Over reruns that is approximate." * bool(
            spec.settings and spec.settings.monitor
        )
        return f"If {_premises(spec)}, {chance}.{approximate}"
    if spec.settings and spec.settings.time:
        proof = (
            ". That has no proof for data over time, so claims are marked approximate: it held for "
            "them in simulations"
        )
    elif spec.data and (spec.data.sampling.weight or spec.data.sampling.cluster) and not any(exact):
        proof = (
            ". That has no proof with weights or clusters, so claims are marked approximate: it "
            "held for them in simulations"
        )
    else:
        proof = (
            ". That is proven for exact claims. Those marked approximate, such as claims on "
            "continuous variables or on factors, have no such proof: for them it held in "
            "simulations"
        )
    return (
        f"If {_premises(spec)}, {chance}{proof}. Approximate claims can wrongly fail where several "
        "confounders act together in a way too intricate to learn from the rows."
    )


def short_promise(spec: SpecResult) -> str:
    alpha = percent(spec.settings.alpha) if spec.settings else "alpha"
    text = f"If {_premises(spec)}, a true graph has at most a {alpha} chance of being rejected"
    text += _looks(spec)
    if any(claim.exact is False for h in spec.hypotheses for claim in h.claims):
        text += "; for approximate claims, that rests on simulations"
    short = " A search stopped short." if short_searches(spec) else ""
    return f"{text}.{short} --verbose says more."


def coverage(spec: SpecResult) -> str:
    """For a format that has no room for the promise."""
    alpha = percent(spec.settings.alpha) if spec.settings else "alpha"
    return f"The {alpha} limit on rejecting a true graph holds{_looks(spec)}."


def _looks(spec: SpecResult) -> str:
    if spec.settings and spec.settings.monitor:
        return " over all reruns together, as long as rows are only added"
    return " in this one look at the data"


def _premises(spec: SpecResult) -> str:
    sampling = spec.data.sampling if spec.data else Sampling()
    premises = [f"the {'clusters' if sampling.cluster else 'rows'} are independent draws"]
    if sampling.time and not sampling.cluster:
        premises = ["the same graph holds at every step"]
        premises += ["the units are independent"] * bool(sampling.unit)
    if sampling.weight:
        premises.append("the weights undo the sampling")
    if spec.data and spec.data.dropped and spec.settings and spec.settings.missing == "drop":
        premises.append("the gaps are unrelated to the variables")
    return listing(premises)


def verdict(hypothesis: HypothesisResult) -> str:
    return str(hypothesis.verdict) + ("" if hypothesis.testable else " (untestable)")


def remarks(hypothesis: HypothesisResult) -> str:
    """What stands beside a verdict, such as 'untestable; as expected'."""
    untestable = None if hypothesis.testable else "untestable"
    fails = "a claim fails" if has_excused_failure(hypothesis) else None
    return "; ".join(filter(None, (untestable, fails, expectation(hypothesis))))


def has_excused_failure(hypothesis: HypothesisResult) -> bool:
    return hypothesis.verdict == "undecided" and hypothesis.has_failure


def expectation(hypothesis: HypothesisResult) -> str | None:
    if hypothesis.ok:
        return "as expected" if hypothesis.expect or hypothesis.expect_effect else None
    unmet = []
    if not hypothesis.has_expected_verdict:
        unmet.append(f"expected {hypothesis.expect}" if hypothesis.expect else f"fails {_FAIL_ON}")
    if not hypothesis.shows_expected_effect:
        unmet.append(f"expected a {hypothesis.expect_effect} effect")
    return "; ".join(unmet)


def broken_claim(hypothesis: HypothesisResult) -> str:
    unmet = []
    if not hypothesis.has_expected_verdict:
        wanted = hypothesis.expect or f"not-rejected ({_FAIL_ON})"
        unmet.append(f"expected {wanted}, but it is {verdict(hypothesis)}")
    if not hypothesis.shows_expected_effect:
        answer, why = hypothesis.answer, "there is no estimate"
        if answer and answer.estimate:
            why = "it is challenged" if answer.challenged else f"it is {figure(answer.estimate)}"
        unmet.append(f"expected a {hypothesis.expect_effect} effect, but {why}")
    return f"{hypothesis.name}: {'; '.join(unmet)}."


def rejected_by(hypothesis: HypothesisResult) -> str | None:
    tests = list(dict.fromkeys(r.claim.method.title for r in hypothesis.results if r.rejects))
    return f"Rejected by {listing(tests)}." if tests else None


def summary(spec: SpecResult) -> str:
    rejected = [
        hypothesis.name for hypothesis in spec.hypotheses if hypothesis.verdict == "rejected"
    ]
    names = f" The data rules out {listing(rejected, 4)}." if rejected else ""
    return totals(spec.hypotheses) + names


def repair_hint(spec: SpecResult) -> str | None:
    if all(h.verdict != "rejected" or h.repair or h.expect == "rejected" for h in spec.hypotheses):
        return None
    return "Next, `hypotest repair` looks for the fewest edits that mend the graph."


def check_title(check: Check) -> str:
    title = capitalised(check.method.title)
    return f"{title} at c = {check.c:g}" if check.c else title


def explanation(hypothesis: HypothesisResult) -> list[str]:
    """The reason; then, for a rejection, what would answer it and which tests found it."""
    advice = hypothesis.lead.advice if hypothesis.lead else None
    return [line for line in (hypothesis.reason, advice, rejected_by(hypothesis)) if line]


def findings(spec: SpecResult, *, in_full: bool = False) -> list[str]:
    """What holds across the hypotheses. A related pair, or none, says little of ancestors."""
    found, shared = spec.shared_ancestor, []
    if found and (in_full or (found.evidence and len(found.evidence.wording.culprits) > 2)):
        shared.append(found.reason)
    verdicts = {hypothesis.name: hypothesis.verdict for hypothesis in spec.hypotheses}
    alike = [
        twins(names, verdicts_differ=len({verdicts[name] for name in names}) > 1)
        for names in spec.indistinguishable
    ]
    return [*shared, *alike, *spec.notes]


def twins(names: Sequence[str], *, verdicts_differ: bool = False) -> str:
    if not verdicts_differ:
        return (
            f"These tests can never tell {listing(names, most=12)} apart: on these variables they "
            "imply the same independences and inequalities."
        )
    return (
        f"On these variables, {listing(names, most=12)} imply the same independences "
        "and inequalities, so evidence against one is evidence against "
        f"{'both' if len(names) == 2 else 'all'}."
    )


def short_searches(spec: SpecResult) -> list[str]:
    partial = {
        check.method: check.covered
        for hypothesis in spec.hypotheses
        for check in hypothesis.checks
        if not check.complete and check.covered and check.cause not in ("no-variation", "no-power")
    }
    covered = "; ".join(f"{each.title} covered {what}" for each, what in partial.items())
    return [f"Where a search stopped short, {covered}."] if partial else []


def estimate_line(estimate: Estimate, alpha: float, group: Sequence[str] = ()) -> str:
    interval = f"{confidence(alpha)} interval {estimate.low:z.3f} to {estimate.high:z.3f}"
    which = f" of {listing(group, len(group))}" if group else ""
    return f"I_{estimate.c:g}{which} = {estimate.estimate:z.3f} bits ({interval})"


def has_information(spec: SpecResult) -> bool:
    return bool(spec.estimates) or any(each.subtable for each in spec.hypotheses)


def sparse_table(spec: SpecResult) -> list[str]:
    """An unreliable estimate gets one line and no plot."""
    lines = []
    if spec.estimates and not (found := spec.estimates[0]).reliable:
        which = "both" if len(spec.observed) == 2 else f"all {len(spec.observed)}"
        lines.append(
            f"On {which} variables, I_{found.c:g} is roughly {found.estimate:z.2f} bits; "
            "unreliable: too few independent rows for so many combinations of values."
        )
    if any(each.subtable for each in spec.hypotheses):
        lines.append(
            "The bounds also hold for any group of the variables. A graph's group is one that the "
            "rows can fill, chosen to tell against it if any can."
        )
    return lines


def bound_gap(bound: Bound) -> str | None:
    """Why a graph has several bounds at this c."""
    if bound.is_single or bound.printed is None or bound.attained is None:
        return None
    return (
        f"the paper's formula gives {number(bound.printed)}, the graph is known to reach "
        f"{number(bound.attained)}, and it is proven not to exceed {number(bound.proven)}. Only "
        "that last bound rejects."
    )


def separation(found: Separation) -> str:
    return (
        f"I_{found.c:g} over {number(found.above)} and up to {number(found.up_to)} bits "
        f"rejects {found.rejects}. It is within the bound of {found.spares}, which other tests "
        "may still reject."
    )


def totals(hypotheses: Sequence[HypothesisResult]) -> str:
    verdicts = [hypothesis.verdict for hypothesis in hypotheses]
    untestable = [hypothesis.verdict for hypothesis in hypotheses if not hypothesis.testable]
    found = [
        f"{n} {kind}" + (f" ({untestable.count(kind)} untestable)" if kind in untestable else "")
        for kind in VERDICT_GUIDE
        if (n := verdicts.count(kind))
    ]
    return ", ".join(found) + "." * bool(found)


def outcome(run: Run) -> str:
    """The last line of a report."""
    hypotheses = [hypothesis for spec in run.specs for hypothesis in spec.hypotheses]
    parts = [totals(hypotheses)] if hypotheses else []
    expected = sum(bool(each.expect or each.expect_effect) for each in hypotheses)
    if failed := sum(bool(spec.errors) for spec in run.specs):
        parts.append(f"{counted(failed, 'spec')} could not run.")
    if broken := sum(not hypothesis.ok for hypothesis in hypotheses):
        parts.append(f"{counted(broken, 'expectation')} not met.")
    elif expected:
        parts.append(f"{expected} of {counted(expected, 'expectation')} met.")
    elif not failed and not any(hypothesis.repair for hypothesis in hypotheses):
        parts.append("Nothing was expected (no `expect:`).")
    return " ".join(parts)


def error_lines(spec: SpecResult) -> list[str]:
    return [f"{shareable_file(e.file)}:{e.line}:{e.column}: {e.message}" for e in spec.errors]
