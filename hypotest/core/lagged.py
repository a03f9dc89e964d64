"""The one place where lags become columns."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from hypotest.core.claims import Clusters
from hypotest.core.dataset import Column, Dataset
from hypotest.core.lags import at_lag
from hypotest.core.problem import Settings
from hypotest.core.timeline import Timeline

# Values that are each seen less often could follow one another by chance.
_REPEATS = 2


def with_lags(
    data: Dataset, timeline: Timeline, lags: Collection[int], clusters: Clusters, settings: Settings
) -> Dataset:
    """The rows that have a row each of `lags` steps before, with those rows' values beside them.

    The time and the unit are columns too, even if they are not observed.
    """
    earlier = {lag: timeline.earlier(lag) for lag in sorted({0, *lags})}
    is_kept = np.all([rows >= 0 for rows in earlier.values()], axis=0)
    kept, own = data.take(is_kept), timeline.take(is_kept)
    columns = {settings.step_name: Column.of_values(own.steps.astype(np.float64), "continuous")}
    if settings.unit:
        units = own.units.astype(np.float64)
        columns[settings.unit] = Column.of_values(units, "nominal", pooled=timeline.unit_count)
    columns |= kept.columns
    for name in sorted(data.columns.keys() - settings.indexes):
        for lag in filter(None, earlier):
            columns[at_lag(name, lag)] = data.columns[name].take(earlier[lag][is_kept])
    design = kept.design
    if not design.sampling.cluster and not timeline.has_enough_units:
        chosen = {"rows": None, "blocks": design.clusters, "units": own.units}[clusters]
        design = replace(design, clusters=chosen)
    return replace(kept, columns=columns, design=design)


def unchanging(data: Dataset, timeline: Timeline) -> list[str]:
    """The variables whose past says no more than their present, such as sex, age or the weekday."""
    before = timeline.earlier(1)
    found = []
    for name, column in data.columns.items():
        rows = (before >= 0) & ~column.missing & ~column.missing[before]
        now, then = column.exact[rows], column.exact[before[rows]]
        if column.is_continuous:
            with np.errstate(invalid="ignore", over="ignore"):
                is_determined = np.allclose(now - then, now[:1] - then[:1], rtol=1e-6, atol=0)
        else:
            pairs = now.astype(np.int64) * 2**31 + then.astype(np.int64)
            counts = {len(np.unique(each)) for each in (now, then, pairs)}
            is_determined = len(counts) == 1 and _REPEATS * min(counts) <= len(pairs)
        if is_determined and rows.sum() > 1:
            found.append(name)
    return found
