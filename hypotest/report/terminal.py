"""The terminal report of `check`: verdicts first, then the tests, then I_c against the bounds."""

from rich.console import Console
from rich.text import Text

from hypotest.core.results import HypothesisResult, Run, SpecResult
from hypotest.core.text import is_theorem, listing, p_value, title_of
from hypotest.report import claim_list, sentences
from hypotest.report.console import STYLES, heading, paragraph, plain, print_table, section
from hypotest.report.terminal_ancestors import print_ancestors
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
    for line in sentences.data_lines(spec.data) if spec.data else ():
        paragraph(console, line)
    if spec.hypotheses:
        _print_verdicts(console, spec, verbose)
    if findings := sentences.findings(spec):
        console.print()
        for line in findings:
            paragraph(console, line)
    if spec.hypotheses:
        _print_tests(console, spec, verbose)
        if verbose:
            _print_checks(console, spec)
    if spec.estimates:
        print_plots(console, spec, verbose)
    if spec.ancestors:
        print_ancestors(console, spec.ancestors, verbose)


def _print_verdicts(console: Console, spec: SpecResult, verbose: bool) -> None:
    with_rows = claim_list.rows_differ(spec)
    if verbose or len(spec.hypotheses) <= _MOST_IN_FULL:
        for hypothesis in spec.hypotheses:
            console.print()
            paragraph(console, _title([hypothesis]))
            _print_explanation(console, hypothesis)
            print_claims(console, hypothesis, _INDENT, verbose, with_rows)
        return
    # In brief, hypotheses with the same result share an entry, which shows one claim at most.
    groups: dict[object, list[HypothesisResult]] = {}
    for hypothesis in spec.hypotheses:
        key = (hypothesis.reason, sentences.remarks(hypothesis), claim_list.count(hypothesis))
        groups.setdefault(key, []).append(hypothesis)
    console.print()
    for group in groups.values():
        first = group[0]
        paragraph(console, _title(group) + plain(f"  {claim_list.count(first) or ''}"))
        if first.verdict == "rejected" and first.ok:
            print_rows(console, first.claims[:1], 2, with_rows)
        else:
            _print_explanation(console, first)
    paragraph(console, "Each entry shows one claim at most; --verbose lists all.", style="dim")


def _title(group: list[HypothesisResult]) -> Text:
    first, verdict = group[0], str(group[0].verdict)
    title = Text.assemble(
        (verdict.upper(), f"bold {STYLES[verdict]}"),
        " ",
        plain(", ".join(hypothesis.name for hypothesis in group), "bold"),
    )
    if remarks := sentences.remarks(first):
        title.append(f"  ({remarks})", "dim" if first.ok else "bold red")
    return title


def _print_explanation(console: Console, hypothesis: HypothesisResult) -> None:
    reason, *more = sentences.explanation(hypothesis)
    paragraph(console, reason, _INDENT)
    if more:
        paragraph(console, " ".join(more), _INDENT, "dim")


def _print_tests(console: Console, spec: SpecResult, verbose: bool) -> None:
    tests = spec.settings.tests if spec.settings else ()
    section(console, "Test by test")
    alike: dict[tuple[str, ...], list[str]] = {}
    for hypothesis in spec.hypotheses:
        alike.setdefault(tuple(map(hypothesis.verdict_of, tests)), []).append(hypothesis.name)
    used = [i for i, t in enumerate(tests) if is_theorem(t) or any(r[i] != "silent" for r in alike)]
    print_table(
        console,
        ["", *(title_of(tests[i]).replace("Theorem", "Thm") for i in used)],
        [
            [plain(_label(names, verbose)), *(Text(row[i], STYLES[row[i]]) for i in used)]
            for row, names in alike.items()
        ],
    )
    legend = "Silent: the graph implies nothing that the test could check"
    if unused := [title_of(test) for i, test in enumerate(tests) if i not in used]:
        legend += f", as throughout for {listing(unused)}"
    has_silent = unused or any("silent" in row for row in alike)
    notes = [f"{legend}."] * bool(has_silent) + [sentences.promise(spec)]
    if any(claim.effect for hypothesis in spec.hypotheses for claim in hypothesis.claims):
        notes.append(claim_list.GUIDE)
    paragraph(console, " ".join(notes + sentences.short_searches(spec)), 2, "dim")


def _label(names: list[str], verbose: bool) -> str:
    is_brief = len(names) > _MOST_NAMED and not verbose
    return f"{names[0]} +{len(names) - 1}" if is_brief else ", ".join(names)


def _print_checks(console: Console, spec: SpecResult) -> None:
    for hypothesis in spec.hypotheses:
        section(console, f"Checks of {hypothesis.name}")
        for check in hypothesis.checks:
            name = sentences.check_title(check)
            is_open = check.p is not None and check.verdict != "rejected"
            p = f" ({p_value(check.p or 1.0)})" if is_open else ""
            covered = f" Covered: {check.covered}." if check.covered else ""
            line = Text.assemble(f"{name}: ", (check.verdict, STYLES[check.verdict]), f"{p}. ")
            paragraph(console, line + plain(check.reason + covered), 2)
