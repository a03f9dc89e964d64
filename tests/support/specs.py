"""Small specs and graphs for tests."""

from pathlib import Path

import numpy as np
import yaml

from hypotest.core.graph import Dag
from hypotest.spec.load import load_text

ROOT = Path(__file__).parents[2]
SPECS = ROOT / "specs"
# The seconds after which a process is taken to hang.
PATIENCE = 120


def inline(observed, counts, /, **more):
    """A spec with inline counts. Arguments that hold graph text become hypotheses."""
    graphs = {k: {"dag": v} for k, v in more.items() if isinstance(v, str) and k != "title"}
    settings = {key: value for key, value in more.items() if key not in graphs}
    observed = list(observed) if isinstance(observed, str) else observed
    return {"observed": observed, "data": {"counts": counts}, "hypotheses": graphs, **settings}


def table(world, rows):
    """Inline counts in the exact proportions of a world."""
    return [[*cell, round(rows * world.joint[cell])] for cell in np.ndindex(world.joint.shape)]


def load(spec):
    return load_text(spec if isinstance(spec, str) else yaml.safe_dump(spec), "spec.yaml", Path())


def graph_of(text, observed, latent=()):
    spec = {"observed": list(observed), "latent": list(latent), "hypotheses": {"h": {"dag": text}}}
    return load(spec).hypotheses[0].graph


def graph_of_sets(sets):
    """A hidden root over each set, and the observed names."""
    observed = sorted({f"Y{member}" for group in sets for member in group})
    roots = [f"R{j:02}" for j in range(len(sets))]
    edges = sorted((r, f"Y{i}") for r, group in zip(roots, sets, strict=True) for i in group)
    return Dag(tuple(sorted(roots + observed)), tuple(edges), frozenset(roots)), observed


def graph_of_world(world):
    hidden = frozenset([*world.hidden, *world.selected])
    nodes, edges = tuple(sorted([*world.names, *hidden])), tuple(sorted(world.edges))
    return Dag(nodes, edges, hidden, selected=frozenset(world.selected))
