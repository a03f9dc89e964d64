"""pgmpy's tests of a graph's implied independencies, with Holm's correction.

Run by `versus_pgmpy` under an interpreter that has pgmpy. The argument is a JSON list of
[CSV path, edges, optional test], and the output says for each whether it is rejected at 5%.
"""

import json
import sys
import warnings
from pathlib import Path

import pandas as pd
from pgmpy.base import DAG
from pgmpy.metrics import ImpliedCIs


def is_rejected(path, edges, test="chi_square"):
    data = pd.read_csv(path)
    graph = DAG(list(map(tuple, edges)))
    graph.add_nodes_from(data.columns)
    tests = ImpliedCIs(ci_test=test, show_progress=False)
    p = tests.evaluate(X=data, causal_graph=graph)["p-value"]
    # Holm rejects something exactly when the smallest p-value passes Bonferroni.
    return bool(p.min() * len(p) <= 0.05)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps([is_rejected(*job) for job in json.loads(Path(sys.argv[1]).read_text())]))
