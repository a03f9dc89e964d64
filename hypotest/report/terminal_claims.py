"""Lists of claims in the terminal: with their verdicts for `check`, and without for `claims`."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from hypotest.core.claim_results import ClaimResult
from hypotest.core.results import HypothesisResult, SpecResult
from hypotest.core.text import counted
from hypotest.report import claim_list, data_text
from hypotest.report.console import STYLES, heading, paragraph, plain, section
from hypotest.report.terminal_answer import print_answer

_WORST_FEW = 3
_VERDICT_WIDTH = len("undecided ")


def print_claims(
    console: Console,
    hypothesis: HypothesisResult,
    indent: int,
    verbose: bool,
    spec: SpecResult,
    *,
    has_more: bool = True,
) -> None:
    """It `has_more` if the command takes --verbose."""
    if (count := claim_list.count(hypothesis)) is None:
        return
    failing = claim_list.not_holding(hypothesis)
    shown = claim_list.in_order(hypothesis) if verbose else failing[:_WORST_FEW]
    if len(shown) == len(hypothesis.claims) or not has_more:
        paragraph(console, f"{count}.", indent)
    else:
        worst = f" The worst {len(shown)} follow;" if len(shown) > 1 else " The worst follows;"
        more = (
            f"{worst if shown else ''} --verbose lists {'all' if hypothesis.claims[1:] else 'it'}."
        )
        paragraph(console, Text.assemble(f"{count}.", (more, "dim")), indent)
    print_rows(console, shown, indent + 2, spec)


def print_rows(
    console: Console, claims: Sequence[ClaimResult], indent: int, spec: SpecResult
) -> None:
    for row in (claim_list.row(claim, spec) for claim in claims):
        label = Text(row.verdict.ljust(_VERDICT_WIDTH), STYLES[row.style])
        paragraph(
            console, plain(f"{row.statement}: ") + plain(row.result, "dim"), indent, label=label
        )


def print_implied(console: Console, spec: SpecResult) -> None:
    heading(console, spec)
    paragraph(
        console,
        "What each graph implies, before any data. Variables count as binary unless the spec "
        "gives `levels` or `cut`.",
    )
    for line in data_text.lag_lines(spec):
        paragraph(console, line)
    for hypothesis in spec.hypotheses:
        section(console, f"{hypothesis.name}: {counted(len(hypothesis.claims), 'claim')}")
        print_answer(console, hypothesis, spec, 2, in_full=True)
        if not hypothesis.claims:
            paragraph(
                console, "It is untestable: it rules out nothing that these tests look for.", 2
            )
        for claim in hypothesis.claims:
            bears = " It bears on the question." * bool(claim.bears_on_question)
            paragraph(console, f"{claim.statement}.{bears}", 2, label=Text("- "))
