"""Timing whole processes for the ancestor benchmarks, and printing their tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

import numpy as np

from tests.benchmarks.ancestors_networks import names

MAX_PARENTS = 4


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


def write_spec(folder, data, prior):
    variables = names(data.shape[1])
    np.savetxt(folder / "x.csv", data, "%d", ",", header=",".join(variables), comments="")
    spec = folder / "spec.yaml"
    spec.write_text(
        f"observed: [{', '.join(variables)}]\n"
        "data: {file: x.csv}\n"
        f"ancestors: {{prior: {prior}, score: bdeu, ess: 1, max_parents: {MAX_PARENTS}}}\n"
    )
    return spec


def run_check(spec):
    """The run of `hypotest check`, and the ancestor section that it printed."""
    run = measure([sys.executable, "-m", "hypotest", "check", str(spec), "--format", "json"])
    return run, json.loads(run.output)["specs"][0]["ancestors"]


def print_header(*titles):
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
