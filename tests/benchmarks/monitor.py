"""False rejections over a year of nightly runs, and what `monitor` costs in rows."""

import sys

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import dependent, reruns, worlds
from tests.support.reruns import Growth

GROWTHS = [
    Growth("measurements", 100_000, 200_000),
    Growth("measurements", 1000, 30_000),
    Growth("categories", 1000, 50_000),
]
# A kind of data, its r, and about the rows at which one look has a power of 80%.
EFFECTS = [
    ("measurements", 0.095, 1000),
    ("measurements", 0.03, 10_000),
    ("categories", 0.14, 1000),
]
MORE_ROWS = 2.5


def years(growth, monitor, seeds):
    rng = generator("monitor", growth)
    return sum(reruns.is_ever_rejected(growth, rng, monitor=monitor) for _ in range(seeds))


def power(effect, monitor, seeds):
    (kind, r, rows), rng = effect, generator("monitor's power", effect, monitor)
    frames = (reruns.drawn(kind, rng, round(rows * MORE_ROWS**monitor), r) for _ in range(seeds))
    results = (dependent.check(Growth(kind, 0, 0).dag, each, monitor=monitor) for each in frames)
    return sum(each["h"].verdict == "rejected" for each in results) / seeds


def main():
    seeds = parser(__doc__, seeds=200).parse_args().seeds
    found = in_parallel(
        years, [(g, m, seeds) for g in GROWTHS for m in (True, False)[: 1 + (g != GROWTHS[0])]]
    )
    print_table(
        ["Data", "Rows", "Years with a false rejection", "Without `monitor`"],
        [
            [
                g.kind,
                f"{g.first_rows:,} to {g.last_rows:,}",
                *(found.get((g, m, seeds), "") for m in (True, False)),
            ]
            for g in GROWTHS
        ],
    )
    powers = in_parallel(power, [(each, m, 2 * seeds) for each in EFFECTS for m in (False, True)])
    table = {each: [powers[each, m, 2 * seeds] for m in (False, True)] for each in EFFECTS}
    print_table(
        ["Data", "r", "Rows", "One look", f"`monitor`, on {MORE_ROWS} times the rows"],
        [
            [kind, r, f"{rows:,}", *(f"{p:.1%}" for p in row)]
            for (kind, r, rows), row in table.items()
        ],
    )
    is_sound = all(found[g, True, seeds] <= worlds.most_false_rejections(seeds) for g in GROWTHS)
    return int(not is_sound or any(monitored < once - 0.05 for once, monitored in table.values()))


if __name__ == "__main__":
    sys.exit(main())
