"""What BGe costs against the Figure 8 run, and what tiers cost.

python -m tests.benchmarks.ancestors_scoring
"""

import statistics
import tempfile
import time
from pathlib import Path

import yaml
from threadpoolctl import threadpool_limits

from hypotest.ancestors.scores.bge import bge_scores
from hypotest.ancestors.scores.families import Families
from hypotest.ancestors.scores.terms import terms_of
from hypotest.core.progress import no_progress
from hypotest.data.load import load
from hypotest.spec.load import load_file
from tests.benchmarks.common import FIGURE_8, HYPOTEST, generator, print_table, side_by_side
from tests.support.mixed_networks import network
from tests.support.networks import write_table

REPEATS = 5


def write_spec(folder, name, **more):
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump({"data": {"file": "t.csv"}, "ancestors": True, **more}))
    return path


def written(folder, width, rows):
    world = network(generator("scoring", width, rows), width, rows, "curved", {"real": 1})
    write_table(folder / "t.csv", world.frame, as_words=False)
    return world


def scoring_seconds(folder, rows):
    """From the rows as read to every family's score."""
    problem = load_file(write_spec(folder, "all", observed=list(written(folder, 20, rows).frame)))
    data, _ = load(problem.source, problem.variables, problem.settings, no_progress)
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        with threadpool_limits(1):
            terms = terms_of(data, no_progress)
            bge_scores(terms, 10, Families(20, 4), no_progress)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def with_and_without_tiers(folder, width, prior):
    world = written(folder, width, 1000)
    common = {"observed": list(world.frame), "ancestors": {"prior": prior}}
    tiers = {"none": [], "true": world.tiers, "reversed": world.tiers[::-1]}
    specs = {name: write_spec(folder, name, **common, tiers=each) for name, each in tiers.items()}
    seconds, _ = side_by_side({n: [*HYPOTEST, "check", spec] for n, spec in specs.items()}, REPEATS)
    ratios = (f"{seconds[name] / seconds['none']:.2f}" for name in ("true", "reversed"))
    return width, prior, f"{seconds['none']:.2f}", *ratios


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, figure_8 = Path(name), side_by_side({"": FIGURE_8}, REPEATS)[0][""]
        seconds = {rows: scoring_seconds(folder, rows) for rows in (1000, 10**6)}
        print_table(
            ["Rows", "Scoring, s", "Times Figure 8"],
            ((f"{rows:,}", f"{s:.2f}", f"{s / figure_8:.2f}") for rows, s in seconds.items()),
        )
        print_table(
            ["Variables", "Prior", "No tiers, s", "True tiers, ratio", "Reversed tiers, ratio"],
            (
                with_and_without_tiers(folder, width, prior)
                for width in (8, 11, 14, 17)
                for prior in ("order-modular", "uniform")
            ),
        )


if __name__ == "__main__":
    main()
