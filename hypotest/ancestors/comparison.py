"""The paths that a hypothesis has or lacks, held against the posterior."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from hypotest.ancestors.posterior import Posterior
from hypotest.ancestors.relations import ranked
from hypotest.core.ancestry import CONTRADICTED_OVER, CONTRADICTED_UNDER, Comparison
from hypotest.core.bits import members
from hypotest.core.graph import Dag
from hypotest.core.separation import Projection
from hypotest.core.text import counted, listing, quoted

_NOT_REJECTED = "no test rejects it, and by itself the posterior often contradicts a true graph"


@dataclass(frozen=True)
class Candidate:
    """A hypothesis, with what it takes to tell where the posterior's model does not suit it.

    The posterior knows those that are `binned` only by their bins. `doubt` says why it may not suit
    these rows, whatever the graph.
    """

    name: str
    graph: Dag
    is_rejected: bool
    binned: Collection[str] = ()
    doubt: str | None = None


def compare_paths(candidate: Candidate, posterior: Posterior, max_parents: int) -> Comparison:
    """Both lists start with the path that is most firmly contradicted.

    Only a rejected graph has any, so a true graph has some with a chance of at most alpha.
    """
    name, graph, variables = candidate.name, candidate.graph, posterior.variables
    if graph.selected:
        return Comparison(name, (), (), "the posterior does not allow for selected rows")
    projection = Projection.of(graph, variables)
    if reason := (
        candidate.doubt
        or _outside_common_cause(graph, variables)
        or _binned_link(projection, variables, candidate.binned)
        or _too_many_parents(projection, variables, max_parents)
    ):
        return Comparison(name, (), (), reason)
    reach = graph.reach(variables)
    positions = range(len(variables))
    claimed = np.array([[reach[source] >> t & 1 for t in positions] for source in variables], bool)
    others = ~np.eye(len(variables), dtype=np.bool_)
    doubted = claimed & others & (posterior.ancestors < CONTRADICTED_UNDER)
    missing = ~claimed & (posterior.ancestors > CONTRADICTED_OVER)
    if (doubted | missing).any() and not candidate.is_rejected:
        return Comparison(name, (), (), _NOT_REJECTED)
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
