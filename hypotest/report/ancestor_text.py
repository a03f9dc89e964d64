"""The ancestor posterior in words."""

from collections.abc import Sequence
from itertools import compress

from hypotest.core.ancestry import Ancestry, Comparison, Relation
from hypotest.core.question import Knowledge
from hypotest.core.text import counted, listing

_TYPICAL_RELATION = 50
_NEAR_TIE = 0.505
_VISIBLE_ROUNDING = 0.001
_ASSUMPTION = (
    "This assumes that no two of these variables have a hidden common cause. "
    "It never changes a verdict."
)


def probability(value: float) -> str:
    return "<0.01" if value < 0.005 else ">0.99" if value >= 0.995 else f"{value:.2f}"


def _relations(found: Sequence[Relation], most: int) -> str:
    """With long names, fewer are spelt out."""
    texts = [f"{r.ancestor} ⇝ {r.descendant} ({probability(r.posterior)})" for r in found]
    longest = max(map(len, texts[:most]), default=1)
    return listing(texts, max(3, min(most, most * _TYPICAL_RELATION // longest)))


def score_name(ancestry: Ancestry) -> str:
    return {"bdeu": "BDeu", "bge": "BGe", "k2": "K2"}[ancestry.score]


def ancestor_answers(ancestry: Ancestry) -> list[str]:
    """What leads the section where there is a question."""
    lines = []
    for each in ancestry.asked:
        prior = ancestry.prior_of(each)
        before = "" if prior is None else f" (the prior alone gives {probability(prior)})"
        lines.append(
            f"The probability that {each.ancestor} is an ancestor of {each.descendant}, so that it "
            f"has some effect on it, is {probability(each.posterior)}{before}."
        )
    return lines


def ancestor_model(ancestry: Ancestry, knowledge: Knowledge) -> str:
    score = score_name(ancestry) + f" (ess {ancestry.ess:g})" * (ancestry.score != "k2")
    keys = _keys(knowledge)
    dags = f"all DAGs whose arcs obey {listing(keys)}" if keys else "all DAGs"
    sentences = [
        "The probability that the row's variable is an ancestor (⇝) of the column's, from "
        f"{counted(ancestry.rows, 'row')}, over {dags}: {ancestry.prior} prior, {score}, at most "
        f"{counted(ancestry.max_parents, 'parent')}.",
        *terms_used(ancestry),
        _ASSUMPTION,
    ]
    if ancestry.error_bound > _VISIBLE_ROUNDING:
        sentences.append(f"Rounding may have moved a figure by up to {ancestry.error_bound:.1g}.")
    return " ".join(sentences)


def _keys(knowledge: Knowledge) -> list[str]:
    keys = ("`tiers`", "`forbid`", "`randomised`")
    given = (knowledge.tiers, knowledge.forbidden, knowledge.randomised)
    return list(compress(keys, given))


def terms_used(ancestry: Ancestry) -> list[str]:
    if ancestry.score == "bge":
        return ["The score takes effects to add up, on smooth curves in each variable's ranks."]
    if not ancestry.bins:
        return []
    most = counted(max(ancestry.bins.values()), "bin")
    return [f"The score takes {listing(list(ancestry.bins))} in up to {most} of about equal size."]


def _degenerate(ancestry: Ancestry, most: int) -> list[str]:
    lines = [
        f"{name} never varies in these rows, so it was given no arcs." for name in ancestry.constant
    ]
    lines += [
        f"Of {one} and {other}, one determines the other. The data can hardly tell which of them "
        "has a link, so leave one out of `ancestors.variables`."
        for one, other in ancestry.copies[:most]
    ]
    return lines


def ancestor_findings(ancestry: Ancestry, most: int) -> list[str]:
    prior = "what the prior alone gives differs by pair"
    if ancestry.prior_probability is not None:
        prior = f"the prior alone gives any pair {ancestry.prior_probability:.2f}"
    clear = [found for found in ancestry.supported if found.posterior >= _NEAR_TIE]
    lines = [
        f"Supported (over 0.5; {prior}): {_relations(clear, most)}."
        if clear
        else f"No relation is clearly over 0.5; {prior}."
    ]
    if ties := len(ancestry.supported) - len(clear):
        lines[0] += f" Barely over 0.5, as when the direction is a toss-up: {ties}."
    if ancestry.only_full:
        lines.append(f"Only full averaging finds {_relations(ancestry.only_full, most)}.")
    if ancestry.only_partial:
        lines.append(
            f"Only partial averaging, which chains the likely arcs, finds "
            f"{_relations(ancestry.only_partial, most)}."
        )
    if not ancestry.only_full and not ancestry.only_partial:
        lines.append("Partial averaging, which chains the likely arcs, finds the same relations.")
    alike: dict[str, list[str]] = {}
    for claims in ancestry.claims:
        alike.setdefault(_claims(claims, most), []).append(claims.hypothesis)
    compared = (f"{listing(names, most)}: {text}" for text, names in alike.items())
    return [*_degenerate(ancestry, most), *lines, *compared]


def _claims(claims: Comparison, most: int) -> str:
    if claims.skipped:
        return f"not compared, as {claims.skipped}."
    parts = [
        f"{verb} {_relations(found, most)}"
        for verb, found in (("claims", claims.doubted), ("rules out", claims.missing))
        if found
    ]
    if not parts:
        return "no ancestor claim is contradicted (a path under 0.01, or an absent one over 0.99)."
    return f"against the posterior, it {'; it '.join(parts)}."
