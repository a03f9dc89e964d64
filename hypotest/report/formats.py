"""The formats that can be written to a file or piped."""

from collections.abc import Callable
from importlib import import_module

from hypotest.core.results import Run
from hypotest.core.text import without_ci_commands

# A colon and a bracket, spelt so that the report reads the same and a CI log does not act on it.
_ESCAPES = {
    "json": ("\\u003a", "\\u005b"),
    **dict.fromkeys(("html", "markdown", "junit"), ("&#58;", "&#91;")),
    "csv": ("\\x3a", "\\x5b"),
}
_MODULES = {"json": "json_report", "html": "html_report", "csv": "csv_report"}


def render(run: Run, name: str, **options: str) -> str:
    """Only the chosen format's libraries are imported."""
    module = import_module(f"hypotest.report.{_MODULES.get(name, name)}")
    renderer: Callable[..., str] = getattr(module, f"render_{name}")
    text = renderer(run, **options)
    return without_ci_commands(text, *_ESCAPES[name]) if name in _ESCAPES else text
