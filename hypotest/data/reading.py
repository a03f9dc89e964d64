"""Find the spec's columns in one file or frame, look over their first rows, and read them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from hypotest.core import limits
from hypotest.core.errors import InputError, Mistake
from hypotest.core.problem import FileSource, Variable
from hypotest.core.text import yaml_name
from hypotest.data.frequencies import count_column, miscounts
from hypotest.data.levels import interpret
from hypotest.data.measurements import is_measured
from hypotest.data.odd_rows import extra_header
from hypotest.data.part import Part, RowColumns, read_part
from hypotest.data.raw import RawColumn
from hypotest.data.readers.base import Reader, Report, Wanted
from hypotest.data.readers.header import Header, match_columns


@dataclass(frozen=True)
class Table:
    """The values `in_folders` count as columns, after the file's own."""

    reader: Reader
    in_folders: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def header(self) -> Header:
        header = self.reader.header
        own = {name.casefold() for name in header.names}
        extra = [name for name in self.in_folders if name.casefold() not in own]
        return replace(header, names=[*header.names, *extra]) if header.names else header

    def find(self, names: Sequence[str], *, are_variables: bool = False) -> list[int | str]:
        """Each column's position, or its value if it is a folder's."""
        found = match_columns(self.header, names, self.reader.file, are_variables=are_variables)
        width = len(self.reader.header.names)
        return [at if at < width else self.in_folders[self.header.names[at]] for at in found]

    def previews(self, names: Sequence[str]) -> list[RawColumn]:
        found = self.find(names)
        own = [at for at in found if isinstance(at, int)]
        read = iter(self.reader.columns(own, limits.PREVIEW_ROWS) if own else ())
        return [RawColumn.of_texts([at]) if isinstance(at, str) else next(read) for at in found]


def column_names(source: FileSource, variables: Sequence[Variable]) -> list[str]:
    count = [] if source.count in (None, "none") else [str(source.count)]
    return [variable.column for variable in variables] + count


def read_table(
    table: Table,
    source: FileSource,
    variables: Sequence[Variable],
    unused: Mapping[str, bool],
    report: Report,
) -> Part:
    """`unused` are further columns to read, each with whether it holds numbers."""
    reader, found = table.reader, table.find(column_names(source, variables), are_variables=True)
    count = found.pop() if len(found) > len(variables) else None
    pairs = list(zip(variables, found, strict=True))
    positions = {variable: at for variable, at in pairs if isinstance(at, int)}
    constants = {variable: at for variable, at in pairs if isinstance(at, str)}
    # Matched apart, as a cluster's or a time's column may be observed too.
    clusters, others = table.find(source.design_columns), table.find(list(unused))
    weight = clusters.pop(0) if source.weight else None
    if isinstance(count, str) or isinstance(weight, str):
        key = "count" if isinstance(count, str) else "weight"
        raise source.place.error(
            f"`{key}` names a folder's value. It must be a column of the file."
        )
    wanted = [
        at if isinstance(at, str) else Wanted(at, is_numeric, is_unlimited=True)
        for at, is_numeric in zip(others, unused.values(), strict=True)
    ]
    about_rows = RowColumns(count, weight, clusters, wanted)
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
    taken = [each.position for each in about_rows.wanted]
    if about_rows.count is not None:
        yield from miscounts(reader, observed, about_rows.count, source.place)
    elif source.count is None and (found := count_column(reader, observed, taken)) is not None:
        line = f"`count: {yaml_name(reader.header.names[found])}` if that column"
        yield source.place.mistake(
            f"the data looks like a frequency table. Under `data`, add {line} counts rows, "
            "or `count: none` if each row is one observation.",
            private={line: f"`count: NAME` if column {found + 1}"},
        )
