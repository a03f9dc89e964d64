"""False rejections, the coverage of I_c and power, with survey weights and clusters."""

import sys
from collections import Counter

import pandas as pd

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import studies, worlds

# The largest ratio of weights, and the number of clusters.
DESIGNS = [(9, 0), (50, 0), (250, 0), (1, 10), (1, 30), (1, 100), (9, 10), (9, 100), (250, 100)]
SHARED = (0.1, 0.3, 0.5)
LEAST_COVERAGE = LEAST_POWER = 0.9


def measure(name, ratio, clusters, seeds):
    population, rng = studies.POPULATIONS[name], generator("designs", name, ratio, clusters)
    design, found = {"weight": "w", "cluster": "site" if clusters else "none"}, Counter()
    for _ in range(seeds):
        frame = studies.surveyed(population, ratio, clusters, rng)
        result = studies.check(population.dag, frame, **design)
        found[result["h"].verdict] += 1
        if population.world and result.details.estimates[0].reliable:
            found["reliable"] += 1
            for each in result.details.estimates:
                found[each.c] += (
                    each.low - 1e-9 <= population.world.information(each.c) <= each.high + 1e-9
                )
    found["covered"] = min(found[each.c] for each in result.details.estimates)
    return found


def power(shared, is_throughout, seeds, clusters=100, r=0.2):
    """X and Y have a correlation of `r` within clusters and, `is_throughout`, between them too."""
    rng, found = generator("designs", "power", shared, is_throughout), 0
    site = list(range(clusters)) * studies.CLUSTER_ROWS

    def pair(size, r):
        return rng.multivariate_normal([0, 0], [[1, r], [r, 1]], size)

    for _ in range(seeds):
        common = pair(clusters, r * is_throughout)[site]
        values = shared**0.5 * common + (1 - shared) ** 0.5 * pair(len(site), r)
        frame = pd.DataFrame(values, columns=["X", "Y"]).assign(site=site)
        found += studies.check("X; Y", frame, cluster="site")["h"].verdict == "rejected"
    return found / seeds


def visits(seeds, **data):
    """Ten visits for each of 200 patients, in a column that the spec may not mention."""
    rng, found = generator("designs", "visits"), Counter()
    for _ in range(seeds):
        frame = studies.clustered_rows(studies.FORK, 200, 10, rng, shared=0.8)
        result = studies.check(
            studies.FORK.dag, frame.rename(columns={"site": "patient_id"}), **data
        )
        found[result["h"].verdict] += 1
    return found


def _cell(found, seeds):
    coverage = f"{found['covered'] / found['reliable']:.0%}" if found["reliable"] else "–"
    if 0 < found["reliable"] < 50:
        coverage = f"{found['covered']} of {found['reliable']}"
    return f"{found['rejected'] / seeds:.1%} / {coverage}"


def main():
    seeds = parser(__doc__, seeds=200).parse_args().seeds
    names = list(studies.POPULATIONS)
    cells = in_parallel(measure, [(name, *design, seeds) for design in DESIGNS for name in names])
    print_table(
        ["Weights", "Clusters", *names],
        [
            [
                f"{ratio}:1" if ratio > 1 else "equal",
                clusters or "none",
                *(_cell(cells[name, ratio, clusters, seeds], seeds) for name in names),
            ]
            for ratio, clusters in DESIGNS
        ],
    )
    found = in_parallel(power, [(s, each, 2 * seeds) for each in (True, False) for s in SHARED])
    print_table(
        ["Correlation of 0.2", *(f"{shared:.0%} shared" for shared in SHARED)],
        [
            [title, *(f"{found[shared, each, 2 * seeds]:.1%}" for shared in SHARED)]
            for title, each in (("within and between clusters", True), ("within alone", False))
        ],
    )
    unset = visits(seeds)["rejected"]
    told = [visits(seeds, cluster=each)["rejected"] for each in ("patient_id", "none")]
    print(f"Visits rejected, of {seeds}, with cluster unset, patient_id and none:", unset, *told)
    is_sound = all(
        cell["rejected"] <= worlds.most_false_rejections(seeds)
        and cell["covered"] >= LEAST_COVERAGE * cell["reliable"]
        for cell in cells.values()
    )
    is_powerful = all(found[shared, True, 2 * seeds] >= LEAST_POWER for shared in SHARED)
    return int(not is_sound or not is_powerful or unset > 0)


if __name__ == "__main__":
    sys.exit(main())
