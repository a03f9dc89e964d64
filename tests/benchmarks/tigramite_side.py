"""tigramite's ParCorr on given claims, with Bonferroni's correction.

Run by `lagged_power` under an interpreter that has tigramite. The argument is a JSON list of
[CSV path, claims], where a claim lists [column, lag] for its pair and then for what is held fixed.
"""

import json
import sys
from pathlib import Path

import numpy as np
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr


def is_rejected(path, claims):
    test = ParCorr()
    test.set_dataframe(DataFrame(np.loadtxt(path, delimiter=",")))
    nodes = [[(column, -lag) for column, lag in claim] for claim in claims]
    p = min(test.run_test([x], [y], given, tau_max=1)[1] for x, y, *given in nodes)
    return bool(p * len(claims) <= 0.05)


if __name__ == "__main__":
    print(json.dumps([is_rejected(*job) for job in json.loads(Path(sys.argv[1]).read_text())]))
