import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.data.reading import dataset, fault

pytestmark = pytest.mark.usefixtures("work")


def table(name, cells):
    return f"A,B,C,{name}\n" + "".join(f"x,{i % 2},o,{cell}\n" for i, cell in enumerate(cells))


def test_a_row_of_weight_zero_is_left_out():
    found = dataset(table("w", [2, 0, "0.5", "1e0"]), weight="w")
    assert (sorted(found.design.weights), found.design.sampling.left_out) == ([0.25, 0.5, 1], 1)


def test_weights_with_a_decimal_comma():
    assert sorted(dataset("A;B;C;w\nx;1;o;1,5\nx;2;o;3\n", weight="w").design.weights) == [0.5, 1]


@pytest.mark.parametrize(
    ("cells", "fragment"),
    [
        ([1, -2], "negative or infinite in 1 row"),
        ([1, "inf"], "negative or infinite"),
        ([1, "heavy"], "t.csv:3:4: 'heavy' in 'w' is not a number"),
        ([1, "NA"], "'w' is missing in 1 row"),
        ([0, 0], "0 in every row"),
        ([1] * 20 + [1e13], "in 1 row 'w' is past the limit"),
    ],
)
def test_unusable_weights(cells, fragment):
    assert fragment in fault(table("w", cells), weight="w")


def test_a_misspelt_column():
    assert "Did you mean 'site'? Use that name." in fault(table("site", "ab"), cluster="sites")


def test_rows_without_a_cluster_need_consent():
    text = table("site", ["a", "a", "", "b"])
    assert "'site' is missing in 1 row" in fault(text, cluster="site")
    assert dataset(text, cluster="site", missing="drop").design.sampling.left_out == 1


def test_clusters_are_numbered_within_strata():
    text = table("stratum,unit", ["1,1", "1, 1.0", "1,2", "2,1", "2,1", "12,1"])
    assert dataset(text, cluster=["stratum", "unit"]).design.sampling.clusters == 4
    assert dataset(text, cluster="unit").design.sampling.clusters == 2


def test_a_cluster_may_be_a_folder_and_span_files(work):
    for i, site in enumerate("aab"):
        work.write(f"site={site}/{i}.csv", table("n0", [i] * (i + 2)))
    found = dataset(None, "site=*/*.csv", cluster="site")
    assert np.bincount(found.design.clusters, found.frequencies).tolist() == [5, 4]


def test_counts_weights_and_clusters_together():
    text = table("n,w,site", ["5,2,a", "7,1,b", "0,4,c"])
    found = dataset(text, count="n", weight="w", cluster="site")
    assert (found.rows, found.design.sampling.clusters, sorted(found.design.weights)) == (
        12,
        2,
        [0.5, 1],
    )


def groups(text, file=None):
    return [
        each.name for each in dataset(text, *filter(None, [file])).reread(True).undeclared.groupings
    ]


@pytest.mark.parametrize("name", ["patient_id", "ID", "Subject", "USUBJID", "hhid", "schoolId"])
@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".dta"])
def test_an_id_that_repeats_only_late_in_the_file(name, suffix):
    def repeated(ids):
        frame = pd.DataFrame({"A": "x", "B": np.arange(len(ids)) % 7 % 2, "C": "o", name: ids})
        frame.to_csv("t.csv", index=False)
        frame.to_stata("t.dta", write_index=False)
        pl.read_csv("t.csv").write_parquet("t.parquet")
        return groups(None, f"t{suffix}")

    assert repeated([*range(1500)] * 2) == repeated([f"p{i}" for i in range(1500)] * 2) == [name]
    assert repeated([*range(1500), *[None] * 500]) == []


def test_ids_repeat_across_files(work):
    for wave in (1, 2):
        work.write(f"wave{wave}.csv", table("id,round", [f"{i},{wave}" for i in range(50)]))
    assert (groups(None, "wave*.csv"), groups(None, "wave1.csv")) == (["id"], [])


@pytest.mark.parametrize(("name", "values"), [("valid", 50), ("study_id", 1), ("arm_id", 3)])
def test_other_columns_are_no_ids(name, values):
    assert groups(table(name, [f"v{i % values}" for i in range(200)])) == []
