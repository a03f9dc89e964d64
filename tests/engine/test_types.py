"""A variable's type and order come from the source or the spec, alike in every format."""

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

import hypotest
from hypotest import InputError

pytestmark = pytest.mark.usefixtures("work")
# By the alphabet these would run in quite another order.
SCALE = ["Not at all", "Barely", "To a degree", "Completely"]
LABELS = dict(enumerate(SCALE, 1))
PAIR = {"hypotheses": {"h": {"dag": "x; y"}}}


def study(rows=900):
    rng = np.random.default_rng(0)
    state, day = rng.integers(1, 21, rows), rng.integers(400, size=rows)
    trust = np.digitize(day / 200 + rng.normal(size=rows), [0, 1, 2]) + 1
    y = (trust / 2 + rng.normal(size=21)[state] + rng.normal(size=rows)).round(2)
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    return pd.DataFrame({"trust": trust, "state": state, "day": dates, "y": y})


def with_categories(frame):
    return frame.assign(trust=pd.Categorical(frame["trust"].map(LABELS), SCALE, ordered=True))


def test_one_table_gives_the_same_claims_and_signed_effects_in_every_format():
    frame = study()
    named = with_categories(frame)
    named.to_csv("t.csv", index=False)
    named.to_excel("t.xlsx", index=False)
    named.to_parquet("t.parquet")
    frame.to_stata(
        "t.dta", write_index=False, value_labels={"trust": LABELS}, convert_dates={"day": "td"}
    )
    named.to_stata("ms.dta", write_index=False, version=118)
    pyreadstat.write_sav(frame, "t.sav", variable_value_labels={"trust": LABELS})
    polars = pl.from_pandas(named).cast({"trust": pl.Enum(SCALE), "day": pl.Date})
    polars.write_parquet("polars.parquet")

    def found(data, **trust):
        observed = {"trust": trust, "state": {"type": "nominal"}, "day": {}, "y": {}}
        spec = {"observed": observed, "hypotheses": {"h": {"dag": "state -> y; trust; day"}}}
        report = hypotest.check(spec, data).to_dict()["specs"][0]
        claims = [c for c in report["hypotheses"][0]["claims"] if c["test"] == "independence"]
        return claims, *(report["data"][key] for key in ("types", "ascending", "medians", "sha256"))

    claims, types, ascending, medians, _ = expected = found("t.csv", levels=SCALE)
    assert types == {"trust": "ordinal", "state": "nominal", "day": "date", "y": "continuous"}
    assert (ascending["trust"], medians["day"][:5]) == (SCALE, "2020-")
    signs = {tuple(c["variables"]): c["effect"]["r"] for c in claims if c["verdict"] == "rejected"}
    assert signs["day", "trust"] > 0.4 and signs["trust", "y"] > 0.2
    assert found("t.xlsx", levels=SCALE) == expected
    for data in ("t.parquet", "polars.parquet", "t.dta", "ms.dta", "t.sav", named, polars):
        assert found(data) == expected


def read(values, path=None, **settings):
    """The type and the levels of x."""
    data = path or pd.DataFrame({"x": values, "y": np.arange(len(values)) % 2})
    found = hypotest.check(PAIR | {"observed": {"x": settings, "y": {}}}, data).details.data
    return found.types["x"], list(found.levels["x"])


@pytest.mark.parametrize(
    ("values", "settings", "kind", "levels"),
    [
        (SCALE, {}, "nominal", sorted(SCALE)),
        (SCALE, {"levels": SCALE}, "ordinal", SCALE),
        (SCALE, {"levels": SCALE, "type": "nominal"}, "nominal", SCALE),
        (["high", "low", "medium"], {}, "ordinal", ["low", "medium", "high"]),
        (
            ["high", "low"],
            {"levels": ["high", "low", "medium"]},
            "ordinal",
            ["low", "medium", "high"],
        ),
        (
            ["high", "low"],
            {"levels": ["high", "medium", "low"]},
            "ordinal",
            ["high", "medium", "low"],
        ),
        ([3, 1, 2], {"levels": [3, 2, 1]}, "ordinal", ["1", "2", "3"]),
        ([3, 1, 2], {"levels": [3, 1, 2], "type": "ordinal"}, "ordinal", ["3", "1", "2"]),
        ([3, 1, 2], {"type": "categorical"}, "ordinal", ["1", "2", "3"]),
        ([3, 1, 2], {"type": "nominal"}, "nominal", ["1", "2", "3"]),
        (range(20), {"type": "ordinal"}, "ordinal", list(map(str, range(20)))),
        (pd.Categorical([3, 1, 2]), {}, "nominal", ["1", "2", "3"]),
        (pd.Categorical([3, 1, 2], [3, 1, 2], ordered=True), {}, "ordinal", ["3", "1", "2"]),
        (pd.Categorical(["high", "low", "mid"]), {}, "ordinal", ["low", "mid", "high"]),
        (["2021-03", "2020-12", "2021-01"], {}, "ordinal", ["2020-12", "2021-01", "2021-03"]),
    ],
)
def test_the_type_and_order_of_levels(values, settings, kind, levels):
    assert read(values, **settings) == (kind, levels)


@pytest.mark.parametrize(
    ("labels", "measure", "kind", "levels"),
    [
        ({1: "Worst", 4: "Best"}, "nominal", "ordinal", ["Worst", "2", "3", "Best"]),
        (LABELS, "ordinal", "ordinal", SCALE),
        (LABELS, "nominal", "nominal", sorted(SCALE)),
        ({}, "nominal", "nominal", list("1234")),
        ({}, "scale", "ordinal", list("1234")),
    ],
)
def test_spss_states_a_measure(labels, measure, kind, levels):
    frame = pd.DataFrame({"x": [4, 2, 3, 1], "y": [0, 1, 0, 1]})
    options = {"variable_value_labels": {"x": labels}, "variable_measure": {"x": measure}}
    pyreadstat.write_sav(frame, "t.sav", **options)
    assert read((), "t.sav") == (kind, levels)


def test_an_ordinal_variable_needs_an_order():
    with pytest.raises(InputError, match="lowest to highest"):
        read(SCALE, type="ordinal")


def test_a_sign_that_rests_on_labels_is_spelt_out():
    frame = with_categories(study()).rename(columns={"trust": "x"})
    assert "x nearer to 'Completely' goes with higher y" in hypotest.check(PAIR, frame)["h"].reason


@pytest.mark.parametrize("count", [50, 300])
def test_renumbering_a_nominal_variable_changes_no_finding(count):
    rng = np.random.default_rng(0)
    state, (u, v) = rng.integers(count, size=3000), rng.normal(size=(2, 3000))
    frame = pd.DataFrame({"x": state / count + u, "y": state / count + u / 8 + v, "z": v > 0})
    observed = {"s": {"type": "nominal"}, "x": {}, "y": {}, "z": {}}
    spec = {"observed": observed, "hypotheses": {"h": {"dag": "s -> {x y}; z -> y"}}}

    def findings(codes):
        found = hypotest.check(spec, frame.assign(s=codes))["h"]
        sized = sorted((c for c in found.claims if c.effect), key=lambda c: c.claim.statement)
        return found.verdict, [c.verdict for c in sized], [c.effect.r for c in sized]

    *verdicts, effects = findings(state)
    assert findings(rng.permutation(count)[state]) == (*verdicts, pytest.approx(effects, abs=0.02))


def test_a_held_variable_that_never_varies_is_pointed_out():
    x = np.arange(200) % 2
    frame = pd.DataFrame({"x": x, "y": x, "z": 0})
    spec = {"hypotheses": {"h": {"dag": "x <- z -> y"}}}
    assert "z never varies" in hypotest.check(spec, frame)["h"].reason


def test_init_and_the_report_show_each_type(work):
    with_categories(study()).to_parquet("t.parquet")
    text = work.run("init", "t.parquet").out
    assert f"trust:  # ordinal: {', '.join(SCALE)}" in text
    assert "day:  # date\n" in text
    assert "state:  # continuous; if these are codes, add {type: nominal}" in text
    work.write("s.yaml", text.replace("state:", "state: {type: nominal}"))
    shown = work.run("check", "s.yaml", "--verbose").prose
    assert "Nominal: state. Ordinal: trust. Continuous: y. Date: day." in shown
    assert "day (about 2020-" in shown
