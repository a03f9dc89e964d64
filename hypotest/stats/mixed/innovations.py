"""A measurement less its linear fit on the raw values of other variables.

A series with a long memory moves by so little at each step that its ranks would hide the move.
Taking off a function of what is held fixed leaves a claim of independence as it was.
"""

from collections.abc import Sequence

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.core.design import Design
from hypotest.stats.mixed.scores import Features, Ranked, strata_of, whitener
from hypotest.stats.mixed.within import Within

# As a share of a variable's variance. Under it lies rounding error.
_ROUNDING = 1e-13
# A fit may leave this share more than the best one, as the regression on ranks takes up the rest.
_SLACK = 0.02


def predictors_among(variable: Ranked, given: Sequence[Ranked], design: Design) -> list[int]:
    """The few that fit about as well as all would. Many claims then share one innovation."""
    narrow = [i for i, each in enumerate(given) if not each.is_wide]
    owners = np.array([i for i in narrow for _ in given[i].raw], np.int64)
    raw = _centred([variable, *given], design)
    gram, chosen = raw @ raw.T, {i for i, each in enumerate(given) if each.is_wide}
    floor, whitened = _ROUNDING * gram.diagonal(), _basis(raw[1:]) @ raw[0]
    enough = (1 + _SLACK) * (gram[0, 0] - whitened @ whitened) + floor[0]
    while gram[0, 0] > enough:
        gains = gram[0] ** 2 / np.where(gram.diagonal() > floor, gram.diagonal(), np.inf)
        if not gains[best := 1 + int(gains[1:].argmax())]:
            break
        chosen.add(int(owners[best - 1]))
        gram = gram - np.outer(gram[best], gram[best]) / gram[best, best]
    return sorted(chosen)


def innovation(variable: Ranked, predictors: Sequence[Ranked], design: Design) -> Ranked:
    raw = _centred([variable, *predictors], design)
    left = raw[0] - ((basis := _basis(raw[1:])) @ raw[0]) @ basis
    left *= left @ left > _ROUNDING * (raw[0] @ raw[0])
    _, codes = np.unique(left, return_inverse=True)
    return Ranked(codes, design.weights, is_ordered=True, is_continuous=True)


def _centred(variables: Sequence[Ranked], design: Design) -> Features:
    """Within the levels of those that are wide."""
    raw = np.vstack([each.raw for each in variables if not each.is_wide])
    if wide := [each for each in variables if each.is_wide]:
        return Within.intercepts(strata_of(wide, design.rows), design).residuals(raw)
    return raw


def _basis(terms: Features) -> Floats:
    gram = terms @ terms.T
    scale = (gram.diagonal() + 1e-300) ** -0.5
    return np.asarray(whitener(gram * np.outer(scale, scale), _ROUNDING) * scale @ terms)
