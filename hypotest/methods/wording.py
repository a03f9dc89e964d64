"""Sentences that several methods share."""

import math
from collections.abc import Sequence
from typing import Any

from hypotest.core.claim_results import ClaimResult, Wording
from hypotest.core.text import against_limit, capitalised, counted, listing, roughly
from hypotest.methods.base import Finding
from hypotest.methods.rows import CountTable


def held_fixed(given: Sequence[str], *, in_full: bool = False) -> str:
    names = listing(given, len(given)) if in_full else listing(given)
    return f" with {names} held fixed" if given else ""


def not_broken(
    inequality: str, what: str, finding: Finding[Any], result: ClaimResult, table: CountTable
) -> Wording:
    """For any result but a failure. `what` is the quantity that the inequality limits."""
    if result.cause == "too-few-rows":
        return too_few_rows(finding, result, table)
    if result.cause == "over-limit":
        return Wording(
            f"The data is over the limit of {inequality}: {what} is {result.of_limit:.0%} of what "
            "the graph allows. On these rows chance could still explain that.",
            "More rows would show whether the excess is real.",
        )
    reason = f"This test did not find {inequality} broken."
    if result.of_limit is not None:
        reason += f" {capitalised(what)} is {against_limit(result.of_limit)}."
    return Wording(reason)


def too_few_rows(finding: Finding[Any], result: ClaimResult, table: CountTable) -> Wording:
    reason = f"This test could not have rejected on {counted(table.counts.rows, 'row')}"
    if finding.least_p >= 1 or table.is_thinned:
        return Wording(f"{reason}; it needs more.")
    # The logarithm of the least p-value grows at least in step with the rows.
    needed = roughly(table.counts.rows * math.log(result.level) / math.log(finding.least_p))
    return Wording(f"{reason}; {needed:,} should be enough.", rows_needed=needed)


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
