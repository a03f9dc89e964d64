"""A row for each claim, for a spreadsheet or a paper's table."""

import csv
import io
from collections.abc import Iterator

from hypotest.core.results import Run
from hypotest.core.text import printable

_COLUMNS = (
    *("spec", "hypothesis", "test", "variables", "given", "statement", "verdict", "cause"),
    *("p", "exact", "rows", "r", "low", "high", "measure", "pattern", "decides", "p_unadjusted"),
)


def render_csv(run: Run) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_COLUMNS, *(map(_cell, row) for row in _rows(run))])
    return text.getvalue()


def _rows(run: Run) -> Iterator[list[object]]:
    for spec in run.specs:
        for hypothesis in spec.hypotheses:
            for claim in hypothesis.claims:
                names = (", ".join(each) for each in (claim.variables, claim.given))
                yield [
                    *(spec.path, hypothesis.name, claim.test, *names, claim.statement),
                    *(claim.verdict, claim.cause, claim.p, claim.exact, claim.rows),
                    *(getattr(claim.effect, key, None) for key in ("r", "low", "high", "measure")),
                    *(claim.pattern, claim.decides, claim.p_unadjusted),
                ]


def _cell(value: object) -> object:
    """A spreadsheet would run a text that starts like a formula, unless an apostrophe leads."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)
