"""The verdicts on everyday data that can mislead a test, with default settings."""

import sys
from collections import Counter

import pandas as pd

import hypotest
from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import hidden, ordinary, worlds

MOST_PLAUSIBLE, LEAST_REJECTED = 0.05, 0.9
MUST_BE_REJECTED = list(ordinary.FALSE)[:5]
GROUPS = {
    "False graph": ordinary.FALSE,
    "True graph": ordinary.TRUE,
    "False graph, held out": ordinary.HELD_OUT_FALSE,
    "True graph, held out": ordinary.HELD_OUT_TRUE,
}
VERDICTS = ("rejected", "undecided", "plausible")


def verdicts(group, name, seeds):
    """`misleading` counts a plausible whose sentence does not give the risk ratio left open."""
    rng, found = generator("ordinary", group, name), Counter()
    for _ in range(seeds):
        result = GROUPS[group][name].check(rng)
        found[result.verdict] += 1
        found["misleading"] += result.verdict == "plausible" and "risk ratio" not in result.reason
    return found


def with_hidden_links(seeds):
    """True graphs of ten three-level variables with eight `<->` edges, on 5,000 rows."""
    rng, found = generator("ordinary", "hidden links"), Counter()
    for _ in range(seeds):
        dag, columns = hidden.ten_with_eight_links(rng, 5000)
        spec = {"hypotheses": {"h": {"dag": dag}}}
        found[hypotest.check(spec, pd.DataFrame(columns))["h"].verdict] += 1
    return found


def is_on_target(group, name, found, seeds):
    if group.startswith("True"):
        return found["rejected"] <= worlds.most_false_rejections(seeds)
    is_found = name not in MUST_BE_REJECTED or found["rejected"] >= LEAST_REJECTED * seeds
    return is_found and found["misleading"] <= MOST_PLAUSIBLE * seeds


def main():
    options = parser(__doc__, seeds=100)
    options.add_argument("--only", default="", help="the tables whose title has this text")
    arguments = options.parse_args()
    seeds, groups = arguments.seeds, [group for group in GROUPS if arguments.only in group]
    cells = in_parallel(verdicts, [(g, name, seeds) for g in groups for name in GROUPS[g]])
    for group in groups:
        print_table(
            [group, *map(str.capitalize, VERDICTS)],
            [[n, *(cells[group, n, seeds][v] for v in VERDICTS)] for n in GROUPS[group]],
        )
    if not arguments.only:
        print("Ten variables with eight hidden links:", dict(with_hidden_links(seeds)))
    missed = [n for (g, n, _), found in cells.items() if not is_on_target(g, n, found, seeds)]
    print("Off target:", missed)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
