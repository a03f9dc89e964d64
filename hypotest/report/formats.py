"""The formats that can be written to a file or piped."""

from collections.abc import Callable
from importlib import import_module

from hypotest.core.results import Run

_MODULES = {"json": "json_report", "html": "html_report"}


def render(run: Run, name: str) -> str:
    """Only the chosen format's libraries are imported."""
    module = import_module(f"hypotest.report.{_MODULES.get(name, name)}")
    renderer: Callable[[Run], str] = getattr(module, f"render_{name}")
    return renderer(run)
