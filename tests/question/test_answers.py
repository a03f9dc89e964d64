"""The answer on data, and in the reports."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
import yaml

import hypotest
from hypotest.core.graph import Edge
from tests.benchmarks import estimates, strategies
from tests.support import dependent, effects, series
from tests.support.specs import SPECS, load

TIERS = [
    ["sex", "race", "age"],
    ["education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71"],
    "qsmk",
    "wt82_71",
]
NHEFS = {
    "data": {"file": str(SPECS / "data" / "nhefs.dta")},
    "hypotheses": {"h": {"dag_file": str(SPECS / "nhefs.dagitty")}},
}
X_ON_Y = {"exposure": "x", "outcome": "y"}


def spec(dag, **settings):
    return {"question": X_ON_Y, "hypotheses": {"h": {"dag": dag}}, **settings}


def flat(result):
    return " ".join(str(result).split())


@pytest.fixture(scope="module")
def chain():
    """a -> x -> y, with a hidden cause of x and y; and b, a cause of both."""
    a, b, hidden, *noise = np.random.default_rng(0).normal(size=(5, 2000))
    x = a + b + hidden + noise[0]
    return pd.DataFrame({"a": a, "b": b, "x": x, "y": x + b + hidden + noise[1]})


def test_nhefs_gives_the_published_effect_and_needs_tiers_to_go_unchallenged():
    result = hypotest.check(NHEFS | {"tiers": TIERS})
    answer = result.to_dict()["specs"][0]["hypotheses"][0]["answer"]
    assert 3.3 <= answer["estimate"]["value"] <= 3.6
    assert (result["h"].verdict, answer["strategy"], answer["challenged"]) == (
        "rejected",
        "adjustment",
        False,
    )
    assert answer["assumes_no"][0] == {"from": "qsmk", "arrow": "<->", "to": "wt82_71"}
    assert not any(each.bears_on_question for each in result["h"].claims if each.fails)
    assert "in `tiers`" in flat(hypotest.check(NHEFS))


def test_the_line_that_leaves_the_confounders_open_ends_the_failures():
    line = flat(hypotest.check(NHEFS | {"tiers": TIERS})).split("add `")[1].split("`")[0]
    dag = (SPECS / "nhefs.dagitty").read_text().rstrip().removesuffix("}") + line + "}"
    assert not hypotest.check(NHEFS | {"hypotheses": {"h": {"dag": dag}}})["h"].has_failure


def test_the_repair_of_nhefs_respects_the_tiers():
    result = hypotest.repair(NHEFS | {"tiers": TIERS})
    repair = result["h"].repair
    arrows = [each.edit.result for each in repair.edits if each.edit.result.arrow == "->"]
    assert not [e for e in arrows if e.head in TIERS[0] and e.tail not in TIERS[0]]
    assert (repair.is_mended, repair.keeps_strategy, repair.result.answer.challenged) == (
        True,
        True,
        False,
    )
    stored = result.to_dict()["specs"][0]["hypotheses"][0]["repair"]
    assert len(stored["claims"]) == len(repair.result.claims)
    for form in ("markdown", "html", "junit", "csv"):
        assert result.render(form).count("Effect of qsmk on wt82") >= 2
    rows = list(csv.DictReader(io.StringIO(result.render("csv"))))
    assert sum(row["graph"] == "edited" for row in rows) == len(repair.result.claims) + 1


def test_card_gives_the_published_effect_with_its_exclusion_untested():
    result = hypotest.check(SPECS / "card.yaml")
    found = result["college-nearby"]
    assert 0.11 <= found.answer.estimate.value <= 0.14
    assert (found.verdict, found.answer.instrument) == ("undecided", "nearc4")
    assert "The instrument's exclusion went untested" in flat(result)


def test_a_failure_elsewhere_in_a_chain_challenges_the_effect(chain):
    result = hypotest.check(spec("a -> x -> y; b -> {x y}"), chain)
    challenge = result["h"].answer.challenge
    assert "add x <-> y" in map(str, challenge.threats)
    assert "a -> y" in map(str, challenge.harmless) or result["h"].answer.fallback
    answer = hypotest.check(spec("a -> x -> y; b -> {x y}; x <-> y"), chain)["h"].answer
    assert (answer.instrument, answer.adjust, answer.challenged) == ("a", ("b",), False)
    assert answer.estimate.low < 1 < answer.estimate.high


@pytest.mark.parametrize("known", [{"randomised": "x"}, {"forbid": ["y <-> x"]}])
def test_knowledge_removes_the_chief_assumption_and_changes_no_verdict(chain, known):
    plain, result = (
        hypotest.check(spec("a -> x -> y; b -> {x y}", **k), chain) for k in ({}, known)
    )
    assert "add x <-> y" not in map(str, result["h"].answer.assumes_no)
    assert [(c.verdict, c.p) for c in result["h"].claims] == [
        (c.verdict, c.p) for c in plain["h"].claims
    ]


@pytest.mark.parametrize(
    ("dag", "adjust", "words"),
    [
        ("{a b} -> {x y}; x -> y; x <-> y", None, "as the path x <-> y cannot be blocked"),
        ("a -> x -> y; b -> {x y}", ["a"], "the path x <- b -> y is left open"),
        ("x -> a -> y; b", ["a"], "a lies on or after a causal path"),
        ("x -> y -> S; S [selected]; a; b", None, "selected on the outcome"),
        (
            "b -> {x y}; a -> x",
            None,
            "0 in this graph, which has no causal path between them. Were",
        ),
    ],
)
def test_what_stands_in_place_of_an_effect(chain, dag, adjust, words):
    question = X_ON_Y | ({"adjust": adjust} if adjust else {})
    assert words in flat(hypotest.check(spec(dag, question=question), chain))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda f: f.assign(x=np.resize([*"pqr"], len(f))), "x has more categories"),
        (lambda f: f.assign(x=f.index < 3), "Under 5 rows have one value of x"),
        (lambda f: f.assign(x=2 * f.b), "x does not vary once b is held fixed"),
        (lambda f: f.assign(x=2 * f.b + f.a / 10), "leaves only 0.3% of the variance of x"),
        (lambda f: f[:10], "too few to estimate it"),
        (lambda f: f.assign(b=np.where(f.b > 0, "high", "low")), "b is known only by bins"),
        (lambda f: f.assign(x=np.where(f.x > 0, "yes", "no")), "for x = yes against no"),
        (lambda f: f.assign(y=f.y > 0), "the chance that y = true"),
        (lambda f: f.assign(sampling_weight=1 + f.a**2), "add `weight: sampling_weight`"),
    ],
)
def test_what_is_said_of_the_estimate(chain, change, words):
    result = hypotest.check(spec("b -> {x y}; x -> y"), change(chain))
    assert words in flat(result)
    json.loads(result.render("json"))


def test_the_estimate_is_in_the_outcomes_units(chain):
    def value(frame):
        return hypotest.check(spec("b -> {x y}; x -> y"), frame)["h"].answer.estimate.value

    assert value(chain.assign(x=chain.x * 10, y=5 - chain.y * 1000)) == pytest.approx(
        -100 * value(chain), rel=1e-3
    )


def test_the_interval_allows_for_groups_that_are_not_declared():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(20):
        frame = dependent.TRUE["50 groups"](rng).frame
        frame = frame.assign(shop="shop " + frame.shop.astype(str))
        found = hypotest.check(spec("x -> y"), frame)["h"].answer.estimate
        covered += found.low < 0 < found.high and found.clustered_by == "shop"
    assert covered >= 16


def test_an_unused_sampling_unit_gives_no_number(chain):
    frame = chain.assign(psu=np.arange(len(chain)) % 2, stratum=np.arange(len(chain)) // 100)
    answer = hypotest.check(spec("b -> {x y}; x -> y"), frame)["h"].answer
    assert answer.estimate is None
    assert "`cluster: [stratum, psu]`" in answer.why_no_estimate


def test_empty_tiers_leave_other_variables_free():
    knowledge = load(spec("a -> x -> y", tiers=[[], [], ["a"]])).knowledge
    assert knowledge.allows(Edge("a", "->", "y"))


def test_both_unmet_expectations_are_named(chain):
    graph = {"dag": "a -> x -> y; b -> {x y}", "expect": "plausible", "expect_effect": "positive"}
    text = flat(hypotest.check(spec("", hypotheses={"h": graph}), chain))
    assert "expected plausible, but it is rejected; expected a positive effect" in text


def test_unrelated_series_get_no_number():
    study = dependent.TRUE["random walks"](np.random.default_rng(0))
    answer = hypotest.check(spec("x -> y"), study.frame)["h"].answer
    assert answer.estimate is None
    assert "`time: date`" in answer.why_no_estimate


def test_an_omitted_lagged_cause_challenges_an_effect_over_time():
    edges = series.own_lags("axy", 0.5) | {("a", 1, "x"): 0.6, ("x", 0, "y"): 0.5}
    frame = series.Model(edges | {("a", 1, "y"): 0.5}).draw(np.random.default_rng(0), 1000)
    answer = hypotest.check(spec(series.dag_of(edges), data={"time": "day"}), frame)["h"].answer
    assert "add a[t-1] -> y" in map(str, answer.challenge.threats)


@pytest.mark.parametrize("steps", [2, 5, 12, 60])
def test_the_lag_of_an_unchanging_exposure_is_the_exposure(steps):
    frame = series.Model(series.own_lags("y", 0.5)).draw(np.random.default_rng(0), steps)
    question = {"exposure": "x[t-1]", "outcome": "y"}
    asked = spec("x[t-1] -> y; y[t-1] -> y", data={"time": "day"}, question=question)
    answer = hypotest.check(asked, frame.assign(x=frame.day % 2))["h"].answer
    assert answer.question.exposure == ("x" if steps >= 5 else "x[t-1]")


def test_intervals_cover():
    cells = [estimates.cell(name, 300, 20) for name in effects.STUDIES]
    # The lowest 1% of a binomial with a chance of 92%.
    assert sum(each[1] for each in cells) >= 0.875 * 20 * len(cells)
    assert cells[0][2] <= estimates.MOST_WIDTH


def test_a_useless_instrument_leaves_the_interval_unbounded(chain):
    frame = chain.assign(a=np.resize([0, 1], len(chain)))[:200]
    result = hypotest.check(
        spec("a -> x -> y; x <-> y"),
        frame.assign(x=frame.x - frame.groupby("a").x.transform("mean") + frame.a / 100),
    )
    assert "(95% interval unbounded)" in flat(result)
    assert result.to_dict()["specs"][0]["hypotheses"][0]["answer"]["estimate"]["low"] is None


@pytest.mark.parametrize("kind", strategies.KINDS[:4])
def test_invalid_strategies_are_challenged(kind):
    found = strategies.challenges(kind, 10, tests="independence")
    assert found[False, False] <= 1 < found[False, True]


@pytest.mark.parametrize(
    ("dag", "sign", "code", "words"),
    [
        ("a -> x -> y; b -> {x y}; x <-> y", "positive", 0, "1 of 1 expectation met"),
        (
            "a -> x -> y; b -> {x y}; x <-> y",
            "negative",
            1,
            "expected a negative effect, but it is 0.99",
        ),
        (
            "a -> x -> y; b -> {x y}",
            "positive",
            1,
            "expected a positive effect, but it is challenged",
        ),
    ],
)
def test_expect_effect(work, chain, dag, sign, code, words):
    chain.to_csv("t.csv", index=False)
    graphs = {"h": {"dag": dag, "expect_effect": sign}}
    path = work.write(
        "s.yaml", yaml.safe_dump(spec(dag, data={"file": "t.csv"}, hypotheses=graphs))
    )
    outcome = work.run("check", path)
    assert outcome.code == code
    assert words in " ".join(outcome.out.split())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("question: {exposure: xx, outcome: y}", "2:22: 'xx' is not an observed variable"),
        ("question: {exposure: U, outcome: y}", "2:22: 'U' is hidden"),
        ("question: {exposure: x, outcome: x}", "2:34: 'x' is also the exposure"),
        ("question: {exposure: x, outcome: y, adjust: [y]}", "'y' is also the outcome"),
        ("question: {exposure: x}", "`question.outcome` is missing"),
        ("tiers: [[x], [y, x]]", "2:18: 'x' is in two tiers"),
        ("tiers: [x, z]", "'z' is not an observed variable"),
        ("forbid: [x]", "2:10: 'x' is not a link"),
        ("forbid: [x -- y]", "is not an edge"),
        ("randomised: U", "'U' is hidden"),
    ],
)
def test_faults_are_located(work, lines, message):
    path = work.write("s.yaml", f'hypotheses: {{h: {{dag: "U [latent]; U -> x -> y"}}}}\n{lines}\n')
    work.run("validate", path).assert_error(message)


def test_marks_make_the_question_unless_they_cannot(chain):
    graphs = {"a": {"dag": "x [exposure]; y [outcome]; x -> y"}, "b": {"dag": "x <-> y"}}
    result = hypotest.check({"hypotheses": graphs}, chain)
    assert [each.answer.strategy for each in result.values()] == ["adjustment", "no-path"]
    assert "Effect of x on y, graph by graph" in str(result)
    assert hypotest.check({"hypotheses": graphs, "question": "none"}, chain)["a"].answer is None
    two = hypotest.check({"hypotheses": {"h": {"dag": "x [e]; a [e]; y [o]; {x a} -> y"}}}, chain)
    assert (two["h"].answer, "No effect was taken" in two.details.notes[0]) == (None, True)
    with pytest.raises(hypotest.InputError, match="needs a question"):
        load({"hypotheses": {"h": {"dag": "x -> y", "expect_effect": "positive"}}})


def test_claims_shows_what_needs_no_data(work):
    path = work.write(
        "s.yaml",
        yaml.safe_dump(
            spec("a -> x -> y; b -> {x y}; b -> c -> d", tiers=["b", "c", "d", "a", "x", "y"])
        ),
    )
    text = " ".join(work.run("claims", path).out.split())
    assert "Effect of x on y: identified by adjusting for b." in text
    assert "a and y are independent with b and x held fixed. It bears on the question." in text
    assert "b and d are independent with c held fixed. -" in text


def test_a_repair_keeps_the_strategy_where_the_data_cannot_choose():
    a, *noise = np.random.default_rng(0).normal(size=(3, 2000))
    x = a + noise[0]
    frame = pd.DataFrame({"z": a, "x": x, "y": x + a + noise[1]})
    repair = hypotest.repair(spec("{x z} -> y"), frame)["h"].repair
    (edit,) = repair.edits
    assert (str(edit.edit), [*map(str, edit.spoiling)]) == ("add z -> x", ["x -> z"])
    within = hypotest.repair(spec("{x z} -> y", tiers=[["x", "z"]]), frame)["h"].repair
    assert str(within.edits[0].edit) == "add x <-> z"
