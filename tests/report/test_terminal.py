import re

import pytest
from rich.cells import cell_len

from tests.support.crowded import crowded_spec
from tests.support.specs import SPECS, inline


@pytest.mark.parametrize("flags", [[], ["--verbose"]])
def test_piped_output_is_plain_and_fits_80_columns(work, flags):
    out = (
        work.run("check", SPECS, *flags).out
        + work.run("bounds", SPECS / "carcinoma.yaml", *flags).out
    )
    assert "\x1b" not in out
    assert max(map(cell_len, out.splitlines())) <= 80


def test_verdicts_come_first_and_the_interval_is_drawn_between_the_bounds(work):
    out = work.run("check", SPECS / "fig8.yaml").out
    assert (
        out.index("PLAUSIBLE a")
        < out.index("REJECTED b")
        < out.index("Shared information, Theorem 3.1")
        < out.index("I_1 =")
    )
    assert "simulated" in out.splitlines()[1]
    data, a, b = out[out.index("I_1 =") :].splitlines()[1:4]
    assert b.index("┫") < data.index("●") < a.index("┫")


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_no_color(work, monkeypatch, no_color, has_colour):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    out = work.run("check", SPECS / "fig8.yaml").out
    assert bool(re.search(r"\x1b\[[\d;]*3\dm", out)) == has_colour


def test_twenty_hypotheses_on_twenty_variables_stay_short(work):
    lines = work.run("check", work.write("s.yaml", crowded_spec(20, 20, "v"))).out.splitlines()
    assert len(lines) <= 100
    assert max(map(cell_len, lines)) <= 80
    assert "search stopped short" in " ".join(" ".join(lines).split())


def test_the_ancestor_section_never_changes_a_verdict(work):
    text = (SPECS / "fig8.yaml").read_text()
    assert (
        work.check(text + "ancestors: true").spec["hypotheses"]
        == work.check(text).spec["hypotheses"]
    )
    prose = work.run("check", work.write("s.yaml", text + "ancestors: true")).prose
    assert "assumes that no two of these variables have a hidden common cause" in prose
    assert "the prior alone gives" in prose
    assert "a and b: not compared, as" in prose


def test_the_claims_are_counted_and_a_partial_list_says_so(work):
    brief, full = (work.run("check", SPECS / "sprinkler.yaml", *v) for v in ([], ["--verbose"]))
    assert "10 claims: 4 hold, 6 rejected. The worst 3 follow; --verbose lists all." in brief.prose
    row = re.compile(r"^      (holds|rejected) ", re.M)
    assert (len(row.findall(brief.out)), len(row.findall(full.out))) == (3, 2 + 2 + 10)
    assert "follow;" not in full.out


@pytest.mark.parametrize("kind", ["terminal", "markdown", "html", "junit", "github"])
def test_untestable_stands_beside_the_verdict(work, kind):
    spec = inline("AB", [[0, 0, 9], [1, 1, 9]], h="A -> B")
    spec["hypotheses"]["h"]["expect"] = "rejected"
    prose = work.run("check", work.write("s.yaml", spec), "--format", kind).prose
    assert "but it is plausible (untestable)" in prose
    assert kind == "junit" or "1 plausible (1 untestable)" in prose


@pytest.mark.parametrize(
    ("alpha", "level"), [(0.05, "95%"), (1e-4, "99.99%"), (1e-12, "99.9999999999%")]
)
def test_an_interval_is_never_said_to_be_certain(work, alpha, level):
    spec = inline("AB", [[0, 0, 90], [1, 1, 90]], h="A; B", alpha=alpha)
    prose = work.run("check", work.write("s.yaml", spec)).prose
    assert set(re.findall(r"([\d.]+%) interval", prose)) == {level}
    assert "If the rows are independent draws, a true graph" in prose
