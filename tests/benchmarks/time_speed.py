"""What lags cost, and what the search for dependent rows does, as whole processes."""

import sys
import tempfile
from pathlib import Path

import pandas as pd
import yaml

from tests.benchmarks.common import FIGURE_8, HYPOTEST, generator, print_table, side_by_side
from tests.support import series

UNUSED = 200


def _command(path, dag, data):
    spec = {"data": {"missing_codes": [], **data}, "hypotheses": {"h": {"dag": dag}}}
    path.write_text(yaml.safe_dump(spec))
    return [*HYPOTEST, "check", path]


def _wide(rng, rows):
    """Of the unused columns, half are measurements, and the rest codes, counts and a few words."""
    z, x, y = rng.normal(size=(3, rows))
    columns = {"x": x + z, "y": y + z, "z": z}
    kinds = [
        *[lambda: rng.normal(size=rows).round(3)] * 4,
        lambda: rng.integers(2, size=rows),
        lambda: rng.integers(1, 6, size=rows),
        lambda: rng.poisson(30, rows),
        lambda: rng.choice([f"area {i}" for i in range(20)], rows),
    ]
    return pd.DataFrame(columns | {f"c{i}": kinds[i % len(kinds)]() for i in range(UNUSED)})


def main():
    rng = generator("time speed")
    with tempfile.TemporaryDirectory() as name:
        folder, study = Path(name), series.SERIES["ten series, two lags"](rng, 10_000)
        study.frame.to_csv(folder / "ten.csv", index=False)
        lagged = _command(folder / "ten.yaml", study.dag, {"file": "ten.csv", **study.lines})
        seconds, _ = side_by_side({"ours": lagged, "base": FIGURE_8}, 5)
        rows = [("Ten series, two lags, 10,000 steps", "Figure 8", *seconds.values(), 10)]
        for count in (5000, 100_000):
            _wide(rng, count).to_csv(folder / "wide.csv", index=False)
            for graph, dag, most in (("true", "x <- z -> y", 1.1), ("false", "x <- z; y", 1.5)):
                off = {"file": "wide.csv", "time": "none", "cluster": "none", "weight": "none"}
                commands = {
                    "ours": _command(folder / "on.yaml", dag, {"file": "wide.csv"}),
                    "base": _command(folder / "off.yaml", dag, off),
                }
                work = f"A {graph} graph, {count:,} rows, {UNUSED} unused columns"
                rows.append((work, "the check off", *side_by_side(commands, 5)[0].values(), most))
    print_table(
        ["Work", "Against", "Seconds", "Ratio", "Target"],
        [
            [w, against, f"{a:.2f} / {b:.2f}", f"{a / b:.2f}", most]
            for w, against, a, b, most in rows
        ],
    )
    return int(any(ours > most * base for _, _, ours, base, most in rows))


if __name__ == "__main__":
    sys.exit(main())
