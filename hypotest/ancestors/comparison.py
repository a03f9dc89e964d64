"""The paths that a hypothesis has or lacks, held against the posterior."""

from collections.abc import Sequence

import numpy as np

from hypotest.ancestors.posterior import Posterior
from hypotest.ancestors.relations import ranked
from hypotest.core.ancestry import CONTRADICTED_OVER, CONTRADICTED_UNDER, Comparison
from hypotest.core.bits import members
from hypotest.core.graph import Dag
from hypotest.core.text import listing, quoted


def compare_paths(name: str, graph: Dag, posterior: Posterior) -> Comparison:
    """Both lists start with the claim that is most firmly contradicted."""
    variables = posterior.variables
    if reason := _outside_common_cause(graph, variables):
        return Comparison(name, (), (), reason)
    reach = graph.reach(variables)
    positions = range(len(variables))
    claimed = np.array([[reach[source] >> t & 1 for t in positions] for source in variables], bool)
    others = ~np.eye(len(variables), dtype=np.bool_)
    doubted = claimed & others & (posterior.ancestors < CONTRADICTED_UNDER)
    missing = ~claimed & (posterior.ancestors > CONTRADICTED_OVER)
    return Comparison(
        name, ranked(posterior, doubted, rising=True), ranked(posterior, missing), None
    )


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
