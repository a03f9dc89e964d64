"""Whole processes timed side by side, each as a ratio to its yardstick."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from timeit import timeit

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import yaml

import hypotest
from tests.benchmarks.common import FIGURE_8, HYPOTEST, generator, parser, print_table, side_by_side

IMPORTS = "import numpy, scipy.optimize, networkx, pydantic, rich.console, yaml"
GROUP_BY = (
    "import duckdb, sys; duckdb.sql("
    "f\"SELECT {sys.argv[2]}, count(*) FROM read_csv('{sys.argv[1]}') GROUP BY ALL\").fetchall()"
)
COLUMNS = [f"x{i}" for i in range(10)]


def write_spec(path, observed, dag, **more):
    spec = {"observed": observed, "hypotheses": {"graph": {"dag": dag}}, **more}
    path.write_text(yaml.safe_dump(spec))
    return path


def large_graph(folder, edges, layered):
    """2,000 nodes, 200 of them observed. Layered, all edges run from hidden to observed."""
    rng = generator("large graph", edges, layered)
    observed = np.arange(1800, 2000) if layered else np.sort(rng.choice(2000, 200, replace=False))
    ends = np.sort(rng.integers(2000, size=(edges, 2)))
    if layered:
        ends = np.column_stack([rng.integers(1800, size=edges), rng.choice(observed, edges)])
    lines = [f"n{i}" + " [latent]" * (i not in observed) for i in range(2000)]
    lines += [f"n{tail} -> n{head}" for tail, head in ends if tail != head]
    path = folder / f"large-{edges}-{layered}.yaml"
    return [*HYPOTEST, "bounds", write_spec(path, [f"n{i}" for i in observed], "\n".join(lines))]


def network_37(folder):
    """The size of the ALARM network: 37 nodes of 2 to 4 levels, and 46 edges."""
    rng = generator("37 nodes")
    pairs = [(i, j) for j in range(37) for i in range(j)]
    edges = [pairs[i] for i in rng.choice(len(pairs), 46, replace=False)]
    sizes, data = rng.integers(2, 5, 37), np.zeros((10_000, 37), int)
    for node in range(37):
        parents = [tail for tail, head in edges if head == node]
        table = rng.dirichlet([0.5] * sizes[node], sizes[parents]).cumsum(axis=-1)
        below = table[tuple(data[:, parents].T)] < rng.random((len(data), 1))
        data[:, node] = np.minimum(below.sum(axis=1), sizes[node] - 1)
    names = [f"v{i}" for i in range(37)]
    np.savetxt(folder / "37.csv", data, "%d", ",", header=",".join(names), comments="")
    dag = "\n".join(names + [f"v{tail} -> v{head}" for tail, head in edges])
    return [*HYPOTEST, "check", write_spec(folder / "37.yaml", names, dag, data={"file": "37.csv"})]


def long_table(folder, rows, observed):
    """Ten columns of three levels, with every cell in quotes."""
    path, names = folder / f"{rows}.csv", COLUMNS[:observed]
    columns = ", ".join(f"'v' || hash(10 * i + {j}) % 3 AS {c}" for j, c in enumerate(COLUMNS))
    if not path.exists():
        duckdb.sql(f"COPY (SELECT {columns} FROM range({rows}) t(i)) TO '{path}' (FORCE_QUOTE *)")
    dag = " -> ".join(names[:3]) + "\n" + " -> ".join(names[3:])
    spec = write_spec(folder / f"{rows}-{observed}.yaml", names, dag, data={"file": path.name})
    return [*HYPOTEST, "check", spec], [sys.executable, "-c", GROUP_BY, path, ", ".join(names)]


def frame_seconds(make, repeats):
    """`hypotest.check` on a million rows of five variables: alone, and beside 50 other columns."""
    rng, names = generator("frame"), COLUMNS[:5]
    narrow = {name: rng.integers(3, size=10**6) for name in names}
    words = np.array(["red", "green", "blue"])[narrow["x0"]].tolist()
    unused = {f"u{i}": words if i % 5 == 0 else rng.random(10**6) for i in range(50)}
    spec = {"observed": names, "hypotheses": {"graph": {"dag": " -> ".join(names)}}}
    frames, seconds = (make(narrow), make(narrow | unused)), []
    for _ in range(repeats + 1):
        seconds.append([timeit(partial(hypotest.check, spec, f), number=1) for f in frames])
    return np.median(seconds[1:], axis=0)


def commands(folder):
    with_ancestors = folder / "fig8.yaml"
    with_ancestors.write_text(FIGURE_8[-1].read_text() + "ancestors: true\n")
    made = {
        "imports": [sys.executable, "-c", IMPORTS],
        "fig8": FIGURE_8,
        "help": [*HYPOTEST, "--help"],
        "ancestors": [*HYPOTEST, "check", with_ancestors],
        "37": network_37(folder),
        "layered": large_graph(folder, 6000, layered=True),
    }
    made |= {edges: large_graph(folder, edges, layered=False) for edges in (4000, 10_000, 30_000)}
    for observed in (5, 10):
        made[observed, "10M"], made[observed, "bare"] = long_table(folder, 10**7, observed)
    made["1M"], _ = long_table(folder, 10**6, 5)
    return made


def main():
    options = parser(__doc__)
    options.add_argument("--repeats", type=int, default=5)
    repeats = options.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        time, memory = side_by_side(commands(Path(folder)), repeats)
    imports, fig8 = ("the imports", time["imports"]), ("Figure 8", time["fig8"])
    cases = [
        ("`check specs/fig8.yaml`", "fig8", imports, 1.3),
        ("`--help`", "help", imports, 0.25),
        ("Figure 8 with `ancestors: true`", "ancestors", fig8, 1.25),
        ("`check`, 37 nodes, 10,000 rows", "37", fig8, 10),
        *((f"`bounds`, 2,000 nodes, {e:,} edges", e, fig8, 10) for e in (4000, 10_000, 30_000)),
        ("`bounds`, 1,800 hidden roots, 6,000 edges", "layered", fig8, 10),
    ]
    for observed in (5, 10):
        name = f"`check`, 10 million rows, {observed} of 10 columns"
        bare = ("1.5 × `GROUP BY` + Figure 8", 1.5 * time[observed, "bare"] + time["fig8"])
        cases += [(name, (observed, "10M"), bare, 1)]
    cases += [
        (
            "`check`, 10 million rows, 5 of 10 columns",
            (5, "10M"),
            ("1 million rows", time["1M"]),
            10,
        )
    ]
    for library in (pd, pl):
        alone, time[library] = frame_seconds(library.DataFrame, repeats)
        cases += [(f"{library.__name__} frame, 50 unused columns", library, ("none", alone), 1.3)]
    print_table(
        ["Run", "Time", "Against", "Ratio", "Target"],
        [
            [name, f"{time[k]:.2f} s", other, f"{time[k] / base:.2f}", most]
            for name, k, (other, base), most in cases
        ],
    )
    peak = max(memory[observed, "10M"] for observed in (5, 10))
    print(f"Peak memory on 10 million rows: {peak:.0f} MB")
    is_slow = any(time[key] / base > most for _, key, (_, base), most in cases)
    return int(is_slow or peak > 500)


if __name__ == "__main__":
    sys.exit(main())
