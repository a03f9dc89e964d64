"""Cells as a reader found them, before the spec gives them a meaning."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hypotest.core.arrays import Ints, distinct

NULL, NUMBER = -1, -2
_EXACT_UP_TO = 1e16


@dataclass(frozen=True, eq=False)
class RawColumn:
    """Each code indexes `texts`, or is NULL, or is NUMBER for the row's entry in `numbers`.

    In a typed column, text is just text. In any other it may spell a number or a missing value,
    with `decimal` as the decimal mark if that is known. `labels` name the codes of a Stata, SPSS
    or SAS file. `was_numeric` says that `as_categories` spelt all the texts from numbers.
    A source may give the `order` of the texts, or say that the column `is_unordered`.
    """

    texts: Sequence[str]
    codes: NDArray[np.signedinteger]
    numbers: NDArray[Any] | None = None
    is_typed: bool = False
    decimal: str | None = "."
    labels: Mapping[str, str] = field(default_factory=dict)
    was_numeric: bool = False
    is_decimal_stated: bool = False
    order: Sequence[str] = ()
    is_unordered: bool = False

    @classmethod
    def of_numbers(
        cls, numbers: NDArray[Any], is_null: NDArray[np.bool_] | bool = False
    ) -> "RawColumn":
        codes = np.where(is_null | (numbers != numbers), np.int8(NULL), np.int8(NUMBER))
        return cls((), codes, numbers, is_typed=True)

    @classmethod
    def of_texts(cls, cells: Sequence[str]) -> "RawColumn":
        index = {text: code for code, text in enumerate(dict.fromkeys(cells))}
        return cls(list(index), np.fromiter(map(index.__getitem__, cells), np.int32, len(cells)))

    @classmethod
    def of_values(cls, values: Iterable[Hashable], *, is_typed: bool) -> "RawColumn":
        """Python values of any types, with None for a null."""
        # With the type in the key, True is not taken for 1.
        index: dict[tuple[type, Hashable], int] = {}
        codes = np.fromiter((index.setdefault((type(v), v), len(index)) for v in values), np.int32)
        return cls.of_dictionary([value for _, value in index], codes, is_typed=is_typed)

    @classmethod
    def of_dictionary(
        cls, values: Sequence[object], codes: NDArray[np.signedinteger], *, is_typed: bool
    ) -> "RawColumn":
        """`codes` index the distinct `values`, or are NULL."""
        texts: dict[str, int] = {}
        kinds = np.full(len(values) + 1, NULL, np.int32)
        numbers = np.full(len(values) + 1, np.nan)
        for i, value in enumerate(values):
            if _is_number(value):
                numbers[i] = value
                kinds[i] = NULL if np.isnan(numbers[i]) else NUMBER
            elif value is not None:
                kinds[i] = texts.setdefault(spell(value), len(texts))
        has_numbers = bool((kinds == NUMBER).any())
        return cls(list(texts), kinds[codes], numbers[codes] if has_numbers else None, is_typed)

    def as_categories(self) -> "RawColumn":
        """With each distinct number spelt out among the texts."""
        if self.numbers is None:
            return self
        is_number = self.codes == NUMBER
        values, ranks = _distinct_numbers(self.numbers[is_number])
        index = {text: i for i, text in enumerate(self.texts)}
        spelt = np.array([index.setdefault(spell(v), len(index)) for v in values], np.int32)
        codes: NDArray[Any] = self.codes.astype(np.int8 if len(index) < 2**7 else np.int32)
        codes[is_number] = spelt.astype(codes.dtype).take(ranks)
        return replace(
            self, texts=list(index), codes=codes, numbers=None, was_numeric=not self.texts
        )

    @property
    def ranks(self) -> dict[str, float]:
        """Each text's place in the order that the source gives. Labelled codes have their own."""
        if self.was_numeric and self.labels:
            return {text: float(text) for text in self.texts}
        return {text: rank for rank, text in enumerate(self.order)}

    def cells(self) -> list[str]:
        """Each row's text, which is empty for a null."""
        column = self.as_categories()
        texts = [*column.texts, ""]
        return [texts[code] for code in column.codes.tolist()]

    def has(self, texts: Iterable[str]) -> NDArray[np.bool_]:
        wanted = set(texts)
        return np.isin(self.codes, [i for i, text in enumerate(self.texts) if text in wanted])


@dataclass(frozen=True, eq=False)
class RawTable:
    """Row r occurs `repeats[r]` times."""

    columns: Sequence[RawColumn]
    repeats: Ints


def spell(value: object) -> str:
    """A typed value as a person would write it, so that all formats agree on a level's name."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if (
        isinstance(value, float | np.floating)
        and abs(float(value)) < _EXACT_UP_TO
        and value == int(value)
    ):
        return str(int(value))
    return str(value).removesuffix(" 00:00:00")


def _is_number(value: object) -> bool:
    """A whole number too large for a double stays text, which loses no digit."""
    if isinstance(value, int | np.integer):
        return not isinstance(value, bool) and abs(int(value)) <= 2**53
    return isinstance(value, float | np.floating | Decimal)


def _distinct_numbers(numbers: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    if numbers.dtype.kind != "i" or not len(numbers):
        return np.unique(numbers, return_inverse=True)
    lowest = int(numbers.min())
    values, ranks = distinct(numbers.astype(np.int64) - lowest, int(numbers.max()) - lowest + 1)
    return values + lowest, ranks
