"""`hypotest check` beside the C++ program `aps`, as whole processes on the same problems.

    python -m tests.benchmarks.ancestors_speed --aps PATH

`aps` is handed finished local scores, while hypotest starts from the CSV file.
"""

import argparse
import math
import statistics
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.special import gammaln, logsumexp

from tests.benchmarks.ancestors_networks import binary_rows, names
from tests.benchmarks.ancestors_process import MAX_PARENTS, run_check, write_spec
from tests.benchmarks.common import measure, print_header, print_row

ROWS = 1000
# Prior, variables, data, and the least ratio of the two times that passes.
CASES = [
    ("order-modular", 16, "network", 30),
    ("order-modular", 16, "independent", 15),
    ("uniform", 18, "network", 15),
    ("uniform", 18, "independent", 15),
]
APS_COMMAND = {"order-modular": "ar_ordermodular", "uniform": "ar_modular"}
APS_DIGITS = 8
# `aps` works in logarithms, and warns that its alternating sum for the uniform prior may be
# unstable. So its last printed digit can be off; the table shows by how much.
APS_NOISE = {"order-modular": 0.0, "uniform": 1e-9}


def log_weights(data, prior):
    """For each variable, BDeu times the prior by parent set. Shares no code with hypotest."""
    n = data.shape[1]
    tables = {}
    for size in range(MAX_PARENTS + 2):
        for chosen in combinations(range(n), size):
            cells = np.bincount(data[:, list(chosen)] @ (1 << np.arange(size)))
            tables[chosen] = (gammaln(cells + 0.5**size) - gammaln(0.5**size)).sum()
    return [
        {
            parents: tables[tuple(sorted((*parents, v)))]
            - tables[parents]
            - (prior == "order-modular") * math.log(math.comb(n - 1, len(parents)))
            for parents in tables
            if len(parents) <= MAX_PARENTS and v not in parents
        }
        for v in range(n)
    ]


def log_total(weights):
    """Summed over orders. `aps` prints logarithms, so a total near 1 shows the most digits."""
    n = len(weights)
    sums = np.full((n, 1 << n), -np.inf)
    for v, by_parents in enumerate(weights):
        sums[v, [sum(1 << u for u in parents) for parents in by_parents]] = [*by_parents.values()]
    for u in range(n):
        halves = sums.reshape(n, -1, 2, 1 << u)
        halves[:, :, 1] = np.logaddexp(halves[:, :, 0], halves[:, :, 1])
    totals = np.full(1 << n, -np.inf)
    totals[0] = 0
    for size in range(1, n + 1):
        sets = np.flatnonzero(np.bitwise_count(np.arange(1 << n)) == size)
        terms = [totals[sets & ~(1 << v)] + sums[v, sets] for v in range(n)]
        totals[sets] = logsumexp(terms, axis=0)
    return totals[-1]


def write_scores(path, weights):
    """In the GOBNILP format."""
    variables = names(len(weights))
    shift = log_total(weights) / len(weights)
    lines = [str(len(weights))]
    for name, by_parents in zip(variables, weights, strict=True):
        lines.append(f"{name} {len(by_parents)}")
        for parents, weight in by_parents.items():
            listed = " ".join(variables[u] for u in parents)
            lines.append(f"{weight - shift:.17g} {len(parents)} {listed}")
    path.write_text("\n".join(lines) + "\n")


def read_posterior(path, n):
    """The probabilities from `aps`, and how far the rounding of its output can move each."""
    logs = np.loadtxt(path, skiprows=n + 1).T
    size = np.nan_to_num(np.abs(logs), posinf=1).clip(min=1e-300)
    half_digit = 0.5 * 10 ** (np.floor(np.log10(size)) + 1 - APS_DIGITS)
    posterior = np.exp(logs - logs[0, 0])
    return posterior, posterior * np.expm1(half_digit + half_digit[0, 0])


def compare(options, folder, prior, n, kind, goal):
    data = binary_rows(kind, n, ROWS, options.seed)
    spec = write_spec(folder, data, prior)
    write_scores(folder / "scores", log_weights(data, prior))
    _, section = run_check(spec)  # This also warms numba's cache.
    ours = statistics.median(run_check(spec)[0].seconds for _ in range(options.repeats))
    flags = [f"--type={options.aps_type}"] if options.aps_type else []
    peer = measure([options.aps, *flags, APS_COMMAND[prior], folder / "scores", folder / "out"])
    expected, rounding = read_posterior(folder / "out", n)
    gaps = np.nan_to_num(np.abs(np.array(section["posterior"], float) - expected))
    excess = max(0.0, (gaps - rounding - section["error_bound"]).max())
    ratio = peer.seconds / ours
    times = f"{peer.seconds:.1f}", f"{ours:.2f}", f"{ratio:.0f}"
    print_row(prior, n, kind, *times, goal, f"{gaps.max():.0e}", f"{excess:.0e}" if excess else 0)
    return excess <= APS_NOISE[prior] and ratio >= goal


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--aps", type=Path, required=True, help="the aps binary")
    parser.add_argument("--aps-type", help="a number type for aps, in place of its default")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of hypotest")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print_header(
        *("Prior", "Variables", "Data", "`aps`, s", "hypotest, s", "Ratio", "Goal"),
        *("Largest difference", "Beyond printed digits"),
    )
    with tempfile.TemporaryDirectory() as folder:
        passed = [compare(options, Path(folder), *case) for case in CASES]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
