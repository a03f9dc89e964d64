"""GitHub Actions annotations, on the line of a mistake, an unmet `expect` or an excused failure."""

import os
from pathlib import Path
from typing import NamedTuple

from hypotest.core.paths import shareable, without_partition_values
from hypotest.core.results import Run
from hypotest.core.text import printable, without_ci_commands
from hypotest.report import answer_text, sentences

# GitHub shows no more error annotations for a step.
_MOST_SHOWN = 10


class _Annotation(NamedTuple):
    file: str
    line: int
    column: int
    title: str
    message: str
    kind: str = "error"


def render_github(run: Run) -> str:
    found, warnings = [], []
    for spec in run.specs:
        found += [_Annotation(e.file, e.line, e.column, "hypotest", e.message) for e in spec.errors]
        for h in spec.hypotheses:
            if not h.ok:
                message = " ".join([sentences.broken_claim(h), *sentences.explanation(h)])
                message += f" {sentences.coverage(spec)}" * (h.verdict == "rejected")
                title = f"{h.name} is {sentences.verdict(h)}"
                found.append(_Annotation(spec.file or spec.path, h.line, h.column, title, message))
            elif sentences.has_excused_failure(h):
                title, message = f"A claim of {h.name} fails", " ".join(sentences.explanation(h))
                place = spec.file or spec.path, h.line, h.column
                warnings.append(_Annotation(*place, title, message, "warning"))
            if h.answer:
                place, text = (
                    (spec.file or spec.path, h.line, h.column),
                    answer_text.lines(h, spec, in_full=False),
                )
                kind = "warning" if h.answer.challenged and h.expect != "rejected" else "notice"
                warnings.append(
                    _Annotation(*place, f"The answer of {h.name}", " ".join(text), kind)
                )
    lines = list(map(_command, found))
    if len(lines) > _MOST_SHOWN:
        more = f"{len(lines) - _MOST_SHOWN + 1} more failures follow in this step's log."
        lines[_MOST_SHOWN - 1 :] = [
            f"::error title=hypotest::{more}",
            *map(_logged, found[_MOST_SHOWN - 1 :]),
        ]
    return "\n".join([*lines, *map(_command, warnings), sentences.outcome(run)]) + "\n"


def _command(each: _Annotation) -> str:
    place = f"file={_property(_from_repository(each.file))},line={each.line},col={each.column}"
    return f"::{each.kind} {place},title={_property(each.title)}::{_data(each.message)}"


def _logged(each: _Annotation) -> str:
    place = f"{_from_repository(each.file)}:{each.line}:{each.column}"
    return without_ci_commands(printable(f"{place}: {each.message}"))


def _from_repository(file: str) -> str:
    """GitHub starts a path from the repository, whatever the working folder is."""
    here, path = Path.cwd(), Path(os.path.abspath(file))  # noqa: PTH100 (keeps links as named)
    workspace = [Path(named).resolve()] if (named := os.environ.get("GITHUB_WORKSPACE")) else []
    roots = [folder for folder in (here, *here.parents) if (folder / ".git").exists()]
    root = next((root for root in (*roots[:1], *workspace) if path.is_relative_to(root)), None)
    return without_partition_values(path.relative_to(root).as_posix() if root else shareable(file))


def _data(text: str) -> str:
    return without_ci_commands(printable(text)).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
