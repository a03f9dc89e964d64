"""A beam search over edits, one more at each step, and then the pruning of needless ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from hypotest.core.claim_results import ClaimResult
from hypotest.core.claims import EffectClaim
from hypotest.core.edits import Edit
from hypotest.core.graph import Dag, Edge
from hypotest.core.lags import split_lag
from hypotest.core.progress import Progress, reported
from hypotest.engine.repair.trials import Trials

# Short repairs get a wide search. Past that many edits, or that share of the work, it is greedy.
_WIDTH, _WIDE_EDITS, _WIDE_WORK = 3, 3, 0.1
# Graphs that are confirmed at each step, for each place in the beam.
_CONFIRMED = 2
# All the pairs of six variables, which is the most that an inequality usually names.
_MOST_PAIRS_OF_A_SET = 15
# Trying other links takes time with the square of the edits.
_MOST_REORIENTED = 8
# In a long repair, some reversal often fits a little better by chance. It overrules the user.
_COST_OF_REVERSAL = 15.0


@dataclass(frozen=True)
class Candidate:
    edits: tuple[Edit, ...]
    graph: Dag


def search(graph: Dag, trials: Trials, progress: Progress) -> Candidate:
    """The best that was found, which is still rejected if the limit on work was reached."""
    beam = [Candidate((), graph)]
    while trials.spent < 1:
        depth = len(beam[0].edits)
        width = _WIDTH if depth < _WIDE_EDITS and trials.spent < _WIDE_WORK else 1
        children = {
            c.graph: c for each in beam[:width] for c in _children(graph, each, trials, width)
        }
        if not children:
            break
        tried = reported(children.values(), f"Trying edit {depth + 1}", progress)
        ranks = {each: _rank(each, trials, width) for each in tried}
        ranked = sorted(ranks, key=ranks.__getitem__)
        likeliest = ranked[: _CONFIRMED * width]
        likeliest.sort(key=lambda each: trials.keeps_strategy(each.graph) is False)
        for child in reported(likeliest, f"Confirming edit {depth + 1}", progress):
            if not trials.fails(child.graph):
                pruned = _reoriented(
                    graph, _pruned(graph, child, trials, progress), trials, progress
                )
                if found := next(
                    (c for c in (pruned, child) if not trials.all_failures(c.graph)), None
                ):
                    return _preferred(graph, found, trials)
        # Confirming has explained some failures away.
        beam = sorted(ranked, key=lambda each: _rank(each, trials, width))[:_WIDTH]
    return beam[0]


def _rank(candidate: Candidate, trials: Trials, width: int) -> tuple[float, bool, int]:
    costs = int(width == 1 and candidate.edits[-1].kind == "reverse")
    # Over time a hidden cause weakens the tests, and so seems to fit better.
    costs += sum(edit.edge.arrow == "<->" for edit in candidate.edits) * trials.is_over_time
    misfit = round(trials.misfit(candidate.graph), 6) + _COST_OF_REVERSAL * costs
    return misfit, *_dislike(candidate, trials)


def _dislike(candidate: Candidate, trials: Trials) -> tuple[bool, int]:
    """Among graphs that the data cannot choose between."""
    spoils = trials.keeps_strategy(candidate.graph) is False
    return spoils, sum(trials.dislike(edit.result) for edit in candidate.edits)


def _preferred(graph: Dag, found: Candidate, trials: Trials) -> Candidate:
    """With each link of the kind that the question and the tiers prefer, where that fits too."""
    for edit in found.edits if trials.has_preferences else ():
        others = sorted(
            (c for _, c in relinked(graph, found, edit, trials)), key=lambda c: _dislike(c, trials)
        )
        better = (each for each in others if _dislike(each, trials) < _dislike(found, trials))
        fitting = (
            c for c in better if not trials.fails(c.graph) and not trials.all_failures(c.graph)
        )
        found = next(fitting, found)
    return found


def _children(graph: Dag, parent: Candidate, trials: Trials, width: int) -> Iterator[Candidate]:
    touched = {edge for edit in parent.edits for edge in (edit.edge, edit.result)}
    failures = trials.failures(parent.graph, width) or trials.all_failures(parent.graph)[:width]
    for edit in dict.fromkeys(e for each in failures for e in _edits(parent.graph, each)):
        edits = (*parent.edits, edit)
        is_new = touched.isdisjoint((edit.edge, edit.result))
        if is_new and trials.spent < 1 and (made := trials.edited(graph, edits)):
            yield Candidate(edits, made)


def _edits(graph: Dag, failure: ClaimResult) -> Iterator[Edit]:
    """Link the variables that failed, or reverse an edge on a short path between them."""
    claim, edges = failure.claim, graph.drawn_edges
    named = claim.variables if isinstance(claim, EffectClaim) else failure.wording.culprits
    if claim.timing and claim.timing.assumed:
        named = tuple(dict.fromkeys(split_lag(name)[0] for name in named))
    for pair in islice(combinations(named, 2), _MOST_PAIRS_OF_A_SET):
        yield from (Edit("add", edge) for edge in links(*pair) if edge not in edges)
        first, second = ({n, *graph.parents.get(n, ()), *graph.children.get(n, ())} for n in pair)
        between = {*pair, *(first & second), *claim.given} - graph.hidden
        for edge in edges:
            ends = {edge.tail, edge.head}
            if edge.arrow == "->" and ends <= between and not ends.isdisjoint(pair):
                yield Edit("reverse", edge)


def links(one: str, other: str) -> Sequence[Edge]:
    first, second = sorted((one, other))
    return Edge(first, "->", second), Edge(second, "->", first), Edge(first, "<->", second)


def relinked(
    graph: Dag, found: Candidate, edit: Edit, trials: Trials
) -> Iterator[tuple[Edge, Candidate]]:
    """With each other kind of link in place of one that was added."""
    drawn = {*graph.drawn_edges, *(other.result for other in found.edits)}
    for edge in links(edit.edge.tail, edit.edge.head) if edit.kind == "add" else ():
        edits = tuple(Edit("add", edge) if other == edit else other for other in found.edits)
        if edge not in drawn and (made := trials.edited(graph, edits)):
            yield edge, Candidate(edits, made)


def _reoriented(graph: Dag, found: Candidate, trials: Trials, progress: Progress) -> Candidate:
    """A link of the wrong kind takes further edits to make up for it."""
    for edit in found.edits if 1 < len(found.edits) <= _MOST_REORIENTED else ():
        for _, other in relinked(graph, found, edit, trials):
            if not trials.fails(other.graph):
                pruned = _pruned(graph, other, trials, progress)
                if len(pruned.edits) < len(found.edits):
                    return _reoriented(graph, pruned, trials, progress)
    return found


def _pruned(graph: Dag, found: Candidate, trials: Trials, progress: Progress) -> Candidate:
    """Later edits may have made an earlier one needless."""
    tried: set[Edit] = set()
    while len(found.edits) > 1 and (left := [e for e in found.edits if e not in tried]):
        progress("Removing needless edits", len(tried) / len(found.edits))
        rest = tuple(edit for edit in found.edits if edit != left[0])
        tried.add(left[0])
        if (made := trials.edited(graph, rest)) and not trials.fails(made):
            found, tried = Candidate(rest, made), set()
    return found
