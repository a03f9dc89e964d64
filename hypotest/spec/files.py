"""Read a spec or graph file."""

import json
from pathlib import Path

from hypotest.core import limits
from hypotest.core.errors import Place
from hypotest.core.paths import shareable
from hypotest.core.text import quoted

TOO_LARGE = f"the limit of {limits.FILE_BYTES // 2**20} MB for a spec or graph file"
TOO_DEEP = f"nesting is past the limit of {limits.NESTING} levels. Flatten it."


def read_text(path: Path, named_at: Place) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "not a valid path"
        raise named_at.error(
            f"cannot read {quoted(shareable(str(path)))}: {cause.lower()}. Check the path."
        ) from None
    if len(content) > limits.FILE_BYTES:
        raise Place(str(path)).error(
            f"this file is past {TOO_LARGE}. Move data to `data: {{file: ...}}`, or split the spec."
        )
    try:
        # YAML has the encodings of JSON. PowerShell saves `init > spec.yaml` as UTF-16.
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Place(str(path), line).error("this is not UTF-8 text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
