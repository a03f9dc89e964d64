"""A repair in words, for every format."""

from collections.abc import Sequence

from hypotest.core.claim_results import ClaimResult
from hypotest.core.graph import Dag, Edge
from hypotest.core.results import ExplainedEdit, HypothesisResult, Repair
from hypotest.core.text import (
    counted,
    listing,
    node_name,
    sample_size,
    wrapped_names,
)
from hypotest.report import sentences

_MOST_ANSWERS = 3
_LINE_WIDTH = 70


def headline(hypothesis: HypothesisResult, repair: Repair) -> str:
    edits = counted(len(repair.edits), "edit")
    if repair.is_mended and not repair.edits:
        if hypothesis.has_failure:
            return "Its failures may come from the test itself, so there is nothing to repair."
        return "None of its claims fails, so there is nothing to repair."
    if repair.is_mended:
        more = ", the fewest that the search found" if repair.edits[1:] else ""
        if hypothesis.verdict == "rejected":
            return f"It is no longer rejected after {edits}{more}."
        return (
            "It is not rejected, as something other than the graph could explain its failures. If "
            f"they are real, they are mended by {edits}{more}."
        )
    why = "reached its limit on computing" if repair.reached_limit else "ran out of edits to try"
    best = f"Its best graph has {edits}, and" if repair.edits else "The graph"
    state = "is still rejected" if repair.result.verdict == "rejected" else "still has a failure"
    return f"The search {why}. {best} {state}."


def title(each: ExplainedEdit, repair: Repair) -> str:
    edit = each.edit
    if edit.kind == "reverse":
        return f"Reverse {edit.edge}, making it {edit.result}"
    return ", ".join(filter(None, [f"Add {edit.edge}", _kind(edit.edge, repair.result.graph)]))


def _kind(edge: Edge, graph: Dag) -> str | None:
    """In the terms of factor models where it is part of one, and as lavaan would have it."""
    tail, arrow, head = edge
    on_indicators = any(map(graph.is_indicator, edge.effects))
    if arrow == "<->":
        plain = "a covariance" if graph.free_covariances else "a hidden common cause"
        kind, typed = "a correlated error" if on_indicators else plain, f"{tail} ~~ {head}"
    elif on_indicators and tail in graph.form_of:
        kind, typed = "a cross-loading", f"{tail} =~ {head}"
    else:
        kind, typed = "a regression" * graph.free_covariances, f"{head} ~ {tail}"
    return f"{kind} (`{typed}`)" if graph.free_covariances else kind


def details(each: ExplainedEdit) -> list[str]:
    lines = []
    if each.answers:
        claims = [_short(claim) for claim in each.answers]
        noun = "claim" if len(claims) == 1 else "claims"
        shown = "; that ".join(claims[:_MOST_ANSWERS])
        more = f"; and {len(claims) - _MOST_ANSWERS:,} more" * (len(claims) > _MOST_ANSWERS)
        lines.append(f"It answers the failed {noun} that {shown}{more}.")
    if each.answers and all(answer.verdict != "rejected" for answer in each.answers):
        lines.append("That failure alone does not reject the graph, so the edit may be needless.")
    if each.alternatives:
        others = listing(list(map(str, each.alternatives)), last="or")
        lines.append(f"The data cannot choose: {others} would do as well.")
    if each.spoiling:
        spoiling = listing(list(map(str, each.spoiling)), last="or")
        lines.append(f"With {spoiling}, the original graph's way to the effect would be invalid.")
    return lines


def _short(result: ClaimResult) -> str:
    if result.effect is None:
        return f"the data is within the limit set by {result.claim.method.title}"
    return f"{result.claim.statement} ({result.effect.symbol} {result.effect.r:z.2f})"


def conclusions(repair: Repair) -> list[str]:
    """What the repaired graph is worth, and which edges it could do without."""
    lines = []
    if repair.edits:
        lines.append(
            "The data cannot tell what makes sense, such as what came first. Check each edit "
            "against what you know; other sets of edits, with other directions, may fit too."
        )
        if repair.keeps_strategy is not None:
            state = "still valid" if repair.keeps_strategy else "not valid"
            lines.append(f"The original graph's way to the effect is {state} after these edits.")
        lines.append(f"On the rows searched, the edited graph is {_outcome(repair.result)}")
        lines.append(
            "It was chosen to fit those rows, so they have not tested it."
            + " For a verdict to report, use new data or `--holdout 0.3`." * (not repair.holdout)
        )
    if held := repair.holdout:
        size = sample_size(counted(held.rows, "row"), held.clusters)
        lines.append(
            f"The {size} held out, which the search did not see, give a valid test, unless you try "
            f"again and pick among the results. There the graph is {_outcome(held.result)}"
        )
    return lines + _unneeded(repair.unneeded, is_cut_short=repair.reached_limit)


def _outcome(result: HypothesisResult) -> str:
    on_bounds = dict.fromkeys(c.method for c in result.checks if c.c and c.verdict != "silent")
    theorems = [f"{result.verdict_of(each.name)} under {each.title}" for each in on_bounds]
    lines = [f"{sentences.verdict(result)}.", result.reason]
    if result.verdict == "undecided" and result.lead and result.lead.advice:
        lines.append(result.lead.advice)
    if theorems:
        lines.append(f"By its bounds on the shared information alone, it is {listing(theorems)}.")
    return " ".join(lines)


def _unneeded(edges: Sequence[Edge], *, is_cut_short: bool) -> list[str]:
    lines = ["The limit on computing left some edges unexamined."] * is_cut_short
    if edges:
        names = listing(list(map(str, edges)), 30)
        which = (
            f"the edge {names}" if len(edges) == 1 else f"these edges, each taken alone: {names}"
        )
        lines.append(
            f"The data gives no sign of needing {which}. That is no reason to delete an edge, as a "
            "weak effect would look the same."
        )
    return lines


def dag_lines(repair: Repair) -> list[str]:
    """The user's own edges by their tails, and then each edit on a line of its own."""
    graph, edits = repair.result.graph, {each.edit.result: each.edit for each in repair.edits}
    heads: dict[str, list[str]] = {}
    for edge in (edge for edge in graph.drawn_edges if edge not in edits):
        heads.setdefault(f"{node_name(edge.tail)} {edge.arrow}", []).append(edge.head)
    lines = graph.node_statements()
    for start, names in heads.items():
        for part in wrapped_names(names, max(1, _LINE_WIDTH - len(start))):
            lines.append(f"{start} {{{' '.join(part)}}}" if part[1:] else f"{start} {part[0]}")
    done = {"add": "added", "reverse": "reversed"}
    return lines + [f"{edge}  # {done[edit.kind]}" for edge, edit in edits.items()]
