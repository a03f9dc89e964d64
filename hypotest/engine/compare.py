"""How the hypotheses stand to one another."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hypotest.core.results import HypothesisResult, Separation
from hypotest.core.text import listing
from hypotest.engine.assess import Assessment
from hypotest.methods.base import AnyMethod, Claim
from hypotest.methods.structure import Structure


@dataclass(frozen=True)
class Tested:
    """A hypothesis with what its verdict was made from."""

    result: HypothesisResult
    structure: Structure
    assessed: Sequence[Assessment]


def indistinguishable(claims: Iterable[tuple[str, Hashable]]) -> tuple[tuple[str, ...], ...]:
    groups: dict[Hashable, list[str]] = {}
    for name, claimed in claims:
        groups.setdefault(claimed, []).append(name)
    return tuple(tuple(names) for names in groups.values() if len(names) > 1)


def separations(hypotheses: Sequence[HypothesisResult]) -> tuple[Separation, ...]:
    """For each ordered pair, the c with the widest range of I_c that passes one bound alone."""
    proven = np.array([[bound.proven for bound in h.bounds] for h in hypotheses])
    found = []
    for tight, own in zip(hypotheses, proven, strict=True):
        gaps = (proven - own).round(9)
        for other in np.flatnonzero(gaps.max(axis=1) > 0).tolist():
            loose, best = hypotheses[other], int(gaps[other].argmax())
            low, high = tight.bounds[best], loose.bounds[best]
            found.append(Separation(tight.name, loose.name, low.c, low.proven, high.proven))
    return tuple(found)


def inherited_failures(tested: Sequence[Tested]) -> list[str]:
    """Name each hypothesis that stands while it implies a claim that rejected another.

    Graphs share alpha among different claims, so the same evidence can reject one and not another.
    """
    failed: dict[tuple[AnyMethod, Claim], str] = {}
    for one in tested:
        for each in sorted(one.assessed, key=lambda each: each.rank):
            if each.decides and each.judgement.verdict == "rejected":
                failed.setdefault((each.method, each.claim), one.result.name)
    standing: dict[tuple[AnyMethod, Claim, bool], list[str]] = {}
    for one in (one for one in tested if failed and one.result.verdict != "rejected"):
        own = {(each.method, each.claim) for each in one.assessed if not each.judgement.fails}
        for method, claim in failed:
            is_listed = (method, claim) in own
            if is_listed or method.follows_from(claim, one.structure):
                standing.setdefault((method, claim, is_listed), []).append(one.result.name)
                break
    return [
        f"Read the verdict on {listing(names)} with care. The claim that rejected "
        f"{failed[method, claim]} follows from {'it' if len(names) == 1 else 'them'} too: "
        f"{method.state(claim)}. Each graph is judged on its own list of claims, and there this "
        f"one {'had a smaller share of alpha' if is_listed else 'does not appear'}."
        for (method, claim, is_listed), names in standing.items()
    ]
