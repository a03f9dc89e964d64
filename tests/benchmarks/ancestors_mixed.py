"""How well the posterior ranks the true relations of random mixed networks.

python -m tests.benchmarks.ancestors_mixed
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

import hypotest
from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support.mixed_networks import KINDS, OTHER_KINDS, network

MOST_LOST = 0.06
# The curves and the kinds of variable.
MECHANISMS = {
    "linear": ("linear", KINDS),
    "curved": ("curved", KINDS),
    "linear, other kinds": ("linear", OTHER_KINDS),
    "other curves": ("other curves", OTHER_KINDS),
}


class Found(NamedTuple):
    """`lost` are the true relations under 0.01. The last two are shares of the runs."""

    area: float
    lost: float
    area_with_tiers: float
    lost_with_tiers: float
    at_odds: float
    contradicted: float


def _accuracy(matrices, truths):
    apart = ~np.eye(len(truths[0]), dtype=bool)
    found, is_true = np.array(matrices, float)[:, apart].ravel(), np.array(truths)[:, apart].ravel()
    area = (rankdata(found)[is_true].mean() - (is_true.sum() + 1) / 2) / (~is_true).sum()
    return area, (found[is_true] < 0.01).mean()


def cell(width, mechanisms, rows, seeds):
    truths, plain, tiered, at_odds, contradicted = [], [], [], 0, 0
    for seed in range(seeds):
        rng = generator("ancestors", width, mechanisms, rows, seed)
        world = network(rng, width, rows, *MECHANISMS[mechanisms])
        spec = {"observed": {name: {"missing_codes": []} for name in world.frame}}
        spec |= {"ancestors": True, "resamples": 10}
        graph = {"hypotheses": {"true": {"dag": world.dag}}}
        found = hypotest.check(spec | graph, world.frame).details.ancestors
        with_tiers = hypotest.check(spec | {"tiers": world.tiers}, world.frame).details.ancestors
        truths.append(world.ancestors)
        plain.append(found.posterior)
        tiered.append(with_tiers.posterior)
        at_odds += (np.abs(np.array(found.posterior, float) - world.ancestors) > 0.99).any()
        contradicted += bool(found.claims[0].doubted or found.claims[0].missing)
    shares = at_odds / seeds, contradicted / seeds
    return Found(*_accuracy(plain, truths), *_accuracy(tiered, truths), *shares)


def main():
    seeds = parser(__doc__, seeds=100).parse_args().seeds
    cells = [(*each, seeds) for each in product((8, 14), MECHANISMS, (300, 2000, 20000))]
    headers = ["Variables", "Mechanisms", "Rows", "Area", "Under 0.01", "With three tiers"]
    print_table(
        [*headers, "At odds", "Held against the graph"],
        (
            [
                *(width, mechanisms, f"{rows:,}", f"{found.area:.2f}", f"{found.lost:.1%}"),
                f"{found.area_with_tiers:.2f}, {found.lost_with_tiers:.1%}",
                *(f"{found.at_odds:.0%}", f"{found.contradicted:.0%}"),
            ]
            for (width, mechanisms, rows, _), found in in_parallel(cell, cells).items()
        ),
    )


if __name__ == "__main__":
    main()
