"""Time and peak memory of `hypotest check` at the most variables that it takes.

python -m tests.benchmarks.ancestors_scale
"""

import argparse
import sys
import tempfile
from itertools import product
from pathlib import Path

from hypotest.core.limits import ANCESTOR_VARIABLES
from tests.benchmarks.ancestors_networks import binary_rows
from tests.benchmarks.ancestors_process import run_check, write_spec
from tests.benchmarks.common import print_header, print_row

GOAL_GB = {"network": 2, "independent": 8}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--variables", type=int, default=ANCESTOR_VARIABLES)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print_header("Prior", "Data", "Seconds", "Peak memory, GB", "Goal, GB", "Error bound")
    passed = True
    for prior, (kind, goal) in product(["uniform", "order-modular"], GOAL_GB.items()):
        data = binary_rows(kind, options.variables, options.rows, options.seed)
        with tempfile.TemporaryDirectory() as folder:
            run, section = run_check(write_spec(Path(folder), data, prior))
        error = f"{section['error_bound']:.0e}"
        print_row(prior, kind, f"{run.seconds:.1f}", f"{run.peak_gb:.2f}", goal, error)
        passed &= run.peak_gb < goal
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
