"""Power on an omitted lagged edge, beside tigramite; and how often `repair` names that edge."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import hypotest
from hypotest.core.lags import split_lag
from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import dependent, series

# The kind of effect, its slope, the autocorrelation and the steps.
CELLS = [
    *(("linear", b, memory, 1000) for memory in (0.5, 0.99) for b in (0.08, 0.11, 0.14)),
    ("linear", 0.35, 0.5, 100),
    ("squared", 0.15, 0.5, 1000),
]


def power(cell, seeds, python):
    rng, jobs, ours = generator("lagged power", cell), [], 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(seeds):
            study = series.omitted_edge(rng, *cell)
            found = dependent.check(study.dag, study.frame, study.lines)["h"]
            ours += found.verdict == "rejected"
            path = f"{folder}/{seed}.csv"
            study.frame.sort_values("day")[[*"xyz"]].to_csv(path, header=False, index=False)
            claims = (map(split_lag, each.claim.names) for each in found.claims if each.effect)
            jobs.append([path, [[("xyz".index(n), lag) for n, lag in c] for c in claims]])
        (listed := Path(folder, "jobs.json")).write_text(json.dumps(jobs))
        side = [python, Path(__file__).with_name("tigramite_side.py"), listed]
        theirs = sum(json.loads(subprocess.run(side, capture_output=True, check=True).stdout))
    return ours / seeds, theirs / seeds


def repairs(count, seeds):
    """Of the runs that are rejected, those whose one edit is the deleted edge."""
    rng, rejected, named = generator("lagged repairs", count), 0, 0
    for _ in range(seeds):
        study, deleted = series.deleted_edge(rng, count)
        spec = {"hypotheses": {"h": {"dag": study.dag}}, "data": study.lines}
        found = hypotest.repair(spec, study.frame)["h"]
        if found.verdict == "rejected":
            rejected += 1
            named += [str(each.edit) for each in found.repair.edits] == [f"add {deleted}"]
    return named, rejected


def main():
    made = parser(__doc__, seeds=200)
    made.add_argument("--python", required=True, help="an interpreter that has tigramite")
    seeds, python = vars(made.parse_args()).values()
    found = in_parallel(power, [(cell, seeds, python) for cell in CELLS])
    print_table(
        ["Effect", "Slope", "Autocorrelation", "Steps", "hypotest", "ParCorr"],
        [[*cell, *(f"{share:.1%}" for share in each)] for (cell, *_), each in found.items()],
    )
    mended = in_parallel(repairs, [(count, seeds) for count in (3, 5)])
    print_table(
        ["Series", "The one edit is the deleted edge"],
        [[count, "{} of {} rejected runs".format(*each)] for (count, _), each in mended.items()],
    )
    misses = [
        ours < (0.9 if kind == "squared" else theirs - 0.12)
        for ((kind, _, _, steps), *_), (ours, theirs) in found.items()
        if steps == 1000
    ]
    return int(any(misses) or any(named < 0.85 * of for named, of in mended.values()))


if __name__ == "__main__":
    sys.exit(main())
