"""An upper bound on a district's likelihood that uses the independence of its hidden causes.

A conic program maximises it over the kernels that two copies of each cause could produce. Only the
dual solution is kept, as an inequality Σ y(x, x′) Q(x) Q(x′) <= c, and c is then found by going
through every scenario. So no fault of the solver can make the bound too low.
"""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.core.bits import members
from hypotest.stats.likelihood import scenarios
from hypotest.stats.likelihood.district import District, UpperBound
from hypotest.stats.likelihood.scenarios import Moments, Scenarios

MOST_SCENARIOS, MOST_CELLS = 4096, 32
_MOST_ITERATIONS = 60
_TOLERANCE = 1e-8
# Directions with less weight than this add nothing to the inequality but length.
_NEGLIGIBLE = 1e-7

_scenarios = lru_cache(maxsize=16)(Scenarios)


def can_solve(district: District) -> bool:
    is_small = district.cells <= MOST_CELLS and scenarios.count(district) <= MOST_SCENARIOS
    return len(district.causes) > 1 and is_small


def upper_bound(shares: Floats, district: District, *, with_moments: bool) -> UpperBound | None:
    """Without the semidefinite moments it is weaker, and many times quicker."""
    model, seen = _scenarios(district), np.flatnonzero(shares)
    moments, share = model.moments if with_moments else [], shares.ravel()[seen]
    log_kernel, own_weights, duals = _solve(share, seen, district.cells, model, moments)
    if not all(np.isfinite(part).all() for part in (log_kernel, own_weights, *duals)):
        return None
    weights, kernel = np.zeros((district.cells, district.cells)), np.zeros(district.cells)
    weights[np.ix_(seen, seen)] = own_weights = np.maximum(own_weights, 1e-30)
    kernel[seen] = np.exp(np.clip(log_kernel, -60, 0))
    roots = list(map(_root, duals))
    scores = model.pairs.T @ weights.ravel()
    for block, root in zip(moments, roots, strict=True):
        scores += block.entries.T @ (root.T @ root).ravel()
    pairs = _with_margins(own_weights * np.outer(kernel[seen], kernel[seen]), share)
    value = (float((pairs * np.log(pairs / own_weights)).sum()) + math.log(scores.max())) / 2
    certificate = partial(_certificate, weights, moments, roots)
    return UpperBound(value, kernel.reshape(district.sizes), certificate)


def _solve(
    share: Floats, seen: Ints, cells: int, model: Scenarios, moments: Sequence[Moments]
) -> tuple[Floats, Floats, list[Floats]]:
    """log Q, then the duals of exp(log Q(x) + log Q(x′)) <= chance(x, x′), and of the moments."""
    import clarabel
    from scipy import sparse

    first, second = np.triu_indices(len(seen))
    orbits, count, unit = model.pairs.shape[1], len(first), np.eye(len(seen))

    def in_cones(rows: Any, place: int) -> Any:
        return sparse.kron(rows, np.eye(3)[:, [place]])

    # Clarabel takes A and b, with b - Ax in the cones. x is the orbits' weights and then log Q.
    triangles = [_triangle(len(block.basis)) for block in moments]
    blocks: list[list[Any]] = [
        [sparse.csr_array(np.ones((1, orbits))), None],
        [sparse.eye_array(orbits), None],
        [
            in_cones(model.pairs[seen[first] * cells + seen[second]], 2),
            in_cones(sparse.csr_array(unit[first] + unit[second]), 0),
        ],
        *([own @ block.entries, None] for own, block in zip(triangles, moments, strict=True)),
    ]
    matrix = -sparse.block_array(blocks, format="csc")
    matrix.eliminate_zeros()
    offsets = np.zeros(matrix.shape[0])
    start, end = 1 + orbits, 1 + orbits + 3 * count
    offsets[0], offsets[start + 1 : end : 3] = -1, 1
    cones = [
        clarabel.ZeroConeT(1),
        clarabel.NonnegativeConeT(orbits),
        *(clarabel.ExponentialConeT() for _ in first),
        *(clarabel.PSDTriangleConeT(len(block.basis)) for block in moments),
    ]
    settings = clarabel.DefaultSettings()
    settings.verbose = settings.chordal_decomposition_enable = False
    settings.iterative_refinement_enable = False
    settings.direct_solve_method, settings.max_threads = "faer", 1
    settings.max_iter = _MOST_ITERATIONS
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _TOLERANCE
    costs = np.concatenate([np.zeros(orbits), -share])
    no_quadratic = sparse.csc_array((len(costs), len(costs)))
    found = clarabel.DefaultSolver(no_quadratic, costs, matrix, offsets, cones, settings).solve()
    duals, weights = np.array(found.z), np.zeros_like(unit)
    weights[first, second] = duals[start + 2 : end : 3]
    parts = np.split(duals[end:], np.cumsum([own.shape[0] for own in triangles], dtype=int))
    matrices = [
        2 * (own.T @ part).reshape(len(block.basis), -1)
        for own, part, block in zip(triangles, parts, moments, strict=False)
    ]
    return np.array(found.x[orbits:]), weights + weights.T, matrices


def _triangle(size: int) -> Any:
    """Maps a symmetric matrix to Clarabel's scaled triangle of it."""
    from scipy.sparse import csr_array

    i, j = np.tril_indices(size)
    scale, places = np.where(i == j, 0.5, 0.5**0.5), np.arange(len(i))
    entries = np.tile(places, 2), np.concatenate([i * size + j, j * size + i])
    return csr_array((np.tile(scale, 2), entries), (len(i), size**2))


def _root(matrix: Floats) -> Floats:
    """Rows whose outer products sum to the matrix, or to a semidefinite one near it."""
    values, vectors = np.linalg.eigh(matrix)
    kept = values > _NEGLIGIBLE
    return np.asarray((vectors[:, kept] * np.sqrt(values[kept])).T)


def _with_margins(pairs: Floats, share: Floats) -> Floats:
    """A positive symmetric matrix near `pairs` whose rows sum to `share`."""
    for _ in range(100):
        scale = np.sqrt(share / pairs.sum(1))
        pairs = pairs * np.outer(scale, scale)
    pairs *= (share / pairs.sum(1)).min()
    return np.asarray(pairs + np.diag(np.maximum(share - pairs.sum(1), 0)))


def _certificate(
    weights: Floats, moments: Sequence[Moments], roots: Sequence[Floats]
) -> dict[str, Any]:
    squares = [
        {"swapped": list(members(block.swapped)), "fixed": block.fixed, "vector": vector}
        for block, root in zip(moments, roots, strict=True)
        for vector in (root @ block.basis).tolist()
    ]
    return {"pairs": weights.tolist(), "squares": squares}
