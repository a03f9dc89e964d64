"""The likelihood test's bounds and certificates, against brute force and known limits."""

import json
import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import hypotest
from hypotest.methods.likelihood.statistic import Statistic
from hypotest.methods.registry import method
from hypotest.methods.structure import Structure
from hypotest.stats.likelihood import fitting, inflation, responses
from hypotest.stats.likelihood.district import log_likelihood
from tests.benchmarks.common import generator
from tests.support import certificates, hidden, worlds
from tests.support.specs import inline, table


def claims_of(world):
    levels = {
        n: list(map(str, range(size)))
        for n, size in zip(world.names, world.joint.shape, strict=True)
    }
    problem = world.problem()
    structure = Structure.of(problem.hypotheses[0].graph, problem, levels)
    claims = method("likelihood").implied(structure).claims
    return [claim for claim in claims if claim.weight and not claim.binned]


def districts_of(world):
    """Each claim's district, with its exact table."""
    for claim in claims_of(world):
        axes = list(map(world.names.index, claim.order))
        shares = np.einsum(world.joint, range(world.joint.ndim), axes)
        for axis in map(claim.order.index, claim.merged):
            shares = np.add.reduceat(shares, [0, 1], axis)
        for axis in map(claim.order.index, claim.paired):
            shares = shares.take([0, -1], axis)
        if not shares.any():
            continue
        shares = shares / shares.sum()
        yield claim.district(dict(zip(claim.order, shares.shape, strict=True))), shares


def gap(shares, district, bound):
    return log_likelihood(shares, district.free_kernel(shares)) - bound.value


def solve(shares, district):
    return responses.upper_bound(shares, district, lambda lower, upper: upper - lower < 1e-6)


def result_of(world, rows, **settings):
    return hypotest.check(inline(world.names, table(world, rows), h=world.dag, **settings))


def test_no_exact_table_of_a_true_graph_has_a_gap():
    rng, solved = generator("exact tables"), []
    for i in range(300):
        world = hidden.random_confounded(rng, 4 + i % 2, 3 + i % 3)
        world = worlds.with_bins(world, rng) if i % 5 == 0 else world
        for district, shares in districts_of(world):
            bounds = [
                responses.upper_bound(shares, district, lambda low, up: up - low < 1e-4)
                if district.causes
                else Statistic(shares * 1e15, district, 0, 0.05).quick_bound(0)[0]
            ]
            if inflation.can_solve(district):
                bounds.append(inflation.upper_bound(shares, district, with_moments=False))
            assert max(gap(shares, district, bound) for bound in bounds) < 1e-12
            solved.append(len(district.causes))
    assert {0, 1, 2} <= set(solved)


@pytest.mark.parametrize("name", [name for name in hidden.RECIPES if "17%" not in name])
def test_the_gap_is_zero_to_rounding_where_a_graph_is_just_true(name):
    recipe = hidden.RECIPES[name]
    district, shares = max(
        districts_of(recipe.make(recipe.true)),
        key=lambda found: (len(found[0].causes), found[0].cells),
    )
    bound = (
        solve(shares, district)
        if recipe.solver == 1
        else inflation.upper_bound(shares, district, with_moments=True)
    )
    assert -1e-5 < gap(shares, district, bound) < 1e-12


def test_a_variable_with_a_child_is_never_merged():
    """B's child C lies outside the district, and would be confounded with D within B's bins."""
    rng = generator("merges")
    for _ in range(10):
        tables = {
            "A": ([], [0.5, 0.5]),
            "U": ([], [0.25] * 4),
            "B": (["A", "U"], rng.dirichlet([0.1] * 4, (2, 4))),
            "C": (["B"], rng.dirichlet([0.5] * 2, 4)),
            "D": (["C", "U"], rng.dirichlet([0.1] * 8, (2, 4))),
        }
        world = worlds.network(tables, "ABCD")
        assert {name for claim in claims_of(world) for name in claim.merged} == {"D"}
        assert result_of(world, 10**9, tests=["likelihood"])["h"].verdict != "rejected"


def test_the_bell_gap_is_the_published_one():
    """van Dam, Gill and Grünwald (2005) give 0.0462738 bits for the quantum CHSH experiment."""
    found = next(own for own in districts_of(hidden.bell(2 * math.sqrt(2))) if own[0].causes)
    district, shares = found
    bits = gap(shares, district, solve(shares, district)) / math.log(2)
    assert bits == pytest.approx(0.0462738, abs=3e-6)


@pytest.mark.parametrize(
    "world",
    [
        hidden.verma(0.15),
        hidden.evans(0.75),
        hidden.copies(0.1),
        hidden.copies(0.17),
        worlds.World(list("ABC"), [], worlds.deterministic(int.__xor__, 2, 2) / 4),
        replace(hidden.copies(0), joint=0.9 * np.eye(3)[:, :, None] * np.eye(3) / 3 + 0.1 / 27),
    ],
    ids=["responses", "cuts", "two copies", "squares", "joint independence", "merged levels"],
)
def test_a_certificate_in_the_json_can_be_checked_with_the_data(world):
    report = json.loads(result_of(world, 10_000).render("json"))
    checks = report["specs"][0]["hypotheses"][0]["checks"]
    check = next(c for c in checks if (c["test"], c["verdict"]) == ("likelihood", "rejected"))
    rows = [
        (dict(zip(world.names, map(str, cell), strict=True)), count)
        for *cell, count in table(world, 10_000)
    ]
    evidence = check["evidence"]
    statistic = certificates.statistic(evidence["certificate"], rows)
    assert statistic == pytest.approx(evidence["statistic"], rel=1e-6)
    freedom, merges = evidence["degrees_of_freedom"], evidence["certificate"]["log_merges"]
    log_p = freedom * math.log(statistic / freedom) - statistic + freedom + merges
    assert log_p < math.log(check["p"])
    outcome = evidence["outcome"].items()
    share = sum(n for row, n in rows if all(row[v] in own for v, own in outcome)) / 10_000
    assert evidence["closest_fit"] < evidence["share"] == pytest.approx(share, rel=1e-3)


@pytest.mark.parametrize("steps", [1, 2, 5, 12])
def test_a_solver_cut_short_never_rejects(steps, monkeypatch):
    monkeypatch.setattr(responses, "_MOST_STEPS", steps)
    monkeypatch.setattr(inflation, "_MOST_ITERATIONS", steps)
    monkeypatch.setattr(fitting, "_MOST_STEPS", 0)
    for recipe in [
        hidden.RECIPES[name] for name in ("Verma", "Bell", "Evans' graph", "triangle, 19% flips")
    ]:
        found = result_of(recipe.make(recipe.true), 10**12, tests=["likelihood"])["h"]
        assert (found.verdict, found.fit.found) == ("undecided", False)


@pytest.mark.parametrize("scale", [1e-3, 1.0, 1e6, math.nan])
def test_nor_does_any_output_of_the_conic_solver(scale, monkeypatch):
    ((district, shares),) = districts_of(hidden.copies(0.2))
    rng = generator("wrong output", scale)

    def wrong(share, seen, cells, model, moments):
        noise = partial(rng.normal, 0, scale)
        weights = 1 + noise((8, 8))
        return (
            np.log(share) + noise(8),
            weights + weights.T,
            [noise((len(m.basis),) * 2) for m in moments],
        )

    monkeypatch.setattr(inflation, "_solve", wrong)
    for _ in range(5):
        bound = inflation.upper_bound(shares, district, with_moments=True)
        assert bound is None if math.isnan(scale) else gap(shares, district, bound) < 1e-12


def test_every_claim_on_three_variables_can_fail():
    """Or a graph that no data could reject would be reported as tested."""
    supports = [
        np.reshape(cells, (2, 2, 2)) for cells in np.ndindex((2,) * 8) if sum(cells) in (2, 4)
    ]
    shapes = set()
    for arrows, causes in hidden.every_graph(3):
        edges = [(f"V{a}", f"V{b}") for a, b in arrows]
        edges += [(f"U{i}", f"V{v}") for i, cause in enumerate(causes) for v in cause]
        world = worlds.World(
            ["V0", "V1", "V2"], edges, np.ones((2, 2, 2)), [f"U{i}" for i in range(len(causes))]
        )
        shapes |= {district for district, _ in districts_of(world)}

    def can_fail(district, shares):
        if district.unlinked:
            return gap(shares, district, solve(shares, district)) > 0.1
        return (
            gap(shares, district, inflation.upper_bound(shares, district, with_moments=False)) > 0.1
        )

    assert len(shapes) > 3
    for district in shapes:
        assert any(can_fail(district, support / support.sum()) for support in supports), district


def test_the_slow_solver_is_spared_where_another_test_has_rejected(monkeypatch):
    solve, sizes = inflation._solve, []
    monkeypatch.setattr(
        inflation, "_solve", lambda *args: sizes.append(len(args[-1])) or solve(*args)
    )
    world = replace(hidden.copies(0), joint=worlds.shared_event(0.004, 0.008).joint)
    found = result_of(world, 20_000)["h"]
    assert (found.rejected_by, sizes) == (("finner",), [0])
    assert found.checks[-1].cause == "simulation-limit"


def test_a_rejection_names_the_variables_and_the_excess():
    world = hidden.bell_among_twelve(2.83, generator("twelve"))
    (found,) = worlds.run(world.problem(), world.sample(20_000, generator("rows"))).hypotheses
    assert found.rejected_by == ("likelihood",)
    assert set("ABXY") <= set(found.lead.wording.culprits)
    x, y, a, b = (int(found.lead.wording.evidence["outcome"][name][0]) for name in "XYAB")
    assert a ^ b == x & y
    assert f"A = {a}, B = {b}" in found.reason
    assert "groups at hidden causes" in found.checks[-1].covered


def test_a_dependence_that_shows_in_no_pair_is_found():
    _, a, b, c = np.indices((2,) * 4)
    edges = [("Z", name) for name in "ABC"]
    world = worlds.World(list("ZABC"), edges, (1 + 0.3 * (-1) ** (a + b + c)) / 16)
    found = result_of(world, 2000)["h"]
    assert found.rejected_by == ("likelihood",)
    assert "taken together with Z held fixed" in found.reason


def test_a_constraint_that_needs_a_bin_held_fixed_cannot_reject():
    world = hidden.verma(0.15)
    spec = inline({n: {"coarsened": n == "C"} for n in "ABCD"}, table(world, 20_000), h=world.dag)
    found = hypotest.check(spec)["h"]
    assert (found.verdict, found.lead.test, found.lead.cause) == (
        "undecided",
        "likelihood",
        "binned",
    )


def test_binned_settings_and_outcomes_leave_a_bell_test_whole():
    world = hidden.bell(2.83)
    spec = inline({n: {"coarsened": True} for n in "XYAB"}, table(world, 4000), h=world.dag)
    assert hypotest.check(spec)["h"].rejected_by == ("likelihood",)


def test_a_setting_of_many_levels_is_tested_at_two_of_them():
    world = hidden.bell(3.2)
    world = replace(world, joint=np.tile(world.joint, (5, 5, 1, 1)) / 25)
    found = result_of(world, 100_000)["h"]
    assert found.rejected_by == ("likelihood",)
    evidence = found.lead.wording.evidence
    rows = [
        (dict(zip(world.names, map(str, row), strict=False)), row[-1])
        for row in table(world, 100_000)
    ]
    assert evidence["certificate"]["log_merges"] == pytest.approx(2 * np.log(45))
    assert certificates.statistic(evidence["certificate"], rows) == pytest.approx(
        evidence["statistic"]
    )


def test_a_constraint_too_large_to_solve_is_reported():
    world = worlds.inert_instrument(2)
    world = replace(world, joint=np.multiply.outer(world.joint.sum(1), [0.9, *[0.1 / 39] * 39]))
    world.joint = world.joint.swapaxes(1, 2)
    found = result_of(world, 10**6)["h"]
    assert [c.cause for c in found.claims if c.test == "likelihood"] == ["claim-limit"]
    assert "the rest went untested" in found.reason
    assert "less 1 claim past its limits" in found.checks[-1].covered
    assert result_of(world, 10**6, tests=["likelihood"])["h"].verdict == "undecided"


@pytest.mark.parametrize(("width", "levels", "related"), [(7, 2, 4), (3, 9, 3)])
def test_parity_is_found_on_the_last_variables_and_on_many_levels(width, levels, related):
    total = np.indices((levels,) * width)[-related:].sum(0)
    joint = 1 + 0.5 * (total % min(levels, 3) == 0)
    world = worlds.World(list("ABCDEFG"[:width]), [], joint / joint.sum())
    assert result_of(world, 72_900, tests=["likelihood"])["h"].verdict == "rejected"


@pytest.mark.parametrize("parts", [3, 5, 6])
def test_splitting_the_outcomes_levels_does_not_hide_a_violation(parts):
    world = hidden.bell(2.83)
    world = replace(world, joint=world.joint.repeat(parts, 2).repeat(parts, 3) / parts**2)
    counts = world.sample(4000, generator("split", parts))
    assert worlds.run(world.problem(), counts).hypotheses[0].rejected_by == ("likelihood",)


def test_graphs_that_differ_in_a_constraint_alone_can_be_told_apart():
    chain = "A -> B -> C -> D; B <-> D"
    graphs = {"verma": chain, "alike": chain.replace("A ->", "A <->"), "direct": f"{chain}; A -> D"}
    result = hypotest.check(inline("ABCD", table(hidden.verma(0), 1000), **graphs))
    assert [set(group) for group in result.details.indistinguishable] == [{"verma", "alike"}]
