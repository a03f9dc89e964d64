"""Sentences that several methods share."""

from collections.abc import Sequence

from hypotest.core.claim_results import Wording
from hypotest.core.text import counted, listing, reads_as_over_limit
from hypotest.methods.rows import CountTable


def held_fixed(given: Sequence[str], *, in_full: bool = False) -> str:
    names = listing(given, len(given)) if in_full else listing(given)
    return f" with {names} held fixed" if given else ""


def not_broken(inequality: str, what: str, of_limit: float | None) -> Wording:
    """`what` is the quantity that the inequality limits."""
    reason = f"This test did not find {inequality} broken."
    if of_limit is not None:
        chance = ", which chance could explain" if reads_as_over_limit(of_limit) else ""
        reason += f" {what} reaches {of_limit:.0%} of the limit{chance}."
    return Wording(reason, of_limit=of_limit)


def too_few_rows(table: CountTable) -> Wording:
    rows = counted(table.counts.rows, "row")
    return Wording(f"This test could not have rejected on {rows}; it needs more.")


def never_varies(names: Sequence[str], gaps: Sequence[str] = ()) -> str:
    verb, pronoun = ("varies", "it") if len(names) == 1 else ("vary", "them")
    where = f"the rows that have {listing(gaps)}" if gaps else "this data"
    return (
        f"{listing(names)} never {verb} in {where}, so what the graph says about {pronoun} "
        "went untested."
    )


def link_advice(*pairs: Sequence[str], given: Sequence[str] = ()) -> str:
    advice = f"Add an edge or a shared cause between {', or between '.join(map(listing, pairs))}."
    if not given:
        return advice
    suspects = listing(given, last="or")
    return f"{advice} Measuring {suspects} with error, or in ranges, could also cause this."


def wider_cause_advice(names: Sequence[str], reach: int) -> str:
    if len(names) == 2:
        return link_advice(names)
    return (
        f"Add a cause that reaches more of {listing(names)}; "
        f"none now reaches more than {reach} of them."
    )
