"""Every implication is listed and tested, and the verdict follows from the list."""

import json
from dataclasses import replace
from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hypotest
from hypotest.engine import findings
from hypotest.methods.independence.claims import Independency
from hypotest.methods.independence.method import Independence
from hypotest.methods.structure import Structure
from tests.support import networks, worlds
from tests.support.engine import plan_of
from tests.support.specs import SPECS, inline, table

# The drug cures 80% of men and 20% of women, and no drug the reverse.
TRIAL = [
    [sex, drug, cured, 2000 if (sex == drug) == cured else 500]
    for sex, drug, cured in product((0, 1), repeat=3)
]


def check(*arguments, **more):
    return hypotest.check(inline(*arguments, **more))


def independences(hypothesis):
    return {(c.variables, c.given): c for c in hypothesis.claims if c.test == "independence"}


def random_case(seed):
    rng = np.random.default_rng(seed)
    world = worlds.random_world(rng, 9, 6, sharpness=1)
    world = replace(world, coarsened=tuple(name for name in world.names if rng.random() < 0.3))
    graph = nx.DiGraph(world.edges)
    graph.add_nodes_from(world.names)
    return rng, world, graph


@pytest.mark.parametrize("seed", range(60))
def test_every_separable_pair_is_listed_and_holds_up_the_verdict(seed):
    rng, world, graph = random_case(seed)
    found = worlds.run(world.problem(), world.sample(int(10 ** rng.uniform(1, 5)), rng)).hypotheses[
        0
    ]
    claims = independences(found)
    separable = {
        pair
        for pair in combinations(world.names, 2)
        if nx.find_minimal_d_separator(graph, *pair, restricted=set(world.names) - set(pair))
        is not None
    }
    assert {pair for pair, _ in claims} == separable
    for pair, given in claims:
        assert nx.is_d_separator(graph, *pair, set(given))
        parents = {p for node in pair for p in graph.predecessors(node)} & set(world.names)
        assert any(other == pair and parents - set(pair) <= set(more) for other, more in claims)
    if any(claim.verdict in ("untested", "undecided") for claim in claims.values()):
        assert found.verdict != "plausible"
    assert (found.verdict == "rejected") == any(c.verdict == "rejected" for c in found.claims)


@pytest.mark.parametrize("seed", range(60))
def test_a_claim_rests_on_bins_exactly_when_a_bin_would_not_separate(seed):
    _, world, graph = random_case(seed)
    graph.add_edges_from((name, f"bin of {name}") for name in world.coarsened)
    problem = world.problem()
    structure = Structure.of(problem.hypotheses[0].graph, problem, dict.fromkeys(world.names, "01"))
    method = Independence("independence")
    for claim in method.implied(structure).claims:
        seen = {f"bin of {n}" if n in world.coarsened else n for n in claim.given}
        assert nx.is_d_separator(graph, *claim.variables, seen) == (not claim.binned)
    for pair in combinations(world.names, 2):
        given = tuple(name for name in world.names[::2] if name not in pair)
        seen = {f"bin of {n}" if n in world.coarsened else n for n in given}
        follows = method.follows_from(Independency(method, pair, given), structure)
        assert follows == nx.is_d_separator(graph, *pair, seen)


@pytest.mark.parametrize("seed", range(30))
def test_the_shares_of_the_claims_that_can_reject_sum_to_alpha(seed):
    _, world, _ = random_case(seed)
    shares = plan_of(world.problem(), dict.fromkeys(world.names, "01")).shares
    events = {c.method.joint_event or c: share for c, share in shares.items() if not c.binned}
    assert sum(events.values()) == pytest.approx(1 if events else 0)


def test_without_hidden_causes_independence_gets_nearly_all_of_alpha():
    world = worlds.asia()
    shares = plan_of(world.problem(), dict.fromkeys(world.names, "01")).shares
    assert sum(share for c, share in shares.items() if c.method.name == "independence") > 0.95


def test_an_effect_that_a_parent_reverses_is_found():
    found = check(["sex", "drug", "cured"], TRIAL, h="sex -> cured; drug")["h"]
    worst = found.claims[0]
    assert (found.verdict, worst.variables, worst.given) == (
        "rejected",
        ("cured", "drug"),
        ("sex",),
    )
    bits = 1 - worlds.entropy(np.array([0.8, 0.2]))
    assert worst.effect.measure == "information"
    assert worst.effect.r == pytest.approx(np.sqrt(1 - 4**-bits), abs=0.001)
    assert "mismeasurement" not in worst.advice


def test_a_bin_of_a_mere_modifier_cannot_explain_a_failure():
    observed = {"age": {"coarsened": True}, "drug": {}, "cured": {}}
    assert check(observed, TRIAL, h="age -> cured; drug")["h"].verdict == "rejected"


@pytest.mark.parametrize(("rows", "share"), [(300, 0.5), (2000, 0.0025)])
def test_an_exact_copy_in_thin_strata_is_never_plausible(rows, share):
    causes = [f"C{i}" for i in range(14)]
    edges = [f"{a} -> {b}" for a, b in combinations(causes, 2)]
    dag = "; ".join(edges + [f"{cause} -> {{X Y}}" for cause in causes])
    problem = worlds.World([*causes, "X", "Y"], [], None).problem(dag, tests="independence")
    rng = np.random.default_rng(0)
    for _ in range(8):
        copied = rng.permutation(rows) < share * rows
        values = np.column_stack([rng.integers(2, size=(rows, 14)), copied, copied])
        found = worlds.run(problem, worlds.table_of([*causes, "X", "Y"], values)).hypotheses[0]
        assert (found.verdict, found.claims[0].cause) == ("undecided", "approximate-only")
    assert all(cause in found.claims[0].statement for cause in causes)


def test_asia_is_plausible_though_its_strata_determine_a_variable():
    found = check(worlds.asia().names, table(worlds.asia(), 5000), h=worlds.asia().dag)["h"]
    assert found.verdict == "plausible"
    assert independences(found)[("either", "smoke"), ("lung", "tub")].effect.high < 0.1
    limit = float(found.reason.split("a correlation of ")[1].split(",")[0])
    assert max(claim.effect.reach for claim in independences(found).values()) <= limit < 0.26
    assert found.reason.startswith(f"All {len(found.claims)} claims hold. Any dependence left")


@pytest.mark.parametrize(("tolerance", "verdict"), [(0.05, "undecided"), (0.5, "plausible")])
def test_tolerance_says_how_wide_an_interval_may_be(tolerance, verdict):
    rows = [[a, b, 10] for a, b in product((0, 1), repeat=2)]
    assert check("AB", rows, h="A; B", tests=["independence"], tolerance=tolerance).verdicts == {
        "h": verdict
    }


def test_a_constant_variable_leaves_its_claims_untested():
    found = check("ABC", [[0, 0, 7, 500], [1, 1, 7, 500]], h="A -> B; C")["h"]
    assert {(c.verdict, c.cause, c.p) for c in independences(found).values()} == {
        ("untested", "no-variation", None)
    }
    assert not next(check for check in found.checks if check.test == "independence").complete


def test_every_pair_of_a_wide_graph_is_tested():
    rng = np.random.default_rng(0)
    edges = networks.sparse_edges(rng, 110)
    frame = pd.DataFrame(networks.sampled(rng, 110, 2, 2000, edges))
    spec = {
        "hypotheses": {"h": {"dag": networks.dag_of(110, edges)}},
        "tests": ["independence"],
        "c": [1],
    }
    claims = hypotest.check(spec, frame)["h"].claims
    assert len(claims) > 10_000
    assert len({c.variables for c in claims if c.p is not None}) == 110 * 109 // 2 - len(edges)


def test_a_claim_that_was_not_simulated_far_enough_is_undecided(monkeypatch):
    monkeypatch.setattr(findings, "_BUDGET", -1)
    found = check("AB", [[0, 0, 276], [0, 1, 224], [1, 0, 224], [1, 1, 276]], h="A; B")["h"]
    assert (found.verdict, found.claims[0].cause) == ("undecided", "simulation-limit")


def test_a_claim_is_tested_once_and_no_verdict_depends_on_the_others(monkeypatch):
    asia, tested, screen = worlds.asia(), [], Independence.screen
    graphs = {f"h{i}": worlds.without_edge(asia, edge).dag for i, edge in enumerate(asia.edges)}
    counts = asia.sample(400, np.random.default_rng(0))
    rows = np.column_stack([counts.codes, counts.counts]).tolist()
    alone = {name: check(list(counts.variables), rows, h=dag)["h"] for name, dag in graphs.items()}
    monkeypatch.setattr(Independence, "screen", lambda *a: tested.extend(a[1]) or screen(*a))
    together = check(list(counts.variables), rows, **graphs)
    assert len(tested) == len(set(tested))
    for name, found in alone.items():
        assert (together[name].claims, together[name].checks) == (found.claims, found.checks)


def test_a_graph_that_stands_on_a_claim_which_rejected_another_is_named():
    pair = {(0, 0): 2620, (0, 1): 2380, (1, 0): 2380, (1, 1): 2620}
    rows = [[*ab, *rest, n // 20] for ab, n in pair.items() for rest in product((0, 1), repeat=2)]
    result = check("ABCD", rows, few="A; B; {A B} -> C -> D; {A B} -> D", many="A; B; C; D")
    assert result.verdicts["few"] == "rejected" != result.verdicts["many"]
    assert "rejected few follows from it too: A and B are independent" in result.details.notes[0]


def test_monte_carlo_error_does_not_recur_on_another_table():
    def p(others):
        """C changes the table's hash, and not the counts of A and B."""
        rows = [[0, 0, 0, 60], [0, 1, 0, 40], [1, 0, 0, 40], [1, 1, 0, 60 - others]]
        found = check("ABC", [*rows, [1, 1, 1, others]], h="A -> C <- B")["h"]
        return independences(found)[("A", "B"), ()].p

    assert len({p(others) for others in range(1, 7)}) > 3


class TestNegligible:
    # r is 0.04, and the p-value 1e-15.
    ROWS = ([0, 0, 10_400], [0, 1, 9600], [1, 0, 9600], [1, 1, 10_400])

    @pytest.mark.parametrize(
        ("negligible", "verdict"), [(0, "rejected"), (0.02, "rejected"), (0.035, "plausible")]
    )
    def test_the_whole_interval_must_pass_it(self, negligible, verdict):
        found = check("AB", self.ROWS, h="A; B", negligible=negligible)["h"]
        assert found.verdict == verdict
        assert found.claims[0].effect.r == pytest.approx(0.04)

    def test_other_tests_are_shown_but_do_not_decide(self):
        result = check("AB", self.ROWS, h="A; B", negligible=0.1)
        assert (result["h"].verdict_of("covariance"), result["h"].rejected_by) == ("rejected", ())
        assert "a dependence was found, but not one clearly over" in result["h"].reason
        assert "its failure of the covariance" in result["h"].reason
        assert result.details.shared_ancestor.at_least == 2

    def test_a_graph_that_only_other_tests_reject_is_not_plausible(self):
        rows = table(worlds.noisy_copies(3, 0.01), 5000)
        assert check("ABC", rows, h="A <-> B <-> C <-> A", negligible=0.1).verdicts == {
            "h": "undecided"
        }

    def test_it_needs_the_independence_test(self, work):
        spec = inline("AB", self.ROWS, h="A; B", negligible=0.1, tests=["finner"])
        work.check(spec).assert_error("only `independence` decides")


def test_claims_needs_no_data_and_lists_what_check_tests(work):
    listed = json.loads(work.run("claims", SPECS / "sprinkler.yaml", "--format", "json").out)
    checked = work.run("check", SPECS / "sprinkler.yaml", "--format", "json").spec
    for one, two in zip(listed["specs"][0]["hypotheses"], checked["hypotheses"], strict=True):
        keys = ("test", "variables", "given")
        bare = [{key: claim[key] for key in keys} for claim in two["claims"]]
        assert sorted(one["claims"], key=str) == sorted(bare, key=str)
    spec = work.write(
        "s.yaml", {"observed": list("XMY"), "hypotheses": {"h": {"dag": "X -> M -> Y"}}}
    )
    assert (
        "h: 1 claim - X and Y are independent with M held fixed." in work.run("claims", spec).prose
    )
    work.run("claims", "absent.yaml").assert_error("cannot read")
