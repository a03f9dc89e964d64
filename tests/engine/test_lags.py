"""Graphs with lags, on series and on panels."""

import re
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hypotest
from hypotest.core.lags import split_lag
from hypotest.engine.evaluate import without_data
from tests.benchmarks import lagged, lagged_power
from tests.support import series, worlds
from tests.support.dependent import check
from tests.support.specs import load

DAILY = {"time": "day"}


def claims(dag, **data):
    spec = {"data": {"file": "t", **DAILY, **data}, "hypotheses": {"h": {"dag": dag}}}
    (found,) = without_data(load(spec | {"tests": "independence"}), with_claims=True).hypotheses
    return [(each.variables, each.given) for each in found.results]


def separates(graph, x, y, given):
    """By moralisation, as `nx.is_d_separator` takes too long on so many paths."""
    named = {x, y, *given}
    moral = nx.moral_graph(
        nx.DiGraph(graph.subgraph(named.union(*(nx.ancestors(graph, n) for n in named))))
    )
    moral.remove_nodes_from(given)
    return not nx.has_path(moral, x, y)


def test_every_claim_is_a_separation_in_a_far_deeper_unrolling():
    rng, names, made = np.random.default_rng(0), "HGabc", 0
    for _ in range(30):
        edges = [
            (tail, lag, head)
            for tail, head, lag in product(names, names, range(3))
            if (lag or names.index(tail) < names.index(head))
            and rng.random() < (0.3 if tail == head else 0.07)
        ] + [("a", 1, "a")]
        shared = [("b", int(rng.integers(3)), "c")] * int(rng.random() < 0.4)
        deep = nx.DiGraph(((t, k + lag), (h, k)) for t, lag, h in edges for k in range(40))
        deep.add_nodes_from(product(names, range(40)))
        for (one, lag, two), k in product(shared, range(40)):
            deep.add_edges_from([(("U", k), (one, k + lag)), (("U", k), (two, k))])
        more = "".join(f"{one}[t-{lag}] <-> {two}; " for one, lag, two in shared)
        for pair, given in claims(series.dag_of(edges, f"{more}H [latent]; G [latent]; b; c")):
            assert separates(deep, *map(split_lag, pair), set(map(split_lag, given)))
            made += 1
    assert made > 100


def test_the_claims_of_a_small_graph():
    assert sorted(claims("x[t-1] -> {x y}; y[t-1] -> y")) == [
        (("x", "y"), ("x[t-1]", "y[t-1]")),
        (("y[t-1]", "x"), ("x[t-1]", "x[t-2]", "y[t-2]")),
    ]


def test_a_graph_with_no_lags_is_read_with_one():
    drawn = "x -> y; x[t-1] -> {x y}; y[t-1] -> y; z[t-1] -> z"
    assert claims("x -> y; z") == claims(drawn)


@pytest.mark.parametrize(
    "spelling",
    [
        "x[t - 1] -> y[t]",
        "y <- x[T-1]",
        '"x[t-1]" -> y',
        "x[t-3] -> y[t-2]",
        "x -> y[t+1]",
        "x[-1] -> y",
        'digraph { "x[t-1]" -> y }',
        '"x"[t-1] -> y',
    ],
)
def test_a_lag_may_be_spelt_in_other_ways(spelling):
    assert claims(spelling) == claims("x[t-1] -> y")


@pytest.mark.parametrize(
    ("dag", "data", "message"),
    [
        ("x[t-1] -> y", {}, r"x\[t-1\] has a lag, but the data has no time"),
        ("x -> y[t-1]", DAILY, "points back in time"),
        ("x[t-k] -> y", DAILY, "a whole number of steps"),
        ("x -> day; y", DAILY, "has no cause and no lag"),
        ("day[t-1] -> x; y", DAILY, "has no cause and no lag"),
        ("x[t-300] -> y", DAILY, "past the limit of 400"),
        ("x -> y -> x", DAILY, "give one a lag"),
        ("x -> S -> y; S [selected]", DAILY, "can only be an effect"),
        ("x; y", {"unit": "shop"}, "`unit` needs `time`"),
    ],
)
def test_faults_in_the_spec(dag, data, message):
    with pytest.raises(hypotest.InputError, match=message):
        load({"data": {"file": "t", **data}, "hypotheses": {"h": {"dag": dag}}})


def test_without_a_time_a_column_may_be_named_like_a_lag():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["x[t-1]", "x"])
    for settings in ({}, {"observed": list(frame)}):
        assert check('"x[t-1]" -> x', frame, **settings).details.data.rows == 50


def study(kind="linear", slope=0.3, steps=400):
    return series.omitted_edge(np.random.default_rng(0), kind, slope, 0.5, steps)


def p_values(result):
    return {(each.variables, each.given): each.p for each in result["h"].claims if each.effect}


@pytest.mark.parametrize(
    ("times", "step"),
    [
        (pd.date_range("2020-01-01", periods=400), "1 day"),
        (pd.date_range("2020-01-01", periods=400, tz="Europe/Berlin"), "1 day"),
        (pd.bdate_range("2020-01-01", periods=400), "1 working day"),
        (pd.date_range("2020-01-01", periods=400, freq="W"), "1 week"),
        (pd.date_range("2020-01-01", periods=400, freq="ME"), "1 month"),
        (pd.date_range("2020-01-01", periods=400, freq="BME"), "1 month"),
        (pd.period_range("1900", periods=400, freq="Q").astype(str), "1 quarter"),
        (pd.date_range("1700-01-01", periods=400, freq="YS"), "1 year"),
        (pd.date_range("2020-01-06", periods=400, freq="7D").strftime("%G-W%V"), "1 week"),
        (pd.date_range("2020-01-01", periods=400, freq="15min"), "15 minutes"),
        (1600 + 5 * np.arange(400), "5"),
        ((2000 + np.arange(400) / 12).round(3), "0.083"),
    ],
)
def test_any_even_step_gives_the_same_result(work, times, step):
    found = study()
    found.frame.assign(day=times)[::-1].to_csv("t.csv", index=False)
    result = check(found.dag, "t.csv", DAILY)
    assert result.details.data.sampling.step == step
    assert p_values(result) == pytest.approx(
        p_values(check(found.dag, found.frame, DAILY)), rel=1e-3
    )


def test_a_gap_drops_the_rows_that_need_it():
    found = study()
    result = check(found.dag, found.frame.drop([100, 200]), DAILY)["h"]
    rows = {each.variables: each.rows for each in result.claims}
    # Each of three stretches loses its first rows.
    assert (rows["x", "y"], rows["x[t-1]", "y"]) == (398 - 3, 398 - 6)
    assert result.verdict == "rejected"


@pytest.mark.parametrize(
    ("change", "data", "message"),
    [
        (lambda f: f.assign(day=f.day // 2), {}, "add `unit: COLUMN`"),
        (
            lambda f: f.assign(day=f.day // 4, u=f.day % 2),
            {"unit": "u"},
            "several rows at one time",
        ),
        (lambda f: f.assign(day=f.day**1.1), {}, "are uneven"),
        (lambda f: f.assign(day=f.day.where(f.day != 7, 7.4)), {}, "are uneven"),
        (lambda f: f.assign(day=f.day.where(f.day > 2)), {}, "is missing in 3 rows"),
        (lambda f: f.assign(day="wave " + f.day.astype(str)), {}, "is not a number, a date"),
        (lambda f: f.assign(day=1, u=f.day), {"unit": "u"}, "nothing has a lag"),
        (lambda f: f.drop(columns="day"), {}, "there is no column 'day'"),
    ],
)
def test_faults_in_the_times(change, data, message):
    with pytest.raises(hypotest.InputError, match=message):
        check(study().dag, change(study().frame), DAILY | data)


def test_true_graphs_of_series_are_rarely_rejected():
    cells = [lagged.of_series(name, steps, 3) for name in series.SERIES for steps in (100, 1000)]
    assert sum(each["rejected"] for each in cells) <= worlds.most_false_rejections(3 * len(cells))
    assert sum(each["plausible"] for each in cells[1::2]) >= 2 * len(series.SERIES)


def test_unit_effects_reject_no_short_panel():
    cells = [lagged.of_panels(cell, 6) for cell in [(1000, 6, 0.5, 0), (150, 15, 1, 0)]]
    assert sum(each["rejected"] for each in cells) <= worlds.most_false_rejections(12)


def test_a_lagged_effect_is_found_in_a_panel():
    assert lagged.of_panels((300, 40, 0.5, 0.2), 4)["rejected"] >= 3


def test_a_short_panel_can_reject_only_without_unit_effects():
    edges = series.own_lags("xy", 0.5)
    frame = series.Model(edges | {("x", 1, "y"): 0.3}).draw(np.random.default_rng(0), 4, 500)
    dag, data = series.dag_of(edges), DAILY | {"unit": "shop"}
    found = check(dag, frame, data)["h"]
    assert (found.verdict, found.lead.cause) == ("undecided", "undrawn-time")
    assert "`unit_effects: false`" in found.lead.advice
    assert check(dag, frame, data | {"unit_effects": False})["h"].verdict == "rejected"
    assert check(f"{dag}; shop -> {{x y}}", frame, data)["h"].lead.cause == "short-panel"


def test_a_trait_of_the_units_has_no_lags_and_is_still_tested():
    rng, edges = np.random.default_rng(0), series.own_lags("xy", 0.5)
    frame = series.Model(edges).draw(rng, 8, 300)
    frame = frame.assign(sex=frame.shop % 2, age=20 + frame.shop % 37 + frame.day)
    frame = frame.assign(y=frame.y + 2 * frame.sex)
    data = DAILY | {"unit": "shop", "unit_effects": False}
    result = check(series.dag_of(edges, "sex -> y; age"), frame, data)
    assert result.details.data.sampling.unchanging == ("age", "sex")
    assert result["h"].verdict != "rejected"
    assert check(series.dag_of(edges, "sex; age"), frame, data)["h"].verdict == "rejected"


@pytest.mark.parametrize(
    ("kind", "slope", "memory"), [("linear", 0.2, 0.99), ("squared", 0.2, 0.5)]
)
def test_an_omitted_lag_is_found(kind, slope, memory):
    rng = np.random.default_rng(0)
    studies = (series.omitted_edge(rng, kind, slope, memory, 1000) for _ in range(10))
    assert sum(check(s.dag, s.frame, s.lines)["h"].verdict == "rejected" for s in studies) >= 8


def test_a_graph_with_no_lags_can_be_rejected_and_repaired():
    rng = np.random.default_rng(0)
    frame = series.Model(series.own_lags("xy", 0.8) | {("x", 0, "y"): 0.5}).draw(rng, 1000)
    result = hypotest.repair({"data": DAILY, "hypotheses": {"h": {"dag": "x; y"}}}, frame)
    assert result["h"].verdict == "rejected"
    assert [str(each.edit) for each in result["h"].repair.edits] == ["add x -> y"]
    assert "As h draws no lags" in str(result)


def test_repair_names_a_deleted_lagged_edge():
    named, rejected = lagged_power.repairs(3, 12)
    assert named >= 0.75 * rejected >= 4


def test_a_repair_can_be_pasted_and_held_out():
    found = study(steps=2000)
    spec = {"data": DAILY, "hypotheses": {"h": {"dag": found.dag}}}
    repair = hypotest.repair(spec, found.frame, holdout=0.3)["h"].repair
    assert "x[t-1] -> y" in repair.dag
    assert repair.holdout.result.verdict != "rejected"
    assert check(repair.dag, found.frame, DAILY)["h"].verdict != "rejected"


def test_the_theorems_run_on_blocks_or_say_that_they_did_not():
    rng = np.random.default_rng(0)
    short, long = (
        series.SERIES[k](rng, 2000) for k in ("linear, autocorrelation 0.5", "unit roots")
    )
    found = check(short.dag, short.frame, DAILY, ancestors=True).details
    assert found.estimates
    assert "cannot use `time`" in found.notes[-1]
    found = check(long.dag, long.frame, DAILY).details
    assert not found.estimates
    assert "did not run" in found.notes[0]
    assert check(long.dag, long.frame, DAILY, tests="theorem-4.3")["h"].verdict == "undecided"
    assert not any(each.exact for each in found.hypotheses[0].claims)


def test_lags_are_drawn():
    result = check(study().dag, study().frame, DAILY)
    assert re.search(r"<t[^>]*>x\[t-1\]<", result.render("html"))
    assert "x#91;t#45;1#93;" in result.render("markdown")
    assert ["z[t-1]", "x"] in result.to_dict()["specs"][0]["hypotheses"][0]["graph"]["edges"]
