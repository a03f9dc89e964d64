"""Imports, progress, interruption and the cache of compiled code."""

import os
import shutil
import subprocess
import sys
import threading
from collections import defaultdict
from pathlib import Path

import pytest

import hypotest
from hypotest.ancestors.analysis import analyse
from hypotest.ancestors.kernels.jit import is_private
from tests.ancestors.tables import noisy_rows, settings_for

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")

SMALL_RUN = """
import sys
import numpy as np
from hypotest.ancestors import analysis, uniform
from hypotest.core.ancestry import AncestorSettings
from hypotest.core.counts import Counts

def run(prior):
    counts = Counts.of("abcde", ["01"] * 5, np.eye(5, dtype=int))
    settings = AncestorSettings(counts.variables, prior, "bdeu", 1.0, 4)
    return analysis.analyse(counts, settings, {}, lambda *_: None).posterior[0][1]
"""
COMPILED_RUN = """
expected = run("uniform")
uniform.NUMPY_TERMS = -1
assert abs(run("uniform") - expected) < 1e-12 and "numba" in sys.modules
"""


def python(code, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    command = [sys.executable, "-c", SMALL_RUN + code]
    subprocess.run(command, cwd=folder, env=environment | variables, check=True)


@pytest.fixture
def install(tmp_path):
    """A copy of the package. A file in place of its cache folder stops even root writing there."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(hypotest.__file__).parent, tmp_path / "hypotest", ignore=ignore)
    (tmp_path / "hypotest/ancestors/kernels/__pycache__").touch()
    return tmp_path


def test_a_small_problem_imports_nothing_heavy(install):
    code = "run('uniform'), run('order-modular')\n"
    python(code + "assert not {'numba', 'scipy.stats', 'networkx'} & set(sys.modules)", install)


@posix_only
def test_kernels_run_with_nowhere_to_cache(install):
    python(COMPILED_RUN, install, HOME=os.devnull, XDG_CACHE_HOME=os.devnull)
    assert not list(install.rglob("*.nbi"))


@posix_only
def test_kernels_are_not_cached_where_anyone_can_write(install):
    shared = install / "shared"
    shared.mkdir()
    shared.chmod(0o777)
    python(COMPILED_RUN, install, HOME=str(shared), XDG_CACHE_HOME=str(shared))
    assert not list(install.rglob("*.nbi"))


@posix_only
def test_kernels_are_cached_for_the_user_and_a_damaged_cache_is_mended(install):
    home = {"HOME": str(install / "home"), "XDG_CACHE_HOME": str(install / "home")}
    python(COMPILED_RUN, install, **home)
    indexes = list((install / "home").rglob("*.nbi"))
    assert indexes
    indexes[0].write_bytes(b"")
    python(COMPILED_RUN, install, **home)
    assert indexes[0].read_bytes()


@posix_only
@pytest.mark.parametrize(
    ("outer", "inner", "private"),
    [(0o755, 0o755, True), (0o1777, 0o700, True), (0o777, 0o700, False), (0o755, 0o1777, False)],
)
def test_private_folders(tmp_path, outer, inner, private):
    folder = tmp_path / "outer/inner"
    folder.mkdir(parents=True)
    folder.parent.chmod(outer)
    folder.chmod(inner)
    assert is_private(folder) == private


def test_each_stage_reports_rising_progress_up_to_one(prior):
    counts = noisy_rows((2,) * 10, 100)
    stages = defaultdict(list)
    analyse(
        counts,
        settings_for(counts, prior),
        {},
        lambda label, done: stages[label].append(done),
    )
    assert len(stages["Tracing ancestors"]) >= 10
    for shares in stages.values():
        assert shares == sorted(shares)
        assert shares[0] >= 0
        assert shares[-1] == 1


def test_an_interrupt_leaves_no_thread_running(kernels, prior, monkeypatch):
    monkeypatch.setenv("HYPOTEST_THREADS", "3")
    counts = noisy_rows((2,) * 13, 50)
    before = set(threading.enumerate())

    def interrupt(label, done):
        if label == "Tracing ancestors" and done > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        analyse(counts, settings_for(counts, prior), {}, interrupt)
    assert set(threading.enumerate()) == before
