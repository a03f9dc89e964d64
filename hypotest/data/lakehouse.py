"""Table folders that keep the files of old versions beside those of the current one."""

import json
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from hypotest.core.errors import InputError, Place


def current_files(paths: Sequence[Path], place: Place) -> list[Path]:
    """`paths`, less those that a Delta table has replaced."""

    @cache
    def live_under(folder: Path) -> set[Path] | None:
        if (folder / "_delta_log").is_dir():
            return _replay(folder, place)
        if (folder / ".hoodie").is_dir() or any(folder.glob("metadata/*.metadata.json")):
            raise _unsupported("an Iceberg or Hudi table", place)
        return None if folder == folder.parent else live_under(folder.parent)

    def is_current(path: Path) -> bool:
        live = live_under(path.parent)
        return live is None or path in live

    return [path for path in paths if is_current(Path(os.path.abspath(path)))]  # noqa: PTH100


def _replay(folder: Path, place: Place) -> set[Path]:
    """Only from a whole log, in which every change adds or removes whole files."""
    logs = sorted((folder / "_delta_log").glob("[0-9]" * 20 + ".json"))
    live: set[Path] = set()
    try:
        if not logs or int(logs[-1].stem) != len(logs) - 1:
            raise ValueError
        for log in logs:
            for action in map(json.loads, log.read_bytes().splitlines()):
                if added := action.get("add"):
                    if added.get("deletionVector"):
                        raise ValueError
                    live.add(folder / unquote(added["path"]))
                elif removed := action.get("remove"):
                    live.discard(folder / unquote(removed["path"]))
    except (OSError, ValueError, KeyError, AttributeError):
        raise _unsupported("a Delta table with a shortened log or deleted rows", place) from None
    if not all(path.is_file() for path in live):
        raise place.error("this Delta table's log lists a file that is not here. Copy it whole.")
    return live


def _unsupported(kind: str, place: Place) -> InputError:
    return place.error(
        f"these files are in {kind}, and may hold old versions of its rows. "
        "Export the current rows to plain Parquet files, and name those."
    )
