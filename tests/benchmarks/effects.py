"""How often the 95% interval of an independence claim covers the true effect."""

import math
import sys

import numpy as np
from scipy.special import ndtri, rel_entr
from scipy.stats import rankdata

from hypotest.core.counts import Counts
from hypotest.core.dataset import Dataset
from hypotest.core.problem import Settings
from hypotest.methods.rows import Sample
from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import ordinary
from tests.support.engine import judged_independence

ROWS = (30, 300, 3000, 100_000)
TARGET = 0.92


def linked(strata, levels, strength, rng=None, shares=None):
    """P(stratum, x, y), where y copies x with chance `strength`. `rng` varies the margins."""
    own = np.ones((strata, levels)) / levels if shares is None else np.tile(shares, (strata, 1))
    own = own if rng is None else rng.dirichlet([1] * levels, strata)
    strength = np.broadcast_to(strength, strata)[:, None, None]
    table = own[:, :, None] * ((1 - strength) * own[:, None, :] + strength * np.eye(levels))
    return table / strata


def opposed(strata, strength):
    table = linked(strata, 2, strength)
    table[::2] = table[::2, ::-1]
    return table


def determined(strength):
    """In three strata of four, x is constant."""
    table = linked(4, 2, strength)
    table[1:] = [[0.125, 0.125], [0, 0]]
    return table


def hidden_in_thin_strata():
    """Half of the rows share one stratum, where nothing links x and y."""
    return np.concatenate([linked(1, 2, 0), linked(9999, 2, 0.9)]) / 2


RARE = [0.99, 0.01]
# Each gives the distribution, and whether the levels have an order.
WORLDS = {
    "binary, no effect": lambda _: (linked(1, 2, 0), True),
    "binary, r = 0.1": lambda _: (linked(1, 2, 0.1), True),
    "binary, r = 0.9": lambda _: (linked(1, 2, 0.9), True),
    "1% events, no effect": lambda _: (linked(1, 2, 0, shares=RARE), True),
    "1% events, r = 0.05": lambda _: (linked(1, 2, 0.05, shares=RARE), True),
    "8 strata, no effect": lambda rng: (linked(8, 2, 0, rng), True),
    "8 strata, uneven effects": lambda rng: (linked(8, 2, rng.random(8) / 2, rng), True),
    "2 strata, opposite effects": lambda _: (opposed(2, 0.2), True),
    "4 strata, 3 determine x": lambda _: (determined(0.3), True),
    "5 ordered levels, 4 strata, r = 0.15": lambda _: (linked(4, 5, 0.15), True),
    "4 unordered levels, no effect": lambda rng: (linked(1, 4, 0, rng), False),
    "4 unordered levels, 10 strata, weak": lambda rng: (linked(10, 4, 0.1, rng), False),
    "4 unordered levels, strong": lambda _: (linked(1, 4, 0.7), False),
    "30 unordered levels, no effect": lambda rng: (linked(1, 30, 0, rng), False),
    "30 unordered levels, weak": lambda rng: (linked(1, 30, 0.05, rng), False),
    "300 strata, binary, no effect": lambda rng: (linked(300, 2, 0, rng), True),
    "300 strata, binary, r = 0.15": lambda rng: (linked(300, 2, 0.15, rng), True),
    "300 strata, opposite effects": lambda _: (opposed(300, 0.4), True),
    "300 strata, 3 unordered levels, no effect": lambda rng: (linked(300, 3, 0, rng), False),
    "300 strata, 3 unordered levels, weak": lambda _: (linked(300, 3, 0.15), False),
    "10,000 strata, binary, no effect": lambda _: (linked(10_000, 2, 0), True),
    "10,000 strata, exact copy": lambda _: (linked(10_000, 2, 1), True),
    "an effect in the thin strata alone": lambda _: (hidden_in_thin_strata(), True),
}


ORDINARY = {
    f"{name}, r = {r}": (make(r), r)
    for name, make in (
        ("slopes that differ by group", ordinary.slopes_by_group),
        ("50 regions as numbers", ordinary.regions_as_numbers),
        ("different cycles", ordinary.cycles_apart),
    )
    for r in (0, 0.08, 0.4)
}


def true_effects(joint):
    weight = joint.sum(axis=(1, 2), keepdims=True)
    x, y = joint.sum(axis=2, keepdims=True), joint.sum(axis=1, keepdims=True)
    bits = max(0.0, rel_entr(joint, x * y / weight).sum() / math.log(2))
    steps = np.arange(joint.shape[1])
    dx, dy = steps[:, None] - (x * steps[:, None]).sum(1, keepdims=True) / weight, steps
    dy = dy - (y * steps).sum(2, keepdims=True) / weight
    r = (joint * dx * dy).sum() / math.sqrt((x * dx**2).sum() * (y * dy**2).sum())
    return {"correlation": r, "information": math.sqrt(1 - 4**-bits)}


def judged(joint, is_ordered, rows, rng, **settings):
    """The claim that x and y are independent given the stratum, as the engine judges it."""
    drawn = rng.multinomial(rows, joint.ravel() / joint.sum()).reshape(joint.shape)
    stratum, x, y = np.nonzero(drawn)
    levels = [str(i) if is_ordered else chr(0x4E00 + i) for i in range(joint.shape[1])]
    digits = list(map(str, range(100)))
    codes = np.column_stack([stratum // 100, stratum % 100, x, y])
    counts = Counts.of("ABXY", [digits, digits, levels, levels], codes, drawn[stratum, x, y])
    sample = Sample(Dataset.of(counts, is_declared=True), Settings((1,), (), **settings))
    return judged_independence(("X", "Y"), ("A", "B"), sample)


def measure(name, rows, seeds):
    """Runs whose interval covered, whose limit on what is left did, and that have an effect."""
    rng = generator("effects", name, rows)
    joint, is_ordered = WORLDS[name](rng)
    truth = true_effects(joint)
    results = [judged(joint, is_ordered, rows, rng) for _ in range(seeds)]
    return _coverage([result for result in results if result.effect], truth)


def _coverage(results, truth):
    """The limit is printed only for a claim that holds."""
    covered = sum(
        r.effect.low - 1e-6 <= truth[r.effect.measure] <= r.effect.high + 1e-6 for r in results
    )
    size = max(map(abs, truth.values()))
    within = sum(r.verdict != "plausible" or size <= r.largest_effect + 1e-6 for r in results)
    return covered, within, len(results)


def of_normal_scores(case, rng, draws=2000):
    """The partial correlation, where every draw has the same days. Ranks bend two humps."""
    drawn = [case.draw(rng) for _ in range(draws)]
    ranks = rankdata([[each[name] for each in drawn] for name in "xy"], axis=-1)
    scores = ndtri((ranks - 0.5) / ranks.shape[-1])
    return np.corrcoef((scores - scores.mean(axis=1, keepdims=True)).reshape(2, -1))[0, 1]


def measure_ordinary(name, seeds):
    (case, r), rng = ORDINARY[name], generator("effects", name)
    results = [case.check(rng, tests=["independence"], c=[1]).claims for _ in range(seeds)]
    on_pair = [next(c for c in claims if c.variables == ("x", "y")) for claims in results]
    if r and "cycles" in name:
        r = of_normal_scores(case, rng)
    return _coverage(on_pair, {"correlation": r, "information": r})


def _cell(covered, within, runs):
    return f"{covered / runs:.1%} / {within / runs:.1%}"


def main():
    seeds = parser(__doc__, seeds=500).parse_args().seeds
    found = in_parallel(measure, [(name, rows, seeds) for name in WORLDS for rows in ROWS])
    print_table(
        ["Data", *(f"{rows:,}" for rows in ROWS)],
        [[name, *(_cell(*found[name, rows, seeds]) for rows in ROWS)] for name in WORLDS],
    )
    more = in_parallel(measure_ordinary, [(name, seeds) for name in ORDINARY])
    print_table(["Data", "Covered"], [[name, _cell(*more[name, seeds])] for name in ORDINARY])
    return int(any(min(cell[:2]) < TARGET * cell[2] for cell in [*found.values(), *more.values()]))


if __name__ == "__main__":
    sys.exit(main())
