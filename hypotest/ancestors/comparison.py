"""The paths that a hypothesis has or lacks, held against the posterior."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from hypotest.ancestors.posterior import Posterior
from hypotest.ancestors.relations import ranked
from hypotest.core.ancestry import CONTRADICTED_OVER, CONTRADICTED_UNDER, SUPPORTED_OVER, Comparison
from hypotest.core.bits import mask_of, members
from hypotest.core.counts import Counts
from hypotest.core.graph import Dag
from hypotest.core.margins import Margins
from hypotest.core.problem import Settings
from hypotest.core.separation import Projection
from hypotest.core.text import counted, listing, quoted
from hypotest.stats.permutation import PermutationTest
from hypotest.stats.random import stream
from hypotest.stats.screening import screen
from hypotest.stats.strata import PairTable, Strata

# An arc this likely may be real: one of unknown direction gets a half at most.
_POSSIBLE_ARC = 0.25


@dataclass(frozen=True)
class Evidence:
    """The data, with what it takes to tell where the posterior's model does not suit a graph.

    `doubt` says why it may not suit these rows, whatever the graph.
    """

    counts: Counts
    binned: Collection[str] = ()
    alpha: float = Settings.alpha
    seed: int = Settings.seed
    doubt: str | None = None


def compare_paths(
    name: str, graph: Dag, posterior: Posterior, max_parents: int, evidence: Evidence
) -> Comparison:
    """Both lists start with the path that is most firmly contradicted."""
    variables = posterior.variables
    if graph.selected:
        return Comparison(name, (), (), "the posterior does not allow for selected rows")
    projection = Projection.of(graph, variables)
    if reason := (
        evidence.doubt
        or _outside_common_cause(graph, variables)
        or _binned_link(projection, variables, evidence.binned)
        or _too_many_parents(projection, variables, max_parents)
    ):
        return Comparison(name, (), (), reason)
    reach = graph.reach(variables)
    positions = range(len(variables))
    claimed = np.array([[reach[source] >> t & 1 for t in positions] for source in variables], bool)
    others = ~np.eye(len(variables), dtype=np.bool_)
    doubted = claimed & others & (posterior.ancestors < CONTRADICTED_UNDER)
    missing = ~claimed & (posterior.ancestors > CONTRADICTED_OVER)
    if (doubted | missing).any() and (reason := _overlooked_edge(projection, posterior, evidence)):
        return Comparison(name, (), (), reason)
    return Comparison(
        name, ranked(posterior, doubted, rising=True), ranked(posterior, missing), None
    )


def _binned_link(
    graph: Projection, variables: Sequence[str], binned: Collection[str]
) -> str | None:
    """A bin does not block a path, so the data is not from a DAG on the binned variables."""
    for position, name in enumerate(variables):
        children = sum(parents >> position & 1 for parents in graph.parents)
        if name in binned and children and (children > 1 or graph.parents[position]):
            return f"a path runs through {quoted(name)}, which is known only by its bin"
    return None


def _too_many_parents(graph: Projection, variables: Sequence[str], most: int) -> str | None:
    for name, parents in zip(variables, graph.parents, strict=True):
        if parents.bit_count() > most:
            has = counted(parents.bit_count(), "parent")
            return f"{quoted(name)} has {has} and ancestors.max_parents is {most}"
    return None


def _overlooked_edge(graph: Projection, posterior: Posterior, evidence: Evidence) -> str | None:
    """An edge that the exact test finds, though it is too weak for the score's penalty."""
    arcs, names = posterior.arcs, posterior.variables
    counts = evidence.counts.select(names)
    unlikely = [
        (parent, child)
        for child, parents in enumerate(graph.parents)
        for parent in members(parents)
        if arcs[parent, child] + arcs[child, parent] < SUPPORTED_OVER
    ]
    for edge in unlikely:
        # If the posterior is right, its own parents of the two separate them.
        possible = mask_of(np.flatnonzero((arcs[:, edge] > _POSSIBLE_ARC).any(axis=1)).tolist())
        given = list(members(possible & ~mask_of(edge)))
        pair, level = [names[i] for i in edge], evidence.alpha / len(unlikely)
        cells = Margins(counts).cells((*given, *edge))
        strata = Strata([PairTable(cells, (counts.sizes[edge[0]], counts.sizes[edge[1]]))])
        (found,), rng = screen(strata), stream(evidence.seed, *pair)
        if found.p <= level or (
            found.approximate_p is not None
            and PermutationTest(strata).simulate(level, rng).p <= level
        ):
            return (
                f"{listing(list(map(quoted, pair)))} are related, as the graph says, but too "
                "weakly for the posterior's score to see"
            )
    return None


def _outside_common_cause(graph: Dag, variables: Sequence[str]) -> str | None:
    """Why the graph is not a DAG on `variables` alone, if it is not.

    A node outside them does no harm unless it leads to two of them without passing a third.
    """
    reach = graph.reach(variables, through=False)
    causes = {node for node, mask in reach.items() if mask.bit_count() > 1}
    # Name the fork itself, not something further up that leads to it.
    forks = [node for node in causes if causes.isdisjoint(graph.children[node])]
    if not forks:
        return None
    # A hidden cause comes first, because choosing more variables would not mend it.
    fork = min(forks, key=lambda node: (node not in graph.hidden, node in graph.unnamed, node))
    effects = listing([quoted(variables[i]) for i in members(reach[fork])], most=4)
    if fork in graph.unnamed:
        return f"{effects} share a hidden cause"
    if fork in graph.hidden:
        return f"{quoted(fork)} is a hidden common cause of {effects}"
    return f"{quoted(fork)}, a common cause of {effects}, is left out of ancestors.variables"
