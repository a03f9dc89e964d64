import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri
from scipy.stats import chi2_contingency

import hypotest
from hypotest.stats.completeness import homogeneity_p
from tests.support import studies
from tests.support.specs import SPECS


def rows_of(population, rows=2000):
    rng = np.random.default_rng(0)
    return studies.independent_rows(population, rows, rng), rng


def independences(result):
    return {c.variables + c.given: c for c in result["h"].claims if c.test == "independence"}


@pytest.mark.parametrize("kind", ["binary", "measurements"])
def test_a_claim_uses_the_rows_that_have_its_own_variables(kind):
    frame = studies.at_random(*rows_of(studies.POPULATIONS[kind]))
    result = studies.check("C -> X -> T; C -> Y", frame, missing="drop")
    for names, claim in independences(result).items():
        assert claim.rows == len(frame[list(names)].dropna())
    alone = studies.check("X; Y", frame[["X", "Y"]].dropna())["h"].claims[0]
    among = independences(studies.check("X; Y; C; T", frame, missing="drop"))["X", "Y"]
    # A measurement is ranked among all the rows that have it, and not just the claim's.
    scores = frame[["X", "Y"]].rank().sub(0.5).div(frame.count()[["X", "Y"]]).apply(ndtri)
    expected = alone.effect.r if kind == "binary" else scores.corr().X.Y
    assert among.effect.r == pytest.approx(expected, abs=1e-4)
    data = result.details.data
    assert (data.rows, data.dropped) == (len(frame.dropna()), frame.isna().any(axis=1).sum())
    assert f"{result['h'].claims[0].rows:,} complete rows" in result["h"].reason


def test_gaps_withhold_a_rejection_until_they_are_dropped():
    frame = studies.by_shared_skip(*rows_of(studies.FORK))[["C", "X", "Y"]]
    unknown, dropped = (
        studies.check("C -> X; Y", frame, missing=m)["h"] for m in ("unknown", "drop")
    )
    assert (unknown.verdict, unknown.lead.cause) == ("undecided", "missing")
    assert "`missing: drop`" in unknown.lead.advice
    assert (dropped.verdict, dropped.lead.p) == ("rejected", unknown.lead.p)
    assert "Dropping the rows that lack Y" in dropped.lead.advice


def test_complete_variables_reject_whatever_else_is_missing():
    frame = studies.by_own_value(*rows_of(studies.FORK))
    found = studies.check("C -> X -> T <- Y", frame)["h"]
    assert (found.verdict, found.claims[0].variables, found.claims[0].rows) == (
        "rejected",
        ("C", "Y"),
        2000,
    )


def test_an_inequality_cannot_reject_where_the_complete_rows_differ():
    frame = studies.by_own_value(*rows_of(studies.PARITY))
    found = studies.check(studies.PARITY.dag, frame, missing="drop")["h"]
    assert (found.verdict, found.lead.cause) == ("undecided", "missing")
    assert "differ from the rest in X and Y" in found.reason
    excused = {claim.test: claim.reason for claim in found.claims if claim.cause == "missing"}
    assert "move together more" in excused["covariance"]
    assert "occur together in" in excused["finner"]


def test_the_votes_still_break_the_theorem():
    assert "theorem-4.3" in hypotest.check(SPECS / "congress.yaml")["separate-issues"].rejected_by


def test_pairs_are_tested_where_no_row_is_complete():
    frame = rows_of(studies.FORK)[0].astype(float)
    frame.loc[:999, "X"] = frame.loc[1000:, "T"] = np.nan
    result = studies.check("C; X; Y; T", frame, {"ancestors": True}, missing="drop")
    claims = independences(result)
    assert (claims["C", "X"].verdict, claims["C", "X"].rows) == ("rejected", 1000)
    assert (claims["T", "X"].verdict, claims["T", "X"].cause) == ("untested", "no-complete-rows")
    assert (result.details.estimates, result.details.ancestors) == ((), None)
    for text in (str(result), *map(result.render, ("html", "markdown", "json"))):
        assert "posterior was not computed" in text


def test_a_question_put_only_to_smokers_leaves_its_claims_untested():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(900, 3)), columns=["smokes", "brand", "sex"])
    result = studies.check(
        "smokes; brand; sex", frame.assign(brand=frame.brand.where(frame.smokes == 1))
    )
    assert result["h"].verdict == "undecided"
    assert "smokes never varies in the rows that have brand" in result["h"].reason
    assert independences(result)["sex", "smokes"].rows == 900


@pytest.mark.parametrize("kind", ["binary", "measurements"])
def test_the_order_of_rows_changes_nothing(kind):
    population = studies.POPULATIONS[kind]
    frame = studies.at_random(*rows_of(population, 600))
    first, second = (studies.check(population.dag, f).to_dict() for f in (frame, frame[::-1]))
    assert first == second


def test_homogeneity_is_pearsons_test_and_keeps_its_level_in_small_groups():
    sizes, hits = np.array([400.0, 300, 500]), np.array([200.0, 170, 240])
    expected = chi2_contingency([hits, sizes - hits]).pvalue
    assert homogeneity_p(sizes, hits) == pytest.approx(expected, rel=0.02)
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 4, 200)
    found = [homogeneity_p(sizes, rng.binomial(sizes, 0.8)) for _ in range(4000)]
    assert np.mean(np.array(found) <= 0.05) == pytest.approx(0.05, abs=0.015)
