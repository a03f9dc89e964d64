"""DoWhy's linear estimator, adjusting for a, b and c.

Run by `estimates` under an interpreter that has DoWhy. The arguments are CSV files, and the output
has the interval from each.
"""

import json
import sys
import warnings

import numpy as np
import pandas as pd
from dowhy import CausalModel


def interval(path):
    model = CausalModel(pd.read_csv(path), "x", "y", common_causes=[*"abc"])
    estimand = model.identify_effect(proceed_when_unidentifiable=True)
    found = model.estimate_effect(estimand, method_name="backdoor.linear_regression")
    return np.ravel(found.get_confidence_intervals()).tolist()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(list(map(interval, sys.argv[1:]))))
