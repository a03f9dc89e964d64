"""A claim passes, new data overturns it, and every format says which, what was expected and why."""

import json
from pathlib import Path

import pytest
from junitparser import Error, Failure, JUnitXml

SPEC = """
    observed: [ads, price, sales]
    data: {file: rows.csv}
    hypotheses:
      anything:
        dag: ads -> price -> sales <- ads
      price-is-set-freely:
        dag: ads -> sales <- price
        expect: not-rejected
    """
FREE = "ads,price,sales\n" + "0,0,0\n0,1,0\n1,0,1\n1,1,0\n" * 200
OUTPUTS = [f"--output=out/r.{kind}" for kind in ("json", "md", "html", "xml")]


def results(path):
    return {
        case.name: list(map(type, case.result))
        for suite in JUnitXml.fromfile(path)
        for case in suite
    }


def test_new_data_breaks_a_claim(work):
    work.write("specs/claims.yaml", SPEC)
    work.write("specs/rows.csv", FREE)
    assert work.run("check", "specs", *OUTPUTS).code == 0
    assert results("out/r.xml") == {"anything": [], "price-is-set-freely": []}
    assert "::error" not in work.run("check", "specs", "--format", "github").out

    work.write("specs/rows.csv", FREE + "1,1,1\n0,0,0\n" * 300)
    terminal = work.run("check", "specs", *OUTPUTS)
    github = work.run("check", "specs", "--format", "github")
    assert terminal.code == github.code == 1
    broken = json.loads(Path("out/r.json").read_text())["specs"][0]["hypotheses"][1]
    assert (broken["ok"], broken["expect"], broken["verdict"]) == (
        False,
        "not-rejected",
        "rejected",
    )
    assert broken["reason"].startswith("ads and price are related")
    files = [Path(f"out/r.{kind}").read_text() for kind in ("md", "html", "xml")]
    for text in (terminal.prose, github.out, *files):
        assert "price-is-set-freely: expected not-rejected, but it is rejected." in text
        assert broken["reason"] in text.replace("&lt;", "<").replace("%25", "%")
    assert github.out.startswith("::error file=specs/claims.yaml,line=8,col=5,")
    assert results("out/r.xml") == {"anything": [], "price-is-set-freely": [Failure]}
    assert "```mermaid" in files[0]


@pytest.mark.parametrize("flags", [[], ["--fail-on", "rejected"]])
def test_junit_failures_agree_with_the_exit_code(work, flags):
    work.write("s.yaml", SPEC.replace("expect: not-rejected", ""))
    work.write("rows.csv", FREE + "1,1,1\n0,0,0\n" * 300)
    outcome = work.run("check", "s.yaml", "--output", "r.xml", *flags)
    assert JUnitXml.fromfile("r.xml").failures == outcome.code == len(flags) // 2


def test_a_spec_that_cannot_run_shows_in_every_format(work):
    work.write("s.yaml", SPEC)
    outcome = work.run("check", "s.yaml", "--format", "github", *OUTPUTS)
    assert outcome.code == 2
    assert results("out/r.xml") == {"spec": [Error]}
    for text in (outcome.out, *(path.read_text() for path in Path("out").iterdir())):
        assert "no data file matches" in text
