"""Which ancestor relations to believe, by full and by partial averaging."""

import numpy as np
from numpy.typing import NDArray

from hypotest.ancestors.posterior import Posterior
from hypotest.ancestors.sets import closure
from hypotest.core.ancestry import SUPPORTED_OVER, Relation

Pairs = NDArray[np.bool_]

# Markov-equivalent DAGs give exact ties, often at one half. Rounding must not break them.
_TIE = 1e-9


def full_averaging(posterior: Posterior) -> Pairs:
    """The relations that are more likely than not."""
    return posterior.ancestors > _threshold(posterior)


def partial_averaging(posterior: Posterior) -> Pairs:
    """The relations that follow from the arcs that are more likely than not."""
    return closure(posterior.arcs > _threshold(posterior))


def ranked(posterior: Posterior, pairs: Pairs, *, rising: bool = False) -> tuple[Relation, ...]:
    """The relations of `pairs` by falling (or `rising`) probability, and by name where tied."""
    names = posterior.variables
    relations = [
        Relation(names[s], names[t], float(posterior.ancestors[s, t]))
        for s, t in np.argwhere(pairs)
    ]
    relations.sort(key=lambda relation: relation.posterior, reverse=not rising)
    ties: list[list[Relation]] = []
    for relation in relations:
        if not ties or abs(relation.posterior - ties[-1][0].posterior) > _TIE:
            ties.append([])
        ties[-1].append(relation)
    return tuple(
        relation
        for tie in ties
        for relation in sorted(tie, key=lambda r: (r.ancestor, r.descendant))
    )


def _threshold(posterior: Posterior) -> float:
    return SUPPORTED_OVER + max(_TIE, posterior.error_bound)
