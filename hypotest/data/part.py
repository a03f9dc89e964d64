"""One file, frame or inline table, read and interpreted under the spec."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from hypotest.core import limits
from hypotest.core.arrays import Floats, Ints
from hypotest.core.errors import InputError, Mistake, Place
from hypotest.core.problem import Variable
from hypotest.core.text import quoted
from hypotest.data.cells import clean
from hypotest.data.design import read_weights
from hypotest.data.frequencies import whole_count
from hypotest.data.levels import Interpreted, interpret, too_many_levels
from hypotest.data.measurements import is_measured
from hypotest.data.odd_rows import FEWEST_SUMMED, total_row
from hypotest.data.raw import NULL, RawColumn, RawTable
from hypotest.data.readers.base import Reader, Report, TooManyValuesError, Wanted
from hypotest.data.readers.inline import InlineReader

_MOST_STRAYS = 5


@dataclass(frozen=True)
class RowColumns:
    """The positions of the columns that describe a row. Text stands for a folder's value."""

    count: int | None = None
    weight: int | None = None
    clusters: Sequence[int | str] = ()
    unused: Sequence[Wanted | str] = ()

    @property
    def wanted(self) -> list[Wanted]:
        """Any weights come first, and any counts last."""
        weight = [] if self.weight is None else [Wanted(self.weight, True, is_unlimited=True)]
        unused = [each for each in self.unused if isinstance(each, Wanted)]
        others = (at for at in (*self.clusters, self.count) if isinstance(at, int))
        return weight + unused + [Wanted(at, is_unlimited=True) for at in others]


@dataclass(frozen=True)
class Part:
    """`wanted` has the position of each variable that is a column, then those of `RowColumns`."""

    reader: Reader
    wanted: Sequence[Wanted]
    table: RawTable
    variables: Sequence[Variable]
    interpreted: Mapping[str, Interpreted]
    frequencies: Ints
    weights: Floats | None
    clusters: Sequence[RawColumn]
    unused: Sequence[RawColumn]

    def place_of(self, variable: Variable, level: str) -> Place | None:
        found = self.interpreted[variable.name]
        if variable not in self.variables or level not in found.column.levels:
            return None
        i = self.variables.index(variable)
        row = (found.column.codes == found.column.levels.index(level)).argmax()
        raw = self.table.columns[i]
        return _places(self.reader, self.wanted, [(i, raw.texts[raw.codes[row]])])[0]


def read_part(
    reader: Reader,
    positions: Mapping[Variable, int],
    measured: Collection[Variable],
    about_rows: RowColumns,
    constants: Mapping[Variable, str],
    report: Report,
) -> Part:
    """`constants` are the variables that have one value throughout, from the file's folders.

    `measured` are known to hold measurements. Others may turn out to.
    """
    variables = list(positions)
    wanted = [Wanted(at, v in measured, v.type == "nominal") for v, at in positions.items()]
    wanted += about_rows.wanted
    # If every variable is in a folder's name, any column will do to count the rows.
    table = _read(reader, wanted or [Wanted(0, is_unlimited=True)], variables, report)
    found = dict(zip(variables, table.columns, strict=False))
    found |= {variable: _constant(text, table) for variable, text in constants.items()}
    measured = {v for v, raw in found.items() if v in measured or is_measured(v, raw)}
    raws = {v: raw if v in measured else raw.as_categories() for v, raw in found.items()}
    rest = zip(about_rows.wanted, table.columns[len(variables) :], strict=False)
    others = [raw if column.is_measurement else raw.as_categories() for column, raw in rest]
    table = replace(table, columns=[*(raws[variable] for variable in variables), *others])
    _refuse_repeated_header(reader, table, wanted, variables)
    frequencies = table.repeats if about_rows.count is None else _frequencies(reader, table, wanted)
    interpreted = {}
    mistakes: list[Mistake] = []
    for variable, raw in raws.items():
        try:
            interpreted[variable.name] = interpret(variable, raw, as_numbers=variable in measured)
        except InputError as error:
            mistakes += error.mistakes
    placed = {variable: i for i, variable in enumerate(variables)}
    read = [(v.name, placed.get(v), interpreted[v.name]) for v in raws if v.name in interpreted]
    weights = None
    if (at := about_rows.weight) is not None:
        name = reader.header.names[at]
        weights = read_weights(name, others.pop(0), reader.place(reader.header.line, at))
        read.append((name, len(variables), weights))
    if mistakes := mistakes + list(_strays(reader, wanted, read)):
        raise InputError(mistakes)
    if about_rows.count is None and not isinstance(reader, InlineReader):
        _refuse_total_row(
            reader, {wanted[i].position: e for _, i, e in read if i is not None}, table
        )
    unused, clusters = (
        [_constant(at, table) if isinstance(at, str) else others.pop(0) for at in columns]
        for columns in (about_rows.unused, about_rows.clusters)
    )
    # The numbers now live in the interpreted columns.
    table = replace(table, columns=[replace(column, numbers=None) for column in table.columns])
    values = None if weights is None else weights.values
    return Part(
        reader, wanted, table, variables, interpreted, frequencies, values, clusters, unused
    )


def _constant(text: str, table: RawTable) -> RawColumn:
    return RawColumn([text], np.zeros(len(table.repeats), np.int8))


def _read(
    reader: Reader, wanted: Sequence[Wanted], variables: Sequence[Variable], report: Report
) -> RawTable:
    try:
        return reader.read(wanted, report)
    except TooManyValuesError as error:
        wide = error.indexes
    # The first rows hid them, as in a sorted file. Those that hold text are still refused.
    if refused := [variables[i] for i in wide if variables[i].is_categorical]:
        raise InputError(map(too_many_levels, refused))
    as_numbers = [
        w._replace(is_measurement=w.is_measurement or i in wide) for i, w in enumerate(wanted)
    ]
    return reader.read(as_numbers, report)


def _places(
    reader: Reader, wanted: Sequence[Wanted], cells: Sequence[tuple[int, str]]
) -> list[Place]:
    lines = reader.find(wanted, [{i: text} for i, text in cells]) if cells else []
    return [reader.place(at, wanted[i].position) for at, (i, _) in zip(lines, cells, strict=True)]


def _strays(
    reader: Reader, wanted: Sequence[Wanted], read: Sequence[tuple[str, int | None, Interpreted]]
) -> Iterator[Mistake]:
    """Each column that was `read` has its name and, if it is in the file, its index in `wanted`."""
    strays = [
        (name, i, text, fault)
        for name, i, found in read
        for text, fault in islice(found.strays.items(), _MOST_STRAYS)
    ]
    cells = [(i, text) for _, i, text, _ in strays if i is not None]
    places = dict(zip(cells, _places(reader, wanted, cells), strict=True))
    for name, i, text, fault in strays:
        found = f"{quoted(clean(text))} in {quoted(name)}"
        yield (Place(reader.file) if i is None else places[i, text]).mistake(
            f"{found} {fault}", private={found: f"a value in {quoted(name)}"}
        )


def _refuse_total_row(reader: Reader, columns: Mapping[int, Interpreted], table: RawTable) -> None:
    for position, found in columns.items():
        has_amounts = found.column.values is not None or max(found.numbers or [0]) >= FEWEST_SUMMED
        if has_amounts and (total := total_row(reader, position, found.values, table.repeats)):
            raise InputError([total])


def _frequencies(reader: Reader, table: RawTable, wanted: Sequence[Wanted]) -> Ints:
    raw, i = table.columns[-1], len(wanted) - 1
    texts = [*raw.texts, ""]
    counts = [whole_count(clean(text)) for text in texts]
    used = np.unique(raw.codes[table.repeats > 0]).tolist()
    if bad := [code for code in used if counts[code] is None][:_MOST_STRAYS]:
        located = [(i, texts[code]) for code in bad if code != NULL]
        places = dict(zip(located, _places(reader, wanted, located), strict=True))
        header = reader.place(reader.header.line, wanted[i].position)
        raise InputError(_bad_count(texts[c], places.get((i, texts[c]), header)) for c in bad)
    each = np.array([count or 0 for count in counts], np.int64)[raw.codes]
    # Kept from overflowing, and still past the limit.
    return np.asarray(np.minimum(each * table.repeats.astype(float), limits.ROWS + 1), np.int64)


def _bad_count(text: str, place: Place) -> Mistake:
    found = f"the count {quoted(clean(text))}"
    return place.mistake(
        f"{found} is not a plain whole number of rows from 0 to the limit of 1e15. Write it "
        "exactly, without thousands marks. For survey weights, use `weight` in place of `count`.",
        private={found: "a count"},
    )


def _refuse_repeated_header(
    reader: Reader, table: RawTable, wanted: Sequence[Wanted], variables: Sequence[Variable]
) -> None:
    names = [clean(variable.column).casefold() for variable in variables]
    # A header's words can be real values, as in a column `smoker` of smoker and nonsmoker.
    declared = [{level.casefold() for level in variable.levels or ()} for variable in variables]
    if all(name in levels for name, levels in zip(names, declared, strict=True)):
        return
    is_header = np.ones(len(table.repeats), np.bool_)
    for name, raw in zip(names, table.columns, strict=False):
        if not (texts := [text for text in raw.texts if clean(text).casefold() == name]):
            return
        is_header &= raw.has(texts)
    if is_header.any():
        row, columns = int(is_header.argmax()), table.columns[: len(names)]
        match = {i: raw.texts[raw.codes[row]] for i, raw in enumerate(columns)}
        raise reader.place(reader.find(wanted, [match])[0]).error(
            "the header is repeated here. Remove this line; to join files, list them under "
            "`file`. If these are real values, declare each variable's `levels`."
        )
