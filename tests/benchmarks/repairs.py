"""How often `repair` is no longer than the truth, and what `--holdout` makes of true graphs."""

import sys
from collections import Counter
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pandas as pd
from scipy.special import softmax

import hypotest
from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import mixed, worlds

ROWS, TARGET = 3000, 0.9
FAULTS = ("1 deleted", "2 deleted", "3 deleted", "1 reversed")


def categorical(rng, nodes, rows):
    """Two or three levels, each node a multinomial logit in up to three parents."""
    names, edges, columns = [f"v{i:02}" for i in rng.permutation(nodes)], [], {}
    for i, name in enumerate(names):
        parents = [names[j] for j in rng.permutation(i)[: rng.choice(4, p=[0.15, 0.3, 0.35, 0.2])]]
        logits = np.zeros((rows, rng.integers(2, 4)))
        for parent in parents:
            logits += rng.normal(size=(3, logits.shape[1]))[columns[parent]]
        below = softmax(logits, axis=1).cumsum(axis=1)[:, :-1]
        columns[name] = (rng.random((rows, 1)) > below).sum(axis=1)
        edges += [(parent, name) for parent in parents]
    return mixed.Study(edges, pd.DataFrame(columns))


def continuous(rng, nodes, rows):
    mechanism = [mixed.linear, mixed.additive, mixed.interacting][rng.integers(3)]
    return mixed.random_study(mechanism, rows, rng, nodes, kinds=["exact"])


KINDS = {"categorical": categorical, "continuous": continuous}


def with_fault(study, fault, rng):
    """The faulty graph and the edges that were changed; None if a reversal made a cycle."""
    changed = [study.edges[i] for i in rng.permutation(len(study.edges))[: int(fault[0])]]
    edges = [edge for edge in study.edges if edge not in changed]
    edges += [edge[::-1] for edge in changed if fault.endswith("reversed")]
    sorter = TopologicalSorter()
    for tail, head in edges:
        sorter.add(head, tail)
    try:
        sorter.prepare()
    except CycleError:
        return None, changed
    return mixed.Study(edges, study.frame), changed


def measure(kind, nodes, fault, runs, purpose="repairs"):
    """Over `runs` in which the faulty graph is rejected."""
    rng, found = generator(purpose, kind, nodes, fault), Counter()
    while found["runs"] < runs:
        faulty, changed = with_fault(KINDS[kind](rng, nodes, ROWS), fault, rng)
        result = faulty and hypotest.repair(faulty.spec(c=1), faulty.frame)["h"]
        if result and result.verdict == "rejected":
            edges = [each.edit.edge for each in result.repair.edits]
            stands = result.repair.result.verdict != "rejected"
            found["runs"] += 1
            found["short"] += stands and len(edges) <= len(changed)
            found["named"] += set(changed[0]) in [{edge.tail, edge.head} for edge in edges]
    return found


def held_out(kind, deleted, runs):
    """Of the runs that end with the true graph, or with one that has all its edges."""
    rng, found = generator("holdout", kind, deleted), Counter()
    for _ in range(runs):
        study = KINDS[kind](rng, 6, 2000)
        faulty, _ = with_fault(study, f"{deleted} deleted", rng)
        repair = hypotest.repair(faulty.spec(c=1), study.frame, holdout=0.5)["h"].repair
        if set(study.edges) <= set(repair.result.graph.edges):
            found["true"] += 1
            found["rejected"] += repair.holdout.result.verdict == "rejected"
    return found


def main():
    runs = parser(__doc__, seeds=25).parse_args().seeds
    graphs = [(kind, nodes) for kind in KINDS for nodes in (12, 20)]
    cells = in_parallel(measure, [(*graph, fault, runs) for graph in graphs for fault in FAULTS])
    lines = {
        f"{nodes} {kind}": [cells[kind, nodes, f, runs] for f in FAULTS] for kind, nodes in graphs
    }
    lines["**all**"] = [sum(column, Counter()) for column in zip(*lines.values(), strict=True)]
    print_table(
        ["Variables", *FAULTS, "Names the deleted pair"],
        [
            [
                name,
                *(f"{c['short']} of {c['runs']}" for c in row),
                f"{row[0]['named']} of {row[0]['runs']}",
            ]
            for name, row in lines.items()
        ],
    )
    held = in_parallel(
        held_out, [(kind, deleted, 8 * runs) for kind in KINDS for deleted in (0, 1)]
    )
    for (kind, deleted, _), found in held.items():
        print(
            f"Held out, {kind}, {deleted} deleted: {found['rejected']} of {found['true']} rejected"
        )
    totals = lines["**all**"]
    is_short = all(c["short"] >= TARGET * c["runs"] for c in totals)
    is_sound = all(c["rejected"] <= worlds.most_false_rejections(c["true"]) for c in held.values())
    return int(not is_short or not is_sound or totals[0]["named"] < TARGET * totals[0]["runs"])


if __name__ == "__main__":
    sys.exit(main())
