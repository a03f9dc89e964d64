import numpy as np
from scipy import stats

from hypotest.data.simulate import simulate
from tests.support import worlds
from tests.support.specs import load


def test_an_observed_node_flips_before_its_children_read_it():
    source = {"simulate": {"hypothesis": "h", "rows": 50_000, "noise": 0.1}}
    problem = load(
        {"observed": list("ABC"), "data": source, "hypotheses": {"h": {"dag": "A -> B -> C"}}}
    )
    counts = simulate(problem.source, problem.variables, seed=0)
    tables = {"A": ([], [0.5, 0.5]), "B": (["A"], worlds.flip(0.1)), "C": (["B"], worlds.flip(0.1))}
    expected = 50_000 * worlds.network(tables, "ABC").joint[tuple(np.transpose(counts.codes))]
    assert stats.chisquare(counts.counts, expected).pvalue > 1e-3
