"""The likelihood test and fitted models: power, false rejections, plausibility and time."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd
import yaml

from hypotest.methods.registry import METHODS
from tests.benchmarks.common import (
    FIGURE_8,
    HYPOTEST,
    generator,
    in_parallel,
    parser,
    print_table,
    side_by_side,
)
from tests.support import hidden, worlds
from tests.support.specs import SPECS, inline, table

FALSE = {
    name: (lambda _, r=recipe: r.make(r.false), recipe.rows)
    for name, recipe in hidden.RECIPES.items()
} | {"Bell among 12 variables": (lambda rng: hidden.bell_among_twelve(2.83, rng), 2400)}
TRUE = {
    name.replace("19%", "19.91%"): lambda _, r=recipe: r.make(r.true)
    for name, recipe in hidden.RECIPES.items()
    if "17%" not in name
} | {
    "random, binary": lambda rng: hidden.random_confounded(rng, rng.integers(3, 6)),
    "random, up to 4 levels": lambda rng: hidden.random_confounded(rng, 4, 4),
    "random, deterministic": lambda rng: hidden.random_confounded(rng, 5, 3, sharpness=0),
    "random, binned": lambda rng: worlds.with_bins(hidden.random_confounded(rng, 5, 4), rng),
}
ROWS = (30, 1000, 10**5, 10**8, 10**12)
FIT_ROWS = (5000, 10**6, 10**9)


def _testable(rng):
    """Every value occurs, as a graph whose variables never vary is undecided anyway."""
    while True:
        world = hidden.random_confounded(rng, rng.integers(3, 6))
        margins = [world.joint.take(0, axis).sum() for axis in range(world.joint.ndim)]
        if min(margins) > 0.01 and max(margins) < 0.99 and worlds.is_testable(world):
            return world


def measure(kind, name, rows, seeds):
    """The runs by verdict, by the tests that rejected, and by cause."""
    make = {
        "false": lambda rng: FALSE[name][0](rng),
        "true": lambda rng: TRUE[name](rng),
        "fit": _testable,
    }[kind]
    rng, found = generator("likelihood", kind, name, rows), Counter()
    for _ in range(seeds):
        world = make(rng)
        (result,) = worlds.run(world.problem(resamples=30), world.sample(rows, rng)).hypotheses
        found.update([result.verdict, *result.rejected_by, result.lead and result.lead.cause])
    return found


def rates(seeds):
    power = [("false", name, rows, seeds // 2) for name, (_, rows) in FALSE.items()]
    near = ("false", "triangle, 19% flips", 40_000, seeds // 2)
    level = [("true", name, rows, seeds) for name in TRUE for rows in ROWS]
    fits = [("fit", "random", rows, seeds) for rows in FIT_ROWS]
    found = in_parallel(measure, [near, *power, *level, *fits])

    def share(cell, key):
        return found[cell][key] / cell[-1]

    def shown(cell, *keys):
        return [f"{share(cell, key):.1%}" for key in keys]

    print_table(
        ["False graph", "Rows", "Rejected", "By `likelihood`", "Plausible"],
        [
            [c[1], f"{c[2]:,}", *shown(c, "rejected", "likelihood", "plausible")]
            for c in (*power, near)
        ],
    )
    print_table(
        ["True graph", *(f"{rows:,}" for rows in ROWS)],
        [[n, *(shown(("true", n, r, seeds), "rejected")[0] for r in ROWS)] for n in TRUE],
    )
    print("Rejected by `likelihood`:", sum(found[cell]["likelihood"] for cell in level), "\n")
    print_table(
        ["Rows", "Plausible", "No model found", "Rejected"],
        [[f"{cell[2]:,}", *shown(cell, "plausible", "no-fit", "rejected")] for cell in fits],
    )
    return (
        all(share(cell, "rejected") >= 0.9 for cell in power)
        and share(near, "plausible") <= 0.1
        and all(found[cell]["rejected"] <= worlds.most_false_rejections(seeds) for cell in level)
        and share(fits[0], "plausible") >= 0.9
    )


def times(folder, repeats):
    def check(name, spec):
        path = folder / f"{name}.yaml"
        path.write_text(yaml.safe_dump(spec))
        return [*HYPOTEST, "check", path]

    others = {"tests": [test for test in METHODS if test != "likelihood"]}
    dag, columns = hidden.wide_confounded(generator("likelihood", "wide"), 50, 10_000)
    pd.DataFrame(columns).to_csv(folder / "wide.csv", index=False)
    wide = {
        "observed": list(columns),
        "data": {"file": "wide.csv"},
        "hypotheses": {"h": {"dag": dag}},
    }
    commands = {
        "Figure 8": FIGURE_8,
        "Figure 8 without it": check(
            "a", yaml.safe_load((SPECS / "fig8.yaml").read_text()) | others
        ),
        "50 variables": check("b", wide),
        "50 variables without it": check("c", wide | others),
    }
    lines = [
        ("Figure 8", "Figure 8 without it", 1.15),
        ("50 variables", "50 variables without it", 1.5),
    ]
    for name, recipe in hidden.RECIPES.items():
        world = recipe.make(recipe.false)
        commands[name] = check(
            len(commands), inline(world.names, table(world, recipe.rows), h=world.dag)
        )
        lines.append((name, "Figure 8", {1: 2, 2: 10}[recipe.solver]))
    seconds, _ = side_by_side(commands, repeats)
    print_table(
        ["Run", "Time", "Against", "Ratio", "Target"],
        [[a, f"{seconds[a]:.2f} s", b, f"{seconds[a] / seconds[b]:.2f}", t] for a, b, t in lines],
    )
    return all(seconds[a] <= target * seconds[b] for a, b, target in lines)


def main():
    options = parser(__doc__, seeds=100)
    options.add_argument("--only", choices=["rates", "times"])
    options.add_argument("--repeats", type=int, default=5)
    arguments = options.parse_args()
    passed = arguments.only == "times" or rates(arguments.seeds)
    with tempfile.TemporaryDirectory() as folder:
        passed &= arguments.only == "rates" or times(Path(folder), arguments.repeats)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
