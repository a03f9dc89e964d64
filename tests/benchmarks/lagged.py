"""Verdicts on true lagged graphs, for series and for panels."""

import sys
from collections import Counter
from itertools import cycle, islice

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import dependent, series, worlds

SHORT, LONG = (100, 1000), (10_000, 100_000)
# Units, steps, the autocorrelation, and the r of a lagged effect that the graph omits.
PANELS = [(2000, 30, 0.5, 0), (2000, 30, 0.5, 0.2), (2000, 6, 0.5, 0), (10, 500, 0.5, 0)]
PANELS += [(10, 500, 0.5, 0.2), (300, 15, 1, 0), (20, 10, 0.9, 0)]


def _verdict(study):
    return dependent.check(study.dag, study.frame, study.lines)["h"].verdict


def of_series(name, steps, seeds):
    rng = generator("lagged", name, steps)
    return Counter(_verdict(series.SERIES[name](rng, steps)) for _ in range(seeds))


def of_panels(cell, seeds):
    """The graph draws the units' effects in every other run."""
    (units, steps, memory, r), rng = cell, generator("panels", cell)
    return Counter(
        _verdict(series.panel(rng, units, steps, is_drawn=is_drawn, memory=memory, lagged_r=r))
        for is_drawn in islice(cycle([True, False]), seeds)
    )


def main():
    made = parser(__doc__, seeds=200)
    made.add_argument("--only", choices=["series", "panels"])
    seeds, only = vars(made.parse_args()).values()
    spelt, true = "{rejected} / {plausible}".format_map, []
    if only != "panels":
        # Long series are slow, so the kinds share one cell's runs.
        runs = dict.fromkeys(SHORT, seeds) | dict.fromkeys(LONG, -(-seeds // len(series.SERIES)))
        found = in_parallel(
            of_series, [(name, *each) for name in series.SERIES for each in runs.items()]
        )
        table = {name: [found[name, *each] for each in runs.items()] for name in series.SERIES}
        totals = [sum(column, Counter()) for column in zip(*table.values(), strict=True)]
        print_table(
            ["Series", *(f"{steps:,} steps, {count} runs" for steps, count in runs.items())],
            [[name, *map(spelt, row)] for name, row in (table | {"all": totals}).items()],
        )
        true += [*found.values(), *totals]
    is_weak = False
    if only != "series":
        found = in_parallel(of_panels, [(cell, seeds) for cell in PANELS])
        print_table(
            ["Units", "Steps", "Autocorrelation", "Omitted r", "Rejected / plausible"],
            [[f"{cell[0]:,}", *cell[1:], spelt(each)] for (cell, _), each in found.items()],
        )
        true += [each for (cell, _), each in found.items() if not cell[-1]]
        is_weak = found[PANELS[1], seeds]["rejected"] < 0.8 * seeds
    return int(
        is_weak or any(c["rejected"] > worlds.most_false_rejections(c.total()) for c in true)
    )


if __name__ == "__main__":
    sys.exit(main())
