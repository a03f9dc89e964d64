"""Verdicts on rows that are not independent: with nothing declared, and with the suggested line."""

import sys
from collections import Counter

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import dependent, worlds


def true_graph(name, seeds):
    rng, counts = generator("dependent rows", name), Counter()
    for _ in range(seeds):
        study = dependent.TRUE[name](rng)
        found = dependent.check(study.dag, study.frame)["h"]
        counts["rejected"] += found.verdict == "rejected"
        if found.verdict == "undecided" and found.has_failure and study.lines:
            counts["excused"] += 1
            counts["told"] += dependent.gives_lines(found, study)
        if study.lines:
            declared = dependent.check(study.dag, study.frame, study.lines)["h"]
            counts["declared"] += declared.verdict == "rejected"
    return counts


def false_graph(name, seeds):
    """Rejections by default, and with the other columns ruled out."""
    rng, counts = generator("independent rows", name), Counter()
    for _ in range(seeds):
        frame = dependent.FALSE[name](rng)
        for key, lines in (("default", {}), ("none", {"time": "none", "cluster": "none"})):
            counts[key] += dependent.check("x; y", frame, lines)["h"].verdict == "rejected"
    return counts


def main():
    seeds = parser(__doc__, seeds=200).parse_args().seeds
    true = in_parallel(true_graph, [(name, seeds) for name in dependent.TRUE])
    print_table(
        [
            "True graph on",
            "Rejected by default",
            "Excused, with the line",
            "Rejected with that line",
        ],
        [
            [name, c["rejected"], f"{c['told']} of {c['excused']}", c["declared"]]
            if "declared" in c
            else [name, c["rejected"], "", ""]
            for (name, _), c in true.items()
        ],
    )
    false = in_parallel(false_graph, [(name, seeds) for name in dependent.FALSE])
    print_table(
        ["False graph on independent rows", "Rejected by default", "With the check off"],
        [[name, each["default"], each["none"]] for (name, _), each in false.items()],
    )
    most = worlds.most_false_rejections(seeds)
    return int(any(max(each["rejected"], each["declared"]) > most for each in true.values()))


if __name__ == "__main__":
    sys.exit(main())
