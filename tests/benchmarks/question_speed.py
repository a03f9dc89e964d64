"""What a question adds to a run, as whole processes."""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import networkx as nx
import yaml

from tests.benchmarks.common import HYPOTEST, generator, print_table, side_by_side
from tests.support.questions import Drawn, Linear
from tests.support.specs import SPECS

MOST = 1.25


def _hundred(rng):
    """Sparse, with the exposure early and the outcome late."""
    names = [f"v{i:02}" for i in range(100)]
    names[20], names[80] = "x", "y"
    graph = nx.DiGraph(pairwise(names[20:81:20]))
    for i, name in enumerate(names[1:], 1):
        graph.add_edges_from((names[j], name) for j in rng.choice(i, min(i, 2), replace=False))
    return Drawn(graph)


def main():
    rng, rows = generator("question speed"), []
    drawn = _hundred(rng)
    frame = Linear(drawn, rng, least=0.3).rows(rng, 5000)
    nhefs = {
        "data": {"file": str(SPECS / "data" / "nhefs.dta")},
        "hypotheses": {"h": {"dag_file": str(SPECS / "nhefs.dagitty")}},
        "tiers": [
            ["sex", "race", "age", "education", "exercise", "active"],
            ["smokeyrs", "smokeintensity", "wt71"],
            "qsmk",
        ],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frame.to_csv(folder / "values.csv", index=False)
        (frame > 0).to_csv(folder / "signs.csv", index=False)
        specs = {
            "NHEFS": nhefs,
            "100 measurements, 5,000 rows": drawn.spec(data={"file": "values.csv"}),
            "The same in halves, where many claims fail": drawn.spec(data={"file": "signs.csv"}),
        }
        for title, spec in specs.items():
            commands = {}
            for key, each in {"with": spec, "without": spec | {"question": "none"}}.items():
                (folder / f"{key}.yaml").write_text(yaml.safe_dump(each))
                commands[key] = [*HYPOTEST, "check", folder / f"{key}.yaml"]
            rows.append((title, *side_by_side(commands, 7 if spec is nhefs else 1)[0].values()))
    print_table(
        ["Run", "With a question", "Without", "Ratio"],
        [[title, f"{a:.2f} s", f"{b:.2f} s", f"{a / b:.2f}"] for title, a, b in rows],
    )
    return int(any(a > MOST * b for _, a, b in rows))


if __name__ == "__main__":
    sys.exit(main())
