import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hypotest
from hypotest.data.load import load_frame
from hypotest.engine.repair import trials
from hypotest.engine.repair.holdout import split
from hypotest.methods.rows import Sample
from tests.benchmarks import repairs, snapshot
from tests.support import studies, worlds
from tests.support.specs import SPECS, inline, load, table

COIN = ([], [0.5, 0.5])
COLLIDER = worlds.network(
    {"A": COIN, "C": COIN, "B": (["A", "C"], studies.FORK.tables["T"][1])}, list("ABC")
)


def repaired(world, dag, rows=4000, **more):
    return hypotest.repair(inline(world.names, table(world, rows), h=dag), **more)["h"].repair


def test_a_chain_on_collider_data_is_told_to_reverse():
    repair = repaired(COLLIDER, "A -> B -> C")
    assert [str(each.edit) for each in repair.edits] == ["reverse B -> C"]
    assert [(c.variables, c.given) for c in repair.edits[0].answers] == [(("A", "C"), ("B",))]
    assert (repair.dag, repair.result.verdict) == ("A -> B; C -> B", "plausible")


def test_the_direction_is_given_only_where_the_data_shows_it():
    (shown,) = repaired(COLLIDER, "A -> B; C").edits
    assert (str(shown.edit), list(map(str, shown.alternatives))) == ("add C -> B", ["B <-> C"])
    (unknown,) = repaired(worlds.chain(), "A; M -> Y").edits
    assert {str(unknown.edit.edge), *map(str, unknown.alternatives)} == {
        "A -> M",
        "M -> A",
        "A <-> M",
    }


@pytest.mark.parametrize(
    ("name", "hypothesis"), [("fig3", "triangle"), ("instrument", "instrument")]
)
def test_a_broken_inequality_is_repaired(name, hypothesis):
    result = hypotest.repair(SPECS / f"{name}.yaml", hypothesis=hypothesis)
    assert list(result) == [hypothesis]
    (edit,) = result[hypothesis].repair.edits
    assert edit.answers[0].test in result[hypothesis].rejected_by
    assert result[hypothesis].repair.result.verdict != "rejected"


def test_a_graph_that_stands_gets_no_edits_and_its_needless_edges_are_named():
    repair = repaired(worlds.chain(), "A -> M -> Y; A -> Y")
    assert (repair.edits, list(map(str, repair.unneeded))) == ((), ["A -> Y"])


def test_an_edge_is_needed_even_where_gaps_keep_its_absence_from_rejecting():
    rng = np.random.default_rng(0)
    frame = studies.by_shared_skip(studies.independent_rows(studies.FORK, 3000, rng), rng)
    spec = {"hypotheses": {"h": {"dag": studies.FORK.dag}}}
    assert hypotest.repair(spec, frame)["h"].repair.unneeded == ()


def test_no_edit_hides_a_failure_behind_missing_cells():
    rng = np.random.default_rng(0)
    frame = studies.by_own_value(studies.independent_rows(studies.FORK, 3000, rng), rng)
    repair = hypotest.repair({"hypotheses": {"h": {"dag": "X -> T <- Y"}}}, frame)["h"].repair
    assert [
        (each.edit.kind, {each.edit.edge.tail, each.edit.edge.head}) for each in repair.edits
    ] == [("add", {"X", "Y"})]


def test_no_rows_are_held_out_from_patients_who_stay_in():
    frame = studies.clustered_rows(studies.FORK, 50, 8, np.random.default_rng(0))
    with pytest.raises(hypotest.InputError, match="`cluster: id`"):
        hypotest.repair(
            {"hypotheses": {"h": {"dag": "X; Y"}}}, frame.assign(id=frame.site), holdout=0.5
        )


def test_a_search_that_reaches_its_limit_says_so_and_gives_its_best(work, monkeypatch):
    monkeypatch.setattr(trials, "_MOST_WORK", 25_000)
    outcome = work.run("repair", SPECS / "nhefs.yaml", "--hypothesis", "textbook", "-o", "r.json")
    assert "reached its limit on computing. Its best graph has" in outcome.prose
    repair = json.loads(Path("r.json").read_text())["specs"][0]["hypotheses"][0]["repair"]
    assert (repair["reached_limit"], repair["verdict"], bool(repair["edits"])) == (
        True,
        "rejected",
        True,
    )


def test_the_printed_graph_can_be_pasted_back(work):
    names = ["blood pressure", "=1+1", 'say "#no"', "[red]x"]
    world = worlds.noisy_copies(4, 0.2)
    dag = "; ".join(json.dumps(name) for name in names) + '; U [latent]; U -> {"=1+1" "[red]x"}'
    spec = work.write("s.yaml", inline(names, table(world, 3000), h=dag))
    before, outcome = spec.read_bytes(), work.run("repair", spec)
    assert "have not tested it" in outcome.prose
    assert (spec.read_bytes(), sorted(map(str, Path().iterdir()))) == (before, ["s.yaml"])
    pasted = f"observed: {json.dumps(names)}\ndata: {json.dumps({'counts': table(world, 3000)})}\n"
    pasted += "hypotheses:\n  h:\n" + outcome.out[outcome.out.index("    dag: |") :]
    assert work.check(pasted).spec["hypotheses"][0]["verdict"] != "rejected"


def test_the_json_report_and_the_other_formats(work):
    work.write("s.yaml", inline("ABC", table(COLLIDER, 4000), h="A -> B -> C"))
    outputs = ["-o", "r.html", "-o", "r.md", "--holdout", "0.4"]
    (found,) = work.run("repair", "s.yaml", "--format", "json", *outputs).spec["hypotheses"]
    (edit,) = found["repair"]["edits"]
    assert {"edit": "reverse", "from": "B", "arrow": "->", "to": "C"}.items() <= edit.items()
    assert found["repair"]["holdout"]["rows"] == pytest.approx(1600, abs=100)
    for name in ("r.html", "r.md"):
        assert "held out, which the search did not see" in Path(name).read_text()
    assert "repair" not in work.run("check", "s.yaml", "--format", "json").spec["hypotheses"][0]


@pytest.mark.parametrize(
    ("flags", "fragment"),
    [
        (["--hypothesis", "bb"], "no hypothesis 'bb'"),
        (["--holdout", "30"], "between 0 and 1"),
        (["--holdout", "nan"], "between 0 and 1"),
        (["--holdout", "1e-9"], "too few rows"),
        (["--output", SPECS / "fig8.yaml"], "an input of the run"),
    ],
)
def test_bad_flags(work, flags, fragment):
    work.run("repair", SPECS / "fig8.yaml", *flags).assert_error(fragment)


@pytest.mark.parametrize("cluster", ["site", "none"])
def test_the_holdout_keeps_clusters_whole_and_ignores_the_order_of_rows(cluster):
    frame = studies.clustered_rows(studies.Measurements(), 50, 8, np.random.default_rng(0))
    problem = load(
        {"data": {"file": "t", "cluster": cluster}, "hypotheses": {"h": {"dag": "X; Y"}}}
    )

    def parts(rows):
        data = load_frame(rows, problem.source, problem.variables, problem.settings)[0]
        found = split(data, 0.3, Sample(data, problem.settings).table.seed)
        return [frame[frame.X.isin(part.columns["X"].values)] for part in found]

    searched, held = parts(frame)
    assert sorted([*searched.index, *held.index]) == list(frame.index)
    assert held.equals(parts(frame[::-1])[1])
    assert cluster == "none" or (held.site.nunique(), len(held)) == (15, 120)


@pytest.mark.parametrize("kind", repairs.KINDS)
def test_repairs_are_as_short_as_the_truth(kind):
    cells = [repairs.measure(kind, 8, fault, 2) for fault in repairs.FAULTS]
    assert sum(cell["runs"] - cell["short"] for cell in cells) <= 2
    assert cells[0]["named"] >= 1


def test_true_graphs_pass_on_the_rows_held_out():
    found = repairs.held_out("categorical", 0, 10) + repairs.held_out("continuous", 1, 10)
    assert found["true"] >= 10
    assert found["rejected"] <= worlds.most_false_rejections(found["true"])


@pytest.mark.parametrize("seed", range(36))
def test_no_repair_leaves_an_answered_claim_failing(seed):
    rng = np.random.default_rng(seed)
    world = worlds.random_world(rng, 5, 5, most_levels=4, sharpness=0.5)
    world = worlds.with_bins(world, rng) if seed % 2 else world
    frame = snapshot.frame_of(world, 2000, rng)
    if seed % 3 == 1:
        frame = frame.mask(rng.random(frame.shape) < rng.choice([0, 0.3], 5))
    if seed % 4 == 2:
        frame["patient_id"] = rng.integers(500, size=len(frame))
    lines = [*world.names, *(f"{a} -> {b}" for a, b in world.edges if rng.random() < 0.4)]
    observed = {name: {"coarsened": name in world.coarsened} for name in world.names}

    def spec(dag):
        return {"observed": observed, "hypotheses": {"h": {"dag": dag}}}

    found = hypotest.repair(spec(lines), frame)["h"]
    after = hypotest.check(spec(found.repair.dag), frame)["h"]
    failing = {claim.variables for claim in after.results if claim.fails}
    answered = {claim.variables for edit in found.repair.edits for claim in edit.answers}
    assert not answered & failing
    assert bool(found.repair.edits) == any(r.assumptions or r.rejects for r in found.results)
    assert not any(result.assumptions or result.rejects for result in after.results)


def test_a_failure_is_not_hidden_behind_a_bin_and_an_excused_one_is_mended(work):
    rng = np.random.default_rng(0)
    age, (sex, noise) = rng.choice(["18-49", "50+"], 3000), rng.integers(2, size=(2, 3000))
    frame = pd.DataFrame({"age": age, "sex": sex, "weight": sex * noise + (age == "50+")})
    frame.to_csv("t.csv", index=False)
    spec = {"data": {"file": "t.csv"}, "hypotheses": {"h": {"dag": "age -> weight; sex"}}}
    (edit,) = hypotest.repair(spec)["h"].repair.edits
    assert {edit.edit.edge.tail, edit.edit.edge.head} == {"sex", "weight"}
    spec["hypotheses"]["h"]["dag"] = "sex <- age -> weight"
    prose = work.run("repair", work.write("s.yaml", spec)).prose
    assert "If they are real, they are mended by 1 edit." in prose
    assert "so the edit may be needless" in prose
