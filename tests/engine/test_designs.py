import numpy as np
import pandas as pd
import polars as pl
import pytest

import hypotest
from tests.support import studies, worlds

DESIGN = {"weight": "w", "cluster": "site"}


def survey(kind="binary", ratio=9, clusters=60):
    return studies.surveyed(studies.POPULATIONS[kind], ratio, clusters, np.random.default_rng(0))


@pytest.mark.parametrize("kind", ["three levels", "measurements"])
def test_scale_order_and_format_change_nothing(work, kind):
    frame, dag = survey(kind), "C -> {X Y}; X -> T"
    frame.to_csv("t.csv", index=False)
    pl.read_csv("t.csv").write_parquet("t.parquet")
    others = [frame.assign(w=frame.w * 1234.567), frame[::-1], "t.csv", "t.parquet"]
    first, *rest = (studies.check(dag, f, **DESIGN).to_dict()["specs"][0] for f in [frame, *others])
    for other in rest:
        assert (other["hypotheses"], other["estimates"]) == (
            first["hypotheses"],
            first["estimates"],
        )


def test_equal_weights_and_lone_clusters_keep_the_exact_tests():
    frame = survey(ratio=1, clusters=0).assign(w=3.5, site=lambda rows: range(len(rows)))
    plain, told = (studies.check(studies.FORK.dag, frame, **more) for more in ({}, DESIGN))
    assert told["h"].claims == plain["h"].claims
    assert all(claim.exact for claim in told["h"].claims)


@pytest.mark.parametrize("kind", ["binary", "measurements"])
def test_whole_weights_give_the_estimates_of_repeated_rows(kind):
    frame = survey(kind, clusters=0).assign(w=lambda rows: rows.w.round())
    repeated = frame.loc[frame.index.repeat(frame.w)]
    weighted, plain = studies.check("X; Y", frame, weight="w"), studies.check("X; Y", repeated)
    # Rounding the weights may move a median by one row.
    assert weighted.details.estimates[0].plugin == pytest.approx(
        plain.details.estimates[0].plugin, abs=1e-6 if kind == "binary" else 1e-3
    )
    assert weighted["h"].claims[0].effect.r == pytest.approx(
        plain["h"].claims[0].effect.r, abs=0.005
    )
    data = weighted.details.data
    assert (data.rows, data.effective_rows) == (
        len(frame),
        round(frame.w.sum() ** 2 / (frame.w**2).sum()),
    )


def test_copies_of_a_row_in_its_cluster_add_no_information():
    frame = survey(ratio=1, clusters=0)[:400].assign(site=range(400))
    alone, copied = (
        studies.check("X; Y", frame),
        studies.check("X; Y", pd.concat([frame] * 10), cluster="site"),
    )
    assert (copied.details.data.rows, copied.details.data.effective_rows) == (4000, 400)
    for one, other in (
        (alone["h"].claims[0].effect, copied["h"].claims[0].effect),
        (alone.details.estimates[0], copied.details.estimates[0]),
    ):
        assert other.high - other.low == pytest.approx(one.high - one.low, rel=0.1)
    assert "fall in 400 clusters by site" in str(copied)


def test_a_few_clusters_can_neither_reject_nor_confirm():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 4000))
    for other in (y, x + y):
        frame = pd.DataFrame({"X": x, "Y": other, "site": np.arange(4000) % 3})
        found = studies.check("X; Y", frame, cluster="site")["h"]
        assert (found.verdict, found.lead.cause) == ("undecided", "too-few-clusters")
        assert "without more clusters" in found.reason
    alone = studies.check("X; Y", frame.assign(site=1), cluster="site")["h"].claims[0]
    assert (alone.verdict, alone.effect.low, alone.effect.high) == ("undecided", 0, 1)


def test_a_cluster_that_is_held_fixed_leaves_the_dependence_within_it():
    rng = np.random.default_rng(0)
    frame = studies.clustered_rows(studies.Measurements(), 30, 40, rng)
    frame["site"] = "s" + frame.site.astype(str)
    found = studies.check("site -> {X T}", frame, cluster="site")["h"]
    assert (found.verdict, found.claims[0].given) == ("rejected", ("site",))


def test_a_dependence_that_no_regression_shows_is_found_in_a_weighted_table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(3000, 3)), columns=list("ABX"))
    frame = frame.assign(
        Y=(frame.sum(axis=1) + (rng.random(3000) < 0.2)) % 2, w=rng.uniform(1, 5, 3000)
    )
    found = studies.check("{A B} -> {X Y}", frame, {"tests": ["independence"]}, weight="w")["h"]
    assert found.verdict == "rejected"
    assert "changes with A and B" in found.reason


def test_thinned_rows_still_break_the_theorem():
    rng = np.random.default_rng(0)
    copies = dict.fromkeys(["Y0", "Y1", "Y2"], rng.integers(2, size=9000))
    frame = pd.DataFrame(copies).assign(w=rng.uniform(1, 5, 9000), site=np.arange(9000) // 5)
    result = studies.check(worlds.TRIANGLE, frame, {"ancestors": True}, **DESIGN)
    assert {"theorem-4.3", "covariance", "finner"} <= set(result["h"].rejected_by)
    assert "by weight and one at most for each cluster" in result["h"].reason
    assert not any(claim.exact for claim in result["h"].claims)
    assert result.details.ancestors is None
    assert "posterior was not computed" in result.details.notes[0]


def test_a_failure_that_outlasts_a_repeated_id_rejects():
    frame = survey(ratio=1, clusters=200).rename(columns={"site": "patient_id"})
    found = studies.check("C; X; Y; T", frame)["h"]
    assert found.verdict == "rejected"
    assert "It also fails if rows are taken to be related by patient_id." in found.reason


def test_a_weight_cannot_be_observed():
    with pytest.raises(hypotest.InputError, match="also the `weight` column"):
        studies.check("X; w", survey(), weight="w")
