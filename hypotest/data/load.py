"""Any source as a `Dataset`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from hypotest.core import limits
from hypotest.core.dataset import Dataset
from hypotest.core.design import Design
from hypotest.core.errors import InputError, Mistake
from hypotest.core.paths import shareable
from hypotest.core.problem import (
    FileSource,
    InlineSource,
    Missing,
    Settings,
    SimulatedSource,
    Source,
    Variable,
)
from hypotest.core.progress import Progress, no_progress
from hypotest.core.results import Origin
from hypotest.core.text import listing, percent, quoted, yaml_name
from hypotest.data.design import with_design
from hypotest.data.design_columns import repeated_id
from hypotest.data.doubts import refuse_doubtful
from hypotest.data.frequencies import count_column, miscounts
from hypotest.data.globs import expand, folder_columns, refuse_copies
from hypotest.data.levels import interpret, join, pooled
from hypotest.data.measurements import is_measured, tabulated
from hypotest.data.odd_rows import extra_header
from hypotest.data.part import Part, RowColumns, read_part
from hypotest.data.readers import open_file
from hypotest.data.readers.base import Reader, Report
from hypotest.data.readers.frame import open_frame
from hypotest.data.readers.header import match_columns
from hypotest.data.readers.inline import InlineReader
from hypotest.data.simulate import simulate


def load(
    source: Source, variables: Sequence[Variable], settings: Settings, progress: Progress
) -> tuple[Dataset, Origin]:
    if isinstance(source, SimulatedSource):
        recipe = f"{source.hypothesis.name} at c = {source.c:g} with {percent(source.noise)} noise"
        dataset = Dataset.of(simulate(source, variables, settings.seed), is_declared=True)
        return dataset, Origin("simulated", recipe)
    if isinstance(source, InlineSource):
        reader = InlineReader(source, [variable.name for variable in variables])
        positions = {variable: i for i, variable in enumerate(variables)}
        parts = [read_part(reader, positions, (), RowColumns(), {}, partial(no_progress, ""))]
        origin = Origin("counts", "the spec")
    else:
        parts = _read_files(source, variables, progress)
        origin = Origin("file", listing([shareable(pattern) for pattern in source.patterns]))
    return _checked(parts, variables, source, settings), origin


def load_frame(
    frame: object, options: FileSource, variables: Sequence[Variable], settings: Settings
) -> tuple[Dataset, Origin]:
    """Of `options`, only `count`, `weight` and `cluster` apply."""
    parts = [_read(open_frame(frame), {}, options, variables, partial(no_progress, ""))]
    return _checked(parts, variables, options, settings), Origin("frame", "a data frame")


def load_files(source: FileSource, variables: Sequence[Variable], progress: Progress) -> Dataset:
    """With no doubts raised, and whatever cells are missing."""
    return _pooled(_joined(_read_files(source, variables, progress), variables, source, "drop"))


def _read_files(
    source: FileSource, variables: Sequence[Variable], progress: Progress
) -> list[Part]:
    paths, parts = expand(source), []

    def report(done: int, path: Path, share: float) -> None:
        progress(f"Reading {path.name}", (done + share) / len(paths))

    for done, path in enumerate(paths):
        report(done, path, 0.0)
        reader = open_file(path, source, _column_names(source, variables) + source.design_columns)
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
    # Matched apart, as a cluster's column may be observed too.
    design = match_columns(header, source.design_columns, reader.file, are_variables=False)
    weight = design.pop(0) if source.weight else None
    for key, at in (("count", count), ("weight", weight)):
        if at is not None and at >= width:
            raise source.place.error(
                f"`{key}` names a folder's value. It must be a column of the file."
            )
    clusters = [at if at < width else extra[header.names[at]] for at in design]
    about_rows = RowColumns(count, weight, clusters)
    if source.header_rows is None and (mistakes := [*extra_header(reader, [*positions.values()])]):
        raise InputError(mistakes)
    measured, mistakes = _first_rows(reader, positions)
    if mistakes := [*mistakes, *_count_faults(reader, [*positions.values()], about_rows, source)]:
        raise InputError(mistakes)
    return read_part(reader, positions, measured, about_rows, constants, report)


def _first_rows(
    reader: Reader, positions: Mapping[Variable, int]
) -> tuple[set[Variable], list[Mistake]]:
    """The variables that hold measurements, and what would be slow to find by reading in full."""
    measured = {variable for variable in positions if variable.cut is not None}
    free = {variable: at for variable, at in positions.items() if variable.declared_levels is None}
    previews = reader.columns(list(free.values()), limits.PREVIEW_ROWS) if free else []
    mistakes: list[Mistake] = []
    for variable, raw in zip(free, previews, strict=True):
        if is_measured(variable, raw):
            measured.add(variable)
            continue
        try:
            interpret(variable, raw.as_categories(), as_numbers=False)
        except InputError as error:
            mistakes += error.mistakes
    return measured, mistakes


def _count_faults(
    reader: Reader, observed: list[int], about_rows: RowColumns, source: FileSource
) -> Iterator[Mistake]:
    taken = [about_rows.weight, *about_rows.clusters]
    if about_rows.count is not None:
        yield from miscounts(reader, observed, about_rows.count, source.place)
    elif source.count is None and (found := count_column(reader, observed, taken)) is not None:
        line = f"`count: {yaml_name(reader.header.names[found])}` if that column"
        yield source.place.mistake(
            f"the data looks like a frequency table. Under `data`, add {line} counts rows, "
            "or `count: none` if each row is one observation.",
            private={line: f"`count: NAME` if column {found + 1}"},
        )


def _joined(
    parts: Sequence[Part],
    variables: Sequence[Variable],
    source: FileSource | InlineSource,
    missing: Missing,
) -> Dataset:
    frequencies = [part.frequencies for part in parts]
    total = sum(each.sum(dtype=np.float64) for each in frequencies)
    if not 0 < total <= limits.ROWS:
        raise source.place.error(
            f"the counts add up to more than the limit of {limits.ROWS:.0e} rows. Check them."
            if total
            else "the data has no rows. Give a table with rows under its header."
        )
    columns = {v.name: join(v, [part.interpreted[v.name] for part in parts]) for v in variables}
    joined = np.concatenate(frequencies) if parts[1:] else frequencies[0]
    read = Dataset(columns, joined, Design(len(joined)), isinstance(source, InlineSource))
    if isinstance(source, FileSource) and source.design_columns:
        weights = [part.weights for part in parts if part.weights is not None]
        clusters = [part.clusters for part in parts]
        read = with_design(read, source, weights, clusters, drop_missing=missing == "drop")
    read = read if read.frequencies.all() else read.take(read.frequencies > 0)
    if empty := [v for v in variables if read.columns[v.name].missing.all()]:
        raise InputError(
            v.place.mistake(
                f"{quoted(v.name)} is missing in every row. Leave it out, or mark it latent."
            )
            for v in empty
        )
    columns = {v.name: tabulated(v, read) for v in variables}
    return replace(read, columns=columns)


def _pooled(dataset: Dataset) -> Dataset:
    return replace(dataset, columns={name: pooled(each) for name, each in dataset.columns.items()})


def _checked(
    parts: Sequence[Part],
    variables: Sequence[Variable],
    source: FileSource | InlineSource,
    settings: Settings,
) -> Dataset:
    dataset = _joined(parts, variables, source, settings.missing)
    refuse_doubtful(dataset, parts, variables, source, settings.missing)
    dataset = _pooled(dataset)
    if isinstance(source, InlineSource) or source.cluster is not None:
        return dataset
    taken = _column_names(source, variables) + source.design_columns
    found = repeated_id([part.reader for part in parts], taken)
    sampling = replace(dataset.design.sampling, repeated_id=found)
    return replace(dataset, design=replace(dataset.design, sampling=sampling))
