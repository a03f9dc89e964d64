"""Each rejection can be redone by hand from what the report gives."""

import math

import numpy as np
import pytest

from tests.support import worlds


def rejection(world, rows, test, dag=None):
    counts = world.sample(rows, np.random.default_rng(0))
    checks = worlds.run(world.problem(dag), counts).hypotheses[0].checks
    found = next(check for check in checks if check.test == test and check.verdict == "rejected")
    raw = np.repeat(counts.codes, counts.counts, axis=0).T
    columns = zip(counts.variables, counts.levels, raw, strict=True)
    return found, {name: np.array(levels)[codes] for name, levels, codes in columns}


def assert_packs_the_triangle(weights):
    assert all(sum(weights.values()) - left_out <= 1 + 1e-9 for left_out in weights.values())


def test_covariance():
    check, data = rejection(worlds.noisy_copies(3, 0.1), 5000, "covariance", worlds.TRIANGLE)
    weights = check.evidence["weights"]
    scores = {n: np.array([s[v] for v in data[n]]) for n, s in check.evidence["scores"].items()}
    assert_packs_the_triangle(weights)
    variance, allowed = sum(scores.values()).var(), sum(scores[n].var() / weights[n] for n in data)
    assert [variance, allowed] == pytest.approx(
        [check.evidence[k] for k in ("variance", "allowed")]
    )
    assert variance > allowed
    assert "reaches more of Y0, Y1 and Y2" in check.advice


def test_finner():
    check, data = rejection(worlds.shared_event(0.004, 0.008), 20_000, "finner", worlds.TRIANGLE)
    evidence = check.evidence
    hits = {name: data[name] == value for name, value in evidence["outcome"].items()}
    assert_packs_the_triangle(evidence["weights"])
    assert evidence["outcome"] == {"Y0": "1", "Y1": "1", "Y2": "1"}
    assert evidence["share"] == pytest.approx(np.all(list(hits.values()), axis=0).mean())
    allowed = math.prod(hits[name].mean() ** w for name, w in evidence["weights"].items())
    assert evidence["allowed"] == pytest.approx(allowed)
    limit = math.prod(evidence["upper_limits"][n] ** w for n, w in evidence["weights"].items())
    assert allowed < limit < evidence["lower_limit"] < evidence["share"]


def test_instrument():
    check, data = rejection(worlds.broken_instrument(), 5000, "instrument")
    assert check.evidence["through"] == {"X": "0"}
    terms = [
        ((data["X"] == "0") & (data["Y"] == y))[data["Z"] == z].mean() for z, y in ("00", "11")
    ]
    assert check.evidence["sum"] == pytest.approx(sum(terms))
    assert sum(term["lower_limit"] for term in check.evidence["terms"]) > 1
    assert "Measuring X with error" in check.advice


def test_independence():
    check, data = rejection(worlds.noisy_copies(3, 0.1), 2000, "independence", "Y0 -> Y1 -> Y2")

    def entropy(*names):
        rows = np.column_stack([data[name] for name in names])
        return worlds.entropy(np.unique(rows, axis=0, return_counts=True)[1] / len(rows))

    bits = entropy("Y0", "Y1") + entropy("Y1", "Y2") - entropy("Y0", "Y1", "Y2") - entropy("Y1")
    assert check.evidence["bits"] == pytest.approx(bits)
    assert (check.evidence["pair"], check.evidence["given"]) == (("Y0", "Y2"), ("Y1",))
    assert "Measuring Y1 with error" in check.advice


def test_finner_sees_parity_that_no_pair_shows():
    coin, xor = ([], [0.5, 0.5]), worlds.deterministic(lambda a, b: a ^ b, 2, 2)
    world = worlds.network({"A": coin, "B": coin, "C": (["A", "B"], xor)}, "ABC")
    check, _ = rejection(world, 1000, "finner", "A; B; C")
    assert check.variables == ("A", "B", "C")


def test_a_fitted_packing_finds_a_triangle_whose_members_have_wider_causes():
    triangle, coins = worlds.noisy_copies(3, 0.1), worlds.independent(4, [1, 1])
    joint = np.multiply.outer(triangle.joint, coins.joint)
    world = worlds.World(triangle.names + coins.names, [], joint)
    dag = f"{worlds.TRIANGLE}; W [latent]; W -> {{Y0 {' '.join(coins.names)}}}"
    check, _ = rejection(world, 5000, "covariance", dag)
    assert check.variables == ("Y0", "Y1", "Y2")


def test_outcomes_seen_once_do_not_crowd_out_parity():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 5000))
    rows = np.column_stack(
        [a, b, a ^ b ^ (rng.random(5000) < 0.1), rng.integers(20, size=(5000, 7))]
    )
    world = worlds.World(list("ABCDEFGHIJ"), [], None)
    found = worlds.run(world.problem(tests=["finner"]), worlds.table_of(world.names, rows))
    assert found.hypotheses[0].lead.wording.culprits == ("A", "B", "C")


def test_a_tight_lawful_group_does_not_hide_a_triangle():
    triangle, block = worlds.noisy_copies(3, 0.12), worlds.noisy_copies(6, 0.02)
    names = [f"B{i}" for i in range(6)]
    world = worlds.World(triangle.names + names, [], np.multiply.outer(triangle.joint, block.joint))
    dag = f"{worlds.TRIANGLE}; U [latent]; U -> {{Y0 Y1 {' '.join(names)}}}"
    assert rejection(world, 100_000, "covariance", dag)[0].variables == ("Y0", "Y1", "Y2")


def test_the_variables_that_covariance_names_break_the_inequality_by_themselves():
    coins = worlds.independent(9, [1, 1])
    majority = worlds.deterministic(lambda *flips: int(sum(flips) > 4), *[2] * 9)
    world = worlds.World([*coins.names, "H"], [], coins.joint[..., None] * majority)
    check, data = rejection(world, 4000, "covariance")
    scores = [[check.evidence["scores"][n][v] for v in data[n]] for n in check.variables]
    allowed = np.var(scores, axis=1) @ [1 / check.evidence["weights"][n] for n in check.variables]
    ratio = np.sum(scores, axis=0).var() / allowed
    assert ratio > 1
    assert f"{ratio:.2f} times" in check.reason
