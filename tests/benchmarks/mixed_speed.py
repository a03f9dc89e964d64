"""Whole processes on measurements, timed beside Figure 8 and pgmpy's Pillai test."""

import json
import re
import sys
import tempfile
from pathlib import Path

import polars as pl
import yaml

from tests.benchmarks.common import (
    FIGURE_8,
    HYPOTEST,
    generator,
    in_parallel,
    measure,
    parser,
    print_table,
    side_by_side,
)
from tests.benchmarks.versus_pgmpy import PEER
from tests.support import mixed
from tests.support.specs import SPECS

LONG = ("linear", "small neural networks", "oblique waves")


def command(path, spec):
    path.write_text(yaml.safe_dump(spec))
    return [*HYPOTEST, "check", path]


def long_table(folder, name):
    rng = generator("mixed speed", name)
    study = mixed.random_study(mixed.MECHANISMS[name], 10**6, rng, kinds=["exact"])
    columns = {column: values.to_numpy() for column, values in study.frame.items()}
    pl.DataFrame(columns).write_csv(folder / f"{name}.csv", float_precision=6)
    return command(folder / f"{name}.yaml", study.spec(data={"file": f"{name}.csv"}))


def nhefs(folder):
    """The textbook graph alone, on the example's data."""
    spec = yaml.safe_load((SPECS / "nhefs.yaml").read_text())
    spec["data"]["file"] = str(SPECS / spec["data"]["file"])
    textbook = {"textbook": spec["hypotheses"]["textbook"]}
    return command(folder / "nhefs.yaml", {"data": spec["data"], "hypotheses": textbook})


def sachs(folder, table, graph, python):
    """Our command, and pgmpy's."""
    spec = {"data": {"file": str(table)}, "hypotheses": {"h": {"dag_file": str(graph)}}}
    pl.read_csv(table, separator="\t", infer_schema=False).write_csv(folder / "sachs.csv")
    job = [str(folder / "sachs.csv"), re.findall(r"(\w+) -> (\w+)", graph.read_text()), "pillai"]
    (folder / "jobs.json").write_text(json.dumps([job]))
    return command(folder / "sachs.yaml", spec), [python, "-I", PEER, folder / "jobs.json"]


def main():
    options = parser(__doc__)
    options.add_argument("--python", required=True, help="an interpreter that has pgmpy")
    options.add_argument("--sachs", required=True, nargs=2, type=Path, metavar=("TSV", "DAGITTY"))
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, theirs = sachs(folder, *map(Path.resolve, arguments.sachs), arguments.python)
        commands = {"fig8": FIGURE_8, "NHEFS": nhefs(folder), "Sachs": ours}
        repairs = {
            f"{n} repair": [*HYPOTEST, "repair", commands[n][-1]] for n in ("NHEFS", "Sachs")
        }
        commands |= repairs
        # In other processes, as a child's peak memory is at least its parent's.
        tables = in_parallel(long_table, [(folder, name) for name in LONG])
        time, memory = side_by_side(commands | dict(zip(LONG, tables.values(), strict=True)), 3)
        time["Pillai"] = measure(theirs).seconds
    cases = [("NHEFS", "NHEFS", "fig8", 2.5), ("Sachs", "Sachs", "Pillai", 0.1)]
    cases += [(f"20 measurements, a million rows: {name}", name, "fig8", 30) for name in LONG]
    cases += [(name, name, "fig8", 30) for name in repairs]
    titles = {"fig8": "Figure 8", "Pillai": "pgmpy's Pillai test"}
    print_table(
        ["Run", "Time", "Peak memory", "Against", "Ratio", "Target"],
        [
            [
                name,
                f"{time[k]:.1f} s",
                f"{memory[k]:.0f} MB",
                titles[other],
                f"{time[k] / time[other]:.3g}",
                most,
            ]
            for name, k, other, most in cases
        ],
    )
    return int(max(memory.values()) > 1000 or any(time[k] / time[o] > m for _, k, o, m in cases))


if __name__ == "__main__":
    sys.exit(main())
