"""A run that cannot write or allocate, or is stopped, says so and leaves nothing behind."""

import errno
import io
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from hypotest.cli.streams import write
from tests.support.specs import PATIENCE, SPECS, inline

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and /proc")
COMMAND = [sys.executable, "-m", "hypotest"]
FIGURE_8 = ["check", SPECS / "fig8.yaml"]
SPEC = {"data": {"file": "t.csv"}, "hypotheses": {"h": {"dag": "A; B"}}}


def run(arguments, limit=None, **options):
    cap = limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1])))
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "preexec_fn": cap} | options
    return subprocess.run([*COMMAND, *arguments], text=True, check=False, **options)


def assert_one_line(result, fragment):
    assert result.returncode == 2, result.stderr
    (line,) = result.stderr.splitlines()
    assert fragment in line


@pytest.mark.parametrize(
    "arguments",
    [
        FIGURE_8,
        [*FIGURE_8, "--format", "json"],
        ["schema"],
        ["--help"],
        ["--version"],
        ["init", "--help"],
    ],
)
def test_a_full_disk_under_standard_output(arguments):
    with Path("/dev/full").open("w") as full:
        assert_one_line(run(arguments, stdout=full), "no space left")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_cut_report_never_exits_with_0(work, unbuffered):
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with Path("r.json").open("w") as file:
        limit = (resource.RLIMIT_FSIZE, 1000)
        result = run([*FIGURE_8, "--format", "json"], limit, stdout=file, env=environment)
    assert_one_line(result, "too large")


def test_no_room_for_a_temporary_copy(work):
    work.write("t.csv", "A title\nA,B\n" + "0,1\n1,0\n" * 60_000)
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    result = run(
        ["check", work.write("s.yaml", SPEC)], (resource.RLIMIT_FSIZE, 1000), env=environment
    )
    assert_one_line(result, "temporary folder")


@pytest.mark.parametrize(("arguments", "code"), [(FIGURE_8, 0), (["check", "absent.yaml"], 2)])
def test_a_closed_or_full_standard_error_changes_nothing(arguments, code):
    assert run(arguments, preexec_fn=lambda: os.close(2)).returncode == code
    with Path("/dev/full").open("w") as full:
        assert run(arguments, stderr=full).returncode == code


def test_a_closed_standard_output():
    assert_one_line(run(FIGURE_8, preexec_fn=lambda: os.close(1)), "closed")


def test_a_closed_pipe_as_windows_reports_it(monkeypatch):
    class Closed(io.BytesIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Closed()))
    assert write("text") is None


def test_no_memory(work):
    names = [f"X{i}" for i in range(20)]
    rows = np.random.default_rng(0).integers(2, size=(50, 20)).tolist()
    spec = work.write("s.yaml", inline(names, [[*row, 1] for row in rows], ancestors=True))
    assert_one_line(run(["check", spec], (resource.RLIMIT_AS, 400 * 2**20)), "not enough memory")


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_no_memory_spares_the_other_specs(work, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr("hypotest.data.load.read_part", fail)
    outcome = work.run("check", SPECS / "sprinkler.yaml", SPECS / "fig3.yaml")
    outcome.assert_error("not enough memory")
    assert "REJECTED triangle" in outcome.out


def is_copying(process, folder):
    # A file may close between being listed and being looked at.
    with suppress(FileNotFoundError):
        files = [os.path.realpath(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
        return any(file.startswith(str(folder)) and "(deleted)" in file for file in files)
    return False


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_nothing_is_left_on_disk_after_a_signal(work, name):
    work.write("t.csv", ("A,B\n" + "0,1\n1,0\n" * 1_500_000).encode("utf-16"))
    work.write("s.yaml", SPEC | {"data": {"file": "t.csv", "encoding": "utf-16"}})
    scratch = Path("scratch").absolute()
    scratch.mkdir()
    number, before = getattr(signal, name), set(Path().rglob("*"))
    with subprocess.Popen(
        [*COMMAND, "check", "s.yaml", "--output", "r.html"],
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not is_copying(process, scratch):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.005)
            process.send_signal(number)
            assert b"Traceback" not in process.communicate(timeout=PATIENCE)[1]
        finally:
            process.kill()
    assert process.returncode in (128 + number, -number)
    assert set(Path().rglob("*")) == before


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_while_a_report_is_written_leaves_no_draft(work, name):
    code = (
        "import os, pathlib, signal, sys; from hypotest.cli.main import start; "
        "signal.signal(signal.SIGHUP, signal.SIG_DFL); "
        f"pathlib.Path.write_text = lambda *_, **__: signal.raise_signal(signal.{name}); "
        "sys.exit(start())"
    )
    result = subprocess.run(
        [sys.executable, "-c", code, *FIGURE_8, "-o", "r.json"], check=False, timeout=PATIENCE
    )
    assert (result.returncode, list(Path().iterdir())) == (128 + getattr(signal, name), [])


@pytest.mark.parametrize("module", ["argparse", "rich_argparse", "numpy"])
def test_ctrl_c_during_start_up(module):
    code = (
        "import signal, sys; from hypotest.cli.main import start; "
        f"sys.addaudithook(lambda event, details: event == 'import' and details[0] == {module!r} "
        "and signal.raise_signal(signal.SIGINT)); start()"
    )
    command = [sys.executable, "-c", code, *map(str, FIGURE_8)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, "Traceback" in result.stderr) == (130, False)
