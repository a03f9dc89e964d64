"""The spec's text as a shared report may show it: no data rows and no absolute paths."""

import re

from hypotest.core.paths import is_absolute, shareable
from hypotest.core.text import yaml_name
from hypotest.spec.document import Document

_COMMENT = re.compile(r"(?<!\S)#.*")
_PATH = re.compile(r"(?<![\w.:/\\)\]*<])(?:~?/|[A-Za-z]:[/\\])(?:[^\s/\\]+(?: [^\s/\\]+)?[/\\])+")
_COUNT_ROW = re.compile(r"\[[^\[\]]*,[^\[\]]*,\s*\d+\s*\]")


def shareable_text(document: Document) -> str:
    cuts = {}
    has_counts = False
    for key, node in document.pairs:
        if key == "counts" and isinstance(node.value, list):
            # A list may start level with its key, where a plain value cannot.
            cuts[node.start, node.end] = "  []  # rows left out"
            has_counts = True
        elif key in ("file", "dag_file"):
            for item in node.items:
                if isinstance(item.value, str) and is_absolute(item.value):
                    cuts[item.start, item.end] = yaml_name(shareable(item.value))
    text = document.text
    for (start, end), replacement in sorted(cuts.items(), reverse=True):
        rest = text[end:].partition("\n")[0].strip()
        if rest and not rest.startswith("#"):
            replacement = replacement.partition("  #")[0]
        elif "  #" in replacement:
            end += len(text[end:].partition("\n")[0])
        text = text[:start] + replacement + text[end:]

    def clean(comment: re.Match[str]) -> str:
        is_row = has_counts or re.match(r"#\s*(-|counts:)", comment[0])
        return _COUNT_ROW.sub("[…]", comment[0]) if is_row else comment[0]

    return _COMMENT.sub(lambda comment: _PATH.sub("…/", clean(comment)), text)
