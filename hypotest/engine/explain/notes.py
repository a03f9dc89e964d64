"""What a reader should know that is about no one graph."""

from collections.abc import Sequence

from hypotest.core import limits
from hypotest.core.claim_results import DEPENDENT_ROWS, Cause, ClaimResult
from hypotest.core.claims import Claim
from hypotest.core.results import HypothesisResult
from hypotest.core.text import counted, listing, p_value, quoted
from hypotest.methods.registry import method_of
from hypotest.methods.rows import Sample
from hypotest.methods.structure import Structure

# A longer list of all the variables is only counted.
_MOST_NAMED = 8
_EXCUSES: dict[Cause | None, str] = {
    "missing": "the missing cells",
    **dict.fromkeys(DEPENDENT_ROWS, "the way that the rows were sampled"),
}
NO_TABLE = (
    "I_c, the theorems and the inequalities did not run. They need blocks of time that are "
    "independent, and here some variable has a trend or too long a memory for so few steps."
)


def shared_ancestor_reason(
    at_least: int, evidence: ClaimResult | None, excused: ClaimResult | None, *, has_selection: bool
) -> str:
    """`excused` is a failure that would have shown more."""
    if evidence is None and excused and excused.cause in _EXCUSES:
        return (
            f"Some variables are related, but {_EXCUSES[excused.cause]} could explain that. So no "
            "test shows that any two share an ancestor."
        )
    if evidence is None:
        return "With no graph assumed, no test shows that any two variables share an ancestor."
    culprits = evidence.wording.culprits
    names = culprits if evidence.wording.culprits_fail_alone else evidence.variables
    is_crowd = len(names) == len(evidence.variables) > _MOST_NAMED
    which = f"the {len(names)} variables" if is_crowd else listing(names)
    reason = (
        f"In any explanation{' without selection' if has_selection else ''}, "
        f"{f'at least {at_least} of ' if at_least < len(names) else ''}{which} share an ancestor: "
        f"a common cause, which may be one of them (by {evidence.claim.method.title}, "
        f"{p_value(evidence.p)})."
    )
    if len(culprits) < len(names):
        reason += f" The evidence lies mostly in {listing(culprits)}."
    return reason


def inherited_failures(
    hypotheses: Sequence[HypothesisResult], structures: Sequence[Structure]
) -> list[str]:
    """Name each hypothesis that stands while it implies a claim that rejected another.

    Graphs share alpha among different claims, so the same evidence can reject one and not another.
    """
    failed: dict[Claim, str] = {}
    for hypothesis in hypotheses:
        for result in hypothesis.results:
            if result.rejects:
                failed.setdefault(result.claim, hypothesis.name)
    standing: dict[tuple[Claim, str], list[str]] = {}
    for hypothesis, structure in zip(hypotheses, structures, strict=True):
        if not failed or hypothesis.verdict == "rejected":
            continue
        passed = {result.claim for result in hypothesis.results if not result.fails}
        stated = {(claim.method, claim.entry) for claim in passed if claim.c is None}
        for claim in failed:
            if claim in passed or structure.implies(method_of(claim), claim):
                why = "had a smaller share of alpha" if claim in passed else "does not appear"
                if claim not in passed and (claim.method, claim.entry) in stated:
                    why = "was tested in another way"
                standing.setdefault((claim, why), []).append(hypothesis.name)
                break
    return [
        f"Read the verdict on {listing(names)} with care. A claim that rejected "
        f"{failed[claim]} follows from {'it' if len(names) == 1 else 'them'} too: "
        f"{claim.statement}. Each graph is judged on its own list of claims, and there this "
        f"one {why}."
        for (claim, why), names in standing.items()
    ]


def stray_levels(sample: Sample, structures: Sequence[Structure]) -> tuple[list[str], list[str]]:
    """On the rare levels without which some bound would be lower: for reports, and in private."""
    counts = sample.counts
    strays = {
        i: [j for j, rows in enumerate(marginal) if 0 < rows < limits.FEWEST_NAMED_ROWS]
        for i, marginal in enumerate(counts.marginals)
        if len(marginal) > 2 and counts.variables[i] not in sample.continuous
    }
    fewer = [max(2, size - len(strays.get(i, ()))) for i, size in enumerate(counts.sizes)]
    with_rare = {i for i, size in enumerate(counts.sizes) if fewer[i] < size}
    influential: set[int] = set()
    for structure in structures:
        for bound in structure.bounds:
            if with_rare - influential and bound.proven > 0 and not bound.silent:
                lower, weights, _ = structure.graph_bounds.proven(fewer, bound.c)
                if lower < bound.proven - 1e-9:
                    influential |= {i for i in with_rare if weights[i] < 1 / bound.c - 1e-9}
    levels = [
        f"{counts.variables[i]} = {quoted(counts.levels[i][j])} "
        f"({counted(int(counts.marginals[i][j]), 'row')})"
        for i in sorted(influential)
        for j in strays[i]
    ]
    if not levels:
        return [], []
    names = listing(counts.names(sorted(influential)))
    shared = (
        f"Levels of {names} that under {limits.FEWEST_NAMED_ROWS} rows have raise the bounds on "
        "I_c. If one is a slip in the data, mend it."
    )
    return [shared], [f"The rare levels are {listing(levels, most=10)}."]
