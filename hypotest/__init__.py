"""Test causal DAGs against data: `hypotest.check("spec.yaml")`."""

from typing import TYPE_CHECKING

from hypotest.core.version import VERSION

if TYPE_CHECKING:
    from hypotest.api import Result, check, repair
    from hypotest.core.errors import InputError

__all__ = ["InputError", "Result", "__version__", "check", "repair"]
__version__ = VERSION
_HOMES = {"InputError": "hypotest.core.errors"} | dict.fromkeys(
    ("Result", "check", "repair"), "hypotest.api"
)


def __getattr__(name: str) -> object:
    """Import on first use, so that `hypotest --help` does not wait for numpy."""
    if name not in _HOMES:
        raise AttributeError(f"module 'hypotest' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)
