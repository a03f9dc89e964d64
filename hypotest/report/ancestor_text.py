"""The ancestor posterior in words."""

from collections.abc import Sequence

from hypotest.core.ancestry import Ancestry, Comparison, Relation
from hypotest.core.text import counted, listing

_TYPICAL_RELATION = 50
_NEAR_TIE = 0.505
ANCESTOR_ASSUMPTION = (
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


def ancestor_model(ancestry: Ancestry) -> str:
    score = f"BDeu (ess {ancestry.ess:g})" if ancestry.score == "bdeu" else "K2"
    return (
        f"The probability that the row's variable is an ancestor (⇝) of the column's, over all "
        "DAGs: "
        f"{ancestry.prior} prior, {score}, at most {counted(ancestry.max_parents, 'parent')}, "
        f"error under {max(ancestry.error_bound, 1e-9):.0e}."
    )


def ancestor_findings(ancestry: Ancestry, most: int) -> list[str]:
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
    return lines + [f"{listing(names, most)}: {text}" for text, names in alike.items()]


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
