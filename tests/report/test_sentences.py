"""What reports say is true as a reader would take it."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest

import hypotest
from hypotest.report.methods_text import methods
from tests.benchmarks import snapshot
from tests.support import ordinary, studies
from tests.support.specs import SPECS, inline


def check(dag, frame, **more):
    return hypotest.check({"hypotheses": {"h": {"dag": dag}}, **more}, pd.DataFrame(frame))


def prose(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("number", [n for n in range(70) if n % 7 < 2])
def test_no_claim_has_two_verdicts(number):
    for hypothesis in hypotest.check(*snapshot.study(number)).values():
        pairs = [r for r in hypothesis.results if " independent " in r.statement + " "]
        keys = Counter((frozenset(r.variables), r.given) for r in pairs if len(r.variables) == 2)
        assert [
            key
            for key, n in keys.items()
            if n > 1 and any(r.effect and (frozenset(r.variables), r.given) == key for r in pairs)
        ] == []
        for failed, other in product([r for r in pairs if r.fails and r.effect], pairs):
            is_part = failed.given == other.given and set(failed.variables) < set(other.variables)
            assert not (
                is_part and other.variables[0] in failed.variables and other.verdict == "plausible"
            )


def test_a_claim_that_would_fail_alone_says_so():
    pair = {(0, 0): 2560, (0, 1): 2440, (1, 0): 2440, (1, 1): 2560}
    rows = [[*ab, *rest, n // 8] for ab, n in pair.items() for rest in product((0, 1), repeat=3)]
    result = hypotest.check(inline("ABCDE", rows, h="A; B; C; D; E"))
    claim = next(c for c in result["h"].claims if c.variables == ("A", "B"))
    assert (claim.verdict, claim.effect.low > 0) == ("plausible", True)
    assert claim.p_unadjusted == pytest.approx(0.0164, rel=0.35)
    assert claim.p > 0.05
    assert "Tested alone this claim could fail" in claim.reason
    assert "tested alone it could fail" in result.render("markdown")


def test_a_dependence_with_no_sign_is_not_called_r():
    x = np.random.default_rng(0).integers(5, size=500)
    text = prose(check("x; y", {"x": x, "y": (x - 2) ** 2}))
    assert "strength 0.9" in text
    assert "r = " not in text


@pytest.mark.parametrize("rows", [25, 60])
def test_about_the_rows_that_are_asked_for_settle_a_claim(rows):
    rng, settled, asked = np.random.default_rng(rows), 0, 0

    def claim(rows):
        frame = dict(zip("xy", rng.integers(2, size=(2, rows)), strict=True))
        return check("x; y", frame, tests=["independence"])["h"].claims[0]

    for first in (claim(rows) for _ in range(30)):
        if first.cause == "too-few-rows":
            needed = int(re.search(r"roughly ([\d,]+) rows", first.reason)[1].replace(",", ""))
            asked, settled = asked + 1, settled + (claim(needed).verdict != "undecided")
            assert needed < 1500
    assert settled >= 0.7 * asked > 10


def test_the_methods_claim_no_test_of_untestable_graphs():
    paragraph = methods(check("x -> y", {"x": [0, 1] * 9, "y": [0, 1] * 9}).details).paragraph
    assert "h implies nothing that could be tested" in paragraph
    assert not any(words in paragraph for words in ("We tested", "Bonferroni"))


def test_an_excused_failure_is_called_one_and_annotated():
    rng = np.random.default_rng(0)
    frame = studies.by_both(studies.independent_rows(studies.FORK, 2000, rng), rng)
    spec = {"hypotheses": {"h": {"dag": studies.FORK.dag, "expect": "not-rejected"}}}
    result = hypotest.check(spec, frame)
    assert "UNDECIDED h (a claim fails; as expected)" in prose(result)
    assert result.render("github").startswith("::warning ")


@pytest.mark.parametrize("as_words", [True, False])
def test_a_balanced_panel_holds(as_words):
    states, years = np.array(list(product(range(40), range(2001, 2011)))).T
    frame = {"state": [f"state_{s}" for s in states] if as_words else states, "year": years}
    assert check("state; year", frame)["h"].verdict == "plausible"
    assert check("a; b", {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})["h"].verdict == "undecided"


def test_a_rare_outcome_gives_the_risk_ratio_that_is_left_open():
    rows = [[0, 0, 1796], [0, 1, 4], [1, 0, 199], [1, 1, 1]]
    found = hypotest.check(inline("xy", rows, h="x; y"))["h"]
    ratio = float(re.search(r"risk ratio of up to about ([\d.]+\d)", found.reason)[1])
    # The score interval for 1 of 200 against 4 of 1,800 ends at about 15.
    assert (found.verdict, 10 < ratio < 40) == ("plausible", True)


def test_an_instrument_that_nothing_could_fail_is_called_untested():
    found = ordinary.FALSE["a broken instrument; 18 doses"].check(np.random.default_rng(0))
    assert (found.verdict, found.lead.verdict, found.lead.cause) == (
        "undecided",
        "untested",
        "no-power",
    )
    assert "Whether z acts on y only through x went untested" in found.reason


def test_no_inequality_holds_far_over_its_limit():
    rows = [[0, 0, 0, 40], [0, 0, 1, 20], [0, 1, 0, 10], [1, 0, 0, 20], [1, 0, 1, 46], [1, 1, 1, 4]]
    found = hypotest.check(inline("zxy", rows, h=ordinary.INSTRUMENT))["h"]
    assert (found.verdict, found.lead.cause) == ("undecided", "over-limit")
    assert found.lead.of_limit == pytest.approx(86 / 70, abs=0.02)


def test_a_capped_variable_excuses_only_what_the_cap_could_cause():
    rng, case = np.random.default_rng(0), ordinary.TRUE["income capped for 19% of rows"]
    frame = pd.DataFrame(case.draw(rng))
    capped = check(case.dag, frame)["h"]
    assert (capped.verdict, capped.lead.cause) == ("undecided", "heaped")
    assert "`income: {coarsened: false}`" in capped.lead.advice
    exact = {"income": {"coarsened": False}, "x": {}, "y": {}}
    assert check(case.dag, frame, observed=exact)["h"].verdict == "rejected"
    linked = check(case.dag, frame.assign(y=frame.y + frame.x / 3))["h"]
    assert (linked.verdict, "also fails without the rows heaped" in linked.reason) == (
        "rejected",
        True,
    )


def test_a_related_pair_is_left_to_verbose_as_a_shared_ancestor(work):
    work.write("s.yaml", inline("AB", [[0, 0, 90], [1, 1, 90]], h="A -> B"))
    brief, full = (work.run("check", "s.yaml", *more).prose for more in ([], ["--verbose"]))
    assert ("share an ancestor" in brief, "share an ancestor" in full) == (False, True)
    assert "share an ancestor" in work.run("check", SPECS / "fig3.yaml").prose
