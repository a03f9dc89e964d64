"""Turn a spec's `data` into exactly one source."""

from collections.abc import Mapping
from pathlib import Path

from hypotest.core import limits
from hypotest.core.errors import InputError
from hypotest.core.paths import is_url
from hypotest.core.problem import (
    FileSource,
    Hypothesis,
    InlineRow,
    InlineSource,
    SimulatedSource,
    Source,
)
from hypotest.core.text import listing, nearest, quoted
from hypotest.spec.document import Document
from hypotest.spec.models import DataModel, whole_number

_FILE_OPTIONS = (
    "count",
    "weight",
    "cluster",
    "time",
    "unit",
    "unit_effects",
    "delimiter",
    "decimal",
    "encoding",
    "sheet",
    "header_rows",
)
_MOST_FAULTS = 20


def build_source(
    document: Document,
    data: DataModel,
    folder: Path,
    observed: int,
    hypotheses: Mapping[str, Hypothesis],
    has_data: bool,
) -> Source | None:
    """None where a fault that is already reported leaves nothing to build."""
    typed = document.find(["data"]).entries
    kinds = [kind for kind in ("file", "counts", "simulate") if kind in typed]
    if has_data and not kinds:
        return _file(document, data, [], folder)
    if len(kinds) != 1:
        has = f"has {listing(kinds)}" if kinds else "has no source"
        raise document.at("data", key=True).error(
            f"`data` {has}. Give exactly one of `file`, `counts` and `simulate`."
        )
    if kinds != ["file"]:
        document.mistakes += [
            document.at("data", option, key=True).mistake(
                f"`{option}` applies only to `file`. Remove it."
            )
            for option in _FILE_OPTIONS
            if option in typed
        ]
    if data.file is not None:
        return _file(document, data, data.file, folder)
    if data.counts is not None and observed:
        rows = _inline_rows(document, data.counts, observed)
        return InlineSource(rows, document.at("data", "counts", key=True))
    if data.simulate is None:
        return None
    name = data.simulate.hypothesis
    if name in hypotheses and hypotheses[name].graph.selected:
        raise document.at("data", "simulate", "hypothesis").error(
            f"{quoted(name)} has a [selected] node, and `simulate` cannot draw selected rows. "
            "Name another hypothesis."
        )
    if name in hypotheses:
        simulate = data.simulate
        return SimulatedSource(hypotheses[name], simulate.c, simulate.rows, simulate.noise)
    if (declared := document.root.entries.get("hypotheses")) and name in declared.entries:
        return None
    close = nearest(name, hypotheses)
    raise document.at("data", "simulate", "hypothesis").error(
        f"there is no hypothesis {quoted(name)}. "
        + (f"Did you mean {quoted(close)}?" if close else "Name one under `hypotheses`.")
    )


def time_columns(data: DataModel | None) -> tuple[tuple[str, ...], str | None]:
    """Those of the time, and that of the unit."""
    if data is None:
        return (), None
    time = tuple(name for name in data.time or () if name != "none")
    return time, None if data.unit == "none" else data.unit


def _file(document: Document, data: DataModel, patterns: list[str], folder: Path) -> FileSource:
    message = "`file` cannot be a URL: a spec never reaches the network. Download the file first."
    if urls := [i for i, pattern in enumerate(patterns) if is_url(pattern)]:
        raise InputError(document.at("data", "file", i).mistake(message) for i in urls)
    if data.weight not in (None, "none") and data.weight in (data.count, *(data.cluster or ())):
        other = "count" if data.weight == data.count else "cluster"
        raise document.at("data", "weight").error(
            f"{quoted(str(data.weight))} is also the `{other}` column. Remove it from one."
        )
    time, unit = time_columns(data)
    if unit and (not time or unit in time):
        raise document.at("data", "unit").error(
            f"{quoted(unit)} is also the `time` column. Name the one that tells the series apart."
            if time
            else "`unit` needs `time`. Add that or, for rows with no order, use `cluster` instead."
        )
    return FileSource(
        tuple(patterns),
        folder,
        document.at("data", "file"),
        count=data.count,
        weight=None if data.weight == "none" else data.weight,
        cluster=None if data.cluster is None else tuple(c for c in data.cluster if c != "none"),
        time=None if data.time is None else time,
        unit=unit,
        rules_out_weights=data.weight == "none",
        delimiter=data.delimiter,
        decimal=data.decimal,
        encoding=data.encoding,
        sheet=data.sheet,
        header_rows=data.header_rows,
    )


def _inline_rows(document: Document, typed: list[list[str]], width: int) -> tuple[InlineRow, ...]:
    rows, mistakes = [], []
    for row, node in zip(typed, document.find(["data", "counts"]).items, strict=True):
        place = document.place(node)
        if len(row) != width + 1:
            mistakes.append(
                place.mistake(
                    f"this row has {len(row)} entries and needs {width + 1}. "
                    "Give a value for each observed variable, then the count."
                )
            )
        elif (count := _count(row[-1])) is None:
            mistakes.append(
                document.place(node.items[-1]).mistake(
                    f"the count {quoted(row[-1])} is not a whole number from 0 to the limit of "
                    f"{limits.ROWS:.0e}. Give numbers of rows; weights need `file` and `weight`.",
                    private={f"the count {quoted(row[-1])}": "this count"},
                )
            )
        else:
            rows.append(InlineRow(tuple(row[:-1]), count, place))
    if mistakes:
        raise InputError(mistakes[:_MOST_FAULTS])
    return tuple(rows)


def _count(text: str) -> int | None:
    try:
        count: int = whole_number(text)
    except ValueError:
        return None
    return count if 0 <= count <= limits.ROWS else None
