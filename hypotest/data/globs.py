"""The files that a source's paths and globs name."""

import glob
import os
from pathlib import Path

from hypotest.core.errors import InputError
from hypotest.core.paths import is_url, shareable
from hypotest.core.problem import FileSource
from hypotest.core.text import nearest, quoted, yaml_name


def expand(source: FileSource) -> list[Path]:
    files: dict[str, Path] = {}
    faults = []
    for pattern in source.patterns:
        matches = matching_files(pattern, source.folder)
        if not matches:
            faults.append(_absence(pattern, source.folder))
        for path in matches:
            if (real := os.path.realpath(path)) in files:
                faults.append(
                    f"{quoted(path.name)} is named twice, which would count its rows twice. "
                    "Name each file once."
                )
            files[real] = path
    if faults:
        raise InputError(map(source.place.mistake, faults))
    return list(files.values())


def matching_files(pattern: str, folder: Path) -> list[Path]:
    if "\0" in pattern or is_url(pattern):
        return []
    pattern = os.path.expanduser(pattern)  # noqa: PTH111 (Path's raises on an unknown user)
    if os.path.isfile(folder / pattern):  # noqa: PTH113 (Path's raises on a name too long)
        return [folder / pattern]
    found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (may be absolute)
    paths = (folder / name for name in sorted(found))
    return [path for path in paths if path.is_file() and path.name != "_SUCCESS"]


def _absence(pattern: str, folder: Path) -> str:
    if is_url(pattern):
        return "the data cannot be a URL: hypotest never reaches the network. Download it first."
    shown, path = shareable(pattern), folder / pattern
    if os.path.isdir(path):  # noqa: PTH112 (as above)
        return f"{quoted(shown)} is a folder. Name its files, as {quoted(shown + '/**/*')}."
    if matching_files(pattern, Path()):
        from_spec = yaml_name(Path(os.path.relpath(pattern, folder)).as_posix())
        return f"the spec's folder has no {quoted(shown)}. Write `file: {from_spec}`."
    if "*" not in pattern and not os.path.isdir(path.parent):  # noqa: PTH112
        return f"no data file matches {quoted(shown)}: its folder does not exist. Check the path."
    beside = matching_files("*", path.parent) if "\0" not in pattern else []
    if close := nearest(path.name, [other.name for other in beside]):
        return f"no data file matches {quoted(shown)}. Did you mean {quoted(close)}?"
    return (
        f"no data file matches {quoted(shown)}. A path in a spec starts from the spec's folder; "
        "one on the command line, from the working folder."
    )
