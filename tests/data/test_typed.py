"""Sources that know their types are believed, and every format gives the same result."""

import datetime
import shutil
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest

import hypotest
from hypotest.core.dataset import Dataset
from hypotest.core.design import Design
from tests.data.reading import dataset, fault, read

pytestmark = pytest.mark.usefixtures("work")
PAIR = {"observed": ["A", "B"], "hypotheses": {"h": {"dag": "A -> B"}}, "data": {"missing": "drop"}}


def summary(data, **observed):
    spec = PAIR | {"observed": {"A": {}, "B": {}} | observed}
    return hypotest.check(spec, data).details.data


def as_parquet(columns):
    pl.DataFrame(columns).write_parquet("t.parquet")
    return "t.parquet"


def as_spss(columns):
    pyreadstat.write_sav(pd.DataFrame(columns), "t.sav")
    return "t.sav"


@pytest.mark.parametrize("make", [as_parquet, as_spss, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "texts",
    [["250", "250.0", "401"], ["APAC", "EU", "NA"], ["?", "null"], ["01", "1"], ["AA", "aa"]],
)
def test_typed_text_is_just_text_and_only_nulls_are_missing(make, texts):
    found = summary(make({"A": [*texts, None], "B": [0] * (len(texts) + 1)}))
    assert (sorted(found.levels["A"]), found.dropped) == (sorted(texts), 1)


@pytest.mark.parametrize("order", ["b A B", "B A b"])
def test_parquet_columns_that_differ_in_letter_case(order):
    columns = {"b": ["left", "right"], "A": [0, 1], "B": [7, 8], "s": [{"x": 1, "y": {"z": 2}}] * 2}
    path = as_parquet({"s": columns["s"]} | {name: columns[name] for name in order.split()})
    assert summary(path).levels["B"] == ("7", "8")
    assert summary(path, B={"column": "b"}).levels["B"] == ("left", "right")


def test_a_typed_fault_gives_its_row():
    path = as_parquet({"A": [1, 1, 2, 7, 7], "B": [0, 1, 0, 1, 0]})
    assert fault(None, path, {"A": {"levels": [1, 2]}, "B": {}}).startswith("t.parquet:5:1: '7'")
    with pytest.raises(hypotest.InputError, match=r"^data frame:5:1: '7'"):
        summary(pl.read_parquet(path), A={"levels": [1, 2]})


@pytest.mark.parametrize("make", [as_parquet, pd.DataFrame, pl.DataFrame])
def test_values_keep_their_precision(make):
    big = np.array([2**60, 2**60 + 1])
    found = summary(make({"A": np.array([0.7, 0.6], np.float32), "B": big}), A={"cut": 0.7})
    assert (found.levels["B"], found.distinct_rows) == (tuple(map(str, big)), 2)
    assert summary(make({"A": np.array([0.7, 0.1], np.float32), "B": big})).levels["A"] == (
        "0.1",
        "0.7",
    )
    assert read(
        None, as_parquet({"A": np.array([0.7], np.float32), "B": [0]}), {"A": {"cut": 0.7}, "B": {}}
    ) == {(">=0.7", "0"): 1}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "values",
    [
        [datetime.timedelta(1), datetime.timedelta(2)],
        [b"\xff\0", b"b"],
        [object(), object()],
        ["a\0b", "c"],
        [[1], [2, 3]],
        [Decimal("1.5"), Decimal("2.5")],
        [datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)],
        [True, False],
    ],
    ids=lambda values: type(values[0]).__name__,
)
def test_a_column_of_any_type_does_no_harm(make, values):
    assert summary(make({"odd": values, "A": [0, 1], "B": [0, 1]})).rows == 2
    assert len(summary(make({"A": values, "B": [0, 1]})).levels["A"]) == 2


@pytest.mark.parametrize("kind", ["Int64", "Float32", "category", "string", "boolean", "object"])
def test_pandas_types_with_nulls(kind):
    found = summary(
        pd.DataFrame({"A": pd.array([0, 1, None], "Int64").astype(kind), "B": [0, 1, 1]})
    )
    assert (found.rows, found.dropped, len(found.levels["A"])) == (2, 1, 2)


@pytest.mark.parametrize(
    ("name", "write", "missing"),
    [
        ("t.sav", pyreadstat.write_sav, {"missing_ranges": {"A": [9]}}),
        ("t.dta", pyreadstat.write_dta, {"missing_user_values": {"A": ["a"]}}),
    ],
)
def test_value_labels_and_declared_missing_values(name, write, missing):
    frame = pd.DataFrame({"A": [1, 2, 3, 9 if name == "t.sav" else "a"], "B": [0, 1, 1, 0]})
    write(frame, name, variable_value_labels={"A": {1: "red", 2: "blue", 3: "blue"}}, **missing)
    found = summary(name)
    assert (found.levels["A"], found.dropped) == (("red", "blue (2)", "blue (3)"), 1)
    assert summary(name, A={"missing_codes": ["red"]}).rows == 2
    assert summary(name, A={"missing_codes": [3]}).levels["A"] == ("red", "blue")
    assert summary(name, A={"levels": [1, 2, 3]}).rows == summary(name, A={"cut": 2}).rows == 3


@pytest.mark.parametrize(
    ("code", "label", "settings"),
    [(3, "Refused", {}), (3, "Refused", {"cut": 2}), (-9, "Filter", {})],
)
def test_a_label_hides_no_missing_code(code, label, settings):
    frame, labels = pd.DataFrame({"A": [1, 2, code], "B": 0}), {1: "yes", 2: "no", code: label}
    pyreadstat.write_sav(frame, "t.sav", variable_value_labels={"A": labels})
    assert f"missing_codes: [{label}]" in fault(None, "t.sav", {"A": settings, "B": {}})
    assert summary("t.sav", A=settings | {"missing_codes": label}).dropped == 1


def test_odd_columns_that_are_not_observed():
    frame = pd.DataFrame({"A": [0, 1], "B": [0, 1], "file_row_number": 99_999_999.0})
    pyreadstat.write_dta(frame, "t.dta", variable_format={"file_row_number": "%td"})
    sparse = frame.astype(pd.SparseDtype(int, 0))
    assert [summary(d).rows for d in ("t.dta", as_parquet(frame.to_dict("list")), sparse)] == [
        2
    ] * 3


@pytest.mark.parametrize("name", ["t.dta", "t.sav", "t.sas7bdat", "t.xpt"])
def test_a_file_that_is_not_what_its_name_says(name):
    assert fault("A,B,C\n" * 99, name).startswith(f"{name}:1:1: this is not a readable")


def test_a_spreadsheet_error_is_missing_unless_it_is_a_level():
    book = openpyxl.Workbook()
    for row in (["A", "B"], ["#N/A", 0], ["#DIV/0!", 1], ["x", 1]):
        book.active.append(row)
    book.save("t.xlsx")
    assert summary("t.xlsx").dropped == 2
    assert summary("t.xlsx", A={"levels": ["x", "#N/A"]}).dropped == 1


def test_every_format_gives_the_same_claims_and_numbers():
    rng = np.random.default_rng(0)
    dose = rng.integers(3, size=600)
    frame = pd.DataFrame(
        {
            "note": rng.random(600),
            "dose": dose,
            "smoker": np.where(rng.random(600) < 0.3 + 0.1 * dose, "Yes", "No"),
            "site": rng.choice(["north", "south", "east"], 600),
            "mass": np.where(rng.random(600) < 0.05, np.nan, rng.normal(70 + dose, 5).round(1)),
        }
    )
    frame.to_csv("t.csv", index=False)
    duckdb.sql("COPY (FROM read_csv('t.csv', types={'smoker': 'VARCHAR'})) TO 't.parquet'")
    frame.to_excel("t.xlsx", index=False)
    pyreadstat.write_sav(frame, "t.sav")
    pyreadstat.write_xport(frame, "t.xpt")
    frame.astype({"site": "category"}).to_stata("t.dta", write_index=False)
    spec = {
        "observed": {
            "dose": {},
            "smoker": {},
            "site": {"type": "nominal"},
            "mass": {"cut": [68, 72.5]},
        },
        "data": {"missing": "drop"},
        "hypotheses": {"h": {"dag": "site -> dose -> mass; smoker"}},
    }

    def result(data):
        report = hypotest.check(spec, data).to_dict()["specs"][0]
        return report | {"data": report["data"] | {"kind": None, "source": None}}

    expected = result("t.csv")
    assert len(expected["hypotheses"][0]["claims"]) > 5
    for data in (
        "t.parquet",
        "t.xlsx",
        "t.sav",
        "t.xpt",
        "t.dta",
        frame,
        pl.read_parquet("t.parquet"),
    ):
        assert result(data) == expected


def test_the_dataset_keeps_measurements_and_incomplete_rows():
    found = dataset(
        "A,B\n1.5,x\n,y\n7,\n2.25,x\n", observed={"A": {"cut": 2}, "B": {}}, missing="drop"
    )
    order = np.argsort(found.columns["A"].values)
    np.testing.assert_array_equal(found.columns["A"].values[order], [1.5, 2.25, 7, np.nan])
    assert found.columns["B"].missing[order].tolist() == [False, False, True, False]
    assert (found.rows, found.counts.rows, found.missing_cells) == (4, 2, {"A": 1, "B": 1})
    values = found.columns["A"].values
    design = Design(len(values), 2 * values, (values > 2).astype(int))
    complete = Dataset(found.columns, found.frequencies, design).take(found.complete).design
    assert sorted(zip(complete.weights, complete.clusters, strict=True)) == [(3, 0), (4.5, 1)]


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_the_measurements_of_a_row_stay_together(name):
    rows = "SELECT i AS A, 3 * i + 0.5 AS B, i % 7 AS C FROM range(600000) t(i)"
    duckdb.sql(f"COPY ({rows}) TO '{name}'")
    found = dataset(None, name, {"A": {"cut": 9}, "B": {"cut": 9}, "C": {}})
    a, b, c = (found.columns[variable] for variable in "ABC")
    assert len(np.unique(a.values)) == 600_000
    assert (b.values == 3 * a.values + 0.5).all()
    assert (c.codes == a.values % 7).all()


@pytest.mark.parametrize("way_of_reading", ["by default"])
def test_a_long_categorical_file_is_held_as_its_counts():
    found = dataset("A,B,C,id\n" + "".join(f"x,{i % 2},o,{i}\n" for i in range(50_000)))
    assert found.frequencies.tolist() == [25_000, 25_000]


def test_a_sas_file_takes_its_labels_from_the_catalog_beside_it():
    shutil.copy(Path(__file__).with_name("sas") / "t.sas7bdat", ".")
    assert summary("t.sas7bdat").levels == {"A": ("1", "2"), "B": ("x", "y")}
    shutil.copy(Path(__file__).with_name("sas") / "formats.sas7bcat", ".")
    assert summary("t.sas7bdat").levels["A"] == ("red", "blue")
