"""Linear and integer programs, by HiGHS. scipy's wrapper of it is slow to import and to call."""

from typing import Any, NamedTuple

import numpy as np

from hypotest.core.arrays import Floats

_MOST_NODES = 50


class Solution(NamedTuple):
    """`prices` are the dual values of the rows, in a linear program."""

    values: Floats
    prices: Floats
    is_optimal: bool


def maximum(
    gains: Floats, matrix: Floats, limit: float, cap: float, integers: int = 0
) -> Solution | None:
    """Of `gains @ x`, with `matrix @ x` up to `limit` and x from 0 to `cap`.

    The first `integers` of x are whole. That search is capped by nodes and never by the clock.
    """
    import highspy

    solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    options = {"output_flag": False, "mip_max_nodes": _MOST_NODES, "mip_rel_gap": 0.0}
    for name, value in (options | {"presolve": "choose" if integers else "off"}).items():
        solver.setOptionValue(name, value)
    (height, width), (rows, columns) = matrix.shape, np.nonzero(matrix)
    solver.addVars(width, np.zeros(width), np.full(width, cap))
    solver.changeColsCost(width, np.arange(width), -gains)
    solver.changeColsIntegrality(integers, np.arange(integers), np.ones(integers, np.uint8))
    lower, upper, starts = (
        np.full(height, -np.inf),
        np.full(height, limit),
        rows.searchsorted(range(height)),
    )
    solver.addRows(height, lower, upper, len(rows), starts, columns, matrix[rows, columns])
    solver.run()
    if not (found := solver.getSolution()).value_valid:
        return None
    is_optimal = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return Solution(np.array(found.col_value), -np.array(found.row_dual), is_optimal)
