"""The spec format as typed models. Every scalar arrives as text."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    WrapValidator,
)

from hypotest.core import limits
from hypotest.core.ancestry import Prior, Score
from hypotest.core.dates import day_number
from hypotest.core.problem import Expectation, Missing, Settings, StatedType
from hypotest.core.question import Sign
from hypotest.core.text import quoted
from hypotest.core.version import SPEC_VERSION
from hypotest.methods.registry import METHODS

BLANK = ("", "~", "null")
if TYPE_CHECKING:
    TestName = str
else:
    TestName = Literal[tuple(METHODS)]


def whole_number(text: Any) -> Any:
    """Read `1e5` and `100_000` too."""
    if not isinstance(text, str):
        return text
    try:
        number = Decimal(text)
    except InvalidOperation:
        number = Decimal("NaN")
    if not number.is_finite() or number.adjusted() > 40 or number != int(number):
        raise ValueError(f"needs a whole number, not {quoted(text)}. Write one such as 5000.")
    return int(number)


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_list_or_none(value: Any) -> Any:
    return [] if value in BLANK else _as_list(value)


def _as_mapping(value: Any) -> Any:
    return {} if value in BLANK else value


def _unless_none(value: Any) -> Any:
    return None if value == "none" else value


def _switch(value: Any) -> Any:
    word = value.lower() if isinstance(value, str) else None
    if word in ("true", "yes", "on"):
        return {}
    if word in ("false", "no", "off"):
        return None
    if word is not None:
        raise ValueError(f"cannot be {quoted(value)}. Write true, false, or a mapping of settings.")
    return value


class Day(float):
    """An edge of `cut` that was written as a date."""


def _number_or_day(text: Any, as_number: Callable[[Any], float]) -> float:
    day = day_number(text) if isinstance(text, str) else None
    return as_number(text) if day is None else Day(day)


def _date_format(form: str) -> str:
    try:
        datetime.strptime(datetime(2000, 1, 1, tzinfo=UTC).strftime(form), form)
    except (ValueError, re.error):
        form = ""
    if not re.search("%[YyG]", form):
        raise ValueError('must be a form with a year, in quotes. Write one such as "%d/%m/%Y".')
    return form


def _ascending(edges: list[float]) -> list[float]:
    if len({isinstance(edge, Day) for edge in edges}) > 1:
        raise ValueError("has both dates and numbers. Keep one kind.")
    if any(low >= high for low, high in pairwise(edges)):
        raise ValueError("must ascend. Sort the numbers and remove repeats.")
    return edges


def _distinct(names: list[str]) -> list[str]:
    seen = set()
    for name in names:
        if name.strip() in seen:
            raise ValueError(f"lists {quoted(name)} twice. Remove the duplicate.")
        seen.add(name.strip())
    return names


def _delimiter(text: str) -> str:
    delimiter = {"tab": "\t", "\\t": "\t"}.get(text, text)
    if len(delimiter) != 1 or delimiter in '"\r\n\0' or not delimiter.isascii():
        raise ValueError('must be one character. Write ",", ";", "|" or tab.')
    return delimiter


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(
            f"{quoted(name)} is not known. Try utf-8, windows-1252 or utf-16."
        ) from None
    return name


def _version(number: int) -> int:
    if number != SPEC_VERSION:
        raise ValueError(
            f"is {number}, and this hypotest reads version {SPEC_VERSION}. "
            f"Upgrade hypotest, or write `version: {SPEC_VERSION}`."
        )
    return number


def _one_or_many(item: Any) -> BeforeValidator:
    return BeforeValidator(_as_list, json_schema_input_type=item | list[item])


# An editor's YAML parser sees `0` and `no` as a number and a boolean.
Text = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
Cell = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean", "null"]})]
Whole = BeforeValidator(whole_number)
Edge = Annotated[
    float, WrapValidator(_number_or_day), WithJsonSchema({"type": ["number", "string"]})
]
C = Annotated[float, Field(gt=0, le=1e6)]
_Names = BeforeValidator(_as_list_or_none, json_schema_input_type=Text | list[Text] | None)
Latent = Annotated[list[Text], _Names, Field(description="Hidden nodes.")]
Columns = (
    Annotated[list[Text], Field(min_length=1), _one_or_many(Text), AfterValidator(_distinct)] | None
)
MissingCodes = Annotated[list[Cell], Field(max_length=limits.LEVELS), _one_or_many(Text)] | None


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class VariableModel(Model):
    column: Text | None = Field(None, description="Its header in the data; the name by default.")
    type: StatedType | None = Field(None, description="By default, as the data shows.")
    date_format: Annotated[str, AfterValidator(_date_format)] | None = Field(
        None, description="How its dates are written, such as %d/%m/%Y."
    )
    levels: (
        Annotated[
            list[Cell], Field(min_length=1, max_length=limits.LEVELS), AfterValidator(_distinct)
        ]
        | None
    ) = Field(None, description="Every value that may occur, from lowest to highest.")
    cut: (
        Annotated[
            list[Edge],
            Field(min_length=1, max_length=limits.LEVELS - 1),
            _one_or_many(Edge),
            AfterValidator(_ascending),
        ]
        | None
    ) = Field(None, description="Ascending numbers or dates. A value equal to one goes up.")
    missing_codes: MissingCodes = Field(None, description="Values of it that mean missing.")
    coarsened: bool | None = Field(
        None,
        description="It is known only by its bin: the default for cut, ranges and grades.",
    )


class HypothesisModel(Model):
    description: Text | None = Field(None, description="A note for readers of the spec.")
    dag: Annotated[list[Text], _one_or_many(Text)] | None = Field(
        None, description="The graph in dagitty syntax, as text or a list of lines."
    )
    dag_file: str | None = Field(None, description="A dagitty, DOT, GML or GraphML file.")
    latent: Latent = []
    expect: Expectation | None = Field(None, description="Exit with 1 on any other verdict.")
    expect_effect: Sign | None = Field(
        None, description="Exit with 1 unless an unchallenged estimate's interval has this sign."
    )


class QuestionModel(Model):
    exposure: Text = Field(description="The cause whose effect is sought.")
    outcome: Text
    adjust: Annotated[list[Text], _Names, AfterValidator(_distinct)] | None = Field(
        None, description="Your own adjustment set; by default each graph's best."
    )


class SimulateModel(Model):
    hypothesis: Text = Field(description="The graph that the rows are drawn from.")
    c: C = Field(1, description="The network reaches this graph's attained I_c at this c.")
    rows: Annotated[int, Field(ge=1, le=limits.SIMULATED_ROWS), Whole] = 5000
    noise: float = Field(0, ge=0, le=1, description="The chance that an observed node flips.")


class DataModel(Model):
    file: Annotated[list[str], Field(min_length=1), _one_or_many(str)] | None = Field(
        None, description="A path, glob or list: CSV, TSV, Parquet, xlsx, Stata, SPSS or SAS."
    )
    counts: list[list[Cell]] | None = Field(
        None, min_length=1, description="Rows of values in the order of observed, then the count."
    )
    simulate: SimulateModel | None = Field(None, description="Draw rows from a hypothesis.")
    count: Text | None = Field(None, description="The file's column of frequencies, or none.")
    weight: Text | None = Field(None, description="The file's column of sampling weights, or none.")
    cluster: Columns = Field(
        None, description="The columns that mark rows sampled together, or none."
    )
    time: Columns = Field(None, description="The column of the time step, or several, or none.")
    unit: Text | None = Field(None, description="With time, the column of a panel's unit.")
    unit_effects: bool = Field(
        True, description="Units may differ in lasting ways that the graphs do not draw."
    )
    missing: Missing = Field(
        Settings.missing, description="With drop, a claim on incomplete variables can reject."
    )
    missing_codes: MissingCodes = Field(
        None, description="Values that mean missing in any variable."
    )
    delimiter: Annotated[str, AfterValidator(_delimiter)] | None = None
    decimal: Literal[".", ","] | None = Field(None, description="The file's decimal mark.")
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    sheet: Text | None = Field(None, description="The name of the sheet in a workbook.")
    header_rows: Annotated[int, Field(ge=1, le=limits.HEADER_ROWS), Whole] | None = Field(
        None, description="How many rows the header takes, from the one with the names."
    )


class AncestorsModel(Model):
    variables: Annotated[list[Text], Field(min_length=2), AfterValidator(_distinct)] | None = Field(
        None, description="All observed variables by default."
    )
    prior: Prior = "order-modular"
    score: Score | None = Field(None, description="bge with a continuous variable, else bdeu.")
    ess: float | None = Field(
        None, ge=1e-6, le=1e6, description="The equivalent sample size: 1 for bdeu, 10 for bge."
    )
    max_parents: Annotated[int, Field(ge=0), Whole] = 4


def _sorted_c(values: list[float]) -> list[float]:
    if any(c < 1e-6 for c in values):
        raise ValueError("is past the lower limit of 1e-6. Use a larger value.")
    return sorted(set(values))


Observed = dict[str, Annotated[VariableModel, BeforeValidator(_as_mapping)]]


class SpecModel(Model):
    """A hypotest spec: candidate DAGs, observed variables and a data source."""

    model_config = ConfigDict(title="hypotest spec")

    version: Annotated[int, Whole, AfterValidator(_version)] = SPEC_VERSION
    title: Text | None = None
    description: Text | None = None
    observed: Annotated[
        Observed,
        Field(min_length=2, max_length=limits.OBSERVED),
        BeforeValidator(
            _as_mapping,
            json_schema_input_type=dict[str, VariableModel | None]
            | list[Text | dict[str, VariableModel | None]],
        ),
    ] = Field(
        default_factory=dict,
        description="Names, perhaps with settings; by default the graphs' own.",
    )
    latent: Latent = []
    c: (
        Annotated[
            list[C],
            Field(min_length=1, max_length=limits.C_VALUES),
            _one_or_many(C),
            AfterValidator(_sorted_c),
        ]
        | None
    ) = Field(None, description="Values of c in I_c; 1 to k-1 for k variables by default.")
    data: DataModel | None = Field(None, description="One of file, counts and simulate.")
    hypotheses: dict[str, HypothesisModel] = Field(
        default_factory=dict, max_length=limits.HYPOTHESES, description="Graphs by name."
    )
    question: Annotated[
        QuestionModel | None,
        BeforeValidator(_unless_none, json_schema_input_type=Literal["none"] | QuestionModel),
    ] = Field(
        None, description="The effect sought; by default the graphs' [exposure] and [outcome]."
    )
    tiers: list[Annotated[list[Text], _one_or_many(Text)]] = Field(
        [], description="Lists of variables, earliest first. Nothing causes an earlier tier."
    )
    forbid: Annotated[list[Text], _Names] = Field([], description="Links that cannot exist.")
    randomised: Annotated[list[Text], _Names] = Field([], description="What nothing causes.")
    ancestors: Annotated[
        AncestorsModel | None,
        BeforeValidator(_switch, json_schema_input_type=bool | AncestorsModel),
    ] = Field(None, description="Add the exact ancestor posterior.")
    alpha: float = Field(
        Settings.alpha, ge=1e-12, lt=1, description="The most chance of rejecting a true graph."
    )
    tolerance: float = Field(
        Settings.tolerance, ge=0, description="Bits by which an interval may pass a bound."
    )
    negligible: float = Field(
        Settings.negligible, ge=0, lt=1, description="An effect r too small to reject a graph."
    )
    monitor: bool = Field(False, description="The spec is run again and again as rows are added.")
    resamples: Annotated[int, Field(ge=10, le=limits.RESAMPLES), Whole] = Settings.resamples
    seed: Annotated[int, Field(ge=0), Whole] = Settings.seed
    tests: Annotated[
        list[TestName],
        Field(min_length=1),
        BeforeValidator(
            lambda value: list(METHODS) if value == "all" else _as_list(value),
            json_schema_input_type=Literal["all"] | TestName | list[TestName],
        ),
    ] = Field(list(METHODS), description="Which tests to run.")
