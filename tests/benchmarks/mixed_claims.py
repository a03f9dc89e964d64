"""One claim on measurements, beside pgmpy's partial correlation and GCM on the same samples."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support.mixed import judged_pair, standardised

PEER = Path(__file__).with_name("pgmpy_pairs.py")
# About what one claim gets in a graph of 20 variables.
LEVEL = 1e-4
ROWS = (300, 3000)

# The number of confounders z, and what both variables are drawn from, each with its own noise e.
NULLS = {
    "linear": (5, lambda z, e: z.sum(axis=0) / 3 + e),
    "additive curves": (5, lambda z, e: z[0] ** 2 + np.cos(2 * z[1]) + e),
    "a product of two": (5, lambda z, e: z[0] * z[1] + e),
    "a product of three": (5, lambda z, e: z[:3].prod(axis=0) + e),
    "noise that grows": (5, lambda z, e: z[0] + np.exp(z[1]) * e),
    "a curve, with 3% noise": (2, lambda z, e: np.tanh(z[0]) + z[1] + 0.03 * e),
    "a step in two": (3, lambda z, e: 2 * (z[0] > 0.5) * (z[1] < 0.5) + e),
    "an oblique ripple in 8": (8, lambda z, e: np.cos(1.7 * (z[:4] - z[4:]).sum(axis=0)) + e),
    "a fine chequerboard in 2": (2, lambda z, e: np.sign(np.sin(8 * z).prod(axis=0)) + e),
    "the product of 6 signs": (6, lambda z, e: np.sign(z).prod(axis=0) + e),
    "a fast wave in the radius of 6": (6, lambda z, e: np.cos(6 * np.linalg.norm(z, axis=0)) + e),
}
# On 300 rows, these get a true claim rejected.
KNOWN_FAILURES = (
    "an oblique ripple in 8",
    "a fine chequerboard in 2",
    "the product of 6 signs",
    "a fast wave in the radius of 6",
)
# What is added to y, from x's own noise u, y's noise v, a confounder z and b = 5 / √rows.
EFFECTS = {
    "linear": lambda u, v, z, b: b * u + v,
    "U-shaped": lambda u, v, z, b: 1.2 * b * u**2 + v,
    "spread only": lambda u, v, z, b: np.exp(b * u) * v,
    "sign changes": lambda u, v, z, b: 1.6 * b * u * z + v,
}


def draw(name, is_null, rows, rng):
    """The rows x, y and then the confounders, which are normal with correlation 0.3."""
    width = NULLS[name][0] if is_null else 5
    z = np.sqrt(0.7) * rng.normal(size=(width, rows)) + np.sqrt(0.3) * rng.normal(size=rows)
    u, v = rng.normal(size=(2, rows))
    if is_null:
        return np.array([NULLS[name][1](z, u), NULLS[name][1](z, v), *z])
    shared = standardised(z.sum(axis=0))
    return np.array([shared + u, shared + EFFECTS[name](u, v, z[0], 5 / np.sqrt(rows)), *z])


def is_rejected(sample):
    names = ["x", "y", *(f"z{i}" for i in range(len(sample) - 2))]
    return judged_pair(pd.DataFrame(sample.T, columns=names), alpha=LEVEL).verdict == "rejected"


def rates(name, is_null, rows, seeds, python=None):
    """Of rejection: by hypotest and, given `python`, by partial correlation and GCM."""
    rng = generator("mixed claims", name, is_null, rows)
    samples = np.array([draw(name, is_null, rows, rng) for _ in range(seeds)])
    ours = np.mean([is_rejected(sample) for sample in samples])
    if python is None:
        return [ours]
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "samples.npy"), samples)
        theirs = json.loads(subprocess.check_output([python, "-I", PEER, path]))
    return [ours, *(np.array(theirs) <= LEVEL).mean(axis=0)]


def main():
    options = parser(__doc__, seeds=400)
    options.add_argument("--python", required=True, help="an interpreter that has pgmpy")
    arguments = options.parse_args()
    for is_null, names in ((True, NULLS), (False, EFFECTS)):
        seeds = arguments.seeds // 4 if is_null else arguments.seeds
        cells = [(name, is_null, n, seeds, arguments.python) for name in names for n in ROWS]
        found = {cell[:3:2]: shares for cell, shares in in_parallel(rates, cells).items()}
        print_table(
            ["Both variables follow" if is_null else "Dependence", *(f"{n:,} rows" for n in ROWS)],
            [
                [name, *(" / ".join(f"{100 * s:.0f}" for s in found[name, n]) for n in ROWS)]
                for name in names
            ],
        )
    ours, *peers = found.pop(("linear", 3000))
    return int(ours < max(peers) - 0.08 or any(found[n, 3000][0] < 0.85 for n in list(EFFECTS)[1:]))


if __name__ == "__main__":
    sys.exit(main())
