"""What a graph's verdict owes to the forms of its hidden nodes, or could gain from them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hypotest.core.claim_results import ClaimResult
from hypotest.core.claims import EffectClaim
from hypotest.core.graph import FREE_COVARIANCES, Dag
from hypotest.core.text import listing
from hypotest.engine.plan import chosen_methods
from hypotest.methods.structure import Structure


def on_forms(
    structure: Structure, results: Sequence[ClaimResult], *, is_testable: bool
) -> Iterator[str]:
    graph = structure.process.graph if structure.process else structure.graph
    if graph.forms:
        yield f"The graph takes {assumed_forms(graph)}."
    rejecting = [each.claim for each in results if each.rejects]
    if not all(isinstance(each, EffectClaim) for each in rejecting) and _joins_three(graph):
        yield (
            "Its `<->` edges give each pair of factors a cause of its own, which limits how "
            f"strongly three can correlate. To allow any, add the line `{FREE_COVARIANCES}`."
        )
    if not is_testable:
        yield from filter(
            None, (m.would_apply(structure) for m in chosen_methods(structure.settings))
        )


def assumed_forms(graph: Dag) -> str:
    parts = [f"{node} to have {form} classes" for node, form in graph.forms if form != "linear"]
    if factors := [node for node, form in graph.forms if form == "linear"]:
        kind = "factors that act" if factors[1:] else "a factor that acts"
        parts.insert(0, f"{listing(factors)} to be {kind} linearly")
    return listing(parts)


def _joins_three(graph: Dag) -> bool:
    joint = replace(graph, free_covariances=True).with_joint_causes
    causes = () if graph.free_covariances else joint.hidden - graph.hidden
    return any(len(graph.form_of.keys() & joint.children[cause]) > 2 for cause in causes)
