"""Linear factors and latent classes."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import ndtri
from scipy.stats import multivariate_normal

import hypotest
from hypotest.core.design import Design
from hypotest.methods.rank.claims import Claims
from hypotest.methods.registry import method
from hypotest.stats.rank.moments import moments_of
from tests.benchmarks import factor_power
from tests.benchmarks.common import generator
from tests.benchmarks.factors import TABLES, checked, rejections
from tests.benchmarks.lavaan_syntax import random_model
from tests.support import factors
from tests.support.factors import PLAIN, Covariates, Factors
from tests.support.specs import SPECS, load
from tests.support.worlds import most_false_rejections

ONE_FACTOR = "F =~ x1 + x2 + x3 + x4"


def drawn(world, rows):
    return world.draw(generator("rank", rows), rows)


def check(dag, frame, **settings):
    return hypotest.check({"hypotheses": {"h": {"dag": dag}}, **settings}, frame)


def moments(values, is_item, **design):
    ones = np.ones(values.shape[1], np.int64)
    return moments_of(
        values * 1.0, np.full(len(values), is_item), ones, Design(len(ones), **design)
    )


def test_holzingers_scores():
    found = hypotest.check(SPECS / "holzinger.yaml")
    assert [found[n].verdict for n in ("three-factors", "one-factor", "scrambled")] == [
        "rejected"
    ] * 3
    assert found["three-factors"].lead.variables == ("x9", "visual")
    assert found["three-factors"].reason.startswith("x9 also measures visual (r = 0.38")
    repaired = hypotest.repair(SPECS / "holzinger.yaml", hypothesis="three-factors")
    repair = repaired["three-factors"].repair
    assert [str(each.edit) for each in repair.edits] == ["add visual -> x9"]
    assert (
        load({"hypotheses": {"h": {"dag": repair.dag}}}).hypotheses[0].graph == repair.result.graph
    )
    for name in "markdown", "html", "json":
        assert "to be factors that act linearly" in repaired.render(name)


def test_the_carcinoma_needs_three_classes():
    found = hypotest.check(SPECS / "carcinoma-classes.yaml").verdicts
    assert found["two-classes"] == "rejected" != found["three-classes"]


@pytest.mark.parametrize("seed", range(25))
def test_every_claim_has_its_rank_in_the_population(seed):
    """On a random linear model, with networkx to say what is separated."""
    rng = generator("lavaan", seed)
    graph = load({"hypotheses": {"h": {"dag": random_model(rng)}}}).hypotheses[0].graph
    drawing = nx.DiGraph(graph.edges)
    drawing.add_nodes_from(graph.nodes)
    arrows = nx.to_numpy_array(drawing, graph.nodes) * rng.uniform(0.5, 1, [len(graph.nodes)] * 2)
    paths = np.linalg.inv(np.eye(len(arrows)) - arrows)
    covariance = pd.DataFrame(paths.T @ paths, graph.nodes, graph.nodes)
    for claim in Claims(method("rank"), graph):
        first, second = ([n for score in side for n in score.variables] for side in claim.sides)
        assert nx.is_d_separator(drawing, set(first), set(second), set(claim.given))
        block = covariance.loc[[*first, *claim.held], [*second, *claim.held]]
        assert np.linalg.matrix_rank(block, 1e-9) <= len(claim.given)
        assert (
            len(claim.given) - len(claim.held) == sum(s.last - s.first for s in claim.sides[0]) - 1
        )


def test_polychoric_correlations_match_the_bivariate_normal():
    table = np.array([[500, 180], [90, 230]])
    values = np.indices((2, 2)).reshape(2, -1).repeat(1000 * table.ravel(), axis=1)
    cuts = ndtri([0.68, 0.59])
    expected = brentq(lambda r: multivariate_normal.cdf(cuts, cov=[[1, r], [r, 1]]) - 0.5, 0, 0.9)
    assert moments(values, True).correlations[0, 1] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("sampled", [None, factors.with_gaps, factors.with_weights])
def test_the_sandwich_is_the_sampling_variance(sampled):
    world, estimates, variances = Factors(1, 5, shape="opposite", sampled=sampled), [], []
    for seed in range(400):
        frame = world.draw(generator("sandwich", seed), 2000)
        design = {"weights": frame.pop("w").to_numpy()} if "w" in frame else {}
        found = moments(frame.to_numpy(float).T[:3] - 1, True, **design)
        estimates.append(found.correlations[0, 1:])
        variances.append(found.sandwich.diagonal()[1:3])
    assert np.mean(variances, axis=0) == pytest.approx(np.var(estimates, axis=0), rel=0.2)


def test_intervals_cover_the_unexplained_correlation():
    world, covered = Factors(shared_error=(6, 0.3)), 0
    for seed in range(60):
        found = checked(world, world.draw(generator("cover", seed), 600))
        (effect,) = (each.effect for each in found.results if each.variables == ("x1", "x6"))
        covered += effect.low < 0.3 * np.sqrt(0.36 * 0.51) < effect.high
    assert 60 - covered <= most_false_rejections(60)


@pytest.mark.parametrize("table", ["continuous", "likert", "later"])
def test_true_models_keep_their_level(table):
    found = [rejections(table, name, rows, 4) for name in TABLES[table][0] for rows in (75, 3000)]
    assert sum(found) <= most_false_rejections(4 * len(found))


def test_a_cross_loading_is_found_and_named():
    rejected, named, _ = factor_power.ours("a cross-loading", 30)
    assert named >= 0.8 * rejected >= 10


def test_one_that_the_allowance_hides_is_not_plausible():
    world = Factors(cross_loading=0.2, shape="opposite")
    found = checked(world, drawn(world, 20_000))
    assert (found.verdict, found.lead.cause) == ("undecided", "possible-bias")


@pytest.mark.parametrize(
    ("world", "edit"),
    [
        (Factors(cross_loading=0.4), "add F2 -> x2"),
        (Factors(shared_error=(6, 0.5)), "add x1 <-> x6"),
        (Covariates(direct=0.6), "add sex -> x2"),
    ],
)
def test_repair_adds_the_missing_link(world, edit):
    repair = hypotest.repair({"hypotheses": {"h": {"dag": world.model}}}, drawn(world, 2000))[
        "h"
    ].repair
    assert [str(each.edit) for each in repair.edits] == [edit]


def test_repair_links_factors():
    spec = {"hypotheses": {"h": {"dag": PLAIN.model + "; F1 ~~ 0*F2"}}}
    (edit,) = hypotest.repair(spec, drawn(PLAIN, 2000))["h"].repair.edits
    assert {edit.edit.edge.tail, edit.edit.edge.head} == {"F1", "F2"}


def test_tolerance_and_negligible_apply():
    world = Factors(shared_error=(6, 0.2))
    frame = drawn(world, 5000)
    assert checked(world, frame).verdict == "rejected"
    assert checked(world, frame, negligible=0.15).verdict == "plausible"
    verdicts = [checked(PLAIN, drawn(PLAIN, 5000), tolerance=t).verdict for t in (0.05, 1e-4)]
    assert verdicts == ["plausible", "undecided"]


def test_units_reversed_items_and_the_order_of_rows_change_nothing():
    for world in PLAIN, Factors(shape="ceiling"):
        frame = drawn(world, 400)
        other = frame.assign(x1=6 - frame.x1, x7=frame.x7 * 1000 + 7)[::-1]
        one, two = (
            {r.claim: r.p_unadjusted for r in checked(world, f).results} for f in (frame, other)
        )
        assert one == pytest.approx(two, abs=1e-4)


def test_gaps_that_follow_the_items_reject_nothing():
    frame = drawn(PLAIN, 20_000)
    frame["x2"] = frame.x2.mask((frame.x1 + frame.x5).abs() > 1)
    found = check(PLAIN.model, frame, data={"missing": "drop"})["h"]
    assert (found.verdict, found.lead.cause) == ("undecided", "missing")


@pytest.mark.parametrize(
    ("dag", "change", "data", "why"),
    [
        (ONE_FACTOR, {"x1": ["fig", "pear", "plum"] * 200}, {}, "x1 has levels with no order"),
        (ONE_FACTOR, {"x1": [np.inf, *range(599)]}, {}, "x1 has infinite values"),
        (ONE_FACTOR, {"day": range(600)}, {"time": "day"}, "it does not take data over time"),
        (
            "U [latent, states=2]; {U x5} -> {x1 x2 x3 x4}",
            {},
            {},
            "it cannot hold latent classes fixed together with anything else",
        ),
    ],
)
def test_what_it_cannot_honour_is_untested(dag, change, data, why):
    found = check(dag, drawn(PLAIN, 600).assign(**change), data=data, tests="rank")["h"]
    assert found.verdict == "undecided"
    assert any(each.cause == "unsupported" and why in each.reason for each in found.results)


def test_constant_and_copied_items():
    frame = drawn(PLAIN, 600)
    assert "x2 never varies" in check(PLAIN.model, frame.assign(x2=1.5))["h"].reason
    assert set(check(PLAIN.model, frame.assign(x2=frame.x1))["h"].lead.variables) <= {
        "x1",
        "x2",
        "F1",
    }
    for rows in 1, 2, 5:
        result = check(PLAIN.model, frame[:rows])
        assert result["h"].verdict == "undecided"
        json.loads(result.render("json"))


def test_an_untestable_graph_is_told_what_would_help():
    frame = drawn(PLAIN, 300)
    reason = check("F [latent]; F -> {x1 x2 x3 x4}", frame)["h"].reason
    assert "if it marked F `[latent, linear]`" in reason
    assert "`[latent, states=2]`" in reason
    assert "would not help" in check("F [latent]; F -> {x1 x2 x3}", frame)["h"].reason
    assert "needs more indicators" in check("F =~ x1 + x2 + x3", frame)["h"].reason


def test_only_free_covariances_let_three_factors_nearly_coincide():
    world = Factors(3, 2, (0.99,), 0.98)
    frame, pairwise = drawn(world, 2000), "F1 <-> F2 <-> F3 <-> F1; {F1 F2 F3} [latent, linear]"
    dag = f"{pairwise}; F1 -> {{x1 x2}}; F2 -> {{x3 x4}}; F3 -> {{x5 x6}}"
    found = check(dag, frame)["h"]
    assert found.verdict == "rejected"
    assert "add the line `covariances=free`" in found.reason
    for free in world.model, f"covariances=free; {dag}":
        assert check(free, frame)["h"].verdict != "rejected"


def test_a_failed_factor_claim_and_a_question():
    world = replace(Covariates(), direct=0.6)
    question = {"exposure": "sex", "outcome": "pay"}
    found = check(world.model, drawn(world, 2000), question=question)["h"]
    assert found.verdict == "rejected"
    assert found.answer.estimate.low < 0.5 * 0.7 * 0.5 < found.answer.estimate.high
    assert found.answer.challenge.failures
