"""The answer to the question, in the terminal."""

from rich.console import Console

from hypotest.core.results import HypothesisResult, SpecResult
from hypotest.report import answer_text
from hypotest.report.console import paragraph, plain, print_table, section


def print_answer(
    console: Console, hypothesis: HypothesisResult, spec: SpecResult, indent: int, *, in_full: bool
) -> None:
    if lines := answer_text.lines(hypothesis, spec, in_full=in_full):
        paragraph(console, lines[0], indent, "bold")
        for line in lines[1:]:
            paragraph(console, line, indent)
        console.print()


def print_rivals(console: Console, spec: SpecResult) -> None:
    for question, answers in answer_text.rivals(spec).items():
        section(console, f"{answer_text.title(question)}, graph by graph")
        rows = [list(map(plain, answer_text.row(*each))) for each in answers]
        print_table(console, [""] * 4, rows, wraps=1)
