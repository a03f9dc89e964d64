"""Dates are measurements, in every format."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from tests.data.reading import dataset, fault

pytestmark = pytest.mark.usefixtures("work")
DAYS = pd.date_range("2019-12-20", periods=150)
NUMBERS = (DAYS - pd.Timestamp("1970-01-01")).days.tolist()


def table(cells):
    return "A,B\n" + "".join(f"{cell},{i % 2}\n" for i, cell in enumerate(cells))


def days(content, name="t.csv", **settings):
    column = dataset(content, name, {"A": settings, "B": {}}).columns["A"]
    assert column.type == "date"
    return sorted(column.values[~column.missing])


def date_fault(cells, **settings):
    return fault(table(cells), observed={"A": settings, "B": {}})


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y-%m-%dT00:00:00Z", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%d%b%Y"]
)
def test_written_dates(form):
    assert days(table([*DAYS.strftime(form), "NA"])) == NUMBERS


def test_times_and_zones():
    moments = (DAYS + pd.Timedelta(hours=7)).tz_localize("Etc/GMT-1")
    frame = pd.DataFrame({"A": moments, "B": 0})
    frame.to_parquet("t.parquet")
    expected = pytest.approx(np.add(NUMBERS, 0.25))
    assert days(None, "t.parquet") == expected
    assert days(frame.to_csv(index=False)) == expected


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.dta", "t.sav", "t.xpt"])
def test_typed_dates(name):
    frame = pd.DataFrame({"A": DAYS.date, "B": 0})
    writers = {
        "t.xlsx": lambda: frame.to_excel(name, index=False),
        "t.parquet": lambda: pl.from_pandas(frame).write_parquet(name),
        "t.dta": lambda: pyreadstat.write_dta(frame, name),
        "t.sav": lambda: pyreadstat.write_sav(frame, name),
        "t.xpt": lambda: pyreadstat.write_xport(frame, name),
    }
    writers[name]()
    assert days(None, name) == NUMBERS


def test_statas_months_and_a_code_outside_the_calendar():
    frame = pd.DataFrame({"A": [*range(720, 750), 99_999_999], "B": 0})
    pyreadstat.write_dta(frame, "t.dta", variable_format={"A": "%tm"})
    assert "missing_codes: [" in fault(None, "t.dta", {"A": {}, "B": {}})
    for code in (99_999_999, "9999-12-31 23:59:59"):
        assert days(None, "t.dta", missing_codes=code)[:2] == [18262, 18293]


def test_a_numeric_cut_bins_statas_own_numbers():
    pyreadstat.write_dta(pd.DataFrame({"A": DAYS.date, "B": 0}), "t.dta")
    for cut in (21915, "2020-01-01"):
        column = dataset(None, "t.dta", {"A": {"cut": cut}, "B": {}}).columns["A"]
        assert (column.levels[0], (column.codes == 0).sum()) == (f"<{cut}", 12)


def test_a_date_in_each_folder():
    for day in DAYS[:15]:
        Path(f"t/A={day.date()}").mkdir(parents=True)
        Path(f"t/A={day.date()}/part.csv").write_text(f"B,C\n0,{day.day}\n")
    assert days(None, "t/*/*.csv") == NUMBERS[:15]


def test_an_ambiguous_or_unusual_form_must_be_given():
    early = DAYS[DAYS.day <= 12]
    assert "day or the month could come first" in date_fault(early.strftime("%m/%d/%Y"))
    assert "`A: {date_format:" in date_fault(DAYS.strftime("%d/%m/%y"))
    assert days(table(early.strftime("%m/%d/%Y")), date_format="%m/%d/%Y")[1] == 18263
    assert days(table(DAYS.strftime("%Y%m%d")), date_format="%Y%m%d") == NUMBERS


def test_faults_are_located():
    cells = DAYS.strftime("%Y-%m-%d").tolist()
    assert "t.csv:152:1: '2020-02-30' in 'A' is not a date" in date_fault([*cells, "2020-02-30"])
    assert "`cut` must be dates too" in date_fault(cells, cut=5)
    assert "Write its `cut` as dates" in date_fault(cells, cut=5, type="date")
    assert "must be a form with a year" in date_fault(cells, date_format="dd/mm/yyyy")


@pytest.mark.parametrize("code", ["1900-01-01", "9999-12-31"])
def test_a_placeholder_date_is_asked_about(code):
    cells = [*DAYS.strftime("%Y-%m-%d"), code]
    assert f"has '{code}', which may stand for a missing value" in date_fault(cells)
    assert days(table(cells), missing_codes=code) == NUMBERS
