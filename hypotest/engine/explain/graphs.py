"""A graph's verdict in words."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hypotest.core import limits
from hypotest.core.claim_results import ClaimResult, Wording, listed
from hypotest.core.fit import Fit
from hypotest.core.progress import Progress, reported
from hypotest.core.text import against_limit, counted, listing, sample_size
from hypotest.engine.explain.claims import explain_claim
from hypotest.engine.findings import Found
from hypotest.engine.plan import chosen_methods
from hypotest.engine.verdict import Ruling
from hypotest.methods.rows import Sample
from hypotest.methods.wording import never_varies

_NOTHING_SHOWN = "so I_c and the inequalities could show nothing about them"


class Explained(NamedTuple):
    results: tuple[ClaimResult, ...]
    lead: ClaimResult | None
    reason: str


def explain_graph(ruling: Ruling, found: Found, sample: Sample, progress: Progress) -> Explained:
    def worded(result: ClaimResult) -> ClaimResult:
        if ruling.fit and result.cause == "no-fit":
            return replace(result, wording=_no_model(ruling.fit, sample))
        return explain_claim(result, found[result.claim], sample)

    results = tuple(map(worded, reported(ruling.results, "Wording the results", progress)))
    if ruling.lead:
        lead = results[ruling.results.index(ruling.lead)]
        return Explained(results, lead, lead.reason)
    return Explained(results, None, _reason(ruling, results, sample))


def _reason(ruling: Ruling, results: Sequence[ClaimResult], sample: Sample) -> str:
    names = listing(ruling.names)
    match ruling.ground:
        case "no-claims":
            return (
                "This graph is untestable here: it rules out nothing that these tests look for, so "
                "no data on these variables could make them reject it."
            )
        case "no-table":
            return "No independence of this graph was tested, and the other tests could not run."
        case "none-decides":
            return (
                "This graph is untestable here: with `negligible` set only claims with an effect "
                f"size decide, and it implies none.{_overruled(results, sample)}"
            )
        case "constant":
            return never_varies(ruling.names)
        case "one-bin":
            return (
                f"All values of {names} fall in one bin, {_NOTHING_SHOWN}. Move the `cut`, or "
                "remove it."
            )
        case "pooled":
            return (
                "This graph implies no independence, and I_c and the inequalities cannot tell "
                f"apart the levels of {names}. Group them into {limits.LEVELS} at most to test it."
            )
        case "alike-when-complete":
            return f"In the complete rows all values of {names} are alike, {_NOTHING_SHOWN}."
        case "no-power":
            return f"No test could have rejected this graph on only {_size(sample)}; it needs more."
    sentences = [_established([result for result in results if result.decides], sample)]
    if ruling.fit:
        sentences.append(
            f"A model of it, with {_states(ruling.fit)}, fits the table within sampling error."
        )
    sentences.append("That does not show that the graph is true.")
    return " ".join(sentences) + _overruled(results, sample)


def _size(sample: Sample) -> str:
    design = sample.design
    rows = counted(sample.counts.rows, "complete row" if sample.dataset.incomplete_rows else "row")
    clusters = None if design.clusters is None else design.sampling.clusters or design.units
    return sample_size(rows, clusters, is_weighted=design.weights is not None)


def _overruled(results: Sequence[ClaimResult], sample: Sample) -> str:
    failed = {r.claim.method for r in results if r.verdict == "rejected" and not r.decides}
    if not (titles := [each.title for each in chosen_methods(sample.settings) if each in failed]):
        return ""
    return f" With `negligible` set, its failure of {listing(titles)} does not count."


def _established(deciding: Sequence[ClaimResult], sample: Sample) -> str:
    sentences = [f"{_how_many_hold([result.verdict for result in listed(deciding)])}."]
    if sized := [result for result in deciding if result.largest_effect is not None]:
        sentences.append(_what_is_left(sized))
    elif near := [r for r in deciding if r.of_limit is not None and r.verdict == "plausible"]:
        nearest = max(near, key=lambda result: result.of_limit or 0)
        sentences.append(
            f"The data comes nearest to breaking {nearest.claim.method.title}: it is "
            f"{against_limit(nearest.of_limit or 0)}."
        )
    if caveats := [result.wording.caveat for result in deciding if result.wording.caveat]:
        sentences.append(caveats[0])
        if caveats[1:]:
            sentences.append(f"Rare values weaken {counted(len(caveats) - 1, 'more claim')} too.")
    if related := sum(result.is_significant for result in deciding):
        sentences.append(
            f"In {counted(related, 'claim')} a dependence was found, but not one clearly over "
            f"the negligible r = {sample.settings.negligible:g}."
        )
    return " ".join(sentences)


def _what_is_left(sized: Sequence[ClaimResult]) -> str:
    loosest = max(sized, key=lambda result: result.largest_effect or 0)
    text = (
        "Any dependence left, of the kinds tested, is weaker than a correlation of "
        f"{_rounded_up(loosest.largest_effect or 0)}"
    )
    if any(result.given for result in sized):
        text += ", on average over what is held fixed"
    kind = loosest.wording.loosest
    return f"{text}; that limit is for {kind}." if kind else f"{text}."


def _how_many_hold(verdicts: Sequence[str | None]) -> str:
    held, total = verdicts.count("plausible"), len(verdicts)
    if held == total:
        few = {1: "Its one claim holds", 2: "Both claims hold"}
        return few.get(total, f"All {total:,} claims hold")
    rest = {"untested": "went untested", "undecided": "would need more rows to show anything"}
    return (
        f"{held:,} of {total:,} claims {'holds' if held == 1 else 'hold'}, and the rest "
        + " or ".join(why for verdict, why in rest.items() if verdict in verdicts)
    )


def _rounded_up(r: float) -> str:
    digits = max(2, -math.floor(math.log10(max(r, 1e-12))))
    return f"{math.ceil(r * 10**digits) / 10**digits:.{digits}f}"


def _no_model(fit: Fit, sample: Sample) -> Wording:
    reason = (
        "No test rejects this graph, but no model of it was found that fits the table. The "
        f"closest, with {_states(fit)}, is {fit.bits:.3g} bits a row away, where sampling error "
        f"accounts for {fit.allowed_bits:.3g}. The search can miss a model, so that does not "
        "reject the graph."
    )
    if sample.dataset.incomplete_rows:
        reason += " Leaving out the incomplete rows could also explain it."
    advice = (
        "More rows may let a test reject it. An added edge or shared cause may let a model fit."
    )
    return Wording(reason, advice, sample.counts.variables)


def _states(fit: Fit) -> str:
    counts = set(fit.states.values())
    which = "its hidden cause" if len(fit.states) == 1 else "each hidden cause"
    return f"{'up to ' if len(counts) > 1 else ''}{max(counts)} states for {which}"
