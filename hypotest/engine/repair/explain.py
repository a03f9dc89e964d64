"""What each edit of a repair answers, what else would do, and which edges are not needed."""

from collections.abc import Iterator, Sequence

from hypotest.core.claim_results import ClaimResult, listed
from hypotest.core.claims import EffectClaim
from hypotest.core.edits import Edit
from hypotest.core.graph import Dag, Edge
from hypotest.core.progress import Progress
from hypotest.core.results import ExplainedEdit
from hypotest.engine.repair.search import Candidate, relinked
from hypotest.engine.repair.trials import Trials
from hypotest.methods.registry import method_of


def explained(
    graph: Dag, found: Candidate, trials: Trials, progress: Progress
) -> Iterator[ExplainedEdit]:
    answered = _answered(graph, found.edits, trials)
    left = {(each.claim.method, each.variables) for each in trials.all_failures(found.graph)}
    for done, edit in enumerate(found.edits):
        progress("Trying other directions", done / len(found.edits))
        rest = [other for other in found.edits if other != edit]
        answers = answered[edit]
        # An edit may answer a claim that only the other edits bring about.
        if not answers and (without := trials.edited(graph, rest)):
            answers = trials.failures(without, 1) or trials.all_failures(without)[:1]
        answers = [each for each in answers if (each.claim.method, each.variables) not in left]
        others = dict(_alternatives(graph, found, edit, trials)) if not left else {}
        spoiling = (edge for edge, made in others.items() if trials.keeps_strategy(made) is False)
        is_kept = trials.keeps_strategy(found.graph)
        yield ExplainedEdit(
            edit, listed(answers), tuple(others), tuple(spoiling) if is_kept else ()
        )


def _answered(graph: Dag, edits: Sequence[Edit], trials: Trials) -> dict[Edit, list[ClaimResult]]:
    """Each failed effect goes to the edit on its own pair, or else the one that ends it."""
    answered: dict[Edit, list[ClaimResult]] = {edit: [] for edit in edits}
    by_pair = {frozenset((edit.edge.tail, edit.edge.head)): edit for edit in edits}
    steps = [trials.edited(graph, edits[: i + 1]) for i in range(len(edits))]
    structures = {
        edit: trials.structure(step).without_bins()
        for edit, step in zip(edits, steps, strict=True)
        if step
    }
    for each in trials.all_failures(graph):
        if isinstance(claim := each.claim, EffectClaim):
            ending = (e for e, s in structures.items() if not s.implies(method_of(claim), claim))
            if edit := by_pair.get(frozenset(claim.variables)) or next(ending, None):
                answered[edit].append(each)
    return answered


def _alternatives(
    graph: Dag, found: Candidate, edit: Edit, trials: Trials
) -> Iterator[tuple[Edge, Dag]]:
    for edge, other in relinked(graph, found, edit, trials):
        if not trials.fails(other.graph) and _passes_the_inequalities(graph, other.graph, trials):
            yield edge, other.graph


def unneeded_edges(
    graph: Dag, found: Candidate, trials: Trials, progress: Progress
) -> Iterator[Edge]:
    """The user's own edges each of which could go, with no sign of a dependence left over."""
    edges = [edge for edge in graph.drawn_edges if edge in found.graph.drawn_edges]
    for done, edge in enumerate(edges):
        if trials.spent >= 1:
            return
        progress("Trying without each edge", done / len(edges))
        made = trials.edited(found.graph, (), without=edge)
        is_quiet = made and trials.shows_no_need(found.graph, made)
        if made and is_quiet and _passes_the_inequalities(graph, made, trials):
            yield edge


def _passes_the_inequalities(original: Dag, graph: Dag, trials: Trials) -> bool:
    """They are slow, and say little that independence does not, unless there are hidden nodes."""
    return (trials.tests_effects and not original.hidden) or not trials.all_failures(graph)
