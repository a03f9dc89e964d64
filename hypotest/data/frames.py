"""A pandas or polars data frame, written to a private file so that it reads as a file would."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hypotest.core.counts import Counts
from hypotest.core.errors import InputError, Place
from hypotest.core.problem import FileSource, Variable
from hypotest.core.progress import no_progress
from hypotest.core.results import Origin
from hypotest.data.files import read_files
from hypotest.data.levels import clean

_NAME = "data frame"
# Not an empty cell, since a row of those would pass for a blank line.
_NULL = "#N/A"


def read_frame(
    frame: Any, options: FileSource, variables: Sequence[Variable]
) -> tuple[Counts, Origin]:
    """Of `options`, only `count` and `missing` apply."""
    if not any(hasattr(type(frame), method) for method in ("write_csv", "to_csv")):
        mend = "; call .collect() on it" if hasattr(frame, "collect") else ""
        raise TypeError(f"data must be a path or a data frame, not {type(frame).__name__}{mend}")
    if getattr(getattr(frame, "columns", None), "nlevels", 1) > 1:
        raise Place(_NAME).error("its columns have several levels of names. Flatten them to one.")
    wanted = {
        clean(name).casefold() for name in (*(v.column for v in variables), options.count or "")
    }
    with tempfile.TemporaryDirectory(prefix="hypotest-") as folder:
        path = Path(folder, _NAME)
        if hasattr(type(frame), "write_csv"):
            # polars cannot write nested columns, which do no harm unless they are observed.
            kept = [n for n, kind in frame.schema.items() if not kind.is_nested()]
            frame.select(kept).write_csv(path, null_value=_NULL)
        else:
            has_names = any(
                clean(str(name)).casefold() in wanted for name in frame.index.names if name
            )
            frame.to_csv(path, index=has_names, na_rep=_NULL, lineterminator="\r\n")
        source = replace(
            options,
            patterns=(_NAME,),
            folder=Path(folder),
            delimiter=",",
            decimal=None,
            encoding=None,
        )
        try:
            table = read_files(source, variables, no_progress)
        except InputError as error:
            mistakes = (
                replace(m, file=_NAME) if m.file == str(path) else m for m in error.mistakes
            )
            raise InputError(mistakes) from None
    return table.counts, Origin("frame", "a data frame", table.dropped, table.missing)
