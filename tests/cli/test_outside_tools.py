"""What pre-commit, Jenkins, GitHub and Mermaid need."""

import re
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml

from hypotest.report import markdown
from tests.support.specs import ROOT, SPECS, inline

COPIES = [[0, 0, 50], [1, 1, 50]]


def failing(count=1):
    graphs = {f"h{i}": {"dag": "A; B", "expect": "plausible"} for i in range(count)}
    return inline("AB", COPIES) | {"hypotheses": graphs}


def hook(work, *changed):
    (declared,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert all(re.search(declared["files"], name) for name in changed)
    return work.run(*declared["entry"].split()[1:], *changed)


@pytest.mark.parametrize("graph", ["specs/g.dot", "graphs/g.dagitty", "specs/g.txt"])
def test_the_hook_checks_a_graph_committed_alone(work, graph):
    work.write("specs/s.yaml", {"hypotheses": {"h": {"dag_file": f"../{graph}"}}})
    work.write(graph, "digraph { A -> B }")
    assert "specs/s.yaml: valid" in hook(work, graph).out
    work.write(graph, "digraph { A -> }")
    hook(work, graph).assert_error(Path(graph).name)


def test_the_hook_passes_over_files_that_are_not_its_own(work):
    work.write("specs/openapi.yaml", "openapi: 3.1.0\npaths: {}\n")
    work.write("specs/list.yml", "- a\n")
    work.write("docs/flow.dot", "graph { a -- b }")
    assert hook(work, "specs/openapi.yaml", "specs/list.yml", "docs/flow.dot").code == 0


@pytest.mark.parametrize(
    ("path", "name"), [("specs/a.yaml", "specs.a"), ("v1.2/b.c.yml", "v1_2.b_c")]
)
def test_jenkins_gets_a_package_and_a_class(work, path, name):
    work.run("check", work.write(path, failing()), "--output", "r.xml")
    assert [case.classname for suite in JUnitXml.fromfile("r.xml") for case in suite] == [name]


@pytest.mark.parametrize("by", ["git", "variable"])
def test_annotations_start_from_the_repository(work, monkeypatch, by):
    work.write("study/specs/s.yaml", failing())
    work.write("study/bad.yaml", "hypotheses: 3")
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    Path(".git").mkdir() if by == "git" else monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd()))
    monkeypatch.chdir("study/specs")
    out = work.run("check", "s.yaml", "../bad.yaml", "--format", "github").out
    assert re.findall("file=(.*?),", out) == ["study/specs/s.yaml", "study/bad.yaml"]


@pytest.mark.parametrize("count", [10, 14])
def test_no_more_annotations_than_github_shows(work, count):
    out = work.run("check", work.write("s.yaml", failing(count)), "--format", "github").out
    assert (out.count("::error"), out.count("expected plausible")) == (10, count)
    assert ("5 more failures" in out) == (count == 14)


@pytest.mark.parametrize("most", [2000, 700])
def test_a_job_summary_is_shortened_to_fit(work, monkeypatch, most):
    monkeypatch.setattr(markdown, "_MOST_BYTES", most)
    out = work.run("check", SPECS / "fig8.yaml", "--format", "markdown").out
    assert len(out.encode()) < most + 30
    assert "shortened to fit" in out
    assert ("SHA-256" in out) == (most == 2000) != ("The rest is left out" in out)


@pytest.mark.parametrize("name", ["direction TB", "wind direction LR"])
def test_a_mermaid_label_is_never_a_statement(work, name):
    spec = inline([name, "B"], COPIES, h=f'"{name}" -> B')
    out = work.run("check", work.write("s.yaml", spec), "--format", "markdown").out
    assert name.replace("direction ", "direction#32;") in out.partition("```mermaid")[2]
