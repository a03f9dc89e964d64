"""Power beside pgmpy, on the same samples from the Asia network."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.common import (
    generator,
    in_parallel,
    parser,
    print_table,
)
from tests.support import worlds

ASIA = worlds.asia()
PEER = Path(__file__).with_name("pgmpy_side.py")
ROWS = (500, 5000)


def write_rows(path, counts, rng):
    values = np.array([np.array(v)[c] for v, c in zip(counts.levels, counts.codes.T, strict=True)])
    lines = np.array([",".join(row) for row in values.T]).repeat(counts.counts)
    path.write_text("\n".join([",".join(counts.variables), *rng.permutation(lines)]) + "\n")


def power(edge, rows, seeds, python):
    """The shares rejected by hypotest and by pgmpy. With no edge deleted, the graph is true."""
    world, rng = worlds.without_edge(ASIA, edge), generator("pgmpy", edge, rows)
    problem, ours, jobs = world.problem(), 0, []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(seeds):
            counts = world.sample(rows, rng)
            ours += worlds.run(problem, counts, seed).hypotheses[0].verdict == "rejected"
            write_rows(path := Path(folder, f"{seed}.csv"), counts, rng)
            jobs.append([str(path), world.edges])
        Path(folder, "jobs.json").write_text(json.dumps(jobs))
        theirs = subprocess.check_output([python, "-I", PEER, Path(folder, "jobs.json")])
    return ours / seeds, sum(json.loads(theirs)) / seeds


def compare_power(seeds, python):
    edges = [*ASIA.edges, None]
    found = in_parallel(power, [(edge, rows, seeds, python) for edge in edges for rows in ROWS])
    shares = np.array(list(found.values())).reshape(len(edges), -1)
    mean = shares[:-1].mean(axis=0)
    names = [f"{tail} -> {head}" for tail, head in ASIA.edges]
    rows = [*zip(names, shares, strict=False), ("average", mean), ("none (true graph)", shares[-1])]
    print_table(
        ["Edge deleted", *(f"{who}, {n:,}" for n in ROWS for who in ("hypotest", "pgmpy"))],
        [[name, *(f"{share:.1%}" for share in row)] for name, row in rows],
    )
    return bool((mean[::2] >= mean[1::2] - 0.01).all())


def main():
    options = parser(__doc__, seeds=200)
    options.add_argument("--python", required=True, help="an interpreter that has pgmpy")
    arguments = options.parse_args()
    return int(not compare_power(arguments.seeds, arguments.python))


if __name__ == "__main__":
    sys.exit(main())
