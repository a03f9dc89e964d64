"""Theorems 3.1 and 4.3: I_c against the graph's bound.

One event, that n KL(empirical || true) is large, covers both theorems at every c. So they share
one part of alpha and need no correction among themselves.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from hypotest.bounds.graph_bounds import ceiling
from hypotest.bounds.packing import AnyOfSize, Packings
from hypotest.constraints.base import Budget, Constraint, Sample, Structure, wider_cause_advice
from hypotest.core.problem import TestName
from hypotest.core.results import Bound, Cause, Check, Estimate
from hypotest.core.text import counted, decimals_apart, number, p_value
from hypotest.stats.divergence import log_tail

# Rounding in the entropies must not count as evidence, even at 10^15 rows.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class _Limit:
    """One theorem at one c. `bound` is None where the theorem is silent."""

    test: TestName
    c: float
    bound: Bound | None


class Theorems(Constraint):
    test = "theorem-4.3"

    def __init__(self, limits: Sequence[_Limit], packings: Packings) -> None:
        self._limits, self._packings = limits, packings
        self.claims = tuple(
            (limit.test, limit.c, round(limit.bound.limit, 9), round(limit.bound.proven, 9))
            for limit in limits
            if limit.bound
        )

    @classmethod
    def of(cls, structure: Structure) -> Self:
        cover = structure.graph_bounds.cover
        limits = []
        for bound in structure.bounds:
            # At c >= m the graph's bound is Theorem 3.1's: zero, from the weights 1 / c.
            applies = {"theorem-3.1": bound.c >= cover.widest, "theorem-4.3": True}
            limits += [
                _Limit(test, bound.c, bound if applies[test] and not bound.silent else None)
                for test in structure.settings.tests
                if test in applies
            ]
        return cls(sorted(limits, key=lambda limit: limit.test), cover)

    @classmethod
    def for_any_graph(cls, packings: AnyOfSize, sizes: Sequence[int]) -> Self:
        c = float(packings.widest)
        weights = (1 / c,) * len(sizes)
        bound = Bound(c, None, None, None, None, 0.0, ceiling(sizes, c), None, None, weights)
        return cls([_Limit("theorem-3.1", c, bound)], packings)

    def silence(self) -> list[Check]:
        return [self._silent(limit) for limit in self._limits]

    def check(self, sample: Sample, budget: Budget) -> list[Check]:
        return [
            self._judge(limit.test, limit.bound, sample, budget)
            if limit.bound
            else self._silent(limit)
            for limit in self._limits
        ]

    def _silent(self, limit: _Limit) -> Check:
        reason = (
            f"It needs c of at least {self._packings.widest}, the most variables under one cause."
            if limit.test == "theorem-3.1" and limit.c < self._packings.widest
            else "No data with these levels could exceed the bound."
        )
        return Check(limit.test, "silent", reason, c=limit.c)

    def _judge(self, test: TestName, bound: Bound, sample: Sample, budget: Budget) -> Check:
        rows, sizes = sample.counts.rows, sample.counts.sizes
        found = sample.estimate(bound.c)
        excess = found.plugin - bound.proven
        p = _p_value(excess, sample, budget)
        most = ceiling([min(size, rows) for size in sizes], bound.c)
        measure = f"I_{bound.c:g}"
        check = Check(
            test,
            "plausible",
            f"{measure} is within tolerance of the {number(bound.limit)}-bit bound, or under it.",
            c=bound.c,
            p=p,
            could_reject=_p_value(most - bound.proven, sample, budget) <= budget.alpha,
            evidence={"limit": bound.limit, "proven": bound.proven, "excess": excess},
        )
        if found.low > bound.proven and p <= budget.alpha:
            return self._rejection(check, bound, found, sample)
        if found.high <= bound.limit + sample.settings.tolerance and p > budget.alpha:
            return check
        return _undecided(check, bound, found, sample, budget)

    def _rejection(self, check: Check, bound: Bound, found: Estimate, sample: Sample) -> Check:
        weighted = [i for i, weight in enumerate(bound.weights) if weight > 0]
        names = sample.names(weighted)
        seen, allowed = decimals_apart(found.estimate, bound.proven)
        rough = "" if found.reliable else "roughly "
        return replace(
            check,
            verdict="rejected",
            reason=(
                "The variables share more information than this graph can produce: "
                f"I_{bound.c:g} is {rough}{seen} bits where it allows at most {allowed} "
                f"({p_value(check.p or 1.0)})."
            ),
            variables=names,
            advice=wider_cause_advice(names, self._packings.reach_within(weighted)),
            evidence={
                **check.evidence,
                "weights": dict(zip(sample.counts.variables, bound.weights, strict=True)),
            },
        )


def _p_value(excess: float, sample: Sample, budget: Budget, rows: int | None = None) -> float:
    rows = rows or sample.counts.rows
    cells = math.prod(sample.counts.sizes)
    largest_term = math.log2(cells) / min(1.0, *sample.settings.c)
    statistic = rows * (excess - _ROUNDING * largest_term) * math.log(2)
    tail = sample.remember(("tail", statistic, rows), lambda: log_tail(statistic, rows, cells))
    return budget.adjust(math.exp(tail))


def _undecided(
    check: Check, bound: Bound, found: Estimate, sample: Sample, budget: Budget
) -> Check:
    measure, tolerance = f"I_{bound.c:g}", sample.settings.tolerance
    cause: Cause
    needed = None
    if found.reliable and bound.limit + tolerance < found.estimate <= bound.proven:
        cause = "between-bounds"
        reason = (
            f"The shared information {measure}, {found.estimate:.2f} bits, lies between what this "
            f"graph is known to reach ({number(bound.limit)}) and what it is proven not to exceed "
            f"({number(bound.proven)})"
        )
        is_firm = bound.limit + tolerance < found.low and found.high <= bound.proven
        reason += (
            ", so more rows would not settle it." if is_firm else "; more rows may not move it."
        )
    elif not found.reliable or found.low > bound.proven:
        cause = "too-few-rows"
        needed = _rows_to_settle(bound, found, sample, budget) if found.reliable else None
        reason = (
            f"With {counted(sample.counts.rows, 'row')} for so many combinations of values, chance "
            f"alone could put the shared information {measure} over this graph's bound of "
            f"{number(bound.proven)} bits; {_more_rows(needed)}."
        )
    else:
        cause = "interval-spans-bound"
        needed = _rows_to_settle(bound, found, sample, budget)
        crossed = bound.proven if found.high > bound.proven else bound.limit
        reason = (
            f"The shared information {measure}, between {found.low:z.2f} and {found.high:z.2f} "
            f"bits, may lie on either side of this graph's bound of {number(crossed)}; "
            f"{_more_rows(needed)}."
        )
    evidence = {**check.evidence, "rows_needed": needed}
    return replace(check, verdict="undecided", reason=reason, cause=cause, evidence=evidence)


def _more_rows(needed: int | None) -> str:
    return f"about {needed:,} rows would settle it" if needed else "it needs more rows"


def _rows_to_settle(bound: Bound, found: Estimate, sample: Sample, budget: Budget) -> int | None:
    """The rows at which the check would end, if the estimate stayed and its interval shrank."""
    rows, excess = sample.counts.rows, found.estimate - bound.proven
    room = bound.limit + sample.settings.tolerance - found.estimate
    half_width = max(found.high - found.estimate, found.estimate - found.low)
    for step in range(1, 41):
        more = math.ceil(float(f"{rows * 1.4**step:.2g}"))
        narrower = half_width * math.sqrt(rows / more)
        if narrower <= room or (
            narrower < excess and _p_value(excess, sample, budget, more) <= budget.alpha
        ):
            return more
    return None
