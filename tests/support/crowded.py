"""A spec with many hypotheses, many variables and long names."""

from itertools import combinations

import numpy as np


def crowded_spec(hypotheses, variables, stem="inflammation_marker_at_followup_visit"):
    rng = np.random.default_rng(0)
    names = [f"{stem}_{i}" for i in range(variables)]
    rows = rng.integers(2, size=(600, variables // 4)).repeat(4, axis=1) ^ (
        rng.random((600, variables)) < 0.05
    )
    graphs = {}
    for h in range(hypotheses):
        pairs = [pair for pair in combinations(names, 2) if rng.random() < 0.03 + 0.01 * h]
        edges = [f"{a} {'->' if rng.random() < 0.7 else '<->'} {b}" for a, b in pairs]
        graphs[f"{stem}-theory-{h}"] = {"dag": names + edges}
    counts = [[*row, 1] for row in rows.tolist()]
    return {"observed": names, "data": {"counts": counts}, "hypotheses": graphs}
