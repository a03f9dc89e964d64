"""A pandas or polars data frame. Neither library is imported, and no other column is touched."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hypotest.data.raw import NULL, RawColumn, spell
from hypotest.data.readers.base import Reader
from hypotest.data.readers.header import Header


def open_frame(frame: Any) -> Reader:
    if hasattr(type(frame), "iloc") and hasattr(frame, "columns"):
        return PandasReader(frame)
    if hasattr(type(frame), "to_series"):
        return PolarsReader(frame)
    mend = "; call .collect() on it" if hasattr(frame, "collect") else ""
    raise TypeError(f"data must be a path or a data frame, not {type(frame).__name__}{mend}")


class PandasReader(Reader):
    file = "data frame"

    def __init__(self, frame: Any) -> None:
        if frame.columns.nlevels > 1:
            raise self.place(1).error(
                "its columns have several levels of names. Flatten them to one."
            )
        self._frame = frame
        # A named index counts as columns, after the others.
        self._levels = [n for n in frame.index.names if n is not None and n not in frame.columns]
        self.header = Header.of(map(str, [*frame.columns, *self._levels]))

    def columns(self, positions: Sequence[int], rows: int | None) -> list[RawColumn]:
        frame, width = self._frame.iloc[:rows], self._frame.shape[1]
        return [
            _from_pandas(
                frame.iloc[:, i]
                if i < width
                else frame.index.get_level_values(self._levels[i - width])
            )
            for i in positions
        ]


class PolarsReader(Reader):
    file = "data frame"

    def __init__(self, frame: Any) -> None:
        self._frame, self.header = frame, Header.of(frame.columns)

    def columns(self, positions: Sequence[int], rows: int | None) -> list[RawColumn]:
        return [_from_polars(self._frame.to_series(i)[:rows]) for i in positions]


def _from_pandas(series: Any) -> RawColumn:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        return RawColumn.of_numbers(series.to_numpy())
    if series.dtype.kind in "iuf" and hasattr(series.dtype, "numpy_dtype"):
        numbers = series.to_numpy(series.dtype.numpy_dtype, na_value=0)
        return RawColumn.of_numbers(numbers, np.asarray(series.isna()))
    try:
        codes, values = series.factorize()
    except (TypeError, NotImplementedError):
        # Lists and mappings cannot be hashed.
        return _from_objects(series.tolist())
    if series.dtype.name != "category":
        return RawColumn.of_dictionary(values.tolist(), codes, is_typed=True)
    # Numbers that were declared categories are not measurements.
    column = RawColumn.of_dictionary(list(map(spell, values)), codes, is_typed=True)
    order = list(map(spell, series.dtype.categories)) if series.dtype.ordered else ()
    return replace(column, order=order, is_unordered=not series.dtype.ordered)


def _from_polars(series: Any) -> RawColumn:
    kind = series.dtype
    if (kind.is_integer() or kind.is_float()) and "128" not in str(kind):
        return RawColumn.of_numbers(series.fill_null(0).to_numpy(), series.is_null().to_numpy())
    if kind.is_nested() or str(kind) in ("Object", "Null"):
        return _from_objects(series.to_list())
    values = series.unique().drop_nulls()
    codes = series.replace_strict(values, np.arange(len(values)), default=NULL, return_dtype=int)
    column = RawColumn.of_dictionary(values.to_list(), codes.to_numpy(), is_typed=True)
    is_enum = type(kind).__name__ == "Enum"
    return replace(column, order=kind.categories.to_list()) if is_enum else column


def _from_objects(values: Sequence[object]) -> RawColumn:
    return RawColumn.of_values((None if v is None else str(v) for v in values), is_typed=True)
