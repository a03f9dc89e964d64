"""Stata, SPSS and SAS files, with their value labels, dates and declared missing values."""

import codecs
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from hypotest.core.arrays import Floats
from hypotest.core.dates import spell_date
from hypotest.core.problem import FileSource
from hypotest.data.raw import RawColumn, spell
from hypotest.data.readers.base import Reader
from hypotest.data.readers.header import Header
from hypotest.data.readers.transport import refuse_broken_transport

_FORMATS: dict[str, tuple[str, Callable[..., Any]]] = {
    ".dta": ("Stata", pyreadstat.read_dta),
    ".sav": ("SPSS", pyreadstat.read_sav),
    ".zsav": ("SPSS", pyreadstat.read_sav),
    ".sas7bdat": ("SAS", pyreadstat.read_sas7bdat),
    ".xpt": ("SAS transport", pyreadstat.read_xport),
    ".sas7bcat": ("SAS catalog", pyreadstat.read_sas7bcat),
}
# By display format: the origin of the numbers, and their unit. pyreadstat's own conversion knows
# fewer formats, and fails on a missing code that lies outside the calendar.
_CALENDARS = {
    "Stata": [
        ("%-?t?d", "1960", "D"),
        ("%-?t[cC]", "1960", "ms"),
        ("%-?tm", "1960", "M"),
        ("%-?tq", "1960", "3M"),
    ],
    "SPSS": [("[AEJS]?DATE|YMDHMS|MOYR|QYR", "1582-10-14", "s")],
    "SAS": [
        ("DATETIME|DATEAMPM|(E|B|IS)8601D[TN]", "1960", "s"),
        ("(WEEK|WORD)?DAT[EX]|YYMM|MMDDYY|DDMMYY|MONYY|(E|B|IS)8601DA", "1960", "D"),
    ],
}


class StatisticalReader(Reader):
    def __init__(self, path: Path, source: FileSource, names: Sequence[str] | None) -> None:
        self.file, self._path, suffix = str(path), path, path.suffix.lower()
        # An old Stata file does not name its encoding, and pyreadstat would drop a last byte that
        # does not fit. So its bytes are taken as they are, and decoded here.
        self._codec = (source.encoding or "utf-8") if _is_old_stata(path) else None
        encoding = "latin-1" if self._codec else source.encoding
        # As iconv spells it.
        self._encoding = encoding and codecs.lookup(encoding).name.replace("_", "-")
        _, self._metadata = self._read(path, metadataonly=True)
        if suffix == ".xpt":
            refuse_broken_transport(path, sum(self._metadata.variable_storage_width.values()))
        self.header = Header.of(map(self._decoded, self._metadata.column_names))
        self._calendars = _CALENDARS[_FORMATS[suffix][0].split()[0]]
        self._label_sets = dict(self._metadata.value_labels)
        # SAS keeps its labels in a file of their own.
        catalogs = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        if suffix == ".sas7bdat" and (found := [c for c in catalogs if c.is_file()]):
            self._label_sets |= self._read(found[0])[1].value_labels

    def columns(self, positions: Sequence[int], rows: int | None) -> list[RawColumn]:
        names = [self._metadata.column_names[i] for i in positions]
        values, _ = self._read(
            self._path, usecols=names, row_limit=rows or 0, disable_datetime_conversion=True
        )
        return [self._column(name, values[name]) for name in names]

    def _column(self, name: str, values: Sequence[Any]) -> RawColumn:
        metadata = self._metadata
        named: Mapping[Any, str] = self._label_sets.get(metadata.variable_to_label.get(name), {})
        labels = {spell(code): self._decoded(label) for code, label in named.items()}
        if (kind := metadata.readstat_variable_types[name]) == "string":
            # These programs have no null for text, and take an empty one for missing.
            column = RawColumn.of_values((value or None for value in values), is_typed=True)
            return replace(column, texts=list(map(self._decoded, column.texts)), labels=labels)
        numbers: Any = np.array(values, np.float32 if kind == "float" else np.float64)
        column, form = RawColumn.of_numbers(numbers), metadata.original_variable_types[name] or ""
        for pattern, origin, unit in self._calendars:
            if re.match(pattern, form):
                return replace(column, labels=_dates(_seen(numbers), origin, unit) | labels)
        is_nominal = metadata.variable_measure.get(name) == "nominal"
        is_unordered = is_nominal and _are_codes(_seen(numbers), labels)
        return replace(column, labels=labels, is_unordered=is_unordered)

    def _decoded(self, text: str) -> str:
        try:
            return text.encode("latin-1").decode(self._codec) if self._codec else text
        except UnicodeError:
            raise self.place(1).error(
                f"the text in this file is not {self._codec}, and Stata before version 14 does not "
                "say what it is. Name its encoding under `data`, as `encoding: windows-1252`."
            ) from None

    def _read(self, path: Path, **options: Any) -> Any:
        kind, read = _FORMATS[path.suffix.lower()]
        try:
            return read(path, output_format="dict", encoding=self._encoding, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OSError):
            raise replace(self.place(1), file=str(path)).error(
                f"this is not a readable {kind} file. Save it again or, if its text is not UTF-8, "
                "name its encoding under `data`, as `encoding: windows-1252`."
            ) from None


def _is_old_stata(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".dta" and not re.search(
            rb"<release>1(1[89]|2)", file.read(40)
        )


def _seen(numbers: Floats) -> Floats:
    return np.unique(numbers[np.isfinite(numbers)])


def _dates(numbers: Floats, origin: str, unit: str) -> dict[str, str]:
    """Each number's date as its label, so that `missing_codes` may give either."""
    moments = np.datetime64(origin) + numbers.clip(-1e15, 1e15).astype(f"timedelta64[{unit}]")
    days = (moments - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return dict(zip(map(spell, numbers), map(spell_date, days.tolist()), strict=True))


def _are_codes(numbers: Floats, labels: Mapping[str, str]) -> bool:
    """SPSS calls any column of few values nominal, also a scale with labels only at its ends."""
    return not (numbers % 1).any() and (not labels or labels.keys() >= set(map(spell, numbers)))
