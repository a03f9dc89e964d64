"""GitHub Actions annotations, each on the line of an unmet `expect` or of a mistake."""

from hypotest.core.paths import shareable
from hypotest.core.results import Run
from hypotest.core.text import printable
from hypotest.report import sentences


def render_github(run: Run) -> str:
    lines = []
    for spec in run.specs:
        lines += [
            _error(shareable(error.file), error.line, error.column, "hypotest", error.message)
            for error in spec.errors
        ]
        for claim in spec.hypotheses:
            if not claim.ok:
                message = " ".join([sentences.broken_claim(claim), *sentences.explanation(claim)])
                title = f"{claim.name} is {claim.verdict}"
                lines.append(_error(spec.path, claim.line, claim.column, title, message))
    return "\n".join([*lines, sentences.outcome(run)]) + "\n"


def _error(file: str, line: int, column: int, title: str, message: str) -> str:
    place = f"file={_property(file)},line={line},col={column}"
    return f"::error {place},title={_property(title)}::{_data(message)}"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
