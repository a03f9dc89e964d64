"""A checked spec: what to test, on which data, with which settings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from hypotest.core.ancestry import AncestorRequest
from hypotest.core.dates import spell_date
from hypotest.core.errors import Place
from hypotest.core.graph import Dag
from hypotest.core.question import Knowledge, Question, Sign
from hypotest.core.scales import are_bins
from hypotest.core.text import yaml_name

Expectation = Literal["rejected", "plausible", "undecided", "not-rejected"]
VariableType = Literal["nominal", "ordinal", "continuous", "date"]
StatedType = Literal[VariableType, "categorical"]
"""`categorical` leaves it to the data whether the levels have an order."""
Missing = Literal["unknown", "drop"]


@dataclass(frozen=True)
class Variable:
    """`lists_missing_codes` says that the spec has settled which values of it mean missing.

    `is_listed` is false where the variable comes from the graphs, as the spec has no `observed`.
    With `has_dates` the spec says that the column holds dates, and `cut` is in days.
    """

    name: str
    column: str
    levels: tuple[str, ...] | None
    cut: tuple[float, ...] | None
    coarsened: bool | None
    place: Place
    missing_codes: tuple[str, ...] = ()
    lists_missing_codes: bool = False
    is_listed: bool = True
    type: StatedType | None = None
    has_dates: bool = False
    date_format: str | None = None

    @property
    def is_categorical(self) -> bool:
        """By the spec, whatever the column holds."""
        return self.levels is not None or self.type in ("nominal", "ordinal", "categorical")

    def is_continuous(self, *, has_many_values: bool) -> bool:
        """For a column of numbers. With `coarsened: false`, the bin of a `cut` is the variable."""
        if self.type is not None:
            return not self.is_categorical
        return has_many_values and (self.cut is None or self.coarsened is not False)

    def is_binned(self, levels: Sequence[str]) -> bool:
        """Unless the spec says, `cut` or the names of the levels show that it was binned."""
        if self.coarsened is not None:
            return self.coarsened
        return self.cut is not None or are_bins(tuple(levels))

    @property
    def declared_levels(self) -> tuple[str, ...] | None:
        if self.cut is None:
            return self.levels
        edges = [spell_date(e) if self.has_dates else repr(e).removesuffix(".0") for e in self.cut]
        inner = [f"{edges[i]} to <{edges[i + 1]}" for i in range(len(edges) - 1)]
        return (f"<{edges[0]}", *inner, f">={edges[-1]}")

    def declaration(self, settings: str) -> str:
        """Where and how to give it these settings."""
        line = f"under `observed`, as `{yaml_name(self.name)}: {{{settings}}}`"
        if self.is_listed:
            return line
        return f"{line} (`hypotest init DATAFILE --dag GRAPHFILE` writes that section)"


@dataclass(frozen=True)
class Hypothesis:
    """`place` is that of `expect` where there is one, else that of the name."""

    name: str
    graph: Dag
    expect: Expectation | None
    place: Place
    question: Question | None = None
    expect_effect: Sign | None = None


@dataclass(frozen=True)
class FileSource:
    """`patterns` are paths or globs under `folder`.

    `count` is 'none' to rule out frequencies, and `cluster` and `time` are empty to rule those out.
    """

    patterns: tuple[str, ...]
    folder: Path
    place: Place
    count: str | None = None
    weight: str | None = None
    cluster: tuple[str, ...] | None = None
    time: tuple[str, ...] | None = None
    unit: str | None = None
    rules_out_weights: bool = False
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_rows: int | None = None

    @property
    def design_columns(self) -> list[str]:
        return [*filter(None, [self.weight]), *(self.cluster or ())]

    @property
    def time_columns(self) -> list[str]:
        return [*(self.time or ()), *filter(None, [self.unit])]


@dataclass(frozen=True)
class InlineRow:
    values: tuple[str, ...]
    count: int
    place: Place


@dataclass(frozen=True)
class InlineSource:
    rows: tuple[InlineRow, ...]
    place: Place


@dataclass(frozen=True)
class SimulatedSource:
    hypothesis: Hypothesis
    c: float
    rows: int
    noise: float


Source = FileSource | InlineSource | SimulatedSource


@dataclass(frozen=True)
class Settings:
    """`time` and `unit` name those columns, as the graphs do if they are observed."""

    c: tuple[float, ...]
    tests: tuple[str, ...]
    alpha: float = 0.05
    tolerance: float = 0.05
    negligible: float = 0.0
    resamples: int = 2000
    seed: int = 0
    missing: Missing = "unknown"
    monitor: bool = False
    time: tuple[str, ...] = ()
    unit: str | None = None
    unit_effects: bool = True

    @property
    def indexes(self) -> frozenset[str]:
        return frozenset(filter(None, (*self.time, self.unit)))

    @property
    def step_name(self) -> str:
        return " and ".join(self.time)


@dataclass(frozen=True)
class Problem:
    """`text` is the spec as typed, less its data rows and absolute paths."""

    path: str
    title: str | None
    description: str | None
    variables: tuple[Variable, ...]
    hypotheses: tuple[Hypothesis, ...]
    source: Source | None
    settings: Settings
    ancestors: AncestorRequest | None
    text: str
    knowledge: Knowledge = field(default_factory=Knowledge)
    notes: tuple[str, ...] = ()
