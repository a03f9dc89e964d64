"""Verdicts and numbers depend on the table and the graphs, not on how they were written down."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hypotest
from tests.benchmarks.common import generator
from tests.support import mixed, networks, worlds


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


def wide_spec(width, levels, rows, graphs):
    rng = generator("wide", width, levels)
    edges = networks.sparse_edges(rng, width)
    frame = pd.DataFrame(networks.sampled(rng, width, levels, rows, edges)).astype(str)
    variants = [edges, *networks.one_edge_variants(rng, width, edges, graphs - 1)]
    hypotheses = {f"h{i}": {"dag": networks.dag_of(width, own)} for i, own in enumerate(variants)}
    return {"hypotheses": hypotheses}, "k" + frame


def test_threads_change_no_number_on_a_long_table(monkeypatch):
    spec, frame = wide_spec(16, 3, 80_000, 3)
    reports = []
    for threads in ("1", "3"):
        monkeypatch.setenv("HYPOTEST_THREADS", threads)
        reports.append(hypotest.check(spec, frame).render("json"))
    assert reports[0] == reports[1]


def categories():
    return wide_spec(21, 2, 1500, 201)


def measurements_with_gaps_and_hidden_causes():
    rng = generator("among others")
    study = mixed.random_study(mixed.additive, 500, rng, nodes=6)
    frame = study.frame.mask(rng.random(study.frame.shape) < [0.05, 0, 0, 0, 0, 0])
    names, hypotheses = list(frame), {}
    for i in range(201):
        lines = [
            f"{a} {rng.choice(['->', '<->'])} {b}" for a, b in study.edges if rng.random() < 0.8
        ]
        hypotheses[f"h{i}"] = {"dag": [*names, *lines, " <-> ".join(rng.permutation(names)[:2])]}
    return study.spec() | {"hypotheses": hypotheses, "data": {"missing": "drop"}}, frame


@pytest.mark.parametrize("make", [categories, measurements_with_gaps_and_hidden_causes])
def test_every_claim_is_the_same_alone_and_beside_200_other_graphs(make):
    spec, frame = make()
    together = hypotest.check(spec, frame)
    assert len(together) == 201
    assert {"rejected", "plausible"} <= set(together.verdicts.values())
    for name in list(together)[::-12]:
        alone = hypotest.check(spec | {"hypotheses": {name: spec["hypotheses"][name]}}, frame)[name]
        assert (alone.reason, alone.results) == (together[name].reason, together[name].results)


def test_many_levels_need_no_more_simulation_than_is_allowed():
    spec, frame = wide_spec(6, 50, 100_000, 2)
    true, lacking = hypotest.check(spec, frame).values()
    assert "simulation-limit" not in {claim.cause for claim in true.claims}
    assert lacking.verdict == "rejected"
