"""Report files: chosen by extension, written whole or not at all, and never over an input."""

import os
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path

from hypotest.cli.exits import unwinding_on_signals
from hypotest.core.errors import InputError, Place

FORMAT_OF = {".json": "json", ".md": "markdown", ".html": "html", ".xml": "junit"}


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path]) -> None:
    """Run before any work, so that a slip costs nothing."""
    existing = [path for path in inputs if os.path.exists(path)]  # noqa: PTH110 (never raises)
    mistakes = []
    for path in outputs:
        place = Place(str(path))
        if os.path.exists(path) and any(map(path.samefile, existing)):  # noqa: PTH110
            mistakes.append(place.mistake("this is an input of the run. Choose another --output."))
        elif path.suffix.lower() not in FORMAT_OF:
            mistakes.append(place.mistake("--output needs a name in .json, .md, .html or .xml."))
        elif os.path.isdir(path):  # noqa: PTH112
            mistakes.append(place.mistake("this is a folder. Give --output a file's name."))
    if mistakes:
        raise InputError(mistakes)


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
