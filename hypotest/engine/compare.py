"""How the hypotheses stand to one another."""

from collections.abc import Hashable, Sequence

import numpy as np

from hypotest.core.results import HypothesisResult, Separation


def indistinguishable(hypotheses: Sequence[HypothesisResult]) -> tuple[tuple[str, ...], ...]:
    groups: dict[Hashable, list[str]] = {}
    for hypothesis in hypotheses:
        implied = hypothesis.implied.values()
        identity = tuple(each.identity or frozenset(each.claims) for each in implied)
        groups.setdefault(identity, []).append(hypothesis.name)
    return tuple(tuple(names) for names in groups.values() if len(names) > 1)


def separations(hypotheses: Sequence[HypothesisResult]) -> tuple[Separation, ...]:
    """For each ordered pair, the c with the widest range of I_c that passes one bound alone."""
    proven = np.array([[bound.proven for bound in h.bounds] for h in hypotheses])
    found = []
    for tight, bounds in zip(hypotheses, proven, strict=True):
        gaps = (proven - bounds).round(9)
        for other in np.flatnonzero(gaps.max(axis=1) > 0).tolist():
            loose, best = hypotheses[other], int(gaps[other].argmax())
            low, high = tight.bounds[best], loose.bounds[best]
            found.append(Separation(tight.name, loose.name, low.c, low.proven, high.proven))
    return tuple(found)
