"""P-values that no filling of the gaps could raise, against trying the fillings."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import rel_entr

from hypotest.core.errors import Place
from hypotest.core.problem import FileSource
from hypotest.data.load import load_frame
from hypotest.engine.findings import Findings
from hypotest.methods.rows import Sample
from hypotest.stats.divergence import gamma_log_tail
from hypotest.stats.fillings import p_if_filled
from tests.support import hidden, worlds
from tests.support.engine import plan_of


def information(table):
    strata = np.maximum(table.sum((1, 2), keepdims=True), 1)
    return rel_entr(table, table.sum(2, keepdims=True) * table.sum(1, keepdims=True) / strata).sum()


@pytest.mark.parametrize("seed", range(40))
def test_no_filling_of_a_table_is_weaker_than_the_bound(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(2, 4, 3))
    complete = rng.poisson(rng.choice([0.3, 3, 60], shape)).astype(float)
    rows = [
        np.where(rng.permutation([True, *(rng.random(2) < 0.3)]), shape, rng.integers(shape))
        for _ in range(3)
    ]
    table = np.pad(complete, (0, 1))
    for row in rows:
        table[tuple(row)] += 1
    options = [
        list(
            product(
                *(range(size) if at == size else [at] for at, size in zip(row, shape, strict=True))
            )
        )
        for row in rows
    ]
    least = np.inf
    for cells in product(*options):
        filled = complete.copy()
        np.add.at(filled, tuple(np.transpose(cells)), 1)
        least = min(least, information(filled))
    freedom = shape[0] * (shape[1] * shape[2] - max(shape[1:]))
    bound = np.log(p_if_filled(table, [True] * 3, information(complete)))
    assert gamma_log_tail(least, freedom) - 1e-9 <= bound <= gamma_log_tail(least - 15, freedom)


@pytest.mark.parametrize(
    ("test", "world", "rows"),
    [
        ("theorem-4.3", hidden.copies(0.0), 1500),
        ("finner", hidden.copies(0.01), 3000),
        ("instrument", worlds.broken_instrument(), 20_000),
        ("likelihood", hidden.bell(3.3), 2000),
    ],
)
def test_an_inequality_fails_as_strongly_under_any_filling(test, world, rows):
    rng, problem = np.random.default_rng(0), world.problem(tests=[test], c=[1], resamples=10)
    counts = world.sample(rows, rng)
    frame = pd.DataFrame(np.repeat(counts.codes, counts.counts, axis=0), columns=counts.variables)

    def strongest(added):
        whole = pd.concat([frame, pd.DataFrame(added, columns=frame.columns)])
        source = FileSource((), None, Place("spec"))
        data = load_frame(whole, source, problem.variables, problem.settings)[0]
        found = Findings(Sample(data, problem.settings)).of(plan_of(problem, counts.levels_by_name))
        return min(found.values(), key=lambda finding: finding.p)

    bound = strongest(np.full((6, len(frame.columns)), np.nan)).p_despite["missing"]
    fillings = (np.tile(cell, (6, 1)) for cell in np.ndindex(world.joint.shape))
    assert max(strongest(filling).p for filling in fillings) <= bound < 1e-6
