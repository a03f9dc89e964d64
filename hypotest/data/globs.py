"""The files that a source's paths and globs name."""

import glob
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from hypotest.core.errors import InputError, Mistake
from hypotest.core.paths import is_absolute, is_url, shareable
from hypotest.core.problem import FileSource
from hypotest.core.text import nearest, quoted, yaml_name
from hypotest.data.lakehouse import current_files

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_BOOKKEEPING = {"_temporary", "_delta_log", "_spark_metadata", "_change_data"}


def expand(source: FileSource) -> list[Path]:
    files: dict[str, Path] = {}
    mistakes = []
    for pattern in source.patterns:
        matches = matching_files(pattern, source.folder)
        if matches != [source.folder / os.path.expanduser(pattern)]:  # noqa: PTH111
            matches = current_files(_data_files(matches, pattern, source), source.place)
        if not matches:
            mistakes.append(_absence(pattern, source))
        for path in matches:
            if (real := os.path.realpath(path)) in files:
                mistakes.append(
                    source.place.mistake(
                        f"{quoted(path.name)} is named twice, which would count its rows twice. "
                        "Name each file once.",
                        private={quoted(path.name): "a file"},
                    )
                )
            files[real] = path
    if mistakes:
        raise InputError(mistakes)
    return list(files.values())


def folder_columns(path: Path) -> dict[str, str]:
    """A partitioned export keeps some columns in folder names, as in `site=a/part-0.csv`."""
    parts = (folder.name.partition("=") for folder in reversed(path.parents))
    return {name: unquote(value.removeprefix(_HIVE_NULL)) for name, found, value in parts if found}


def refuse_copies(paths: Sequence[Path], source: FileSource) -> None:
    """Files in different partitions hold different rows, even if their bytes are the same."""
    listed = set(paths)
    for path in paths:
        if path.suffix == ".gz" and path.with_suffix("") in listed:
            raise _copies(path.with_suffix(""), path, "look like one file, packed and not", source)
    by_size: dict[object, list[Path]] = {}
    for path in paths:
        by_size.setdefault((path.stat().st_size, *folder_columns(path).items()), []).append(path)
    for group in (group for group in by_size.values() if len(group) > 1):
        first_with: dict[bytes, Path] = {}
        for path in group:
            with path.open("rb") as file:
                first = first_with.setdefault(hashlib.file_digest(file, "sha256").digest(), path)
            if first != path:
                raise _copies(first, path, "are identical", source)


def _copies(one: Path, two: Path, relation: str, source: FileSource) -> InputError:
    both = f"{quoted(one.name)} and {quoted(two.name)}"
    return source.place.error(
        f"{both} {relation}, so the same rows would count twice. Leave one out.",
        private={both: "two of the files"},
    )


def _data_files(matches: Sequence[Path], pattern: str, source: FileSource) -> list[Path]:
    """Spark and Hive pass over names that start with `_`, and keep their own files there."""
    typed, kept = {*source.folder.parts, *Path(os.path.expanduser(pattern)).parts}, []  # noqa: PTH111
    # Excel keeps a lock file beside a workbook that is open.
    for path in (path for path in matches if not path.name.startswith("~$")):
        marked = [p for p in path.parts if p[0] == "_" and "=" not in p and p not in typed]
        if not marked or Path(pattern).name.startswith("_"):
            kept.append(path)
        elif _BOOKKEEPING.isdisjoint(marked) and path.suffix:
            raise source.place.error(
                f"{quoted(marked[0])} starts with '_', which often marks a file that is not part "
                "of a table. Narrow the pattern to leave it out, or name it by itself.",
                private={quoted(marked[0]): "a name that the pattern matches"},
            )
    return kept


def matching_files(pattern: str, folder: Path) -> list[Path]:
    if "\0" in pattern or is_url(pattern):
        return []
    pattern = os.path.expanduser(pattern)  # noqa: PTH111 (Path's raises on an unknown user)
    if os.path.isfile(folder / pattern):  # noqa: PTH113 (Path's raises on a name too long)
        return [folder / pattern]
    found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (may be absolute)
    paths = (folder / name for name in sorted(found))
    return [path for path in paths if path.is_file()]


def _absence(pattern: str, source: FileSource) -> Mistake:
    folder, mistake = source.folder, source.place.mistake
    if is_url(pattern):
        return mistake(
            "the data cannot be a URL: hypotest never reaches the network. Download it first."
        )
    shown, path = quoted(shareable(pattern)), folder / pattern
    if os.path.isdir(path):  # noqa: PTH112 (as above)
        files = quoted(pattern.rstrip("/") + "/**/*")
        return mistake(f"{shown} is a folder. Name its files, as {files}.")
    if not is_absolute(pattern) and folder != Path() and matching_files(pattern, Path()):
        from_spec = yaml_name(Path(os.path.relpath(pattern, folder)).as_posix())
        return mistake(f"the spec's folder has no {shown}. Write `file: {from_spec}`.")
    if "*" not in pattern and not os.path.isdir(path.parent):  # noqa: PTH112
        return mistake(f"no data file matches {shown}: its folder does not exist. Check the path.")
    beside = matching_files("*", path.parent) if "\0" not in pattern else []
    if close := nearest(path.name, [other.name for other in beside]):
        # The names of other files are not for sharing.
        hint = f" Did you mean {quoted(close)}?"
        return mistake(f"no data file matches {shown}.{hint}", private={hint: " Check the path."})
    return mistake(
        f"no data file matches {shown}. A path in a spec starts from the spec's folder; "
        "one on the command line, from the working folder."
    )
