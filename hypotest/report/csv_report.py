"""A row for each claim and each answer, for a spreadsheet or a paper's table."""

import csv
import io
from collections.abc import Iterator

from hypotest.core.claim_results import ClaimResult
from hypotest.core.results import HypothesisResult, Run, SpecResult
from hypotest.core.text import printable
from hypotest.report import answer_text

_COLUMNS = (
    *("spec", "hypothesis", "test", "variables", "given", "statement", "verdict", "cause"),
    *("p", "exact", "rows", "r", "low", "high", "measure", "pattern", "decides", "p_unadjusted"),
    *("bears_on_question", "estimate", "graph"),
)


def render_csv(run: Run) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_COLUMNS, *(map(_cell, row) for row in _rows(run))])
    return text.getvalue()


def _rows(run: Run) -> Iterator[list[object]]:
    for spec in run.specs:
        for hypothesis in spec.hypotheses:
            graphs = {"as drawn": hypothesis}
            if hypothesis.repair and hypothesis.repair.edits:
                graphs["edited"] = hypothesis.repair.result
            for graph, each in graphs.items():
                for cells in (*map(_claim, each.claims), *_answer(each, spec)):
                    cells |= {"spec": spec.path, "hypothesis": each.name, "graph": graph}
                    yield [cells.get(column) for column in _COLUMNS]


def _claim(claim: ClaimResult) -> dict[str, object]:
    cells = {key: getattr(claim, key, getattr(claim.effect, key, None)) for key in _COLUMNS}
    return cells | {"variables": ", ".join(claim.variables), "given": ", ".join(claim.given)}


def _answer(hypothesis: HypothesisResult, spec: SpecResult) -> Iterator[dict[str, object]]:
    if answer := hypothesis.answer:
        found = answer.estimate
        yield {
            "test": "question",
            "variables": f"{answer.question.exposure}, {answer.question.outcome}",
            "given": ", ".join(answer.adjust),
            "statement": answer_text.headline(answer, spec),
            "verdict": answer_text.status(answer),
            "estimate": found and found.value,
            **{key: getattr(found, key, None) for key in ("low", "high", "rows")},
        }


def _cell(value: object) -> object:
    """A spreadsheet would run a text that starts like a formula, unless an apostrophe leads."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)
