"""Standard errors that allow for sampling weights and clusters."""

import math
from collections.abc import Sequence

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.core.design import Design
from hypotest.stats.mixed.scores import Features, squares

# A unit that the fit all but determines would otherwise get an unbounded variance.
_LEAST_FREEDOM = 0.02


def freedom(leverage: Floats) -> Floats:
    """The share of a row's or a cluster's noise variance that its residual keeps."""
    return np.maximum(1 - leverage, _LEAST_FREEDOM)


def holds_clusters(design: Design, groupings: Sequence[Ints]) -> bool:
    """Whether a variable held fixed is the cluster, which then loses nothing by its own fit."""
    return design.clusters is not None and any(
        len(design.crossed(groups)[1]) == count
        for groups in groupings
        if (count := groups.max() + 1) >= design.units
    )


def correlation_errors(
    design: Design, pairs: Features, cluster_freedom: Floats | float
) -> tuple[Floats, Floats]:
    """Of each pair's weighted correlation, on Fisher's scale, with its degrees of freedom.

    The residuals come times the root of the weights. The floor is the error if a heavy row
    could fall anywhere, as the sample may lack the ones that would matter most.
    """
    scaled = pairs * (1 / np.sqrt(np.maximum(squares(pairs), 1e-30)))[..., None]
    influence = scaled[:, 0] * scaled[:, 1]
    r = influence.sum(axis=1, keepdims=True)
    scaled *= scaled
    influence -= r / 2 * (scaled[:, 0] + scaled[:, 1])
    influence /= np.maximum(1 - r**2, 1e-6)
    parts = design.totals(influence) ** 2 / cluster_freedom
    variances = np.maximum(parts.sum(axis=1), squares(influence)).clip(1 / design.effective_rows)
    return np.sqrt(variances), satterthwaite(parts, variances)


def satterthwaite(parts: Floats, variances: Floats | None = None) -> Floats:
    """The degrees of freedom of a variance summed from `parts`. A few heavy ones say little."""
    count, total = parts.shape[-1], parts.sum(axis=-1) if variances is None else variances
    freedom = 2 * total**2 / (parts.var(axis=-1) * count + 1e-30)
    return np.asarray(np.maximum(1.0, np.minimum(count - 1, freedom)))


def null_variance(design: Design, products: Floats, cluster_freedom: Floats | float) -> float:
    """Of the sum of `products`, if their mean is 0.

    Where a few heavy units pull against the sum, their absence by chance would shrink the
    observed variance too. The empirical likelihood ratio allows for that, so z never passes it.
    """
    totals = design.totals(products)
    observed = float((totals**2 / cluster_freedom).sum())
    return max(observed, totals.sum() ** 2 / max(_likelihood_ratio(totals), 1e-9))


def _likelihood_ratio(values: Floats) -> float:
    """Twice the log of Owen's empirical likelihood ratio against a mean of 0."""
    from scipy.optimize import minimize_scalar

    values = values * np.sign(values.sum())
    if values.min() >= 0:
        return math.inf
    scaled = values / -values.min()
    found = minimize_scalar(
        lambda tilt: -np.log1p(tilt * scaled).sum(), bounds=(0, 1), options={"xatol": 1e-7}
    )
    return -2 * float(found.fun)
