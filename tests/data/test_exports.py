"""Files as survey tools, spreadsheets and statistics programs really write them."""

import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import yaml

from tests.data.reading import dataset, fault, read

pytestmark = pytest.mark.usefixtures("work")
ROWS = [["xy"[i % 2], i % 3, "op"[i % 5 == 0]] for i in range(60)]
PAIR = {"A": {}, "B": {}}


def text_of(rows):
    return pd.DataFrame(rows, dtype=object).to_csv(index=False, header=False)


def as_file(name, rows, change=None):
    if name.endswith(".csv"):
        Path(name).write_text(text_of(rows))
        return name
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if change:
        change(book.active)
    book.save(name)
    return name


def rewrite(name, member, pattern, new):
    with ZipFile(name) as archive:
        parts = {each: archive.read(each) for each in archive.namelist()}
    parts[member] = re.sub(pattern, new, parts[member])
    with ZipFile(name, "w") as archive:
        for each, content in parts.items():
            archive.writestr(each, content)


def expected():
    return read(text_of([list("ABC"), *ROWS]), "clean.csv")


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize(
    "extra",
    [
        [["Response", None, "Open-Ended Response"]],
        [["Which,\nif any?", "How many?", "Why?"], [f'{{"ImportId":"QID{i}"}}' for i in range(3)]],
    ],
    ids=["SurveyMonkey", "Qualtrics"],
)
def test_further_rows_of_the_header(work, name, extra):
    as_file(name, [list("ABC"), *extra, *ROWS])
    count = 1 + len(extra)
    assert re.match(rf"{name}:2:1: .*`header_rows: {count}`", fault(None, name))
    assert read(None, name, header_rows=count) == expected()
    assert yaml.safe_load(work.run("init", name).out)["data"]["header_rows"] == count


def test_a_first_row_of_rare_words_may_be_data():
    rows = [["A", "B"], ["z", "q"], *(row[::2] for row in ROWS)]
    assert "`header_rows: 1`" in fault(text_of(rows), observed=PAIR)
    declared = {"A": {"levels": list("xyz")}, "B": {}}
    assert sum(read(text_of(rows), observed=declared, header_rows=1).values()) == 61


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("cells", [["Total", None, None], [None, 60, None], [None] * 3])
def test_a_total_row_with_weights(name, cells):
    weights = np.random.default_rng(0).uniform(100, 900, 60).round(2).tolist()
    rows = [[*row, weight] for row, weight in zip(ROWS, weights, strict=True)]
    as_file(name, [list("ABCw"), *rows, [*cells, round(sum(weights), 1)]])
    assert re.match(rf"{name}:62:\d: this row looks like a total", fault(None, name, weight="w"))


def test_a_total_row_with_a_blank():
    rows = [list("ABC"), *ROWS[:30], ["Total", None, "all"], *ROWS[30:]]
    assert "t.csv:32:1: no other row has any of the values" in fault(text_of(rows))


AMOUNTS = np.random.default_rng(0).lognormal(7.5, 0.8, 200).round(2)


def amounts(form, delimiter=",", values=AMOUNTS, **data):
    frame = pd.DataFrame({"A": map(form, values), "B": 0})
    text = frame.to_csv(index=False, sep=delimiter)
    return sorted(dataset(text, observed=PAIR, **data).columns["A"].values)


@pytest.mark.parametrize(
    ("form", "delimiter"),
    [
        ("{:,.2f}".format, ","),
        ("${:,.2f}".format, ","),
        ("{:.2f}%".format, ","),
        (lambda x: f"{x:_.2f}".replace("_", "'"), ";"),
        (lambda x: f"{x:_.2f} €".replace(".", ",").replace("_", "."), ";"),
        (lambda x: f"{x:_.2f}".replace(".", ",").replace("_", "\xa0"), ";"),
    ],
)
def test_formatted_numbers(form, delimiter):
    assert amounts(form, delimiter) == sorted(AMOUNTS)


def test_a_mark_that_could_be_either_is_named_with_a_line():
    whole = AMOUNTS.round()
    text = pd.DataFrame({"A": map("{:,.0f}".format, whole), "B": 0}).to_csv(index=False)
    assert re.search(r't.csv:\d+:1: .* If "," groups thousands', fault(text, observed=PAIR))
    assert amounts("{:,.0f}".format, values=whole, decimal=".") == sorted(whole)


def test_a_unit_on_only_some_numbers_is_named():
    cells = "".join(f"{i / 100 if i % 2 else f'{i}%'},0\n" for i in range(60))
    assert "Not every number there has the sign %" in fault("A,B\n" + cells, observed=PAIR)


@pytest.mark.parametrize("tiny", [5.397605e-79, 1e-17])
def test_a_weight_that_counts_for_nothing_is_zero(tiny):
    rows = [[*row, 500 + i if i % 6 else tiny] for i, row in enumerate(ROWS)]
    found = dataset(text_of([list("ABCw"), *rows]), weight="w")
    assert (found.rows, found.design.sampling.left_out) == (50, 10)


def test_a_header_merged_down_two_rows():
    def merge(sheet):
        for column in "ABC":
            sheet.merge_cells(f"{column}1:{column}2")

    assert read(None, as_file("t.xlsx", [list("ABC"), [], *ROWS], merge)) == expected()


def test_labels_merged_down_and_across():
    rows = [
        ["A", None, "B"],
        *([("x", "y")[i // 3] if i % 3 == 0 else None, None, i % 3] for i in range(6)),
    ]
    as_file("t.xlsx", rows, lambda sheet: [sheet.merge_cells(r) for r in ("A2:B4", "A5:B7")])
    assert read(None, "t.xlsx", PAIR) == {(a, b): 1 for a in "xy" for b in "012"}


def test_labels_merged_in_an_ods_file():
    def cell(text, rows=1):
        span = f' table:number-rows-spanned="{rows}"' * (rows > 1)
        content = f"<text:p>{text}</text:p>"
        return f'<table:table-cell office:value-type="string"{span}>{content}</table:table-cell>'

    covered = "<table:covered-table-cell/>"
    rows = [cell("A") + cell("B")]
    rows += [(covered if i else cell(a, 3)) + cell(i) for a in "xy" for i in range(3)]
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"'
        for n in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="s">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read(None, "t.ods", PAIR) == {(a, b): 1 for a in "xy" for b in "012"}


def with_formulas(value):
    rows = [list("ABC"), *([*row[:2], f"=B{i}>0"] for i, row in enumerate(ROWS, 2))]
    as_file("t.xlsx", rows)
    rewrite("t.xlsx", "xl/worksheets/sheet1.xml", rb"<v ?/>|<v></v>", value)
    return "t.xlsx"


@pytest.mark.parametrize("value", [b"<v/>", b"", b"<v>0</v>"])
def test_formulas_that_were_never_calculated(value):
    assert "t.xlsx:2:3: the formulas in 'C' were never" in fault(None, with_formulas(value))
    assert sum(read(None, "t.xlsx", PAIR).values()) == 60


def test_formulas_with_values_are_read():
    assert {c for *_, c in read(None, with_formulas(b"<v>1</v>"))} == {"1"}
    rewrite(with_formulas(b"<v>0</v>"), "xl/workbook.xml", rb'fullCalcOnLoad="1"', b"")
    assert {c for *_, c in read(None, "t.xlsx")} == {"0"}


def test_a_stray_cell_far_from_the_table():
    as_file("t.xlsx", [list("ABC"), *ROWS], lambda sheet: sheet.cell(20_000, 26, "note"))
    assert (read(None, "t.xlsx"), dataset(None, "t.xlsx").rows) == (expected(), 60)
    as_file("t.xlsx", [list("ABC"), *ROWS], lambda sheet: sheet.cell(2**20, 2**14, "note"))
    assert "a stray value" in fault(None, "t.xlsx")


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_file_with_two_data_sets_or_cut_short(version):
    frame = pd.DataFrame(ROWS, columns=list("ABC"))
    pyreadstat.write_xport(frame, "t.xpt", file_format_version=version)
    whole = Path("t.xpt").read_bytes()
    assert read(None, "t.xpt") == expected()
    assert "holds 2 data sets" in fault(whole + whole[240:], "t.xpt")
    assert "cut short" in fault(whole[:-100], "t.xpt")
    pyreadstat.write_xport(frame.assign(D=1.5), "t.xpt", file_format_version=version)
    assert "cut short" in fault(Path("t.xpt").read_bytes()[:-160], "t.xpt")


@pytest.mark.parametrize(
    ("level", "encoding"),
    [("Malmö", None), ("Malmö", "windows-1252"), ("서울", "euc-kr"), ("東京", "shift_jis")],
)
def test_text_in_an_old_stata_file(level, encoding):
    as_bytes = level.encode(encoding or "utf-8").decode("latin-1")
    pd.DataFrame({"A": [as_bytes, "Ulm"], "B": [0, 1]}).to_stata("t.dta", version=114)
    options = {"encoding": encoding} if encoding else {}
    assert (level, "0") in read(None, "t.dta", PAIR, **options)
    if encoding:
        assert "Name its encoding" in fault(None, "t.dta", PAIR)


def test_a_tall_note_beside_the_table_costs_no_row():
    def merge(sheet):
        sheet["E1"] = "About this table"
        sheet.merge_cells("E1:E20")

    assert read(None, as_file("t.xlsx", [list("ABC"), *ROWS], merge)) == expected()
