"""Graphs on measurements, from the data to the verdict."""

import json

import numpy as np
import pandas as pd
import pytest

import hypotest
from tests.benchmarks import mixed_claims
from tests.support import mixed, worlds
from tests.support.specs import SPECS

FORK = {"hypotheses": {"h": {"dag": "x <- z -> y"}}}


def fork(rng, rows, link=0.0):
    z, u, v = rng.normal(size=(3, rows))
    return pd.DataFrame({"x": z + u, "y": np.tanh(z) + link * u + v, "z": z})


def claim_on(hypothesis, *pair):
    return next(c for c in hypothesis.claims if c.test == "independence" and c.variables == pair)


def test_nhefs():
    result = hypotest.check(SPECS / "nhefs.yaml")
    tested = [claim for claim in result["textbook"].claims if claim.test == "independence"]
    assert len(tested) == 9 * 8 // 2
    assert all(claim.verdict in ("rejected", "plausible") for claim in tested)
    found = claim_on(result["quitting-has-no-effect"], "qsmk", "wt82_71")
    assert (found.verdict, found.exact, found.pattern) == ("rejected", False, "trend")
    assert found.effect.r == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize(("rows", "link"), [(500, 0), (500, 0.3), (20_000, 0.3), (20_000, 2)])
def test_the_interval_covers_the_partial_correlation(rows, link):
    rng, covered = np.random.default_rng(0), 0
    for z, u, v in rng.normal(size=(30, 3, rows)):
        effect = mixed.judged_pair(pd.DataFrame({"x": z + u, "y": z + link * u + v, "z": z})).effect
        covered += effect.low < link / np.hypot(1, link) < effect.high
        assert effect.high - effect.low < 12 / np.sqrt(rows)
    assert 30 - covered <= worlds.most_false_rejections(30)


@pytest.mark.parametrize("seed", range(3))
def test_batches_do_not_hide_a_strong_link(seed):
    rng = np.random.default_rng(seed)
    batch = rng.integers(1500, size=12_000)
    z, shift = rng.normal(size=(2, 1500))[:, batch]
    u, v = rng.normal(size=(2, 12_000))
    frame = pd.DataFrame({"x": u, "y": 0.9 * u + 0.436 * v}).add(z + 0.45 * shift, axis=0)
    found = mixed.judged_pair(frame.assign(z=z))
    assert found.verdict == "rejected"
    assert found.effect.r == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize(
    ("effect", "pattern", "words"),
    [
        ("linear", "trend", "higher x goes with higher y"),
        ("spread only", "spread", "y lies further from its expected value with higher x"),
        ("sign changes", "modified", "how they are related changes with z"),
    ],
)
def test_a_finding_says_its_kind_and_that_it_is_approximate(effect, pattern, words):
    z, u, v = np.random.default_rng(0).normal(size=(3, 2000))
    y = z + mixed_claims.EFFECTS[effect](u, v, z, 0.3)
    result = hypotest.check(FORK, pd.DataFrame({"x": z + u, "y": y, "z": z}))
    assert claim_on(result["h"], "x", "y").pattern == pattern
    assert words in result["h"].reason
    assert "The test is approximate" in result["h"].reason
    assert "rests on simulations" in " ".join(str(result).split())
    for text in result.render("markdown"), result.render("html"):
        assert "have no such proof" in " ".join(text.split())


def test_the_theorems_run_on_median_splits():
    rng = np.random.default_rng(0)
    copies = rng.normal(size=(3000, 1)) + 0.02 * rng.normal(size=(3000, 3))
    spec = {"hypotheses": {"h": {"dag": "A <-> B <-> C <-> A"}}}
    result = hypotest.check(spec, frame := pd.DataFrame(copies, columns=list("ABC")))
    by_hand = hypotest.check(spec, (frame >= frame.quantile(interpolation="lower")).astype(int))
    assert result["h"].verdict_of("theorem-3.1") == "rejected"
    assert result.details.estimates[0].plugin == pytest.approx(
        by_hand.details.estimates[0].plugin, abs=0.01
    )
    assert "at the median" in result.render("markdown")


def numbers(study, frame):
    spec = hypotest.check(study.spec(without=study.edges[0]), frame).to_dict()["specs"][0]
    return spec["estimates"], spec["hypotheses"], spec["shared_ancestor"]


@pytest.mark.parametrize("rows", [200, 7000])
def test_order_and_threads_change_no_number(monkeypatch, rows):
    rng = np.random.default_rng(rows)
    study = mixed.random_study(mixed.interacting, rows, rng, nodes=7)
    monkeypatch.setenv("HYPOTEST_THREADS", "2")
    expected = numbers(study, study.frame)
    monkeypatch.setenv("HYPOTEST_THREADS", "1")
    shuffled = study.frame.sample(frac=1, random_state=rng)[rng.permutation(study.frame.columns)]
    assert numbers(study, shuffled) == expected


@pytest.mark.parametrize("seed", range(3))
def test_an_increasing_transformation_changes_no_independence_claim(seed):
    kinds = ["exact", "skewed", "whole", "binary"]
    study = mixed.random_study(mixed.network, 4000, np.random.default_rng(seed), 6, kinds)
    bent = study.frame.apply(lambda v: np.exp(v / v.std()) if v.nunique() > 12 else v)
    before, after = (
        {
            (claim.variables, claim.given): (claim.verdict, claim.effect)
            for claim in mixed.Study(study.edges, frame).check(study.edges[0]).claims
            if claim.test == "independence"
        }
        for frame in (study.frame, bent)
    )
    assert before == after


def test_a_frequency_table_gives_the_same_as_its_rows():
    frame = fork(np.random.default_rng(0), 2000, link=0.3).mul(3).round()
    grouped = frame.value_counts().reset_index(name="n")
    spec = FORK | {"observed": {name: {"missing_codes": []} for name in "xyz"}}
    by_count = hypotest.check(spec | {"data": {"count": "n"}}, grouped)
    assert by_count["h"].claims == hypotest.check(spec, frame)["h"].claims


AWKWARD = {
    "infinities": (lambda f: f.mask(f > 2, np.inf).mask(f < -2, -np.inf), "plausible"),
    "mostly infinite": (lambda f: f.assign(z=f.z.mask(f.z > -1, np.inf), x=f.x - f.z), "plausible"),
    "huge and tiny": (lambda f: f.assign(x=f.x * 1e300, y=f.y * 1e-300), "plausible"),
    "a constant": (lambda f: f.assign(x=1.5), "undecided"),
    "heavy ties": (lambda f: f.assign(x=f.x.clip(lower=2)), "plausible"),
    "a copy of the confounder": (lambda f: f.assign(x=f.z), "plausible"),
    "two copies of the confounder": (lambda f: f.assign(x=f.z, y=f.z**3), "plausible"),
    "a copy of the other": (lambda f: f.assign(y=f.x), "rejected"),
    "three rows": (lambda f: f[:3], "undecided"),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_columns(name):
    change, verdict = AWKWARD[name]
    spec = FORK | {"observed": {name: {"type": "continuous"} for name in "xyz"}, "alpha": 0.001}
    result = hypotest.check(spec, change(fork(np.random.default_rng(0), 2000)))
    assert result["h"].verdict == verdict, result["h"].reason
    json.dumps(result.to_dict(), allow_nan=False)
    assert "nan" not in str(result).lower()


def test_more_confounders_than_rows():
    names = [f"z{i}" for i in range(40)]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 42)), columns=["x", "y", *names])
    dag = f"U [latent]; U -> {{{' '.join(names)}}} -> {{x y}}"
    found = hypotest.check({"hypotheses": {"h": {"dag": dag}}, "c": 1}, frame)["h"]
    assert (found.verdict, found.claims[0].cause) == ("undecided", "too-few-rows")
    assert "cannot be told from 30 rows" in found.reason


def test_a_long_table_is_sampled_and_the_report_says_so():
    result = hypotest.check(FORK, fork(np.random.default_rng(0), 150_000))
    assert result.to_dict()["specs"][0]["data"]["sampled_rows"] == 100_000
    assert claim_on(result["h"], "x", "y").rows == 100_000
    assert "a random sample of 100,000" in " ".join(str(result).split())


def test_a_cut_keeps_the_values_for_independence():
    frame = fork(np.random.default_rng(0), 3000, link=0.3)

    def verdict(**z):
        return hypotest.check(FORK | {"observed": {"x": {}, "y": {}, "z": z}}, frame)["h"].verdict

    assert verdict(cut=[0]) == "rejected"
    assert verdict(cut=[0], coarsened=True) == "undecided"


@pytest.mark.parametrize(
    ("values", "settings", "is_continuous"),
    [
        (range(12), {}, False),
        (range(13), {}, True),
        (range(13), {"type": "categorical"}, False),
        (range(13), {"levels": list(range(13))}, False),
        (range(5), {"type": "continuous"}, True),
        ([f"{i:03}" for i in range(30)], {}, False),
        ([i / 7 for i in range(300)], {}, True),
    ],
)
def test_which_columns_are_continuous(work, values, settings, is_continuous):
    work.write("t.csv", "x,y\n" + "".join(f"{v},{i % 2}\n" for i in range(4) for v in values))
    spec = {"observed": {"x": settings, "y": {}}, "hypotheses": {"h": {"dag": "x; y"}}}
    data = work.check(spec | {"data": {"file": "t.csv"}}).spec["data"]
    assert data["continuous"] == ["x"] * is_continuous


def test_init_leaves_measurements_whole(work):
    spec = work.run("init", SPECS / "data" / "nhefs.csv").out
    assert "cut" not in spec.replace(str(SPECS), "")
    assert "wt71:  # continuous" in spec
