"""A graph's answer to the question, in words."""

import math
from collections.abc import Iterator, Sequence

from hypotest.core.edits import Edit
from hypotest.core.graph import Edge
from hypotest.core.lags import split_lag
from hypotest.core.question import Answer, Challenge, EffectEstimate, Knowledge, Question
from hypotest.core.results import HypothesisResult, SpecResult
from hypotest.core.text import confidence, counted, listing, node_name, yaml_name

_MOST_NAMED = 4
# Under this share of the exposure's variance, a few rows carry the estimate.
_LITTLE_VARIATION = 0.05
_WEAK_INSTRUMENT = 10
REST = (
    "Like any such estimate, it also assumes that the variables held fixed are measured well and "
    "carry no other hidden cause of both, and that no selection or dropping of rows links the two."
)


def title(question: Question) -> str:
    return f"Effect of {question.exposure} on {question.outcome}"


def in_digits(estimate: EffectEstimate, *values: float) -> list[str]:
    """To about a tenth of the interval's width."""
    low, high = estimate.low, estimate.high
    width = abs(estimate.value) if low is None or high is None else high - low
    digits = 1 - math.floor(math.log10(max(width, 1e-6 * abs(estimate.value)) or 1))
    if digits > 8:
        return [f"{value:z.3g}" for value in values]
    return [f"{round(value, digits):z,.{max(0, digits)}f}" for value in values]


def figure(estimate: EffectEstimate, alpha: float | None = None) -> str:
    """With `alpha`, the interval's level too."""
    level = f"{confidence(alpha)} interval " if alpha else ""
    if estimate.low is None or estimate.high is None:
        return f"{in_digits(estimate, estimate.value)[0]} ({level}unbounded)"
    value, low, high = in_digits(estimate, estimate.value, estimate.low, estimate.high)
    return f"{value} ({level}{low} to {high})"


def route(answer: Answer) -> str:
    """Such as 'adjusting for 9 variables'."""
    names = listing(answer.adjust) if len(answer.adjust) <= _MOST_NAMED else None
    held = f"adjusting for {names or counted(len(answer.adjust), 'variable')}"
    if answer.instrument:
        return f"with {answer.instrument} as the instrument" + f", {held}" * bool(answer.adjust)
    return held if answer.adjust else "with no adjustment"


def status(answer: Answer) -> str:
    """In a word or two, for a table."""
    if answer.strategy == "none":
        return "not identified"
    return "challenged" if answer.challenged else "unchallenged"


def headline(answer: Answer, spec: SpecResult) -> str:
    start, estimate = title(answer.question), answer.estimate
    if answer.strategy == "none":
        if answer.question.adjust is not None:
            return (
                f"{start}: no estimate, as `adjust` is not valid in this graph: {answer.obstacle}."
            )
        return f"{start}: not identified by adjustment or an instrument, as {answer.obstacle}."
    alpha = spec.settings.alpha if spec.settings else None
    found = figure(estimate, alpha) if estimate else None
    if answer.strategy == "no-path":
        were = f" Were the edge there, it would be {found}, {route(answer)}." if found else ""
        return f"{start}: 0 in this graph, which has no causal path between them.{were}"
    flag = " It is challenged." * bool(answer.challenged)
    return (
        f"{start}: {found}, {route(answer)}.{flag}"
        if found
        else f"{start}: identified {_by(answer)}."
    )


def _by(answer: Answer) -> str:
    return f"by {route(answer)}" if answer.adjust and not answer.instrument else route(answer)


def lines(hypothesis: HypothesisResult, spec: SpecResult, *, in_full: bool = True) -> list[str]:
    """The headline, and then what a reader needs to weigh it."""
    if (answer := hypothesis.answer) is None:
        return []
    if answer.strategy == "none":
        return [headline(answer, spec)]
    parts = [
        _meaning(answer, in_full),
        _challenge(answer, spec.knowledge) if answer.challenge else (),
        _assumptions(answer, in_full),
    ]
    return [headline(answer, spec), *filter(None, map(" ".join, parts))]


def _meaning(answer: Answer, in_full: bool) -> Iterator[str]:
    question, estimate = answer.question, answer.estimate
    if answer.why_no_estimate:
        yield f"No estimate is given. {answer.why_no_estimate}"
    if estimate:
        exposure, outcome = question.exposure, question.outcome
        what = (
            f"the chance that {outcome} = {estimate.outcome_levels[1]}"
            if estimate.outcome_levels
            else outcome
        )
        step = f"for one unit more of {exposure}"
        if levels := estimate.exposure_levels:
            step = f"for {exposure} = {levels[1]} against {levels[0]}"
        whose = f" over those whom {answer.instrument} moves" if answer.instrument else ""
        yield (
            f"That is the change in {what} {step}, from {counted(estimate.rows, 'row')}. Where the "
            f"effect varies, it is a weighted average{whose}."
        )
        if estimate.first_stage is not None and estimate.strength is not None:
            is_weak = estimate.strength < _WEAK_INSTRUMENT
            yield (
                f"Each step in {answer.instrument} moves {exposure} by {estimate.first_stage:.3g} "
                f"(F = {estimate.strength:,.1f})"
                + (", which is weak; the interval allows for that." if is_weak else ".")
            )
        if column := estimate.clustered_by:
            yield (
                f"Rows that share a value of {column} are alike, so the interval takes them as "
                f"clusters. Under `data`, add `cluster: {yaml_name(column)}`, or `cluster: none`."
            )
        if estimate.varying < _LITTLE_VARIATION:
            yield (
                f"What is held fixed leaves only {estimate.varying:.1%} of the variance of "
                f"{exposure}, so the estimate rests on little."
            )
    if answer.binned:
        verb = "are" if answer.binned[1:] else "is"
        yield f"As {listing(answer.binned)} {verb} known only by bins, some confounding is left."
    if in_full and len(answer.adjust) > _MOST_NAMED:
        yield f"The variables held fixed are {listing(answer.adjust, 40)}."
    if in_full and answer.minimal is not None and answer.minimal != answer.adjust:
        fewer = f"just {listing(answer.minimal, 40)}" if answer.minimal else "nothing"
        yield f"It would also be valid with {fewer} held fixed."


def _changes(edits: Sequence[Edit], last: str = "or") -> str:
    spelt = [
        str(each.edge) if each.kind == "add" else f"{each.result} (reversed)" for each in edits
    ]
    return listing(spelt, _MOST_NAMED, last)


def _challenge(answer: Answer, knowledge: Knowledge) -> Iterator[str]:
    found = answer.challenge or Challenge()
    if not found.failures:
        yield "No claim fails, so none challenges it."
    elif not found.stands:
        yield _unchallenged(found)
    elif found.threats:
        yield from _threats(found, answer.question, knowledge)
    elif found.together:
        yield (
            "No one link that would explain a failure makes this answer invalid, but such links "
            "together do."
        )
    else:
        yield (
            f"The graph fails {listing(found.unexplained)}, and no link was found that removes "
            "that failure and leaves this answer valid."
        )
    if (other := answer.fallback) and other.estimate:
        state = "challenged too" if other.challenged else "not challenged"
        yield (
            f"Adjusting for all that {answer.question.exposure} does not cause in this graph gives "
            f"{figure(other.estimate)}, which is {state}."
        )


def _threats(found: Challenge, question: Question, knowledge: Knowledge) -> Iterator[str]:
    yield (
        f"{counted(found.bearing, 'failed claim')} {'bears' if found.bearing == 1 else 'bear'} on "
        f"it: {_changes(found.threats)} would explain a failure, and make this answer invalid."
    )
    if found.harmless:
        links = listing(list(map(str, found.harmless)), _MOST_NAMED, "or")
        yield f"A harmless link would explain one too: {links}."
    arrows = (each.result for each in found.threats if each.result.arrow == "->")
    # Left out are those whose order the tiers, the question or a lag has settled.
    unordered = (
        each
        for each in arrows
        if knowledge.allows(Edge(each.head, "->", each.tail))
        and (each.tail, each.head) != (question.exposure, question.outcome)
        and not split_lag(each.tail)[1]
    )
    if arrow := next(unordered, None):
        yield f"If {arrow.head} comes before {arrow.tail}, saying so in `tiers` rules out {arrow}."


def _unchallenged(found: Challenge) -> str:
    if found.bearing:
        text = (
            f"No failure challenges it. {counted(found.bearing, 'failed claim')} could bear on it, "
            "but only through links that other claims rule out."
        )
    elif found.failures == 1:
        text = "The one failed claim does not bear on it."
    else:
        text = f"None of the {found.failures:,} failed claims bears on it."
    if not found.left_open:
        return text
    names = " ".join(map(node_name, found.left_open))
    return (
        f"{text} To leave open how the variables that fail are related, add "
        f"`Shared [latent]; Shared -> {{{names}}}` to the graph."
    )


def _assumptions(answer: Answer, in_full: bool) -> Iterator[str]:
    question, source = answer.question, answer.instrument or answer.question.exposure
    pair = sorted([source, question.outcome])
    chief = {
        Edge(
            pair[0], "<->", pair[1]
        ): f"{source} and {question.outcome} have no hidden common cause"
    }
    if answer.instrument:
        only = f"{source} acts on {question.outcome} only through {question.exposure}"
        chief[Edge(source, "->", question.outcome)] = only
    named = [chief[each.result] for each in answer.assumes_no if each.result in chief]
    if named:
        yield f"Above all it assumes that {', and that '.join(named)}, which no data can prove."
    if answer.is_exclusion_untested:
        yield "The instrument's exclusion went untested: no claim on it could have failed here."
    rest = [each for each in answer.assumes_no if each.result not in chief]
    if rest and (in_full or not named):
        claim = "claim" if answer.challenge is None else "decided claim"
        start = "It also assumes" if named else "It assumes"
        yield f"{start} away {_changes(rest, 'and')}, which no {claim} could show."
    if in_full and answer.estimate:
        yield REST


def rivals(spec: SpecResult) -> dict[Question, list[tuple[str, Answer]]]:
    """By question, where several graphs answer it."""
    found: dict[Question, list[tuple[str, Answer]]] = {}
    for each in spec.hypotheses:
        if each.answer:
            found.setdefault(each.answer.question, []).append((each.name, each.answer))
    return {question: answers for question, answers in found.items() if answers[1:]}


def row(name: str, answer: Answer) -> list[str]:
    """The graph, its strategy, the estimate, and whether that is challenged."""
    how = {"none": "none", "no-path": "says 0; were the edge there"}.get(
        answer.strategy, route(answer)
    )
    return [
        name,
        how,
        figure(answer.estimate) if answer.estimate else "no estimate",
        status(answer),
    ]
