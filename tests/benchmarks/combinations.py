"""Random combinations of the features, through the command line and the API, at two sizes.

python -m tests.benchmarks.combinations
"""

import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import yaml
from threadpoolctl import threadpool_limits

from tests.benchmarks.common import HYPOTEST, generator, measure, parser, print_header, print_row
from tests.support.networks import dag_of
from tests.support.real_studies import KINDS, Study

FEATURES = ("gaps", "design", "time", "factors", "question", "posterior", "repair")
WIDTH, USUAL_ROWS, REPEATS = 10, 3000, 5


def drawn(number):
    rng = generator("combination", number)
    return rng.choice(KINDS).item(), [name for name in FEATURES if rng.random() < 0.4]


def written(folder, number, rows):
    """Under `repair`, the graph lacks two edges."""
    (kind, features), rng = drawn(number), generator("combination's data", number)
    table, data, edges = Study(kind, WIDTH, rows, "gaps" in features, "design" in features).drawn(
        rng
    )
    dag = dag_of(WIDTH, edges[1:-1] if "repair" in features else edges)
    if "factors" in features:
        items = 0.8 * rng.normal(size=rows) + 0.6 * rng.normal(size=(5, rows))
        items = items if kind == "continuous" else np.digitize(items, [-1, -0.3, 0.3, 1])
        table = table.with_columns(**{f"x{i}": item for i, item in enumerate(items)})
        dag += "\nF [latent, linear]; F -> {x0 x1 x2 x3 x4}"
    if "time" in features:
        table, data["time"] = table.with_columns(day=pl.int_range(rows)), "day"
    spec = {"data": {"file": "t.csv", **data}, "hypotheses": {"h": {"dag": dag}}}
    spec["ancestors"] = "posterior" in features
    if "question" in features:
        spec["question"] = dict(zip(("exposure", "outcome"), edges[len(edges) // 2], strict=True))
    table.write_csv(folder / "t.csv", float_precision=6)
    (folder / "s.yaml").write_text(yaml.safe_dump(spec))
    return "repair" if "repair" in features else "check", folder / "s.yaml"


def through_the_api(command, spec, repeats):
    """In a process of its own: a call's time, the longest silence, and the peak's growth."""
    from hypotest import api
    from hypotest.spec.load import load_file

    times, peaks = [time.perf_counter()], []

    def progress(label, done):
        times.append(time.perf_counter())

    with threadpool_limits(1):
        if command == "repair":
            api.repair_problem(load_file(Path(spec)), None, None, None, progress)
        else:
            api.run_problem(load_file(Path(spec)), progress=progress)
    times.append(time.perf_counter())
    for _ in range(int(repeats)):
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        start = time.perf_counter()
        getattr(api, command)(spec)
        seconds = time.perf_counter() - start
    growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / peaks[0]
    print(json.dumps([seconds, np.diff(times).max(), growth]))


def main():
    options = parser(__doc__, seeds=30)
    options.add_argument("--api", nargs=3, help="used by this script itself")
    arguments = options.parse_args()
    if arguments.api:
        return through_the_api(*arguments.api)
    titles = "Command, s", "At ten times the rows", "API, s", "At ten times"
    print_header("Variables", "With", *titles, "Longest silence, s", "Memory after six calls")
    for number in range(arguments.seeds):
        found = []
        for rows in USUAL_ROWS, 10 * USUAL_ROWS:
            with tempfile.TemporaryDirectory() as folder:
                command, spec = written(Path(folder), number, rows)
                repeats = str(REPEATS if rows == USUAL_ROWS else 1)
                api = [sys.executable, "-m", __spec__.name, "--api", command, spec, repeats]
                found.append(
                    [measure([*HYPOTEST, command, spec]).seconds, *json.loads(measure(api).output)]
                )
        (usual, large), (kind, features) = found, drawn(number)
        print_row(
            *(kind, ", ".join(features), f"{usual[0]:.1f}", f"{large[0] / usual[0]:.1f}"),
            *(
                f"{usual[1]:.1f}",
                f"{large[1] / usual[1]:.1f}",
                f"{large[2]:.1f}",
                f"{usual[3]:.2f}",
            ),
        )
    return None


if __name__ == "__main__":
    main()
