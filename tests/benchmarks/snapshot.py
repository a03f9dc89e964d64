"""Write the reports of the example specs and of seeded worlds, or compare them with earlier ones.

Run it before a change that should move no result, and again with `--compare` after it.
"""

import io
import json
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from rich.console import Console

import hypotest
from hypotest.core.results import Run
from hypotest.report.terminal import print_run
from tests.benchmarks.common import generator, in_parallel, parser
from tests.support import hidden, mixed, networks, worlds
from tests.support.specs import SPECS


def frame_of(world, rows, rng):
    counts = world.sample(rows, rng)
    return pd.DataFrame(np.repeat(counts.codes, counts.counts, axis=0), columns=counts.variables)


def rivals(world, rng):
    """Its own graph, one that lacks an edge, and one with no edges."""
    graphs = {"true": world.dag, "empty": "\n".join(world.names)}
    if world.edges:
        edge = world.edges[rng.integers(len(world.edges))]
        graphs["lacking"] = worlds.without_edge(world, edge).dag
    return graphs


def categories(rng):
    world = worlds.random_world(rng, 7, rng.integers(3, 7), most_levels=4)
    world = worlds.with_bins(world, rng) if rng.random() < 0.3 else world
    if rng.random() < 0.15 and not world.coarsened:
        world = worlds.with_selection(world, world.names[-1:])
    return rivals(world, rng), frame_of(world, rng.choice([30, 300, 3000]), rng), world.coarsened


def hidden_causes(rng):
    world = hidden.random_confounded(rng, rng.integers(3, 6), rng.integers(2, 4))
    return rivals(world, rng), frame_of(world, rng.choice([200, 5000]), rng), ()


def constraints(rng):
    recipe = list(hidden.RECIPES.values())[rng.integers(len(hidden.RECIPES))]
    world = recipe.make(rng.choice([recipe.true, recipe.false]))
    return {"graph": world.dag}, frame_of(world, min(recipe.rows, 20_000), rng), ()


def measurements(rng):
    mechanism = list(mixed.MECHANISMS.values())[rng.integers(len(mixed.MECHANISMS))]
    study = mixed.random_study(mechanism, rng.choice([100, 600, 7000]), rng, rng.integers(4, 8))
    lacking = study.edges[-1] if study.edges else None
    graphs = {
        name: study.spec(edge)["hypotheses"]["h"]["dag"]
        for name, edge in (("true", None), ("lacking", lacking))
    }
    if lacking:
        graphs["confounded"] = f"{graphs['true']}\n{' <-> '.join(lacking)}"
    return graphs, study.frame, ()


def wide(rng):
    width, levels = rng.integers(9, 15), rng.integers(2, 6)
    edges = networks.sparse_edges(rng, width)
    frame = pd.DataFrame(networks.sampled(rng, width, levels, rng.choice([800, 8000]), edges))
    variants = [edges, *networks.one_edge_variants(rng, width, edges, 5)]
    return {f"h{i}": networks.dag_of(width, own) for i, own in enumerate(variants)}, frame, ()


KINDS = (categories, hidden_causes, measurements, categories, constraints, measurements, wide)


def study(number):
    """A spec and its rows. Gaps, a design and settings are drawn apart from the kind of data."""
    rng = generator("snapshot", number)
    graphs, frame, coarsened = KINDS[number % len(KINDS)](rng)
    observed = {name: {"coarsened": name in coarsened} for name in frame}
    spec = {"observed": observed, "hypotheses": {n: {"dag": dag} for n, dag in graphs.items()}}
    data, rows = {"missing_codes": []}, len(frame)
    if rng.random() < 0.3:
        gaps = rng.random(frame.shape) < rng.choice([0, 0.02, 0.2], frame.shape[1])
        frame, data["missing"] = frame.mask(gaps), str(rng.choice(["unknown", "drop"]))
    if rng.random() < 0.15:
        frame, data["weight"] = frame.assign(w=rng.lognormal(0, 0.5, rows)), "w"
    if rng.random() < 0.15:
        sites = rng.integers(rng.choice([8, 200]), size=rows)
        frame, data["cluster"] = frame.assign(site=sites), "site"
    elif rng.random() < 0.05:
        frame = frame.assign(patient_id=rng.integers(rows // 3, size=rows))
    if rng.random() < 0.1:
        spec["negligible"] = 0.1
    elif rng.random() < 0.1:
        spec["tests"] = ["theorem-4.3", "finner", "instrument", "likelihood"]
    if rng.random() < 0.1 and len(observed) < 8:
        spec["ancestors"] = True
    return spec | {"data": data}, frame


def reports(case):
    if isinstance(case, str):
        result = hypotest.check(SPECS / case)
    else:
        result = (hypotest.check if case % 9 else hypotest.repair)(*study(case))
    terminal = Console(file=io.StringIO(), width=100)
    print_run(terminal, Run((replace(result.details, path=str(case)),)), verbose=True)
    texts = {name: result.render(name).splitlines() for name in ("markdown", "csv", "html")}
    return {"json": result.to_dict(), "terminal": terminal.file.getvalue().splitlines(), **texts}


def differences(before, after, path=()):
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before.keys() | after.keys():
            yield from differences(before.get(key), after.get(key), (*path, key))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for pair in zip(before, after, strict=True):
            yield from differences(*pair, path)
    elif before != after:
        yield ".".join(path), before, after


def main():
    options = parser(__doc__, seeds=315)
    options.add_argument("folder", type=Path)
    options.add_argument("--compare", type=Path, help="the folder of an earlier run")
    arguments, changed = options.parse_args(), Counter()
    cases = [path.name for path in sorted(SPECS.glob("*.yaml"))] + list(range(arguments.seeds))
    arguments.folder.mkdir(exist_ok=True)
    for (case,), found in in_parallel(reports, [(case,) for case in cases]).items():
        (arguments.folder / f"{case}.json").write_text(json.dumps(found, indent=1))
        if arguments.compare:
            earlier = json.loads((arguments.compare / f"{case}.json").read_text())
            for path, before, after in differences(earlier, found):
                changed[path] += 1
                if changed[path] <= 2:
                    print(f"{case}: {path}\n  - {before!s:.300}\n  + {after!s:.300}")
    for path, count in sorted(changed.items()):
        print(f"{count:7,} {path}")
    print(f"{len(cases)} cases, {changed.total():,} differences")
    return int(bool(changed))


if __name__ == "__main__":
    sys.exit(main())
