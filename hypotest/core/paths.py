"""Paths as shared reports may show them."""

import re
from pathlib import Path, PureWindowsPath


def is_absolute(path: str) -> bool:
    """True for an absolute path of any system, and for one under a home folder."""
    return bool(re.match(r"[/\\]|~\w*[/\\]|[A-Za-z]:[/\\]", path))


def is_url(path: str) -> bool:
    """Windows shares count too: opening one would reach the network."""
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+://|\\\\|//", path))


def shareable(path: str) -> str:
    """A relative path as it is; an absolute one from the working folder, or else just its name."""
    if not is_absolute(path):
        return path
    if Path(path).is_relative_to(Path.cwd()) and Path.cwd() != Path(Path.cwd().anchor):
        return Path(path).relative_to(Path.cwd()).as_posix()
    return PureWindowsPath(path).name


def without_partition_values(path: str) -> str:
    """A folder such as `site=a` holds a cell of the data."""
    return re.sub(r"=[^/\\]*(?=[/\\])", "=…", path)


def shareable_file(path: str) -> str:
    """For a file that the user may not have named."""
    return without_partition_values(shareable(path))
