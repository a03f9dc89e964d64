"""The cost of workbooks beside calamine's own read, and of `init` on wide and long tables."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

from tests.benchmarks.common import FIGURE_8, HYPOTEST, generator, parser, print_table, side_by_side

CALAMINE = (
    "import sys, python_calamine; "
    "python_calamine.load_workbook(sys.argv[1]).get_sheet_by_index(0).to_python()"
)
WIDTHS = (500, 1000, 5000)


def table(rows, columns):
    """Measurements, codes and words in turn."""
    rng = generator("reading", rows, columns)
    kinds = [
        lambda: rng.normal(size=rows).round(4),
        lambda: rng.integers(5, size=rows),
        lambda: rng.choice(["north", "south", "east"], rows),
        lambda: rng.integers(2, size=rows),
    ]
    return pd.DataFrame({f"v{i}": kinds[i % 4]() for i in range(columns)})


def workbook(path, frame, stray=None):
    book = openpyxl.Workbook(write_only=not stray)
    sheet = book.active if stray else book.create_sheet()
    for row in [frame.columns, *frame.itertuples(index=False)]:
        sheet.append(list(row))
    if stray:
        sheet[stray] = "note"
    book.save(path)
    spec = path.with_suffix(".yaml")
    spec.write_text(
        f"data: {{file: {path.name}}}\nhypotheses: {{h: {{dag: v0 <- v1 -> v2 -> v3}}}}\n"
    )
    return [*HYPOTEST, "check", spec], [sys.executable, "-c", CALAMINE, path]


def main():
    options = parser(__doc__)
    options.add_argument("--repeats", type=int, default=3)
    commands = {"Figure 8": FIGURE_8}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        books = {
            "4 of 40 columns of a workbook, 100,000 rows": workbook(
                folder / "long.xlsx", table(100_000, 40)
            ),
            "200 rows, and a stray value at Z1048576": workbook(
                folder / "far.xlsx", table(200, 4), "Z1048576"
            ),
        }
        for title, (ours, theirs) in books.items():
            commands |= {title: ours, f"{title} by calamine": theirs}
        for width in WIDTHS:
            table(2000, width).to_parquet(path := folder / f"{width}.parquet")
            commands[f"`init`, 2,000 rows of Parquet, {width:,} columns"] = [
                *HYPOTEST,
                "init",
                path,
            ]
        table(200_000, 100).select_dtypes(np.number).to_stata(path := folder / "long.dta")
        commands["`init`, 200,000 rows of Stata, 75 columns"] = [*HYPOTEST, "init", path]
        seconds, _ = side_by_side(commands, options.parse_args().repeats)
    unit = seconds["Figure 8"]
    budgets = {title: 1.5 * seconds[f"{title} by calamine"] + unit for title in books}
    budgets |= {title: 10 * unit for title in seconds if "Parquet" in title}
    titles = [title for title in seconds if "by calamine" not in title]
    print_table(
        ["Work", "Seconds", "Times Figure 8", "Budget, seconds"],
        [
            [
                t,
                f"{seconds[t]:.2f}",
                f"{seconds[t] / unit:.1f}",
                f"{budgets[t]:.2f}" if t in budgets else "",
            ]
            for t in titles
        ],
    )
    return int(any(seconds[title] > budget for title, budget in budgets.items()))


if __name__ == "__main__":
    sys.exit(main())
