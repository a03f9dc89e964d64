"""I_c on bins that the rows can fill, and on groups of the variables."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

import hypotest
from hypotest.methods.subtables import SubtableSearch
from tests.benchmarks import subtables
from tests.support.specs import SPECS
from tests.support.worlds import most_false_rejections


def information(frame, c=1):
    joint = entropy(frame.value_counts(), base=2)
    return sum(entropy(frame[name].value_counts(), base=2) for name in frame) / c - joint


def check(frame, dag=(), **settings):
    spec = {"hypotheses": {"h": {"dag": [*frame, *dag]}}, "tests": subtables.THEOREMS}
    return hypotest.check(spec | settings, frame)


@pytest.fixture(scope="module")
def nhefs():
    spec = {"hypotheses": {"h": {"dag_file": str(SPECS / "nhefs.dagitty")}}}
    return hypotest.check(spec, SPECS / "data" / "nhefs.dta")


@pytest.fixture
def coins():
    return pd.DataFrame(np.random.default_rng(0).integers(2, size=(1500, 14))).add_prefix("v")


def test_theorem_3_1_rejects_the_textbook_graph(nhefs):
    found = nhefs.to_dict()["specs"][0]["hypotheses"][0]["subtable"]
    assert nhefs["h"].verdict_of("theorem-3.1") == "rejected"
    assert {"age", "smokeyrs"} <= set(found["variables"])
    assert 0 == found["proven"] < found["low"] < found["high"] < found["low"] + 0.4


def test_an_unreliable_estimate_has_one_line_and_no_plot(nhefs):
    group = "I_1 of age, education, sex, smokeyrs and wt71 ="
    for text in str(nhefs), nhefs.render("markdown"), nhefs.render("html"):
        assert (text.count("unreliable"), text.count(group), text.count("I_1 =")) == (1, 1, 0)


def test_the_group_is_the_one_with_the_missed_cause(coins):
    noise = np.random.default_rng(1).random((3, len(coins))) < 0.15
    coins[["v3", "v7", "v12"]] = (coins.v0.to_numpy() ^ noise).T
    found = check(coins)["h"]
    assert (found.verdict, found.subtable.variables) == ("rejected", ("v0", "v12", "v3", "v7"))
    expected = information(coins[list(found.subtable.variables)])
    assert found.subtable.information.plugin == pytest.approx(expected)
    assert found.lead.p == pytest.approx(found.lead.p_unadjusted / (0.1 / 7 / math.comb(14, 4)))


def test_a_triangle_is_found_among_independent_pairs(coins):
    coins["v5"] = coins["v9"] = coins.v2
    found = check(coins, ["v2 <-> v5 <-> v9 <-> v2"])["h"]
    assert (found.verdict, found.subtable.variables) == ("rejected", ("v2", "v5", "v9"))
    assert found.subtable.bound.proven == pytest.approx(3 / found.subtable.bound.c - 1.5)


def test_a_group_without_gaps_is_preferred(coins):
    coins["v1"] = coins.v0.mask(coins.index % 3 == 0)
    coins["v3"] = coins.v2 ^ (coins.index % 4 == 0)
    found = check(coins)["h"]
    assert (found.verdict, found.subtable.variables) == ("rejected", ("v2", "v3"))


def test_a_group_needs_no_complete_row(coins):
    coins = coins.assign(v1=coins.v0, v2=coins.v2[:700], v3=coins.v3[700:])
    found = check(coins)
    assert (found["h"].verdict, found["h"].subtable.rows) == ("rejected", 1500)
    assert "I_1 of v0 and v1 = " in str(found)


def test_a_group_that_holds_makes_no_graph_plausible(coins):
    found = check(coins, c=1)["h"]
    assert [each.verdict for each in found.results if each.claim.is_sought] == ["plausible"] * 2
    assert found.verdict == "undecided"


@pytest.mark.parametrize(("rows", "halved"), [(500, ["a", "b"]), (900, ["a"]), (12_000, [])])
def test_whole_numbers_get_no_more_bins_than_the_rows_fill(rows, halved):
    rng = np.random.default_rng(0)
    a = rng.integers(20, 50, rows)
    frame = pd.DataFrame({"a": a, "b": (a + rng.integers(3, size=rows)) // 2})
    found = check(frame).details
    assert list(found.data.medians) == halved
    assert found.estimates[0].reliable
    for name in halved:
        median = frame[name].median()
        sides = frame[name] >= median, frame[name] > median
        frame[name] = min(sides, key=lambda side: abs(side.mean() - 0.5))
    assert found.estimates[0].plugin == pytest.approx(information(frame))


def test_the_shares_of_every_possible_claim_sum_to_one(coins):
    weights = {len(each.variables): each.claim.weight for each in check(coins)["h"].results}
    pairs = len(list(combinations(coins, 2)))
    assert weights[14] + 7 * pairs * weights[2] == pytest.approx(1)


@pytest.mark.parametrize("world", subtables.TRUE, ids=lambda world: world.__name__)
def test_true_graphs_keep_their_level(world):
    assert subtables.failures(world, 15, 400, 20) <= most_false_rejections(20)


def test_they_do_not_if_the_search_is_free(monkeypatch):
    assert subtables.failures(subtables.coins, 120, 400, 15, alpha=0.2) <= most_false_rejections(
        15, 0.2
    )
    monkeypatch.setattr(SubtableSearch, "weight", lambda *_: 1.0)
    found = subtables.failures(subtables.coins, 120, 400, 15, alpha=0.2)
    assert found > most_false_rejections(15, 0.2)
