"""Whole processes on Likert items, beside lavaan's fit and its modification indices.

python -m tests.benchmarks.factor_speed --rscript PATH
"""

import tempfile
from pathlib import Path

import yaml

from tests.benchmarks.common import HYPOTEST, generator, parser, print_table, side_by_side
from tests.support.factors import Factors

LAVAAN = """
suppressMessages(library(lavaan))
arguments <- commandArgs(TRUE)
fit <- cfa(arguments[2], read.csv(arguments[1]), ordered = TRUE)
print(head(modindices(fit, sort. = TRUE)))
"""


def row(folder, rscript, items, rows, cross_loading):
    world = Factors(5, items // 5, shape="mild", cross_loading=cross_loading)
    world.draw(generator("factor speed", items), rows).to_csv(folder / "t.csv", index=False)
    spec = {"data": {"file": "t.csv"}, "hypotheses": {"h": {"dag": world.model}}}
    (folder / "s.yaml").write_text(yaml.safe_dump(spec))
    (folder / "fit.R").write_text(LAVAAN)
    commands = {
        "ours": [*HYPOTEST, "check", folder / "s.yaml"],
        "lavaan": [rscript, folder / "fit.R", folder / "t.csv", world.model],
    }
    ours, theirs = side_by_side(commands, 3)[0].values()
    kind = "a cross-loading" if cross_loading else "true"
    return items, f"{rows:,}", kind, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}"


def main():
    reader = parser(__doc__)
    reader.add_argument("--rscript", required=True, help="of an R that has lavaan")
    rscript, sizes = reader.parse_args().rscript, [(25, 3000), (50, 10_000)]
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Items", "Rows", "Model", "hypotest, s", "lavaan, s", "Ratio"],
            (row(Path(folder), rscript, *size, fault) for size in sizes for fault in (0, 0.3)),
        )


if __name__ == "__main__":
    main()
