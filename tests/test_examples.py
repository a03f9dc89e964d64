import json

import pytest

import hypotest
from tests.support import worlds
from tests.support.specs import SPECS


@pytest.mark.parametrize("path", sorted(SPECS.glob("*.yaml")), ids=lambda path: path.name)
def test_every_example_meets_its_expectations(work, path):
    outcome = work.run("check", path, "--format", "json")
    assert outcome.code == 0
    assert all(hypothesis["expect"] for hypothesis in outcome.spec["hypotheses"])


def test_figure_8():
    result = hypotest.check(SPECS / "fig8.yaml")
    a, b, found = result["a"], result["b"], result.details.estimates[0]
    truth = worlds.side_by_side(worlds.noisy_copies(2, 0.02), 2).information(1)
    assert truth == pytest.approx(1.523, abs=5e-4)
    assert found.low < truth < found.high
    assert (a.bounds[0].proven, b.bounds[0].proven) == (2, 1)
    assert (a.verdict, b.verdict_of("theorem-4.3")) == ("plausible", "rejected")
    assert a.verdict_of("theorem-3.1") == b.verdict_of("theorem-3.1") == "plausible"
    assert result.details.data.origin.kind == "simulated"


def test_congress():
    result = hypotest.check(SPECS / "congress.yaml")
    assert (result.details.data.rows, result.details.data.dropped) == (384, 51)
    assert result.details.estimates[0].plugin == pytest.approx(2.5409, abs=5e-5)
    assert result["separate-issues"].verdict_of("theorem-4.3") == "rejected"
    assert result["one-ideology"].verdict == "plausible"


@pytest.mark.parametrize("seed", range(20))
def test_carcinoma_for_every_seed(work, seed):
    text = (SPECS / "carcinoma.yaml").read_text() + f"seed: {seed}\n"
    spec = work.check(text, "--data", SPECS / "data" / "carcinoma.csv").spec
    assert [h["verdict"] for h in spec["hypotheses"]] == ["rejected", "plausible"]
    assert "at least 4 of A, B, C, D, E, F and G" in spec["shared_ancestor"]["reason"]


def test_bounds_needs_no_data_and_says_what_separates_the_graphs(work):
    spec = json.loads(work.run("bounds", SPECS / "fig8.yaml", "--format", "json").out)["specs"][0]
    assert spec["separations"] == [{"rejects": "b", "spares": "a", "c": 1, "above": 1, "up_to": 2}]
    assert [spec["hypotheses"][1]["bounds"][0][key] for key in "ra"] == [4, 5]
    assert not {"data", "estimates"} & spec.keys()
    assert not {"verdict", "checks"} & spec["hypotheses"][0].keys()
    assert "I_1 over 1 and up to 2 bits rejects b" in work.run("bounds", SPECS / "fig8.yaml").prose
    twins = "never tell textbook and rain-makes-clouds apart"
    assert twins in work.run("bounds", SPECS / "sprinkler.yaml").prose
