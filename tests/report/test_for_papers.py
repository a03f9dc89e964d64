import csv
import io
from pathlib import Path

import numpy as np
import pytest

import hypotest
from hypotest.report.methods_text import methods
from tests.support import studies, worlds
from tests.support.specs import SPECS, inline, table


def test_the_csv_has_a_row_for_each_claim(work):
    outcome = work.run("check", SPECS / "fig8.yaml", "--format", "json", "--output", "claims.csv")
    rows = csv.DictReader(Path("claims.csv").read_text("utf-8").splitlines())
    claims = [(h["name"], c) for h in outcome.spec["hypotheses"] for c in h["claims"]]
    for row, (name, claim) in zip(rows, claims, strict=True):
        assert (row["hypothesis"], row["verdict"], float(row["p"])) == (
            name,
            claim["verdict"],
            claim["p"],
        )
        assert row["variables"].split(", ") == claim["variables"]
        assert row["r"] == str(claim["effect"]["r"] if claim["effect"] else "")


@pytest.mark.parametrize("name", ["=1+1", "+cmd", "-2", "@sum"])
def test_a_name_like_a_formula_stays_text(name):
    spec = inline([name, "z"], [[0, 1, 90], [1, 0, 90]], **{name: f'"{name}"; z'})
    first = next(csv.DictReader(io.StringIO(hypotest.check(spec).render("csv"))))
    assert first["hypothesis"] == f"'{name}"
    assert first["variables"][0] == first["statement"][0] == "'"
    assert float(first["r"]) == pytest.approx(-1)


def test_the_methods_say_only_what_was_done():
    plain = methods(
        hypotest.check(inline("AB", [[0, 0, 9], [1, 1, 9]], h="A; B", alpha=0.01)).details
    )
    assert "exact permutation test" in plain.paragraph
    assert "level of 0.01" in plain.paragraph
    assert not any(word in plain.paragraph for word in ("Shah", "weights in", "missing", "Evans"))
    rng = np.random.default_rng(0)
    frame = studies.at_random(studies.independent_rows(studies.Measurements(), 500, rng), rng)
    frame = frame.assign(w=rng.uniform(1, 2, 500), site=np.arange(500) // 10)
    result = studies.check(
        "X <- C -> Y", frame, {"tests": ["independence"]}, weight="w", cluster="site"
    )
    paragraph, references = methods(result.details)
    for words in (
        "Shah",
        "weights in w and 50 clusters",
        "as unfavourable as possible",
        "at the median",
    ):
        assert words in paragraph
    assert not any(word in paragraph for word in ("permutation", "Theorem", "Finner"))
    assert [line.split()[0] for line in references] == ["Kish", "Moritz", "Pearl", "Shah"]
    assert "Annals of Statistics" in result.render("markdown")


def test_a_passing_inequality_says_how_near_it_came():
    world = worlds.noisy_copies(3, 0.2)
    found = hypotest.check(inline(world.names, table(world, 100_000), h=worlds.TRIANGLE))["h"]
    near = {claim.test: claim.of_limit for claim in found.claims}
    # Each pair has a correlation of 0.36, and each variable a weight of a half.
    assert near["covariance"] == pytest.approx((3 + 6 * 0.36) / 6, abs=0.005)
    # Three standard errors are taken off, for the search among outcomes.
    assert near["finner"] == pytest.approx((0.8**3 + 0.2**3) / 2 / 0.5**1.5, abs=0.01)
    assert "the covariance inequality: it is 86% of the limit" in found.reason


def test_the_shared_ancestor_names_its_variables():
    found = hypotest.check(SPECS / "fig8.yaml").details.shared_ancestor
    assert "X7 and X8 share an ancestor" in found.reason


def test_values_of_c_far_from_any_bound_need_verbose(work):
    brief, full = (work.run("check", SPECS / "fig8.yaml", *v).out for v in ([], ["--verbose"]))
    assert ("I_1 =" in brief, "I_2 =" in brief, "I_2 =" in full) == (True, False, True)
