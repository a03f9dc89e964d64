"""What the benchmarks share: seeds, two-core maps, timing and Markdown tables."""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np

from tests.support.specs import ROOT, SPECS

HYPOTEST = [sys.executable, "-m", "hypotest"]
FIGURE_8 = [*HYPOTEST, "check", SPECS / "fig8.yaml"]


def generator(*cell):
    """Seeded by the name of the cell, so that no seed is ever chosen."""
    return np.random.default_rng(zlib.crc32(repr(cell).encode()))


def parser(description, seeds=None):
    made = argparse.ArgumentParser(description=description)
    if seeds:
        made.add_argument("--seeds", type=int, default=seeds)
    return made


def in_parallel(function, cells):
    # A forked child deadlocks in a library whose threads its parent had started.
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        return dict(zip(cells, pool.map(function, *zip(*cells, strict=True)), strict=True))


def print_header(*titles):
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_table(headers, rows):
    print_header(*headers)
    for row in rows:
        print_row(*row)
    print()


class Run(NamedTuple):
    seconds: float
    peak_gb: float
    output: str


def measure(command):
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(seconds, peak / 1e9, output.read())


def side_by_side(commands, repeats):
    """Median seconds and peak MB of each command, taking turns after one warm-up round."""
    # As pip does for the peers. Under PYTHONDONTWRITEBYTECODE a clone would compile on each run.
    compileall.compile_dir(ROOT / "hypotest", quiet=1)
    rounds = [{name: measure(c) for name, c in commands.items()} for _ in range(repeats + 1)][1:]
    seconds = {name: statistics.median(r[name].seconds for r in rounds) for name in commands}
    return seconds, {name: 1000 * max(r[name].peak_gb for r in rounds) for name in commands}
