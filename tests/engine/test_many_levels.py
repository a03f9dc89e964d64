"""A nominal variable with more levels than a table can hold."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hypotest
from hypotest.core.design import Design
from hypotest.stats.mixed.bases import Bases
from hypotest.stats.mixed.scores import Ranked
from hypotest.stats.mixed.screen import Screen
from hypotest.stats.mixed.within import Within
from tests.benchmarks.common import generator
from tests.support import levels, worlds


def drawn(r, recipe=levels.intercepts, count=200, rows=3000):
    return levels.drawn(recipe, count, rows, r, np.random.default_rng(0))


def screen_of(frame, weights=None):
    design = Design(len(frame), weights).normalised()
    variables = {
        name: Ranked(
            np.unique(frame[name], return_inverse=True)[1],
            design.weights,
            is_ordered=name != "g",
            is_continuous=name != "g",
        )
        for name in frame
    }
    return Screen(Bases(variables.get, design))


def residuals(targets, terms, weights):
    root = np.sqrt(weights)
    terms, targets = terms.T * root[:, None], targets * root
    return targets - (terms @ np.linalg.lstsq(terms, targets.T)[0]).T


@pytest.mark.parametrize("is_weighted", [False, True])
def test_centring_is_least_squares_on_every_indicator(is_weighted):
    frame = drawn(0.3, levels.skewed_beside_a_measurement, 150, 1500)
    weights = np.random.default_rng(1).uniform(1, 3, 1500) ** is_weighted
    screen = screen_of(frame, weights if is_weighted else None)
    found = screen.contrasts("xy", "gz")[0]
    indicators = np.eye(150)[frame["g"]].T
    terms = [screen.variable("z").basis, *(indicators * t for t in found.fit.within.terms)]
    scores = np.vstack([screen.variable(name).scores for name in "xy"])
    x, y = residuals(scores, np.vstack(terms), weights)
    assert found.association.r == pytest.approx(x @ y / np.sqrt((x @ x) * (y @ y)), abs=1e-4)


def test_slopes_are_fitted_in_each_level_and_leave_the_right_leverage():
    frame = drawn(0, levels.own_slopes, 120, 1200)
    z, groups = screen_of(frame).variable("z"), np.unique(frame["g"], return_inverse=True)[1]
    within = Within.intercepts(groups, Design(1200))
    pair = frame[["x", "y"]].to_numpy().T
    within = within.with_slopes(within.residuals(pair), [z])
    assert within.residuals(z.basis[:1]) == pytest.approx(np.zeros((1, 1200)), abs=1e-3)
    assert within.leverage.sum() == pytest.approx(within.size)


def test_between_its_levels_it_is_the_analysis_of_variance():
    frame = drawn(0, count=150, rows=1500)
    screen = screen_of(frame)
    found = screen.contrasts("gx", ())[0].association
    groups = [each for _, each in pd.Series(screen.variable("x").scores[0]).groupby(frame["g"])]
    between = stats.f_oneway(*groups).statistic * (len(groups) - 1)
    assert found.dimensions == (len(groups) - 1, 1)
    assert found.r**2 == pytest.approx(between / (between + 1500 - len(groups)), rel=1e-4)


@pytest.mark.parametrize("regions", [40, 110])
def test_a_grouping_of_its_levels_takes_their_degrees_of_freedom(regions):
    frame = drawn(0, count=150, rows=6000)
    variables = {name: screen_of(frame).variable(name) for name in "gx"}
    variables["r"] = Ranked(frame["g"].to_numpy() % regions, is_ordered=False, is_continuous=False)
    found = Screen(Bases(variables.get, Design(6000))).contrasts("gx", "r")[0]
    assert found.association.dimensions == (150 - regions, 1)


@pytest.mark.parametrize("name", levels.RECIPES)
def test_true_graphs_keep_their_level(name):
    rng, runs = generator("many levels in CI", name), 20
    frames = (levels.drawn(levels.RECIPES[name], 150, 1500, 0, rng) for _ in range(runs))
    verdicts = [levels.checked(f, tests="independence")["h"].verdict for f in frames]
    assert verdicts.count("rejected") <= worlds.most_false_rejections(runs)


def test_a_weak_link_is_found_among_a_thousand_levels():
    lead = levels.checked(drawn(0.1, count=1000, rows=20_000))["h"].lead
    assert (lead.verdict, lead.given) == ("rejected", ("g",))
    assert lead.effect.low < 0.1 < lead.effect.high


def test_a_link_whose_sign_differs_by_level_is_found():
    frame = drawn(0)
    frame["y"] += np.where(frame["g"] % 2, 0.7, -0.7) * frame["x"]
    assert "changes with g" in levels.checked(frame)["h"].reason


def test_it_is_tested_against_another_variable():
    frame = drawn(0).assign(w=np.random.default_rng(1).normal(size=3000))
    assert levels.checked(frame, "g -> {x y}; w")["h"].verdict == "plausible"
    assert "x differs by the level of g" in levels.checked(frame, "g -> y; x; w")["h"].reason


def test_a_pair_of_them_is_untested_and_never_plausible():
    frame = drawn(0).astype({"g": "category"})
    frame["h"] = [f"job {i}" for i in np.random.default_rng(1).integers(150, size=3000)]
    found = levels.checked(frame, "g -> {x y}; h")["h"]
    untested = [(c.variables, c.cause) for c in found.claims if c.verdict == "untested"]
    assert (found.verdict, untested) == ("undecided", [(("g", "h"), "too-many-levels")])


def test_clusters_and_weights_go_with_it():
    frame = drawn(0.2).assign(w=np.random.default_rng(1).uniform(1, 3, 3000))
    frame["wave"] = np.arange(3000) % 60
    spec = {"observed": {"g": {"type": "nominal"}, "x": {}, "y": {}}}
    for cluster in ("g", "wave"):
        more = {
            "data": {"weight": "w", "cluster": cluster},
            "hypotheses": {"h": {"dag": "g -> {x y}"}},
        }
        effect = hypotest.check(spec | more, frame)["h"].lead.effect
        assert 0.1 < effect.low < 0.2 < effect.high < 0.3


def test_text_needs_no_type_and_no_report_names_a_level(work):
    frame = drawn(0)
    frame.assign(g=[f"town-{i}" for i in frame["g"]]).to_csv("t.csv", index=False)
    spec = {"hypotheses": {"h": {"dag": "g -> {x y}"}}, "ancestors": True}
    result = hypotest.check(spec, "t.csv")
    assert result["h"].verdict == "plausible"
    assert result.to_dict()["specs"][0]["data"]["pooled"] == {"g": frame["g"].nunique()}
    assert "Leave g out of `ancestors.variables`" in " ".join(str(result).split())
    assert not any("town-" in result.render(form) for form in ("json", "html", "markdown"))
    assert "g: {type: nominal}" in work.run("init", "t.csv").out


def test_more_levels_than_an_id_is_refused_at_need_their_type(work):
    drawn(0, count=6000, rows=30_000).assign(g=lambda f: "p" + f["g"].astype(str)).to_csv("t.csv")
    spec = {"data": {"file": "t.csv"}, "hypotheses": {"h": {"dag": "g -> {x y}"}}}
    work.check(spec).assert_error("`type: nominal`")
    observed = {"g": {"type": "nominal"}, "x": {}, "y": {}}
    assert work.check(spec | {"observed": observed}).spec["data"]["pooled"]["g"] > 5000


def test_a_graph_that_only_tables_could_test_is_undecided():
    frame = drawn(0).assign(x=lambda f: f["g"] % 2, y=lambda f: f["g"] % 2)
    found = levels.checked(frame, "x <-> g <-> y <-> x")["h"]
    assert (found.verdict, "Group them" in found.reason) == ("undecided", True)
    found = levels.checked(frame, "x -> g -> y; g <-> y")["h"]
    assert (found.verdict, "takes all its levels as one" in found.reason) == ("undecided", True)
