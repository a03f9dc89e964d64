"""Each command, report format and the API, at a usual size and at ten times that in one respect."""

import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from tests.benchmarks.common import HYPOTEST, generator, measure, parser, print_header, print_row
from tests.support import networks

API = "import hypotest, sys\nfor spec in sys.argv[1:]: hypotest.check(spec).to_dict()"
FRAME = (
    "import hypotest, pandas, sys\nframe = pandas.read_csv(sys.argv[1])\n"
    "for spec in sys.argv[2:]: hypotest.check(spec, frame)"
)


class Size(NamedTuple):
    rows: int = 20_000
    variables: int = 12
    levels: int = 3
    hypotheses: int = 3
    specs: int = 1


def job(dimension):
    """How many times the work grows: with the pairs of variables, or a pair's cells."""
    return 100 if dimension in ("variables", "levels") else 10


@cache
def written(folder, size):
    """The table and the specs. The first graph lacks two edges, and the others one each."""
    rng, folder = generator("scaling", size.variables), folder / "-".join(map(str, size))
    folder.mkdir()
    edges = networks.sparse_edges(rng, size.variables)
    columns = networks.sampled(rng, size.variables, size.levels, size.rows, edges)
    networks.write_table(folder / "t.csv", columns, as_words=True)
    variants = networks.one_edge_variants(rng, size.variables, edges, size.hypotheses - 1)
    graphs = [networks.dag_of(size.variables, own) for own in (edges[1:-1], *variants)]
    spec = {
        "data": {"file": "t.csv"},
        "hypotheses": {f"h{i}": {"dag": g} for i, g in enumerate(graphs)},
    }
    paths = [folder / f"{i}.yaml" for i in range(size.specs)]
    for path in paths:
        path.write_text(yaml.safe_dump({"observed": list(columns), **spec}))
    return folder / "t.csv", paths


def commands(table, specs):
    """Those that take one spec or file are left out where there are several."""
    made = {
        "`check`": [*HYPOTEST, "check", *specs],
        "`check --verbose`": [*HYPOTEST, "check", *specs, "--verbose"],
    }
    for name in ("json", "html", "markdown", "csv", "junit", "github"):
        made[f"`check`, {name}"] = [*HYPOTEST, "check", *specs, "--format", name]
    made["API, a file"] = [sys.executable, "-c", API, *specs]
    made["API, a frame"] = [sys.executable, "-c", FRAME, table, *specs]
    made["`validate`"] = [*HYPOTEST, "validate", *specs]
    if len(specs) == 1:
        made |= {f"`{name}`": [*HYPOTEST, name, *specs] for name in ("claims", "bounds")}
        made["`repair`, one graph"] = [*HYPOTEST, "repair", *specs, "--hypothesis", "h0"]
        made["`init`"] = [*HYPOTEST, "init", table]
    return made


def main():
    options = parser(__doc__)
    options.add_argument("--only", default="", help="a part of the names of the rows to run")
    only, usual, passed = options.parse_args().only, Size(), True
    sizes = {name: usual._replace(**{name: 10 * value}) for name, value in usual._asdict().items()}
    print_header("Run", "Usual", *(f"10 × {name}" for name in sizes))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for run, command in commands(*written(folder, usual)).items():
            if only not in run:
                continue
            base, cells = min(measure(command).seconds for _ in range(2)), []
            for dimension, size in sizes.items():
                larger = commands(*written(folder, size)).get(run)
                ratio = larger and measure(larger).seconds / base
                cells.append(f"{ratio:.1f} ×" if ratio else "–")
                passed &= not ratio or ratio <= job(dimension)
            print_row(run, f"{base:.2f} s", *cells)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
