"""Whole processes on wide, long and many-level tables, taking turns with a peer or a floor."""

import json
import sys
import tempfile
from itertools import islice
from pathlib import Path

import yaml

from tests.benchmarks.common import (
    FIGURE_8,
    HYPOTEST,
    generator,
    measure,
    parser,
    print_header,
    print_row,
    side_by_side,
)
from tests.benchmarks.versus_pgmpy import ASIA, PEER, write_rows
from tests.support import networks

DAGITTY = Path(__file__).with_name("dagitty_side.R")
READ = "import duckdb, sys; duckdb.sql(f\"CREATE TABLE t AS FROM read_csv('{sys.argv[1]}')\")"


def check(table, names, graphs, **more):
    spec = {"observed": names, "data": {"file": table.name}, **more}
    if graphs:
        spec["hypotheses"] = {f"h{i}": {"dag": dag} for i, dag in enumerate(graphs)}
    path = table.with_name(f"{len(list(table.parent.iterdir()))}.yaml")
    path.write_text(yaml.safe_dump(spec))
    return [*HYPOTEST, "check", path]


def pgmpy(python, table, edges):
    table.with_suffix(".json").write_text(json.dumps([[str(table), edges]]))
    return [python, "-I", PEER, table.with_suffix(".json")]


def asia(folder, rows):
    rng, table = generator("asia", rows), folder / f"asia-{rows}.csv"
    write_rows(table, ASIA.sample(rows, rng), rng)
    return table, check(table, ASIA.names, [ASIA.dag])


def network(folder, width, levels, rows):
    """Its table, names and edges, and the check of its true graph."""
    rng, table = generator("peers", width, levels, rows), folder / f"{width}-{levels}-{rows}.csv"
    edges = networks.sparse_edges(rng, width)
    columns = networks.sampled(rng, width, levels, rows, edges)
    networks.write_table(table, columns, as_words=levels > 12)
    return table, list(columns), edges, check(table, list(columns), [networks.dag_of(width, edges)])


def hypothesis_of(command):
    return json.loads(measure([*command, "--format", "json"]).output)["specs"][0]["hypotheses"][0]


def cases(folder, python, rscript):
    """Each has a name, a command, what it is against, the highest ratio, and the most MB."""
    table, ours = asia(folder, 5000)
    edges = "; ".join(f"{tail} -> {head}" for tail, head in ASIA.edges)
    yield "Asia, 5,000 rows", ours, ("dagitty", [rscript, DAGITTY, table, edges]), None, None
    table, ours = asia(folder, 10**6)
    yield "Asia, 1,000,000 rows", ours, ("pgmpy", pgmpy(python, table, ASIA.edges)), 0.5, None
    for width, rows in ((20, 10**5), (50, 10**6)):
        table, _, edges, ours = network(folder, width, 3, rows)
        name = f"{width} three-level variables, {rows:,} rows"
        yield name, ours, ("pgmpy", pgmpy(python, table, edges)), 0.5, 1000 if width == 50 else None
    table, _, edges, ours = network(folder, 200, 2, 10**6)
    tested = (c for c in hypothesis_of(ours)["claims"] if c["effect"] and c["p"] is not None)
    assert len({tuple(claim["variables"]) for claim in tested}) == 200 * 199 // 2 - len(edges)
    read = ("DuckDB's read", [sys.executable, "-c", READ, table])
    yield "200 binary variables, 1,000,000 rows", ours, read, 5, 2000
    for levels in (30, 50, 100):
        table, names, edges, ours = network(folder, 10, levels, 10**5)
        omitted = check(table, names, [networks.dag_of(10, edges[:-1])])
        limited = sum(
            claim["cause"] == "simulation-limit" for claim in hypothesis_of(ours)["claims"]
        )
        assert hypothesis_of(omitted)["verdict"] == "rejected"
        name = f"10 variables of {levels} levels, 100,000 rows"
        name += f" ({limited} cut short near its level)" if limited else ""
        yield name, ours, ("Figure 8", FIGURE_8), 10, None
        yield "The same, with an edge omitted", omitted, ("Figure 8", FIGURE_8), 10, None
    for rows in (10**4, 10**5):
        table, names, edges, one = network(folder, 20, 3, rows)
        variants = networks.one_edge_variants(generator("variants"), 20, edges, 100)
        ours = check(table, names, [networks.dag_of(20, own) for own in variants])
        yield (
            f"100 one-edge variants, 20 variables, {rows:,} rows",
            ours,
            ("one graph", one),
            12,
            None,
        )
    table, names, *_ = network(folder, 14, 10, 10**6)
    ours = check(table, names, [], ancestors=True)
    yield (
        "Posterior, 14 variables of 10 levels, 1,000,000 rows",
        ours,
        ("Figure 8", FIGURE_8),
        15,
        None,
    )


def main():
    options = parser(__doc__)
    options.add_argument("--python", required=True, help="an interpreter that has pgmpy")
    options.add_argument("--rscript", required=True, help="an Rscript that has dagitty")
    options.add_argument("--first", type=int, help="stop after this many rows")
    options.add_argument("--repeats", type=int, default=3)
    arguments, passed = options.parse_args(), True
    print_header("Run", "Time", "Peak memory", "Against", "Ratio", "Target")
    with tempfile.TemporaryDirectory() as folder:
        every = cases(Path(folder), arguments.python, arguments.rscript)
        for name, ours, (other, theirs), most, most_mb in islice(every, arguments.first):
            seconds, memory = side_by_side({"ours": ours, other: theirs}, arguments.repeats)
            ratio = seconds["ours"] / seconds[other]
            print_row(
                name,
                f"{seconds['ours']:.2f} s",
                f"{memory['ours']:,.0f} MB" if most_mb else "",
                other,
                f"{ratio:.2f}",
                most or "",
            )
            passed &= ratio <= (most or ratio) and memory["ours"] < (most_mb or float("inf"))
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
