"""Report files: chosen by extension, written whole or not at all, and never over an input."""

import os
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path

from hypotest.cli.exits import unwinding_on_signals
from hypotest.cli.streams import report_mistakes
from hypotest.cli.targets import Target
from hypotest.core.errors import InputError, Mistake, Place
from hypotest.core.results import Run
from hypotest.data.globs import matching_files
from hypotest.report.formats import render
from hypotest.spec.inputs import named_patterns

_FORMAT_OF = {".json": "json", ".md": "markdown", ".html": "html", ".xml": "junit", ".csv": "csv"}


def checked_outputs(
    names: Sequence[str], targets: Sequence[Target], data: str | None
) -> list[Path]:
    """Run before any work, so that a slip costs nothing."""
    outputs, inputs = list(map(Path, names)), _inputs(targets, data) if names else ()
    existing = [path for path in inputs if os.path.exists(path)]  # noqa: PTH110 (never raises)
    mistakes = []
    for path in outputs:
        place = Place(str(path))
        if os.path.exists(path) and any(map(path.samefile, existing)):  # noqa: PTH110
            mistakes.append(place.mistake("this is an input of the run. Choose another --output."))
        elif path.suffix.lower() not in _FORMAT_OF:
            mistakes.append(
                place.mistake("--output needs a name in .json, .md, .html, .csv or .xml.")
            )
        elif os.path.isdir(path):  # noqa: PTH112
            mistakes.append(place.mistake("this is a folder. Give --output a file's name."))
    if mistakes:
        raise InputError(mistakes)
    return outputs


def _inputs(targets: Sequence[Target], data: str | None) -> Iterator[Path]:
    yield from matching_files(data, Path()) if data else ()
    for target in targets:
        yield target.path
        for pattern in named_patterns(target.path):
            yield from matching_files(pattern, target.path.parent)


def write_reports(outputs: Sequence[Path], run: Run) -> bool:
    """False if any could not be written. That does not stop the others."""
    mistakes: list[Mistake] = []
    for path in outputs:
        try:
            write_atomically(path, render(run, _FORMAT_OF[path.suffix.lower()]))
        except InputError as error:
            mistakes += error.mistakes
    report_mistakes(mistakes)
    return not mistakes


@unwinding_on_signals()
def write_atomically(path: Path, text: str) -> None:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".hypotest-{secrets.token_hex(8)}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            # A report that was private stays private.
            draft.touch(target.stat().st_mode if target.exists() else 0o666, exist_ok=False)
            draft.write_text(text, "utf-8", "backslashreplace", newline="\n")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = str(error.strerror).lower()
        raise Place(str(path)).error(f"cannot write this: {cause}. Choose another.") from None
