import io
import json
import os
import pstats
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hypotest.cli import progress_bar
from tests.support.specs import PATIENCE, SPECS, inline

COPIES = [[0, 0, 50], [1, 1, 50]]
COMMAND = [sys.executable, "-m", "hypotest"]


def expecting(expect):
    spec = inline("AB", COPIES, apart="A; B")
    spec["hypotheses"]["apart"] |= {"expect": expect} if expect else {}
    return spec


@pytest.mark.parametrize(
    ("expect", "flags", "code"),
    [
        (None, [], 0),
        (None, ["--fail-on", "rejected"], 1),
        ("rejected", ["--fail-on", "rejected"], 0),
        ("plausible", [], 1),
        ("undecided", [], 1),
        ("not-rejected", [], 1),
    ],
)
def test_exit_codes(work, expect, flags, code):
    outcome = work.check(expecting(expect), *flags)
    assert (outcome.code, json.loads(outcome.out)["ok"]) == (code, code == 0)


def test_the_last_line_says_when_nothing_was_expected(work):
    outcome = work.run("check", work.write("s.yaml", expecting(None)))
    assert "Nothing was expected" in outcome.out.splitlines()[-1]


def test_a_folder_runs_every_spec_and_the_highest_code_wins(work):
    work.write("all/a.yaml", expecting("plausible"))
    work.write("all/b.yaml", "key: [unclosed")
    work.write("all/deep/c.yml", expecting("rejected"))
    work.write("all/other.yaml", "jobs: {observed: 1}\nname: observed")
    work.write("all/.hidden/d.yaml", "key: [unclosed")
    outcome = work.run("check", "all", "all/a.yaml", "--format", "json")
    found = [
        (spec["path"], spec["ok"], len(spec["errors"])) for spec in json.loads(outcome.out)["specs"]
    ]
    assert found == [
        ("all/a.yaml", False, 0),
        ("all/b.yaml", False, 1),
        ("all/deep/c.yml", True, 0),
    ]
    outcome.assert_error("Skipped all/other.yaml", "all/b.yaml:")


@pytest.mark.parametrize("command", ["check", "validate", "bounds", "init"])
@pytest.mark.parametrize("path", [".", "absent.yaml", "x" * 5000])
def test_nothing_to_read(work, command, path):
    work.run(command, path).assert_error(":1:1: ")


def test_a_fault_exits_with_3_and_spares_the_other_specs(work, monkeypatch):
    monkeypatch.setattr("hypotest.data.load.read_part", lambda *_: 1 / 0)
    outcome = work.run("check", work.write("s.yaml", expecting(None)), SPECS / "fig3.yaml")
    assert outcome.code == 3
    assert "fault in hypotest" in outcome.err
    assert "REJECTED triangle" in outcome.out


def test_data_is_relative_to_the_working_folder_and_is_named(work):
    work.write("in/s.yaml", expecting("not-rejected"))
    work.write("new.csv", "A,B\n" + "0,0\n0,1\n1,0\n1,1\n" * 100)
    outcome = work.run("check", "in/s.yaml", "--data", "new.csv")
    assert outcome.code == 0
    assert "400 rows of 2 variables, from new.csv" in outcome.out
    work.run("check", "in/s.yaml", "--data", "s3://bucket/a.csv").assert_error("URL")


def test_validate_and_bounds_read_no_data(work):
    work.write("s.yaml", expecting(None) | {"data": {"file": "absent.csv"}})
    assert [work.run(command, "s.yaml").code for command in ("validate", "bounds", "check")] == [
        0,
        0,
        2,
    ]


def test_bounds_uses_declared_levels(work):
    observed = {name: {"levels": [1, 2, 3, 4]} for name in "ABC"}
    work.write(
        "s.yaml", {"observed": observed, "hypotheses": {"t": {"dag": "A <-> B <-> C <-> A"}}}
    )
    bound = work.run("bounds", "s.yaml", "--format", "json").spec["hypotheses"][0]["bounds"][0]
    assert (bound["proven"], bound["attained"]) == (3, None)


@pytest.mark.parametrize(
    "output", ["s.json", "rows.md", "graph.xml", "link.html", "./sub/../s.json"]
)
@pytest.mark.parametrize("slip", [{}, {"alpah": 1}])
def test_a_report_is_never_written_over_an_input(work, output, slip):
    spec = {
        "observed": ["A", "B"],
        "data": {"file": "*.md"},
        "hypotheses": {"h": {"dag_file": "graph.xml"}},
    }
    inputs = [
        work.write("s.json", spec | slip),
        work.write("rows.md", "A,B\n0,0\n"),
        work.write("graph.xml", "A; B"),
    ]
    Path("link.html").symlink_to("rows.md")
    Path("sub").mkdir()
    before = [path.read_bytes() for path in inputs]
    work.run("check", "s.json", "--output", output).assert_error("an input")
    assert [path.read_bytes() for path in inputs] == before


def test_a_failed_write_leaves_the_old_report_whole(work, monkeypatch):
    def fill_the_disk(path, *_, **__):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    work.write("s.yaml", expecting(None))
    work.write("out/r.json", "old")
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    work.run("check", "s.yaml", "--output", "out/r.json").assert_error("no space left")
    assert [(path.name, path.read_text()) for path in Path("out").iterdir()] == [("r.json", "old")]
    work.run("check", "s.yaml", "--output", "r.pdf").assert_error(".html")


def test_the_same_input_gives_the_same_bytes_in_separate_processes(work):
    for attempt in "12":
        outputs = [f"--output={attempt}/r.{kind}" for kind in ("json", "md", "html", "xml")]
        environment = os.environ | {"PYTHONHASHSEED": attempt}
        work.write(
            f"{attempt}/terminal",
            subprocess.check_output([*COMMAND, "check", SPECS, *outputs], env=environment),
        )
    first, second = ({p.name: p.read_bytes() for p in Path(folder).iterdir()} for folder in "12")
    assert len(first) == 5
    assert first == second


def imported(*arguments):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hypotest", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_heavy_libraries_load_only_when_needed(work):
    heavy = {"numba", "llvmlite", "duckdb", "scipy.stats", "jinja2", "pygraphviz", "pandas"}
    small = work.write("s.yaml", (SPECS / "fig8.yaml").read_text() + "ancestors: true\n")
    assert not imported("--help") & {*heavy, "numpy", "pydantic"}
    assert not imported("validate", small) & {*heavy, "numpy"}
    assert imported("check", small) & {*heavy, "numpy"} == {"numpy"}


def test_the_command_can_be_profiled_and_its_coverage_measured(work):
    arguments = ["-m", "hypotest", "check", SPECS / "fig8.yaml"]
    subprocess.run([sys.executable, "-m", "cProfile", "-o", "profile", *arguments], check=True)
    assert "judge_graph" in pstats.Stats("profile").get_stats_profile().func_profiles
    subprocess.run([sys.executable, "-m", "coverage", "run", *arguments], check=True)
    assert "verdict.py" in subprocess.check_output(
        [sys.executable, "-m", "coverage", "report"], text=True
    )


def test_a_closed_pipe_keeps_the_exit_code():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "check", SPECS / "fig8.yaml"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def read_until(screen, text):
    shown, deadline = b"", time.monotonic() + PATIENCE
    while text not in shown:
        assert select.select([screen], [], [], max(0, deadline - time.monotonic()))[0], shown
        shown += os.read(screen, 4096)
    return shown


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_long_run_shows_progress_and_stops_cleanly_on_ctrl_c(work):
    names = [f"X{i}" for i in range(20)]
    work.write("s.yaml", inline(names, [[0] * 20 + [1], [1] * 20 + [1]], ancestors=True))
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        [*COMMAND, "check", "s.yaml"], stdout=subprocess.PIPE, stderr=terminal, env=environment
    ) as process:
        os.close(terminal)
        try:
            shown = read_until(screen, b"%")
            process.send_signal(signal.SIGINT)
            shown += read_until(screen, b"Interrupted")
            assert (process.wait(PATIENCE), process.stdout.read()) == (130, b"")
        finally:
            process.kill()
    os.close(screen)
    assert b"Traceback" not in shown


def test_progress_shows_during_a_step_that_reports_nothing(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress_bar, "_PATIENCE_SECONDS", 0)
    with progress_bar.ProgressBar("Reading the spec") as bar:
        bar._timer.join()
    assert "Reading the spec" in screen.getvalue()


@pytest.mark.parametrize("typed", ["0", "two", "1.5", "9" * 30])
def test_a_wrong_number_of_threads_is_refused(work, monkeypatch, typed):
    monkeypatch.setenv("HYPOTEST_THREADS", typed)
    work.run("check", SPECS / "fig8.yaml").assert_error("HYPOTEST_THREADS")


def test_a_usual_run_loads_no_slow_library(work):
    work.write("t.csv", "A,B,C\n" + "".join(f"{i % 2},{i % 3},{i % 5}\n" for i in range(6000)))
    work.write("s.yaml", "data: {file: t.csv}\nhypotheses: {h: {dag: A -> C <- B}}\n")
    script = "import sys, hypotest; hypotest.check('s.yaml'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "hypotest.methods.independence.exact" in loaded
    assert not {"scipy.stats", "scipy.optimize", "networkx", "numba"} & set(loaded)


@pytest.mark.parametrize("named", ["my graph.md", "'my graph.md'", "'*.md'"])
def test_an_input_is_safe_even_if_its_spec_does_not_parse(work, named):
    graph = work.write("my graph.md", "A -> B")
    work.write("s.yaml", f"observed: [A, B\nhypotheses: {{h: {{dag_file: {named}}}}}\n")
    work.run("check", "s.yaml", "--output", graph).assert_error("an input")
    assert graph.read_text() == "A -> B"
    work.write("r.xml", "old")
    work.run("check", "s.yaml", "--output", "r.xml").assert_error("not valid YAML")
    assert "not valid YAML" in Path("r.xml").read_text()


def test_missing_drop_applies_to_data_that_replaces_a_simulation(work):
    work.write("t.csv", "A,B\n0,0\n1,1\n1,\n")
    spec = expecting(None) | {"data": {"simulate": {"hypothesis": "apart"}, "missing": "drop"}}
    assert work.check(spec, "--data", "t.csv").spec["data"]["dropped"] == 1
