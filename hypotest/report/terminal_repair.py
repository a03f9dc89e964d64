"""The terminal report of `repair`."""

from rich.console import Console
from rich.text import Text

from hypotest.core.results import HypothesisResult, Repair, SpecResult
from hypotest.report import data_text, repair_text, sentences
from hypotest.report.console import heading, paragraph, plain, verdict_title
from hypotest.report.terminal_answer import print_answer
from hypotest.report.terminal_claims import print_claims

_INDENT = 4


def print_repairs(console: Console, spec: SpecResult) -> None:
    heading(console, spec)
    for line in data_text.data_lines(spec, in_full=False):
        paragraph(console, line)
    for hypothesis in spec.hypotheses:
        if hypothesis.repair:
            console.print()
            _print_repair(console, hypothesis, hypothesis.repair, spec)


def _print_repair(
    console: Console, hypothesis: HypothesisResult, repair: Repair, spec: SpecResult
) -> None:
    paragraph(console, verdict_title([hypothesis]))
    print_answer(console, hypothesis, spec, _INDENT, in_full=False)
    is_rejected = hypothesis.verdict == "rejected"
    for line in [hypothesis.reason] if is_rejected else sentences.explanation(hypothesis):
        paragraph(console, line, _INDENT)
    paragraph(console, repair_text.headline(hypothesis, repair), _INDENT, "bold")
    if repair.edits:
        console.print()
    for number, each in enumerate(repair.edits, 1):
        label = Text(f"{number}. ".rjust(_INDENT))
        paragraph(console, repair_text.title(each, repair), _INDENT, "bold", label)
        for line in repair_text.details(each):
            paragraph(console, line, 2 * _INDENT)
    for line in repair_text.conclusions(repair):
        console.print()
        paragraph(console, line, _INDENT)
    if repair.edits:
        console.print()
        paragraph(console, "In the edited graph:", _INDENT)
        print_answer(console, repair.result, spec, _INDENT + 2, in_full=False)
        print_claims(console, repair.result, _INDENT + 2, False, spec, has_more=False)
        console.print()
        paragraph(console, "Paste this over the hypothesis' `dag` or `dag_file`:", _INDENT)
        console.print()
        # Never wrapped, so that it can be copied.
        for line in ["dag: |", *(f"  {line}" for line in repair_text.dag_lines(repair))]:
            console.print(plain(" " * _INDENT + line), soft_wrap=True)
