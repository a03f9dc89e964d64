"""Rows that are not independent, where the spec declares nothing."""

import numpy as np
import pandas as pd
import pytest

import hypotest
from hypotest.stats.related_rows import InGroups, InSeries
from tests.benchmarks import dependent_rows
from tests.benchmarks.common import generator
from tests.support import dependent, worlds
from tests.support.dependent import TRUE, check, gives_lines
from tests.support.specs import SPECS


def failing(name):
    """The first table of that kind on which a claim fails."""
    rng = generator("a failure", name)
    for _ in range(30):
        study = TRUE[name](rng)
        if (result := check(study.dag, study.frame))["h"].has_failure:
            return study, result
    raise AssertionError("no claim ever failed")


def test_true_graphs_are_rarely_rejected():
    cells = {name: dependent_rows.true_graph(name, 4) for name in TRUE}
    most = worlds.most_false_rejections(4 * len(TRUE))
    assert sum(each["rejected"] for each in cells.values()) <= most
    assert sum(each["declared"] for each in cells.values()) <= most
    assert all(each["told"] == each["excused"] for each in cells.values())


@pytest.mark.parametrize("name", dependent.FALSE)
def test_other_columns_do_not_save_a_false_graph(name):
    counts = dependent_rows.false_graph(name, 15)
    assert counts["default"] >= counts["none"] - 1 >= 10


@pytest.mark.parametrize(
    ("name", "cause", "key"),
    [
        ("random walks", "autocorrelated", "time"),
        ("sticky categories", "autocorrelated", "time"),
        ("12 groups", "repeated-ids", "cluster"),
        ("causes that are constant within 20 sites", "repeated-ids", "cluster"),
        ("rows repeated by a join", "repeated-rows", "cluster"),
        ("an unused survey weight", "unused-weight", "weight"),
    ],
)
def test_the_line_is_given_and_none_restores_the_rejection(name, cause, key):
    study, result = failing(name)
    assert (result["h"].verdict, result["h"].lead.cause) == ("undecided", cause)
    assert gives_lines(result["h"], study)
    assert f"`{key}: none`" in result["h"].lead.advice
    assert check(study.dag, study.frame, {key: "none"})["h"].verdict == "rejected"


def test_unrelated_series_are_not_said_to_share_an_ancestor():
    study, _ = failing("random walks")
    found = check("x -> y", study.frame, ancestors=True).details
    assert found.shared_ancestor.at_least == 1
    assert "near in date" in found.ancestors.claims[0].skipped
    with pytest.raises(hypotest.InputError, match="add `time: date`"):
        hypotest.repair({"hypotheses": {"h": {"dag": "x; y"}}}, study.frame, holdout=0.3)


@pytest.mark.parametrize(
    ("columns", "line"),
    [
        (lambda d: {"when": d.dt.strftime("%d/%m/%Y")}, "`time: when`"),
        (lambda d: {"Year": d.dt.year, "Month": d.dt.month}, "`time: [Year, Month]`"),
        (lambda d: {"period": d.dt.to_period("M").astype(str)}, "`time: period`"),
        (lambda d: {"t": np.arange(len(d)) ** 1.5}, "one row for each even step"),
    ],
)
def test_a_time_is_found_in_any_usual_form(work, columns, line):
    dates = pd.Series(pd.date_range("1990-01-01", periods=400, freq="MS"))
    walks = np.random.default_rng(0).normal(size=(2, 400)).cumsum(axis=1) + np.arange(400) / 4
    pd.DataFrame({"x": walks[0], "y": walks[1], **columns(dates)}).to_csv("t.csv", index=False)
    found = check("x; y", "t.csv")["h"]
    assert found.verdict == "undecided"
    assert line in found.lead.advice


def test_an_observed_date_excuses_a_random_walk_but_not_a_trend():
    rng, dates = np.random.default_rng(0), pd.date_range("2020-01-01", periods=600)
    for _ in range(8):
        walk = pd.DataFrame({"date": dates, "x": rng.normal(size=600).cumsum()})
        assert check("date; x", walk)["h"].verdict != "rejected"
    trend = pd.DataFrame({"date": dates, "x": rng.normal(size=600) + np.arange(600) / 300})
    assert check("date; x", trend)["h"].verdict == "rejected"


def test_an_imputations_number_is_named():
    _, result = failing("five stacked imputations")
    assert result["h"].verdict == "undecided"
    assert "Imputation_ seems to number imputed copies" in result["h"].reason


def test_copies_do_not_hide_a_dependence():
    rng = np.random.default_rng(0)
    for _ in range(10):
        study = dependent.joined(rng, r=0.6)
        assert check(study.dag, study.frame)["h"].verdict != "plausible"
        people = study.frame.assign(id=study.frame.groupby([*"xyz"]).ngroup())
        assert check(study.dag, people, {"cluster": "id"})["h"].verdict != "plausible"
        assert (
            check("x; y", dependent.joined(rng, 0.6, is_fork=False).frame)["h"].verdict
            == "rejected"
        )


@pytest.mark.parametrize("name", ["sticky categories", "a panel of 5 × 200", "12 groups"])
def test_the_order_of_the_rows_changes_nothing(name):
    study, _ = failing(name)
    for lines in ({}, study.lines):
        results = (check(study.dag, f, lines) for f in (study.frame, study.frame.sort_values("x")))
        first, second = (each.to_dict() for each in results)
        assert first == second


def test_the_other_columns_are_read_only_if_a_claim_fails(monkeypatch):
    rng = np.random.default_rng(0)
    frame = dependent.FALSE["40 unused codes"](rng)
    frame = frame.assign(y=frame.y + frame.x)
    monkeypatch.setattr("hypotest.data.load.as_numbers", lambda *_: 1 / 0)
    assert check("x -> y", frame).details.shared_ancestor.at_least == 2
    with pytest.raises(ZeroDivisionError):
        check("x; y", frame)


def test_an_unreadable_column_that_is_not_used_is_passed_over(work):
    study, _ = failing("12 groups")
    study.frame.assign(note="café").to_stata("t.dta", version=114, write_index=False)
    assert check(study.dag, "t.dta")["h"].lead.cause == "repeated-ids"


def test_a_measurement_called_t_is_no_time():
    x, *noise = np.random.default_rng(0).normal(size=(3, 2000))
    y = 0.2 * x + noise[0]
    frame = pd.DataFrame({"X": x, "Y": y, "T": x + y + noise[1]})
    assert (
        hypotest.check({"hypotheses": {"h": {"dag": "X -> T <- Y"}}}, frame)["h"].verdict
        == "rejected"
    )


def test_the_real_examples_keep_their_rejections():
    found = hypotest.check(SPECS / "nhefs.yaml")["textbook"]
    assert sum(each.rejects and each.test == "independence" for each in found.results) == 20


@pytest.mark.parametrize("memory", [0.5, 0.9])
def test_the_variance_factor_of_two_series_is_bartletts(memory):
    rows, rng = 20_000, np.random.default_rng(0)
    order = rng.permutation(rows)
    series, pairs = (
        InSeries(order, np.zeros(rows, int)),
        dependent.autoregressive(memory, rng, 9, 2, rows),
    )
    excess = np.median([series.excess(each[:, order], np.arange(2)) for each in pairs])
    assert 1 + excess == pytest.approx((1 + memory**2) / (1 - memory**2), rel=0.15)


def test_the_variance_factor_of_groups_is_moultons():
    rng, groups = np.random.default_rng(0), np.arange(2000).repeat(21)
    features = rng.normal(size=(2, 2000))[:, groups] + rng.normal(size=(2, len(groups)))
    assert InGroups(groups).excess(features, np.arange(2)) == pytest.approx(20 / 4, rel=0.1)
