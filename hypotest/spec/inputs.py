"""The files that a spec names, found even if the spec has mistakes."""

from pathlib import Path

from hypotest.core.errors import InputError, Place
from hypotest.spec.document import Document
from hypotest.spec.files import read_text


def named_patterns(spec: Path) -> list[str]:
    """Paths and globs, relative to the spec's folder."""
    try:
        document = Document(str(spec), read_text(spec, Place(str(spec))))
    except InputError:
        return []
    named = (node for key, node in document.pairs if key in ("file", "dag_file"))
    return [item.value for node in named for item in node.items if isinstance(item.value, str)]
