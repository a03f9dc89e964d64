"""Tables that would be misread get a message that names the cause."""

import gzip
import json
import re
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from hypotest.data.readers.quoting import _is_plain
from tests.data.reading import column, column_fault, fault, read

pytestmark = pytest.mark.usefixtures("work")
AGES = [str(age) for age in range(20, 70)]


@pytest.mark.parametrize("marker", ["*", ".a", ".z", ".R"])
def test_markers_that_can_only_mean_missing(marker):
    assert column(["1", "2", marker], missing="drop") == {"1": 1, "2": 1}
    assert column(["1", marker], {"cut": 5}, missing="drop") == {"<5": 1}


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (["0", "1", "-99"], ["-99"]),
        (["1", "2", "3", "4", "5", "9"], ["9"]),
        (["1", "2", "7", "9"], ["7", "9"]),
        (["1", "2", "-9", "-8", "999"], ["-9", "-8", "999"]),
        (["yes", "no", "Unknown"], ["Unknown"]),
        (["yes", "no", "Refused", "Don't know"], ["Don't know", "Refused"]),
        (["yes", "no", "*"], ["*"]),
        (["1", "2", "3", "-97", "-98", "-100"], ["-100", "-98", "-97"]),
        (["1", "2", "3", "94", "97", "98"], ["94", "97", "98"]),
        (["1", "2", "-1", "-2", "-8", "-9"], ["-9", "-8", "-2", "-1"]),
        (
            ["yes", "(Missing)", "NOT_REPORTED", "Refused to answer"],
            ["(Missing)", "NOT_REPORTED", "Refused to answer"],
        ),
    ],
)
def test_a_likely_code_is_an_error_until_the_spec_says_which(values, codes):
    line = re.search(r"missing_codes: \[(.*?)\]", column_fault(values, missing="drop"))[1]
    assert line.replace('"', "").split(", ") == codes
    rest = dict.fromkeys(set(values) - set(codes), 1)
    assert column(values, {"missing_codes": codes}, missing="drop") == rest
    assert column(values, missing_codes=codes, missing="drop") == rest
    assert (
        len(column(values, {"levels": values}))
        == len(column(values, {"missing_codes": []}))
        == len(values)
    )


@pytest.mark.parametrize("code", ["999", "-9", "-1", "999.9", "99999"])
def test_a_far_off_code_under_cut(code):
    values = [*AGES, code]
    assert f"missing_codes: [{code}]" in column_fault(values, {"cut": 45})
    assert column(values, {"cut": 45, "missing_codes": code}, missing="drop") == {
        "<45": 25,
        ">=45": 25,
    }
    assert sum(column(values, {"cut": 45, "missing_codes": []}).values()) == 51


@pytest.mark.parametrize(
    "values",
    [
        range(1, 10),
        range(-3, 4),
        [4, 6, 8],
        [0, 9],
        [-1, 1],
        range(90, 100),
        [0, 50, 99],
        ["+", "-"],
        [-9, 0, 9],
        ["missing teeth", "caries"],
    ],
)
def test_ordinary_scales_raise_no_doubt(values):
    assert len(column(values)) == len(values)


def test_a_negative_code_among_widely_spread_amounts():
    incomes = [0, *np.random.default_rng(0).lognormal(10, 1, 300).round(), -99]
    assert "missing_codes: [-99]" in column_fault(incomes, {"cut": 20_000})


def test_a_variables_codes_add_to_the_shared_ones():
    values = ["1", "2", "-9.0", "none given"]
    found = column(values, {"missing_codes": "None Given"}, missing_codes=[-9], missing="drop")
    assert found == {"1": 1, "2": 1}
    assert len(column(values, {"missing_codes": []}, missing_codes=[-9])) == 4


@pytest.mark.parametrize("cell", ["1_2", "1_000.5"])
def test_an_underscore_makes_no_number(cell):
    assert f"'{cell}' in 'A' is not a number" in column_fault(["1", cell], {"cut": 5})


GRID = list(product("01", repeat=3))
COUNTS = [400, 20, 410, 25, 30, 380, 22, 390]


def grid(header, cells):
    return (
        header
        + "\n"
        + "".join(
            cells(",".join(key), n, i) + "\n"
            for i, (key, n) in enumerate(zip(GRID, COUNTS, strict=True))
        )
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (grid("A,B,C,_FREQ_,mean", lambda key, n, i: f"{key},{n},4{i}.5"), "_FREQ_"),
        (grid("patients,A,B,C", lambda key, n, i: f"{n},{key}"), "patients"),
        (grid("A,B,C,Anzahl,mean", lambda key, n, i: f"{key},{n},{i % 2}.5"), "Anzahl"),
        (grid("A,B,C,people", lambda key, n, i: f'{key},"{10 * n:,}"'), "people"),
        (grid("A,B,C,cases", lambda key, n, i: f"{key},{'<5' if i == 1 else n}"), "cases"),
        (grid("A,B,C,cases", lambda key, n, i: f"{key},{n}\n{key},{n + i}"), "cases"),
        (
            grid("A,B,C,sex,cases", lambda key, n, i: f"{key},f,{n}" + f"\n{key},m,9" * (i > 0)),
            "cases",
        ),
        (grid("A,B,C,N", lambda key, n, i: "\n".join([f"{key},{n}"] * (i + 1))), "N"),
    ],
    ids=range(8),
)
def test_a_frequency_table_without_count(text, name):
    assert f"`count: {name}`" in fault(text)
    pl.read_csv("t.csv").write_parquet("t.parquet")
    assert f"`count: {name}`" in fault(None, "t.parquet")
    assert sum(read(text, count="none").values()) == text.count("\n") - 1


@pytest.mark.parametrize("rows", [12, 40, 2000])
def test_a_sample_with_other_whole_numbers_is_no_frequency_table(rows):
    rng = np.random.default_rng(rows)
    cells = np.column_stack([rng.integers(2, size=(rows, 3)), rng.integers(20, 90, size=(rows, 2))])
    text = "A,B,C,age,platelet_count\n" + "".join(",".join(map(str, row)) + "\n" for row in cells)
    assert sum(read(text).values()) == rows


@pytest.mark.parametrize("label", ["Total", "Insgesamt", ""])
def test_totals_in_a_column_that_is_not_observed(label):
    parts = grid("A,B,C,sex,n", lambda key, n, i: f"{key},f,{n}\n{key},m,{i + 3}")
    totals = grid("", lambda key, n, i: f"{key},{label},{n + i + 3}")
    assert "look like totals" in fault(parts + totals, count="n")
    assert sum(read(parts, count="n").values()) == sum(COUNTS) + 52


@pytest.mark.parametrize("name", ["weight", "PERWT", "factor"])
def test_survey_weights_are_not_counts(name):
    rng = np.random.default_rng(0)
    rows = "".join(f"{','.join(GRID[i % 8])},{rng.integers(30, 400)}\n" for i in range(200))
    assert "`weight`" in fault(f"A,B,C,{name}\n{rows}", count=name)
    assert sum(
        read(grid(f"A,B,C,{name}", lambda key, n, i: f"{key},{n}"), count=name).values()
    ) == sum(COUNTS)


def test_weights_beside_other_columns():
    cells = np.random.default_rng(0).integers([0, 0, 0, 18, 20], [2, 2, 2, 90, 400], (2000, 5))
    np.savetxt("t.csv", cells, "%d", ",", header="A,B,C,age,FACTOR", comments="")
    assert "`weight`" in fault(None, count="FACTOR")


def test_a_sparse_frequency_table():
    rng = np.random.default_rng(0)
    cells = rng.permutation(list(product(range(4), repeat=3)))[:30]
    rows = np.column_stack([cells, rng.integers(5, 300, 30)])
    np.savetxt("t.csv", rows, "%d", ",", header="A,B,C,patients", comments="")
    assert "`count: patients`" in fault(None)


def test_a_real_value_called_total():
    text = grid("A,B,C,surgery,n", lambda key, n, i: f"{key},Total,{n}\n{key},Partial,{i}")
    assert sum(read(text, count="n").values()) == sum(COUNTS) + 28


def test_a_file_beside_its_packed_copy():
    write_part("t.csv")
    Path("t.csv.gz").write_bytes(gzip.compress(Path("t.csv").read_bytes()))
    assert "count twice" in fault(None, "t.csv*")


def test_a_missing_heading_is_not_taken_for_row_names():
    assert "one cell more" in fault('id,A,B,C\n"P0",0,1,1,x\n"P1",1,1,0,y\n')


def write_part(path, level="x"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    frame = pl.DataFrame({"A": [level], "B": [1], "C": ["o"]})
    frame.write_csv(path) if path.endswith(".csv") else frame.write_parquet(path)


def write_log(version, *actions):
    Path("t/_delta_log").mkdir(exist_ok=True)
    Path(f"t/_delta_log/{version:020}.json").write_text("\n".join(map(json.dumps, actions)))


@pytest.mark.parametrize("pattern", ["t/*.parquet", "t/**/*"])
def test_a_delta_table_gives_its_current_rows(pattern):
    for name in ("old", "new one", "kept"):
        write_part(f"t/{name}.parquet", name)
    write_log(0, {"add": {"path": "old.parquet"}}, {"add": {"path": "kept.parquet"}})
    write_log(1, {"remove": {"path": "old.parquet"}}, {"add": {"path": "new%20one.parquet"}})
    assert read(None, pattern) == {("kept", "1", "o"): 1, ("new one", "1", "o"): 1}
    write_log(2, {"add": {"path": "kept.parquet", "deletionVector": {"cardinality": 1}}})
    assert "old versions" in fault(None, pattern)
    Path(f"t/_delta_log/{2:020}.json").rename(f"t/_delta_log/{5:020}.json")
    assert "old versions" in fault(None, pattern)


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_glob_counts_no_row_twice(suffix):
    write_part(f"t/part-0.{suffix}")
    write_part(f"t/_temporary/0/part-0.{suffix}")
    Path("t/_committed_1").write_text("{}")
    assert read(None, "t/**/*") == {("x", "1", "o"): 1}
    write_part(f"t/_old/part-0.{suffix}", "y")
    assert "'_old' starts with '_'" in fault(None, "t/**/*")
    assert read(None, "t/_old/*") == {("y", "1", "o"): 1}
    write_part(f"t/part-0 (1).{suffix}")
    assert "are identical" in fault(None, f"t/*.{suffix}")


@pytest.mark.parametrize("name", ["part.csv", "part.tsv"])
def test_text_files_under_partition_folders(name):
    for level in ("x", "y%20z", "__HIVE_DEFAULT_PARTITION__"):
        Path(f"out/A={level}").mkdir(parents=True)
        Path(f"out/A={level}/{name}").write_text("B,C\n1,o\n".replace(",", ",\t"["tsv" in name]))
    assert read(None, "out/*/*", missing="drop") == {("x", "1", "o"): 1, ("y z", "1", "o"): 1}


@pytest.mark.parametrize("quote", ['"', ""])
def test_row_names_that_could_be_a_trailing_separator(quote):
    rows = "".join(f"{quote}{i}{quote}\t{i % 2}\t1\t0\t\n" for i in range(1, 9))
    assert "row.names = FALSE" in fault("A\tB\tC\tnotes\n" + rows)


@pytest.mark.parametrize(("width", "levels"), [(130, 1000), (1100, 2)])
def test_very_many_other_columns(work, width, levels):
    cells = np.random.default_rng(0).integers(levels, size=(400, width + 3))
    cells[:, :3] %= 2
    header = ",".join([*"ABC", *(f"v{i}" for i in range(width))])
    np.savetxt("t.csv", cells, "%d", ",", header=header, comments="")
    assert sum(read(None).values()) == 400
    assert work.run("init", "t.csv").code == 0


@pytest.mark.parametrize("quote", ['"', ""])
def test_a_very_long_cell(quote):
    assert read(f"A,B,C,note\nx,1,o,{quote}{'z' * 140_000}{quote}\n") == {("x", "1", "o"): 1}


def test_an_odd_quote_far_down_is_not_passed_over():
    assert "quoted cell" in fault("A,B,C,D\n" + "x,1,o,\n" * 3000 + 'x,1,"Big" Sur,\n')


def test_the_scan_for_quotes_agrees_with_a_regular_expression():
    cell = rb'(?:"(?:[^"\n]|"")*"|[^",\n]*)'
    line = re.compile(cell + rb"(?:," + cell + rb")*")
    rng, pieces = np.random.default_rng(0), [b'"a,b"', b"c", b'""', b'"d""e"', b"", b'"', b'"f\ng"']
    found = []
    for _ in range(500):
        picked = rng.choice(7, rng.integers(1, 90), p=[0.198] * 5 + [0.005] * 2)
        text = b"".join(
            pieces[i] + (b",", b"\n", b"")[rng.choice(3, p=[0.7, 0.29, 0.01])] for i in picked
        )
        found.append(_is_plain(text, ord(",")))
        assert found[-1] == all(map(line.fullmatch, text.split(b"\n")))
    assert 100 < sum(found) < 400
