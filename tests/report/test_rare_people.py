"""No shared format names a level, or a combination of values, that under five rows have."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import hypotest
from tests.support import hidden

FORMATS = ("json", "markdown", "html", "junit", "github", "csv")
GRAPHS = {
    "apart": "A; B; C",
    "chain": "A -> B -> C",
    "triangle": "A <-> B <-> C <-> A",
    "instrument": "A -> B -> C; B <-> C",
}


def reports(frame, run=hypotest.check, **more):
    hypotheses = {name: {"dag": dag, "expect": "plausible"} for name, dag in GRAPHS.items()}
    result = run({"hypotheses": hypotheses, "ancestors": True, **more}, frame)
    return result, [str(result), *map(result.render, FORMATS)]


def people(rng, rows):
    """Related enough for every test to reject some graph, and so to show its evidence."""
    shared = rng.integers(2, size=rows)
    values = {name: shared ^ (rng.random(rows) < rng.choice([0.01, 0.2, 0.5])) for name in "ABC"}
    return pd.DataFrame({n: [f"{n.lower()}_{v}" for v in each] for n, each in values.items()})


@pytest.mark.parametrize("seed", range(24))
def test_a_rare_level_is_in_no_report(seed):
    rng = np.random.default_rng(seed)
    frame, planted = people(rng, rng.choice([60, 4000])), rng.integers(2, 5)
    names = list("ABC")[seed % 3 :]
    if seed % 4 == 0:
        frame[names[0]] = "everyone"
    frame.loc[: planted - 1, names] = [f"secret{name}" for name in names]
    if seed % 5 == 0:
        frame = frame.mask((rng.random(frame.shape) < 0.05) & (frame.index >= 5)[:, None])
    run = hypotest.repair if seed % 6 == 1 else hypotest.check
    result, texts = reports(
        frame.assign(w=rng.uniform(1, 2, len(frame))),
        run,
        data={"weight": "w"} if seed % 7 == 3 else {"missing": "drop"},
    )
    assert f"secret{names[0]}" in result.details.data.levels[names[0]]
    assert not any("secret" in text for text in texts)


def combinations_named(evidence):
    if "outcome" in evidence and isinstance(evidence["outcome"], dict):
        yield evidence["outcome"]
    for term in evidence.get("terms", []) if "through" in evidence else ():
        yield term["values"] | evidence["through"] | evidence["given"]


@pytest.mark.parametrize("seed", range(12))
def test_nor_is_a_rare_combination_of_commoner_levels(seed):
    rng = np.random.default_rng(seed)
    frame = people(rng, 4000 if seed % 2 else 60_000)
    frame.loc[:3] = ["hamlet", "lupus", "mayor"]
    for i, name in enumerate("ABC", 1):
        frame.loc[4 * i : 4 * i + 1, name] = frame.loc[0, name]
    result, texts = reports(frame)
    assert "hamlet" in texts[1]
    assert not any(re.search("A = hamlet, B = lupus", text) for text in texts)
    for check in (check for hypothesis in result.values() for check in hypothesis.checks):
        for values in combinations_named(check.evidence):
            matches = [frame[name].isin(np.atleast_1d(each)) for name, each in values.items()]
            assert np.all(matches, axis=0).sum() >= 5


def test_a_rejection_on_four_people_still_rejects():
    frame = people(np.random.default_rng(0), 4000).apply(np.random.default_rng(0).permutation)
    frame.loc[:3] = ["hamlet", "lupus", "mayor"]
    found = reports(frame)[0]["apart"]
    assert "finner" in found.rejected_by
    assert "they are not named" in next(c.reason for c in found.claims if c.test == "finner")


def test_a_certificate_that_would_show_a_rare_cell_is_withheld():
    counts = hidden.bell(3.98).sample(2000, np.random.default_rng(0))
    frame = pd.DataFrame(np.repeat(counts.codes, counts.counts, axis=0), columns=counts.variables)
    found = hypotest.check({"hypotheses": {"h": {"dag": hidden.bell(2).dag}}}, frame)["h"]
    assert counts.counts.min() < 5
    assert (found.lead.test, found.lead.wording.evidence["certificate"]) == ("likelihood", None)


@pytest.mark.parametrize("seed", range(5))
def test_a_median_is_nobodys_salary(seed):
    rng = np.random.default_rng(seed)
    frame = people(rng, 301).assign(A=rng.lognormal(10.5, 0.5, 301).round(2))
    result, texts = reports(frame)
    median = json.loads(texts[1])["specs"][0]["data"]["medians"]["A"]
    assert median == pytest.approx(frame.A.median(), abs=frame.A.std() / 3)
    assert median % 100 == 0
    assert not any(f"{frame.A.median():.0f}"[:4] + "." in text for text in texts)
    assert result.details.data.medians == {"A": median}


def test_the_spec_may_spell_a_level_and_standard_error_may_name_one(work):
    rows = "A,B,C\n" + "x,x,x\ny,y,y\n" * 200 + "lupus,x,y\n"
    work.write("t.csv", rows)
    spec = {"data": {"file": "t.csv"}, "hypotheses": {"h": {"dag": GRAPHS["triangle"]}}}
    unspelt = work.check(spec)
    assert ("lupus" in unspelt.out, "A = 'lupus' (1 row)" in unspelt.err) == (False, True)
    spelt = work.check(
        spec | {"observed": {"A": {"levels": ["x", "y", "lupus"]}, "B": {}, "C": {}}}
    )
    assert spelt.spec["data"]["levels"]["A"] == ["x", "y", "lupus"]
