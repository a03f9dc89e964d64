"""Any source as a `Dataset`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from hypotest.core import limits
from hypotest.core.arrays import Floats
from hypotest.core.dataset import Dataset
from hypotest.core.design import Design
from hypotest.core.errors import InputError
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
from hypotest.core.text import listing, percent, quoted
from hypotest.data.design import label_numbers, with_design
from hypotest.data.design_columns import sampling_weights
from hypotest.data.doubts import refuse_doubtful
from hypotest.data.globs import expand, folder_columns, refuse_copies
from hypotest.data.levels import join, pooled
from hypotest.data.measurements import tabulated
from hypotest.data.part import Part, RowColumns, read_part
from hypotest.data.readers import open_file
from hypotest.data.readers.frame import open_frame
from hypotest.data.readers.inline import InlineReader
from hypotest.data.reading import Table, column_names, read_table
from hypotest.data.simulate import simulate
from hypotest.data.time import declared_times, with_time
from hypotest.data.undeclared import Candidate, as_numbers, candidate, undeclared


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
        dataset = _joined(parts, variables, source, settings.missing, {})
        refuse_doubtful(dataset, parts, variables, source, settings.missing)
        return _pooled(dataset), Origin("counts", "the spec")
    origin = Origin("file", listing([shareable(pattern) for pattern in source.patterns]))
    return _checked(_files(source, variables), source, variables, settings, progress), origin


def load_frame(
    frame: object, options: FileSource, variables: Sequence[Variable], settings: Settings
) -> tuple[Dataset, Origin]:
    """Of `options`, only those that name columns apply."""
    dataset = _checked([Table(open_frame(frame))], options, variables, settings, no_progress)
    return dataset, Origin("frame", "a data frame")


def load_files(source: FileSource, variables: Sequence[Variable], progress: Progress) -> Dataset:
    """With no doubts raised, and whatever cells are missing."""
    tables = _files(source, variables)
    parts = _read(tables, source, variables, {}, progress)
    dataset = _pooled(_joined(parts, variables, source, "drop", {}))
    reread = partial(_reread, tables, source, variables, "drop", dataset, progress)
    return replace(dataset, reread=reread)


def _files(source: FileSource, variables: Sequence[Variable]) -> list[Table]:
    names = column_names(source, variables) + source.design_columns + source.time_columns
    return [Table(open_file(path, source, names), folder_columns(path)) for path in expand(source)]


def _read(
    tables: Sequence[Table],
    source: FileSource,
    variables: Sequence[Variable],
    unused: Mapping[str, bool],
    progress: Progress,
) -> list[Part]:
    def report(done: int, share: float) -> None:
        progress(f"Reading {Path(tables[done].reader.file).name}", (done + share) / len(tables))

    parts = []
    for done, table in enumerate(tables):
        report(done, 0.0)
        parts.append(read_table(table, source, variables, unused, partial(report, done)))
    if parts[1:]:
        refuse_copies([Path(p.reader.file) for p in parts if p.frequencies.any()], source)
    return parts


def _checked(
    tables: Sequence[Table],
    source: FileSource,
    variables: Sequence[Variable],
    settings: Settings,
    progress: Progress,
) -> Dataset:
    wanted = {name: name != source.unit for name in source.time_columns}
    parts = _read(tables, source, variables, wanted, progress)
    raws = dict(zip(wanted, zip(*(part.unused for part in parts), strict=True), strict=True))
    times = [declared_times(name, raws[name], variables, source) for name in source.time or ()]
    unused = {each.name: each.values for each in times}
    unused |= {source.unit: label_numbers(raws[source.unit])} if source.unit else {}
    dataset = _joined(parts, variables, source, settings.missing, unused)
    refuse_doubtful(dataset, parts, variables, source, settings.missing)
    dataset = _pooled(dataset)
    if times:
        dataset = with_time(dataset, [each.are_dates for each in times], source, settings)
    reread = partial(_reread, tables, source, variables, settings.missing, dataset, progress)
    return replace(dataset, reread=reread)


def _reread(
    tables: Sequence[Table],
    source: FileSource,
    variables: Sequence[Variable],
    missing: Missing,
    read: Dataset,
    progress: Progress,
    evident_only: bool,
) -> Dataset:
    """With what is undeclared. A time accounts for all groups, which leaves only the weights."""
    taken = column_names(source, variables) + source.design_columns + source.time_columns
    uses = Counter(name.casefold() for name in taken * 2)
    uses.update(name.casefold() for name in tables[0].header.names)
    shared = set.intersection(*(set(table.header.names) for table in tables))
    names = sorted(name for name in shared if name and uses[name.casefold()] == 1)
    if source.time:
        names, source = sampling_weights(names), replace(source, time=(), cluster=())
    # The header and the counts were checked the first time.
    settled = replace(source, count=source.count or "none", header_rows=source.header_rows or 1)

    def with_unused(names: Sequence[str]) -> tuple[Dataset, list[Candidate]]:
        found = filter(None, map(candidate, names, tables[0].previews(names)))
        columns = [
            c for c in found if c.is_evident or not (evident_only or source.cluster is not None)
        ]
        columns.sort(key=lambda each: not each.is_evident)
        if not (columns := columns[: max(1, limits.UNUSED_CELLS // read.rows)]):
            return read, columns
        wanted = {each.name: each.is_numeric for each in columns}
        parts = _read(tables, settled, variables, wanted, progress)
        raws = zip(columns, zip(*(part.unused for part in parts), strict=True), strict=True)
        unused = {column.name: as_numbers(column, raw) for column, raw in raws}
        return _pooled(_joined(parts, variables, source, missing, unused)), columns

    def is_readable(name: str) -> bool:
        with suppress(InputError):
            return bool(with_unused([name]))
        return False

    try:
        dataset, columns = with_unused(names)
    except InputError:
        # A fault in a column that the spec does not use must not stop the run.
        dataset, columns = with_unused(list(filter(is_readable, names)))
    shown = undeclared(dataset, columns, source)
    return replace(read if read.timeline else dataset, undeclared=shown, unused={})


def _joined(
    parts: Sequence[Part],
    variables: Sequence[Variable],
    source: FileSource | InlineSource,
    missing: Missing,
    unused: Mapping[str, Floats],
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
    read = replace(read, unused=unused)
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
