"""Stata, SPSS and SAS files, with their value labels and declared missing values."""

import codecs
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from hypotest.core.problem import FileSource
from hypotest.data.raw import RawColumn, spell
from hypotest.data.readers.base import Reader
from hypotest.data.readers.header import Header

_FORMATS: dict[str, tuple[str, Callable[..., Any]]] = {
    ".dta": ("Stata", pyreadstat.read_dta),
    ".sav": ("SPSS", pyreadstat.read_sav),
    ".zsav": ("SPSS", pyreadstat.read_sav),
    ".sas7bdat": ("SAS", pyreadstat.read_sas7bdat),
    ".xpt": ("SAS transport", pyreadstat.read_xport),
    ".sas7bcat": ("SAS catalog", pyreadstat.read_sas7bcat),
}


class StatisticalReader(Reader):
    def __init__(self, path: Path, source: FileSource, names: Sequence[str] | None) -> None:
        self.file, self._path, self._encoding = (
            str(path),
            path,
            source.encoding and codecs.lookup(source.encoding).name,
        )
        _, self._metadata = self._read(path, metadataonly=True)
        self.header = Header.of(self._metadata.column_names)
        self._label_sets = dict(self._metadata.value_labels)
        # SAS keeps its labels in a file of their own.
        catalogs = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        if path.suffix.lower() == ".sas7bdat" and (found := [c for c in catalogs if c.is_file()]):
            self._label_sets |= self._read(found[0])[1].value_labels

    def columns(self, positions: Sequence[int], rows: int | None) -> list[RawColumn]:
        names = [self._metadata.column_names[i] for i in positions]
        # A date stays its number, as a missing code in one is out of any calendar's range.
        values, _ = self._read(
            self._path, usecols=names, row_limit=rows or 0, disable_datetime_conversion=True
        )
        return [self._column(name, values[name]) for name in names]

    def _column(self, name: str, values: Sequence[Any]) -> RawColumn:
        # These programs have no null for text, and take an empty one for missing.
        column = RawColumn.of_values((None if v == "" else v for v in values), is_typed=True)
        if self._metadata.readstat_variable_types[name] == "float" and column.numbers is not None:
            column = replace(column, numbers=column.numbers.astype(np.float32))
        labels: Mapping[Any, str] = self._label_sets.get(
            self._metadata.variable_to_label.get(name), {}
        )
        return replace(column, labels={spell(code): label for code, label in labels.items()})

    def _read(self, path: Path, **options: Any) -> Any:
        kind, read = _FORMATS[path.suffix.lower()]
        try:
            return read(path, output_format="dict", encoding=self._encoding, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OSError):
            raise replace(self.place(1), file=str(path)).error(
                f"this is not a readable {kind} file. Save it again or, if its text is not UTF-8, "
                "name its encoding under `data`, as `encoding: windows-1252`."
            ) from None
