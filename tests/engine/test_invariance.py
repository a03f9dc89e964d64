"""Verdicts and numbers depend on the table and the graphs, not on how they were written down."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.support import worlds


def numbers(outcome):
    spec = outcome.spec
    ancestors = spec["ancestors"]
    return {
        "table": [spec["data"][key] for key in ("rows", "levels", "sha256")],
        "estimates": spec["estimates"],
        "shared": spec["shared_ancestor"],
        "hypotheses": {hypothesis["name"]: hypothesis for hypothesis in spec["hypotheses"]},
        "ancestors": {
            (row, column): ancestors["posterior"][i][j]
            for i, row in enumerate(ancestors["variables"])
            for j, column in enumerate(ancestors["variables"])
        },
    }


@pytest.fixture(params=range(4))
def case(request):
    rng = np.random.default_rng(request.param)
    world = worlds.random_world(rng, 7, 4, sharpness=0.5)
    counts = world.sample(300, rng)
    frame = pd.DataFrame(np.repeat(counts.codes, counts.counts, axis=0), columns=counts.variables)
    a, b, c, d = world.names
    graphs = {
        "true": world.dag.split("\n"),
        "empty": world.names,
        "ring": [f"{a} <-> {b}", f"{b} <-> {c}", f"{c} <-> {d}", f"{d} <-> {a}"],
        "instrument": [f"{a} -> {b}", f"{b} -> {c}", f"{b} <-> {c}", f"{c} -> {d}"],
    }
    hypotheses = {name: {"dag": lines} for name, lines in graphs.items()}
    return rng, frame, {"observed": world.names, "hypotheses": hypotheses, "ancestors": True}


def test_order_of_rows_columns_variables_edges_and_hypotheses(work, case):
    rng, frame, spec = case
    frame.to_csv("clean.csv", index=False)
    frame.sample(frac=1, random_state=rng)[rng.permutation(frame.columns)].to_csv("mixed.csv")
    mixed = spec | {
        "observed": rng.permutation(spec["observed"]).tolist(),
        "hypotheses": {
            name: {"dag": rng.permutation(hypothesis["dag"]).tolist()}
            for name, hypothesis in reversed(spec["hypotheses"].items())
        },
    }
    expected = numbers(work.check(spec, "--data", "clean.csv"))
    assert numbers(work.check(mixed, "--data", "mixed.csv")) == expected


def test_file_format_and_frequency_tables(work, case):
    _, frame, spec = case
    frame.to_csv("rows.csv", index=False)
    frame.astype(float).to_csv("rows.tsv", sep="\t")
    Path("rows.csv.gz").write_bytes(gzip.compress(Path("rows.csv").read_bytes()))
    pl.read_csv("rows.csv").write_parquet("rows.parquet")
    frame.to_excel("rows.xlsx", index=False)
    frame[::2].to_csv("part-1.csv", index=False)
    frame[1::2].iloc[:, ::-1].to_csv("part-2.csv", index=False, sep=";")
    grouped = frame.value_counts().reset_index(name="n")
    grouped.to_csv("grouped.csv", index=False)
    expected = numbers(work.check(spec | {"data": {"file": "rows.csv"}}))
    files = ["rows.tsv", "rows.csv.gz", "rows.parquet", "rows.xlsx", "part-*.csv"]
    for data in [
        *({"file": name} for name in files),
        {"file": ["part-2.csv", "part-1.csv"]},
        {"file": "grouped.csv", "count": "n"},
        {"counts": grouped.to_numpy().tolist()},
    ]:
        assert numbers(work.check(spec | {"data": data})) == expected, data
