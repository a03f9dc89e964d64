import gzip
from collections import Counter
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest

from tests.data.reading import column, column_fault, dataset, fault, read

CLEAN = "A,B,C\nx,1,é\ny,2,é\nx,1,é\ny,1,o\n"
EXPECTED = {("x", "1", "é"): 2, ("y", "2", "é"): 1, ("y", "1", "o"): 1}
# Past the rows that are previewed, so that DuckDB meets what follows.
LONG = "A,B,C\n" + "x,1,o\ny,2,o\n" * 1000
pytestmark = pytest.mark.usefixtures("work")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        *(CLEAN.replace(",", delimiter) for delimiter in ";\t|"),
        CLEAN.replace(",", " "),
        "".join(f"  {line.replace(',', '    ')} \n" for line in CLEAN.split()),
        '"A" "B" "C"\n"1" "x" 1 "é"\n"2" "y" 2 "é"\n"3" "x" 1 "é"\n"4" "y" 1 "o"\n',
        '"A"\t"B"\t"C"\n"a"\tx\t1\té\n"b"\ty\t2\té\n"c"\tx\t1\té\n"d"\ty\t1\to\n',
        CLEAN.replace("\n", "\r\r\n"),
        "Survey\r\r\n" + CLEAN.replace("\n", "\r\r\n"),
        '\ufeff"two\nlines",A,B,C\n' + "".join(f"k,{line}\n" for line in CLEAN.split()[1:]),
        "\ufeff" + CLEAN,
        '\ufeff"A"' + CLEAN[1:],
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n", 2),
        "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()),
        "".join('"' + line.replace(",", '" ,  "') + '" \n' for line in CLEAN.split()),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", "\n,,\n"),
        CLEAN + "   \n,\n,,,,,\n",
        "\n\n" + CLEAN,
        "Survey of A, wave 2\n\n" + CLEAN,
        "Survey,,\n,,\n" + CLEAN,
        'The 5" study\n' + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "A, B, C\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("A,B,C", "A, B ,C"),
        CLEAN.replace("A,B,C", "a,b,c"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("x,", "x\xa0,"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("C\n", "C,\n"),
        CLEAN.replace("é", "e\u0301", 1),
        CLEAN.replace("x,1,", "x,1.0,", 1),
        ',note,C,B,A\n1,"a, ""b""\nc",é,1,x\n2,,é,2,y\n,,,,\n3,#,é,1,x\n4,,o,1,y\n',
    ],
)
def test_files_as_people_save_them(text):
    assert read(text) == EXPECTED
    assert read(gzip.compress(text.encode()), "t.csv.gz") == EXPECTED


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16", "utf-16-le"])
def test_other_encodings_need_their_name(encoding):
    assert read(CLEAN.encode(encoding), encoding=encoding) == EXPECTED
    assert "`encoding:" in fault(CLEAN.encode(encoding))


def test_a_bad_byte_far_down_names_the_encoding():
    assert "`encoding:" in fault((LONG * 5 + "x,1,é\n").replace("\nA,B,C", "").encode("cp1252"))


@pytest.mark.parametrize("tail", ["", "\n\n", ",,\n", " \n", "x,1,o,\n", "x,1,o\r\n", "x,1,o"])
def test_the_end_of_a_long_file(tail):
    expected = {("x", "1", "o"): 1000 + ("x" in tail), ("y", "2", "o"): 1000}
    assert read(LONG + tail) == expected
    assert list(read(LONG + tail, observed={"A": {}, "B": {"cut": 2}, "C": {}}).values()) == [
        *expected.values()
    ]


def test_another_delimiter():
    assert read(CLEAN.replace(",", ":"), delimiter=":") == EXPECTED
    assert "`delimiter:" in fault(CLEAN.replace(",", ":"))


def test_names_with_glob_and_sql_marks_are_just_names():
    Path("t1.csv").write_text(LONG)
    observed = {"A": {"column": 'x"; --'}, "B": {}, "C": {}}
    assert read(CLEAN.replace("A", '"x""; --"'), "t[1].csv", observed) == EXPECTED
    assert read(CLEAN, "it's.csv") == EXPECTED


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1", "1.0", "2.00"], {"1": 2, "2": 1}),
        (["Yes", "yes", "NO"], {"yes": 2, "no": 1}),
        (["TRUE", "true", "False"], {"true": 2, "false": 1}),
        (["-1", "0", "1", "2", "3"], dict.fromkeys(["-1", "0", "1", "2", "3"], 1)),
        (["a b", "a\xa0b"], {"a b": 2}),
        (["1e+05", "100000"], {"100000": 2}),
        (["None", "Na", "010"], {"None": 1, "Na": 1, "010": 1}),
    ],
)
def test_levels(values, expected):
    assert column(values) == expected


@pytest.mark.parametrize(
    "values",
    [
        ["Male", "male"],
        ["AA", "Aa", "aa"],
        ["1.1", "1.10"],
        ["1", "01"],
        ["true", "1"],
        ["Oslo", "Oslo."],
        ["Oslo", "Ｏｓｌｏ"],
    ],
)
def test_look_alike_levels_must_be_declared(values):
    assert "levels: [" in column_fault(values)
    assert column(values, {"levels": values}) == dict.fromkeys(values, 1)


def test_declared_levels_ignore_case_only_where_that_is_unambiguous():
    assert column(["Male", "male", "1.0"], {"levels": ["Male", "1"]}) == {"Male": 2, "1": 1}
    assert "could be 'AA' or 'aa'" in column_fault(["Aa"], {"levels": ["AA", "aa"]})


@pytest.mark.parametrize("marker", ["", "NA", "N/A", "NaN", "null", "?", ".", "#N/A", " "])
def test_missing_cells(marker):
    assert dataset(f"A,B,C\nx,1,o\n{marker},1,o\n{marker},1,o\n").missing_cells == {"A": 2}
    assert column(["x", marker]) == {"x": 1}
    assert column(["1", marker], {"cut": 5}, missing="drop") == {"<5": 1}
    assert column(["x", marker], {"levels": ["x", marker]}) == {"x": 1, marker.strip(): 1}


def test_a_row_that_is_blank_only_in_the_observed_columns_is_missing():
    found = dataset("id,A,B,C\n1,x,1,o\n2,,,\n,,,\n")
    assert (found.incomplete_rows, found.rows) == (1, 2)


def test_na_among_two_letter_codes_may_be_real():
    assert "two-letter codes" in column_fault(["EU", "NA", "AS"])
    assert column(["EU", "NA"], {"missing_codes": ["NA"]}) == column(["EU", "NA"], missing="drop")
    assert column(["EU", "NA"], {"levels": ["EU", "NA"]}) == {"EU": 1, "NA": 1}


def test_a_level_seen_only_in_dropped_rows_is_no_level(work):
    work.write("t.csv", "A,B\n" + "x,1\ny,2\n" * 5 + "z,\n")
    spec = {"observed": ["A", "B"], "data": {"file": "t.csv", "missing": "drop"}, "ancestors": True}
    data = work.check(spec).spec["data"]
    assert (data["levels"]["A"], data["dropped"], data["missing"]) == (["x", "y"], 1, {"B": 1})


def test_a_value_equal_to_a_cut_goes_up():
    values = ["-inf", "0.09", "0.1", "1e0", " 2.49 ", "2.5", "+7", "−3"]
    assert column(values, {"cut": [0.1, 2.5]}) == {"<0.1": 3, "0.1 to <2.5": 3, ">=2.5": 2}


def test_decimal_commas():
    cut = {"cut": [1.5]}
    assert column(["1,5", "1,4", "2"], cut, ";") == {"<1.5": 1, ">=1.5": 2}
    assert column(["1.5", "1.234"], cut, ";") == {"<1.5": 1, ">=1.5": 1}
    assert column(['"1,5"'], cut, decimal=",") == {">=1.5": 1}
    assert column(["1.234"], cut, ";", decimal=".") == {"<1.5": 1}
    assert 'decimal: ","' in column_fault(['"1,500"'], cut)
    for ambiguous in (["1.234", "987"], ["1,5", "1.5"]):
        assert "thousands mark" in column_fault(ambiguous, cut, ";")


@pytest.mark.parametrize("head", ["A,B,C\nx,1,o\n", LONG], ids=["short", "long"])
@pytest.mark.parametrize(
    ("row", "settings", "fragment"),
    [
        ("x,1", {}, "ragged"),
        ("x,1,o,o", {}, "ragged"),
        ("A,B,C", {}, "header is repeated"),
        ("\ufeffa,b,c", {"cut": 1}, "header is repeated"),
        ('x,1,"o', {}, "quoted cell"),
        ("x,7,o", {"levels": [1, 2]}, "'7' in 'B' is not one of its levels"),
        ("x,12 kg,o", {"cut": 1}, "'12 kg' in 'B' is not a number"),
    ],
)
def test_faults_give_their_line(head, row, settings, fragment):
    message = fault(f"{head}{row}\nx,1,o\n", observed={"A": {}, "B": settings, "C": {}})
    assert message.startswith(f"t.csv:{head.count(chr(10)) + 1}:")
    assert fragment in message


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        ("", "empty"),
        ("A,B,C\n", "no rows"),
        ("A,B,D\nx,1,o\n", "no column 'C'"),
        ("A,B,C, C\nx,1,o,o\n", "columns 3 and 4 each match"),
        ("A,B,C\nx,1,\n", "'C' is missing in every row"),
        (LONG + "x\0y,1,o\n", "NUL"),
        ("A,B,C\n" + "".join(f"x,1,id{i}\n" for i in range(30)), "If it is an ID"),
        (LONG + "".join(f"x,1,{i}\n" for i in range(6000)), "'o' in 'C' is not a number"),
        (LONG + "".join(f"x,1,id{i}\n" for i in range(6000)), "limit of 5,000 levels"),
    ],
    ids=range(9),
)
def test_unusable_tables(text, fragment):
    assert fragment in fault(text)


def test_headers_that_collide_in_letter_case():
    assert "each match" in fault("AGE,age,B\n1,2,3\n", observed=["Age", "B"])
    assert "two names" in fault("AGE,B\n1,2\n", observed=["Age", "age"])


def test_frequency_tables():
    text = "A,B,C,n\nx,1,é,1\nx,1,é,1.0\ny,2,é,1e0\ny,1,o,1\nz,3,u,0\n,,,\n"
    assert read(text, count="n") == EXPECTED
    assert read("A,B,C,n\nx,1,o,1000000000001\n", count="n") == {("x", "1", "o"): 10**12 + 1}


@pytest.mark.parametrize("count", ["-1", "2.5", "", "many", "1.000", "1e30", "nan"])
def test_counts_must_be_whole_numbers_of_rows(count):
    assert fault(f"A,B,C,n\nx,1,o,2\ny,1,o,{count}\n", count="n").startswith("t.csv:3:4: the count")


def test_a_frequency_table_is_not_read_as_rows_by_mistake():
    text = '"",A,B,C,Freq\n1,x,1,o,20\n2,y,1,o,3\n'
    assert "`count: Freq`" in fault(text)
    assert sum(read(text, count="none").values()) == 2
    assert "`count: Freq`" in fault(text + "3,y,1,o,4\n")


def test_the_margins_of_a_pivot_table_are_not_counted_as_rows():
    text = "A,B,C,n\nx,1,o,2\ny,1,o,3\nTotal,1,o,5\n"
    assert "'Total' in 'A' looks like a total" in fault(text, count="n")
    observed = {"A": {"levels": ["x", "y", "Total"]}, "B": {}, "C": {}}
    assert sum(read(text, observed=observed, count="n").values()) == 10


@pytest.mark.parametrize("name", ["size", "0", "f0_", "Count of id"])
def test_a_frequency_table_is_known_by_its_shape(name):
    rows = f"A,B,{name}\n0,0,900\n0,1,70\n1,0,30\n1,1,1000\n"
    assert "frequency table" in fault(rows, observed=["A", "B"])
    assert len(read("A,B,id\n0,0,11\n0,1,12\n1,0,13\n1,1,14\n", observed=["A", "B"])) == 4


@pytest.mark.parametrize("head", [1, 3000])
def test_stray_quotes_cannot_swallow_rows(head):
    start = "A,B,C,note\n" + "x,1,o,\n" * head
    message = fault(start + 'x,1,o,"\ny,2,o,x\ny,1,o,"\n')
    assert message.startswith(f"t.csv:{head + 2}:1: a quote here joins")
    assert read(start + 'x,1,o,"so,\nred, green, blue, grey"\n') == {("x", "1", "o"): head + 1}


@pytest.mark.parametrize("row", ["31,29,30", "-,-,-", "Your age,Your sex,Your town"])
def test_a_total_or_second_header_is_not_data(row):
    assert fault("A,B,C\n" + "x,1,o\ny,2,u\n" * 20 + row).startswith("t.csv:42:1: no other row")
    assert len(read("A,B,C\n" + "0,0,0\n" * 40 + "1,1,1")) == 2


def test_a_partitioned_export():
    for level in ("x", "y"):
        Path(f"out/A={level}").mkdir(parents=True)
        pl.DataFrame({"B": [1], "C": ["o"]}).write_parquet(f"out/A={level}/part.parquet")
    Path("out/_SUCCESS").touch()
    assert "'out/**/*'" in fault(None, "out")
    assert read(None, "out/**/*") == {("x", "1", "o"): 1, ("y", "1", "o"): 1}


def test_merged_cells():
    frame = pd.DataFrame(list(Counter(EXPECTED).elements()), columns=list("ABC"))
    frame.value_counts().sort_index().to_frame().to_excel("t.xlsx")
    assert read(None, "t.xlsx", count="count") == EXPECTED


def test_formats_that_are_not_read_say_so():
    assert "Unpack it" in fault(b"PK\3\4\xff", "t.csv.zip")
    assert "row.names = FALSE" in fault("A,B,C\n1,x,1,o\n")


def test_paths():
    Path("data").mkdir()
    read(CLEAN, "data/votes.csv")
    assert "Did you mean 'votes.csv'?" in fault(None, "data/vote.csv")
    assert "is a folder" in fault(None, "data")
    assert "twice" in fault(None, ["data/votes.csv", "data/*.csv"])
    assert read(None, "**/*.csv") == EXPECTED


@pytest.mark.parametrize("name", ["t.parquet", "t.xlsx", "t.csv.gz"])
def test_a_file_that_is_not_what_its_name_says(name):
    assert fault(CLEAN, name).startswith(f"{name}:1:1: ")


@pytest.mark.parametrize("lost", [4, 9, 30, 300])
def test_a_gzip_file_that_was_cut_short(lost):
    text = "A,B,C\n" + "".join(f"{i * i % 7},{i * i % 1009 % 5},{i % 3}\n" for i in range(90_000))
    assert "not a whole gzip" in fault(gzip.compress(text.encode())[:-lost], "t.csv.gz")


def test_typed_parquet_columns():
    frame = pl.DataFrame({"A": [True, False, None], "B": [1.0, 2.0, None], "C": [0.1, 0.05, None]})
    frame.with_columns(pl.col("C").cast(pl.Float32)).write_parquet("t.parquet")
    observed = {"A": {}, "B": {}, "C": {"cut": 0.1}}
    assert dataset(None, "t.parquet", observed).incomplete_rows == 1
    found = read(None, "t.parquet", observed, missing="drop")
    assert found == {("true", "1", ">=0.1"): 1, ("false", "2", "<0.1"): 1}


def test_workbooks():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    book.create_sheet("Empty")
    for name in ("One", "Two"):
        sheet = book.create_sheet(name)
        sheet["B3"] = "A title"
        sheet.append([None, "A", "B", "C"])
        for a, b, c in Counter(EXPECTED).elements():
            sheet.append([None, a, int(b), c])
        book.save(f"{name}.xlsx")
    assert read(None, "One.xlsx") == read(None, "Two.xlsx", sheet="Two") == EXPECTED
    assert "`sheet: One`" in fault(None, "Two.xlsx")
    assert "no sheet 'Three'" in fault(None, "Two.xlsx", sheet="Three")
    observed = {"A": {}, "B": {"levels": [1]}, "C": {}}
    assert fault(None, "One.xlsx", observed).startswith("One.xlsx:7:3: '2'")
