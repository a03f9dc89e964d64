"""Run `hypotest check` on a spec that asks only for the ancestor posterior."""

import json
import sys

import numpy as np

from tests.benchmarks.ancestors_networks import names
from tests.benchmarks.common import measure

MAX_PARENTS = 4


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
