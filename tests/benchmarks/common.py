"""What the benchmarks share: seeds, two-core maps, timing and Markdown tables."""

import argparse
import os
import statistics
import subprocess
import sys
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
HYPOTEST = [sys.executable, "-m", "hypotest"]
FIGURE_8 = [*HYPOTEST, "check", ROOT / "specs" / "fig8.yaml"]


def generator(*cell):
    """Seeded by the name of the cell, so that no seed is ever chosen."""
    return np.random.default_rng(zlib.crc32(repr(cell).encode()))


def parser(description, seeds=None):
    made = argparse.ArgumentParser(description=description)
    if seeds:
        made.add_argument("--seeds", type=int, default=seeds)
    return made


def in_parallel(function, cells):
    with ProcessPoolExecutor() as pool:
        return dict(zip(cells, pool.map(function, *zip(*cells, strict=True)), strict=True))


def print_table(headers, rows):
    for row in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def side_by_side(commands, repeats):
    """Median seconds and peak MB of each command, taking turns after one warm-up round."""
    rounds = [{name: _measure(c) for name, c in commands.items()} for _ in range(repeats + 1)][1:]
    seconds = {name: statistics.median(r[name][0] for r in rounds) for name in commands}
    return seconds, {name: max(r[name][1] for r in rounds) for name in commands}


def _measure(command):
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"{command} exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024
