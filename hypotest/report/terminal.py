"""The terminal report of `check`: verdicts first, then the tests, then I_c against the bounds."""

from rich.console import Console
from rich.text import Text

from hypotest.core.results import HypothesisResult, Run, SpecResult
from hypotest.core.text import p_value
from hypotest.report import claim_list, data_text, sentences
from hypotest.report.console import (
    STYLES,
    heading,
    paragraph,
    plain,
    print_table,
    section,
    verdict_title,
)
from hypotest.report.terminal_ancestors import print_ancestors
from hypotest.report.terminal_answer import print_answer, print_rivals
from hypotest.report.terminal_claims import print_claims, print_rows
from hypotest.report.terminal_plot import print_plots

_MOST_IN_FULL, _MOST_NAMED = 6, 3
_INDENT = 4


def print_run(console: Console, run: Run, *, verbose: bool = False) -> None:
    for spec in run.specs:
        if not spec.errors:
            _print_spec(console, spec, verbose)
            console.print()
    for spec in run.specs:
        for hypothesis in spec.hypotheses:
            if not hypothesis.ok:
                place = f"{spec.path}:{hypothesis.line}:{hypothesis.column}"
                paragraph(console, f"{place}: {sentences.broken_claim(hypothesis)}", style="red")
    paragraph(console, sentences.outcome(run), style="bold" if run.ok else "bold red")


def _print_spec(console: Console, spec: SpecResult, verbose: bool) -> None:
    heading(console, spec)
    for line in data_text.data_lines(spec, in_full=verbose):
        paragraph(console, line)
    if spec.hypotheses:
        _print_verdicts(console, spec, verbose)
        print_rivals(console, spec)
    if hint := sentences.repair_hint(spec):
        console.print()
        paragraph(console, hint, style="bold")
    if findings := sentences.findings(spec, in_full=verbose):
        console.print()
        for line in findings:
            paragraph(console, line)
    if spec.hypotheses:
        _print_tests(console, spec, verbose)
        if verbose:
            _print_checks(console, spec)
    if sentences.has_information(spec):
        print_plots(console, spec, verbose)
    if spec.ancestors:
        print_ancestors(console, spec.ancestors, spec.knowledge, verbose)


def _print_verdicts(console: Console, spec: SpecResult, verbose: bool) -> None:
    if verbose or len(spec.hypotheses) <= _MOST_IN_FULL:
        for hypothesis in spec.hypotheses:
            console.print()
            paragraph(console, verdict_title([hypothesis]))
            print_answer(console, hypothesis, spec, _INDENT, in_full=verbose)
            _print_explanation(console, hypothesis)
            print_claims(console, hypothesis, _INDENT, verbose, spec)
        return
    # In brief, hypotheses with the same result share an entry, which shows one claim at most.
    groups: dict[object, list[HypothesisResult]] = {}
    for hypothesis in spec.hypotheses:
        key = (hypothesis.reason, sentences.remarks(hypothesis), claim_list.count(hypothesis))
        groups.setdefault(key, []).append(hypothesis)
    console.print()
    for group in groups.values():
        first = group[0]
        paragraph(console, verdict_title(group) + plain(f"  {claim_list.count(first) or ''}"))
        if first.verdict == "rejected" and first.ok:
            print_rows(console, first.claims[:1], 2, spec)
        else:
            _print_explanation(console, first)
    paragraph(console, "Each entry shows one claim at most; --verbose lists all.", style="dim")


def _print_explanation(console: Console, hypothesis: HypothesisResult) -> None:
    reason, *more = sentences.explanation(hypothesis)
    paragraph(console, reason, _INDENT)
    if more:
        paragraph(console, " ".join(more), _INDENT, "dim")


def _print_tests(console: Console, spec: SpecResult, verbose: bool) -> None:
    section(console, "Test by test")
    rows = [[plain(each.label), _results(spec, each.name, verbose)] for each in spec.methods]
    print_table(console, ["", ""], rows, wraps=1)
    if verbose:
        notes = [sentences.promise(spec), sentences.SILENT_GUIDE, *sentences.short_searches(spec)]
        if any(claim.effect for hypothesis in spec.hypotheses for claim in hypothesis.claims):
            notes.append(claim_list.GUIDE)
    else:
        notes = [sentences.short_promise(spec)]
    console.print()
    paragraph(console, " ".join(notes), 2, "dim")


def _results(spec: SpecResult, test: str, verbose: bool) -> Text:
    """Such as 'rejected: b; plausible: a', among the graphs that it applies to."""
    parts, is_named = [], len(spec.hypotheses) > 1
    most_named = _MOST_NAMED if len(spec.hypotheses) <= _MOST_IN_FULL else 0
    for verdict in sentences.VERDICT_GUIDE:
        if names := [h.name for h in spec.hypotheses if h.verdict_of(test) == verdict]:
            word = (verdict, STYLES[verdict])
            if len(names) > most_named and not verbose:
                parts.append(Text.assemble(f"{len(names):,} ", word))
            else:
                parts.append(Text.assemble(word, plain(f": {', '.join(names)}" * is_named)))
    return Text("; ").join(parts) or Text(sentences.CHECK_WORDS["silent"], STYLES["silent"])


def _print_checks(console: Console, spec: SpecResult) -> None:
    for hypothesis in spec.hypotheses:
        section(console, f"Checks of {hypothesis.name}")
        for check in hypothesis.checks:
            name = sentences.check_title(check)
            is_open = check.p is not None and check.verdict != "rejected"
            p = f" ({p_value(check.p)})" if is_open else ""
            covered = f" Covered: {check.covered}." if check.covered else ""
            line = Text.assemble(
                f"{name}: ", (sentences.CHECK_WORDS[check.verdict], STYLES[check.verdict]), f"{p}. "
            )
            paragraph(console, line + plain(check.reason + covered), 2)
