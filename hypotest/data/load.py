"""Any source as a `Dataset`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from hypotest.core import limits
from hypotest.core.dataset import Dataset
from hypotest.core.errors import InputError, Mistake, Place
from hypotest.core.paths import shareable
from hypotest.core.problem import FileSource, InlineSource, SimulatedSource, Source, Variable
from hypotest.core.progress import Progress, no_progress
from hypotest.core.results import Origin
from hypotest.core.text import counted, listing, percent, quoted, shorten, yaml_name
from hypotest.data import doubts
from hypotest.data.frequencies import count_column, miscounts, total_level
from hypotest.data.globs import expand, folder_columns, refuse_copies
from hypotest.data.levels import interpret, join
from hypotest.data.part import Part, read_part
from hypotest.data.readers import open_file
from hypotest.data.readers.base import Reader, Report
from hypotest.data.readers.frame import open_frame
from hypotest.data.readers.header import match_columns
from hypotest.data.readers.inline import InlineReader
from hypotest.data.simulate import simulate


def load(
    source: Source, variables: Sequence[Variable], seed: int, progress: Progress
) -> tuple[Dataset, Origin]:
    if isinstance(source, SimulatedSource):
        recipe = f"{source.hypothesis.name} at c = {source.c:g} with {percent(source.noise)} noise"
        dataset = Dataset.of(simulate(source, variables, seed), is_declared=True)
        return dataset, Origin("simulated", recipe)
    if isinstance(source, InlineSource):
        reader = InlineReader(source, [variable.name for variable in variables])
        positions = {variable: i for i, variable in enumerate(variables)}
        parts = [read_part(reader, positions, None, {}, partial(no_progress, ""))]
        dataset = _joined(parts, variables, source.place)
        if mistakes := _alike_levels(dataset, parts, variables):
            raise InputError(mistakes)
        return _consented(dataset, parts, source), Origin("counts", "the spec")
    parts = _read_files(source, variables, progress)
    names = listing([shareable(pattern) for pattern in source.patterns])
    return _consented(_checked(parts, variables, source), parts, source), Origin("file", names)


def load_frame(
    frame: object, options: FileSource, variables: Sequence[Variable]
) -> tuple[Dataset, Origin]:
    """Of `options`, only `count` and `missing` apply."""
    parts = [_read(open_frame(frame), {}, options, variables, partial(no_progress, ""))]
    dataset = _consented(_checked(parts, variables, options), parts, options)
    return dataset, Origin("frame", "a data frame")


def load_files(source: FileSource, variables: Sequence[Variable], progress: Progress) -> Dataset:
    """With no doubts raised, and whatever cells are missing."""
    return _joined(_read_files(source, variables, progress), variables, source.place)


def _read_files(
    source: FileSource, variables: Sequence[Variable], progress: Progress
) -> list[Part]:
    paths, parts = expand(source), []

    def report(done: int, path: Path, share: float) -> None:
        progress(f"Reading {path.name}", (done + share) / len(paths))

    for done, path in enumerate(paths):
        reader = open_file(path, source, _column_names(source, variables))
        parts.append(
            _read(reader, folder_columns(path), source, variables, partial(report, done, path))
        )
    refuse_copies(
        [p for p, part in zip(paths, parts, strict=True) if part.frequencies.any()], source
    )
    return parts


def _column_names(source: FileSource, variables: Sequence[Variable]) -> list[str]:
    count = [] if source.count in (None, "none") else [str(source.count)]
    return [variable.column for variable in variables] + count


def _read(
    reader: Reader,
    in_folders: Mapping[str, str],
    source: FileSource,
    variables: Sequence[Variable],
    report: Report,
) -> Part:
    own = {name.casefold() for name in reader.header.names}
    extra = {name: value for name, value in in_folders.items() if name.casefold() not in own}
    header, width = reader.header, len(reader.header.names)
    header = replace(header, names=[*header.names, *extra]) if width else header
    found = match_columns(header, _column_names(source, variables), reader.file)
    count = found.pop() if len(found) > len(variables) else None
    pairs = list(zip(variables, found, strict=True))
    positions = {variable: at for variable, at in pairs if at < width}
    constants = {variable: extra[header.names[at]] for variable, at in pairs if at >= width}
    if count is not None and count >= width:
        raise source.place.error("`count` names a folder's value. It must be a column of the file.")
    if mistakes := list(_first_rows_faults(reader, positions, count, source)):
        raise InputError(mistakes)
    return read_part(reader, positions, count, constants, report)


def _first_rows_faults(
    reader: Reader, positions: Mapping[Variable, int], count: int | None, source: FileSource
) -> Iterator[Mistake]:
    """What would be slow, or silently wrong, to read in full."""
    observed = list(positions.values())
    free = {variable: at for variable, at in positions.items() if variable.declared_levels is None}
    previews = reader.columns(list(free.values()), limits.PREVIEW_ROWS) if free else []
    for variable, raw in zip(free, previews, strict=True):
        try:
            interpret(variable, raw.as_categories())
        except InputError as error:
            yield from error.mistakes
    if count is not None:
        yield from miscounts(reader, observed, count, source.place)
    elif source.count is None and (found := count_column(reader, observed)) is not None:
        line = f"`count: {yaml_name(reader.header.names[found])}` if that column"
        yield source.place.mistake(
            f"the data looks like a frequency table. Under `data`, add {line} counts rows, "
            "or `count: none` if each row is one observation.",
            private={line: f"`count: NAME` if column {found + 1}"},
        )


def _joined(parts: Sequence[Part], variables: Sequence[Variable], place: Place) -> Dataset:
    frequencies = [part.frequencies for part in parts]
    total = sum(each.sum(dtype=np.float64) for each in frequencies)
    if not 0 < total <= limits.ROWS:
        raise place.error(
            f"the counts add up to more than the limit of {limits.ROWS:.0e} rows. Check them."
            if total
            else "the data has no rows. Give a table with rows under its header."
        )
    columns = {
        v.name: join(v, [part.interpreted[v.name].column for part in parts]) for v in variables
    }
    dataset = Dataset(columns, np.concatenate(frequencies) if parts[1:] else frequencies[0])
    return dataset if dataset.frequencies.all() else dataset.take(dataset.frequencies > 0)


def _checked(parts: Sequence[Part], variables: Sequence[Variable], source: FileSource) -> Dataset:
    dataset = _joined(parts, variables, source.place)
    mistakes = _alike_levels(dataset, parts, variables)
    for variable in variables:
        column = dataset.columns[variable.name]
        mistakes += [
            *doubts.measurements(variable, column, dataset.rows),
            *doubts.missing_codes(variable, column, [p.interpreted[variable.name] for p in parts]),
        ]
        is_grouped = source.count not in (None, "none") and not column.is_declared
        if is_grouped and (total := total_level(column.levels)):
            mistakes.append(
                variable.place.mistake(
                    f"{quoted(total)} in {quoted(variable.name)} looks like a total of other rows. "
                    "Remove the totals from the file or, if it is a real value, declare `levels`.",
                    private={quoted(total): "a value"},
                )
            )
    # An odd row may be the cause of all the other doubts.
    if mistakes := list(doubts.odd_rows(dataset, variables, partial(_locate, parts))) or mistakes:
        raise InputError(mistakes)
    return dataset


def _alike_levels(
    dataset: Dataset, parts: Sequence[Part], variables: Sequence[Variable]
) -> list[Mistake]:
    """Typed values are believed to differ."""
    return [
        mistake
        for v in variables
        if any(part.interpreted[v.name].has_text for part in parts)
        for mistake in doubts.alike_levels(v, dataset.columns[v.name], partial(_locate, parts))
    ]


def _locate(parts: Sequence[Part], variable: Variable, level: str) -> Place:
    return next(filter(None, (part.place_of(variable, level) for part in parts)), variable.place)


def _consented(
    dataset: Dataset, parts: Sequence[Part], source: FileSource | InlineSource
) -> Dataset:
    """Dropping incomplete rows is the user's decision."""
    dropped, total = dataset.incomplete_rows, dataset.rows
    if not dropped or (source.drop_missing and dropped < total):
        return dataset
    worst_first = sorted(dataset.missing_cells.items(), key=lambda item: -item[1])
    by_column = listing([f"{shorten(name)} {rows:,}" for name, rows in worst_first], most=20)
    message = (
        f"no complete rows are left: all {total:,} have missing cells ({by_column}). "
        f"Observe fewer variables, starting without {quoted(worst_first[0][0])}."
        if dropped == total
        else f"cells are missing in {dropped:,} of {counted(total, 'row')} ({by_column}). To use "
        "only the complete rows, add `missing: drop` under `data`. That assumes that which cells "
        "are missing has nothing to do with these variables."
    )
    markers = sorted(
        {m for part in parts for found in part.interpreted.values() for m in found.markers}
    )
    named = listing(list(map(quoted, markers)), last="or")
    hint = (
        f" If {named} is a real value, declare it in that variable's `levels`." if markers else ""
    )
    raise source.place.error(message + hint, private={hint: ""} if hint else {})
