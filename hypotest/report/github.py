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
        for hypothesis in spec.hypotheses:
            if not hypothesis.ok:
                message = " ".join(
                    [sentences.broken_claim(hypothesis), *sentences.explanation(hypothesis)]
                )
                title = f"{hypothesis.name} is {sentences.verdict(hypothesis)}"
                lines.append(_error(spec.path, hypothesis.line, hypothesis.column, title, message))
    return "\n".join([*lines, sentences.outcome(run)]) + "\n"


def _error(file: str, line: int, column: int, title: str, message: str) -> str:
    place = f"file={_property(file)},line={line},col={column}"
    return f"::error {place},title={_property(title)}::{_data(message)}"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
