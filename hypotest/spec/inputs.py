"""The files that a spec names, found even if the spec has mistakes."""

import re
from pathlib import Path

from hypotest.core.errors import InputError, Place
from hypotest.spec.document import Document
from hypotest.spec.files import read_text


def named_patterns(spec: Path) -> list[str]:
    """Paths and globs, relative to the spec's folder."""
    text = ""
    try:
        text = read_text(spec, Place(str(spec)))
        document = Document(str(spec), text)
    except InputError:
        # In YAML that does not parse, any piece that ends like a file's name may be one.
        pieces = (piece.strip() for piece in re.split(r"""[\n\[\]{},"'#]|[:-] """, text))
        return [piece for piece in pieces if re.search(r"\.[\w*]+$", piece)]
    named = (node for key, node in document.pairs if key in ("file", "dag_file"))
    return [item.value for node in named for item in node.items if isinstance(item.value, str)]
