"""A bin does not block a path, so a claim that needs it to is tested but cannot reject."""

import pandas as pd
import pytest

import hypotest
from hypotest.core.scales import are_bins, natural_order
from tests.support import worlds
from tests.support.specs import inline, table

FORK = table(worlds.binned_middle(mediator=False), 10**5)
BINS = [
    ("(-9, 0]", "(0, 9.5]"),
    ("[17.0, 50.0)", "[50.0, inf)"),
    ("(-inf,1e+03]", "(1e+03, Inf]"),
    ("{'left': 17, 'right': 50}", "{'left': 50, 'right': 81}"),
    ("18-24", "25+"),
    ("18-49 years", "50-80 years"),
    ("18 to 49 yrs", "50 years and over"),
    ("Under 50", "50 or older"),
    ("Less than 12 years", "At least 12 years"),
    ("9 or fewer", "More than 9"),
    ("$0 - $49,999", "$50,000 - $99,999"),
    ("$5k–$10k", "$10k–$20k"),
    ("18.5-24.9", "25.0-29.9"),
    ("18,5–24,9", "25,0–29,9"),
    ("<=50K", ">50K"),
    ("≤ 5 mg/dL", "≥ 6 mg/dL"),
    ("age_18_to_49", "age_50_to_80"),
    ("Q1", "Q2"),
    ("20s", "30s"),
    ("young", "old"),
    ("Younger", "Older"),
    ("low", "high"),
    ("LOW income", "HIGH income"),
    ("mild", "severe"),
    ("Not obese", "Obese"),
    ("non-elderly", "elderly"),
    ("18_29", "30_49"),
    ("18\u201129", "≧30"),
    ("T1", "T2"),
    ("1st decile", "2nd decile"),
    ("children", "adults"),
    ("LowIncome", "HighIncome"),
    ("preterm", "term"),
    ("Grade 1", "Grade 2"),
    ("L", "H"),
]


def fork(observed, labels=(0, 1)):
    rows = [[a, b, labels[m], n] for a, b, m, n in FORK]
    return hypotest.check(inline({"A": {}, "B": {}, "M": observed}, rows, h="A <- M -> B"))["h"]


@pytest.mark.parametrize("labels", BINS)
def test_ranges_and_grades_do_not_reject_a_true_graph_unless_they_are_the_variable(labels):
    found = fork({}, labels)
    assert (found.verdict, found.claims[0].cause) == ("undecided", "binned")
    assert fork({"coarsened": False}, labels).verdict == "rejected"


@pytest.mark.parametrize("labels", BINS)
def test_bins_have_their_natural_order(labels):
    assert natural_order(labels) == natural_order(labels[::-1]) == labels


@pytest.mark.parametrize(
    "levels",
    [
        ("1", "2", "3", "4", "5"),
        ("-1", "0", "1.5"),
        ("no", "yes"),
        ("female", "male"),
        ("never", "former", "current"),
        ("2020-01-05", "2020-02-05"),
        ("high school", "college"),
        ("H1N1", "covid-19"),
        ("HER2+", "HER2-"),
        ("F", "M"),
        ("2020-01", "2020-02"),
    ],
)
def test_plain_codes_and_names_are_the_variable_itself(levels):
    assert not are_bins(levels)


@pytest.mark.parametrize(
    "levels",
    [
        ("-2", "1", "10"),
        ("0,125", "0,25", "0,5"),
        ("No", "Mild", "Severe"),
        ("Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree"),
        ("<-5", "-5 to <0", "0 to <1e+20", ">=1e+20"),
        ("Under 18", "18-64", "Over 64"),
        ("(0,500]", "(500,1000]", "(1000,2000]"),
        ("very low", "low", "medium", "high", "very high"),
        ("never", "rarely", "sometimes", "often", "always"),
    ],
)
def test_the_order_of_more_than_two_levels(levels):
    shuffled = (*levels[1:], levels[0])
    assert natural_order(shuffled) == levels


@pytest.mark.parametrize(
    "levels",
    [
        ("red", "green", "blue"),
        ("<6 months", "6-11 months", "1-2 years"),
        ("<$500", "$1K-$5K", "$5K+"),
    ],
)
def test_no_order_is_guessed_for_names_or_mixed_units(levels):
    assert natural_order(levels) is None


@pytest.mark.parametrize(
    "levels", [("<median", ">=median"), ("Stage I", "Stage II"), ("Under five", "5")]
)
def test_bins_without_numbers(levels):
    assert are_bins(levels)


@pytest.mark.parametrize("setting", [{"coarsened": True}, {"cut": [0.5]}])
def test_the_question_comes_with_the_effect_and_the_line_that_settles_it(setting):
    found = fork(setting)
    assert (found.verdict, found.testable) == ("undecided", True)
    assert f"r = {found.claims[0].effect.r:.2f}" in found.reason
    assert "holds M fixed but knows it only by its bin" in found.reason
    assert "`M: {coarsened: false}`" in found.lead.advice
    settled = fork(setting | {"coarsened": False})
    assert (settled.verdict, settled.claims[0].p) == ("rejected", found.claims[0].p)


def test_no_question_is_raised_where_the_claim_holds():
    rows = [[a, b, m, 500] for a in (0, 1) for b in (0, 1) for m in ("low", "high")]
    result = hypotest.check(inline("ABM", rows, h="A <- M -> B"))
    assert (result["h"].verdict, result["h"].testable) == ("plausible", True)
    assert "coarsened" not in str(result)


def test_a_binned_treatment_leaves_a_broken_instrument_undecided():
    observed = {"Z": {}, "X": {"coarsened": True}, "Y": {}}
    rows = table(worlds.broken_instrument(), 100_000)
    found = hypotest.check(inline(observed, rows, h="Z -> X -> Y <-> X"))["h"]
    assert [(c.test, c.verdict, c.cause) for c in found.claims] == [
        (test, "undecided", "binned") for test in ("instrument", "likelihood")
    ]


def test_pandas_intervals_in_a_frame():
    frame = pd.DataFrame(FORK, columns=[*"ABM", "n"])
    frame["M"] = pd.cut(frame["M"], [-1, 0, 1])
    spec = {"observed": list("ABM"), "data": {"count": "n"}}
    result = hypotest.check(spec | {"hypotheses": {"h": {"dag": "A <- M -> B"}}}, frame)
    assert result["h"].claims[0].cause == "binned"
