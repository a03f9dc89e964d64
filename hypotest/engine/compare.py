"""What could tell the hypotheses apart."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from hypotest.core.results import HypothesisResult, Separation


def indistinguishable(claims: Iterable[tuple[str, Hashable]]) -> tuple[tuple[str, ...], ...]:
    groups: dict[Hashable, list[str]] = {}
    for name, claimed in claims:
        groups.setdefault(claimed, []).append(name)
    return tuple(tuple(names) for names in groups.values() if len(names) > 1)


def separations(hypotheses: Sequence[HypothesisResult]) -> tuple[Separation, ...]:
    """For each ordered pair, the c with the widest range of I_c that rejects only the first."""
    proven = np.array([[bound.proven for bound in h.bounds] for h in hypotheses])
    found = []
    for tight, own in zip(hypotheses, proven, strict=True):
        gaps = (proven - own).round(9)
        for other in np.flatnonzero(gaps.max(axis=1) > 0).tolist():
            loose, best = hypotheses[other], int(gaps[other].argmax())
            low, high = tight.bounds[best], loose.bounds[best]
            found.append(Separation(tight.name, loose.name, low.c, low.proven, high.proven))
    return tuple(found)
