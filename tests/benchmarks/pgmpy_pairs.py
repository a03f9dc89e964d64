"""The p-values of pgmpy's partial correlation and GCM, for each sample in a .npy file.

Run by `mixed_claims` under an interpreter that has pgmpy.
"""

import json
import sys

import numpy as np
import pandas as pd
from pgmpy.ci_tests import GCM, Pearsonr


def p_values(sample):
    data = pd.DataFrame(sample.T).rename(columns=str)
    for test in Pearsonr(data), GCM(data):
        test("0", "1", list(data.columns[2:]))
        yield float(test.p_value_)


if __name__ == "__main__":
    print(json.dumps([list(p_values(sample)) for sample in np.load(sys.argv[1])]))
