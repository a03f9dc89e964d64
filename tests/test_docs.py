"""Run what the README and the docs show.

A `console` block's commands run, and must print its other lines, where `...` stands for any lines.
A `yaml` block that opens with a file name is saved for them.
`.ci/run` runs the README's `sh` blocks.
"""

import importlib.util
import re
import shlex
import shutil
from pathlib import Path

import duckdb
import pytest
import yaml

from hypotest.core import limits
from hypotest.spec import models
from tests.support.specs import ROOT, SPECS

PAGES = [
    ROOT / "README.md",
    *sorted([*ROOT.glob("docs/**/*.md"), *ROOT.glob("tests/benchmarks/*.md")]),
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run_line(work, line):
    command, _, target = line.partition(" > ")
    program, *arguments = shlex.split(command)
    assert program == "hypotest"
    outcome = work.run(*arguments)
    assert outcome.code == ("expectation not met" in outcome.out), outcome.err
    if target:
        work.write(target, outcome.out)
    return "" if target else outcome.out


def run_console(work, block):
    for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        pattern = "(?s:.*)".join(map(re.escape, shown.split("...\n")))
        printed = run_line(work, line)
        assert re.fullmatch(pattern, printed), printed


def run_yaml(work, block):
    content = yaml.safe_load(block) or {}
    if set(content) == {"ancestors"}:
        names = isinstance(content["ancestors"], dict) and content["ancestors"].get("variables")
        block += f"observed: {names or ['A', 'B']}\n"
    for name in re.findall(r"dag_file: ([\w.]+)(?![\w./])", block):
        work.write(name, "dag { A -> B }")
    if "observed:" in block or "hypotheses:" in block:
        name = re.match(r"# (\S+\.yaml)\n", block)
        run_line(work, f"hypotest validate {work.write(name[1] if name else 'shown.yaml', block)}")
    for line in re.findall(r"- (?:run: )?(hypotest .*)", block):
        run_line(work, line)
    for hook in re.findall(r"- id: (.*)", block):
        (declared,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
        assert declared["id"] == hook
        run_line(work, f"{declared['entry']} specs/fig8.yaml specs/congress.yaml")


def run_python(_, block):
    names = {}
    exec(block, names)
    for name, test in names.items():
        if name.startswith("test_"):
            test()


def run_sql(_, block):
    patients = "(SELECT i % 2 AS smoker, i % 90 AS age, i % 7 = 0 AS cough FROM range(999) t(i))"
    Path("export").mkdir()
    duckdb.sql(block.replace("patients", patients)).write_parquet("export/part-0.parquet")


def run_sh(work, block):
    for module in re.findall(r"python -m (\S+)", block):
        assert importlib.util.find_spec(module)
    for line in re.findall(r"^hypotest .*", block, re.M):
        run_line(work, line)


RUNNERS = {
    "console": run_console,
    "yaml": run_yaml,
    "python": run_python,
    "sql": run_sql,
    "sh": run_sh,
}


@each_page
def test_blocks(work, page):
    shutil.copytree(SPECS, "specs")
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.S | re.M):
        RUNNERS[kind](work, block)
    if Path("export").exists():
        assert "999 rows" in run_line(work, "hypotest check shown.yaml")


@each_page
def test_links(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+\.md)?(?:#([\w-]+))?\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / (target or page)).read_text(), re.M)
        assert anchor in [
            "",
            *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings),
        ]


def test_every_key_and_limit_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    for model in models.Model.__subclasses__():
        assert [key for key in model.model_fields if not re.search(rf"[`{{ ]{key}[`:]", text)] == []
    listed = (ROOT / "docs/reference/limits.md").read_text()
    for name in ("NESTING", "NODES", "EDGES", "HYPOTHESES", "OBSERVED", "LEVELS", "RESAMPLES"):
        assert f"{getattr(limits, name):,}" in listed
