"""The columns of `time` and `unit`, as each row's step and unit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hypotest.core.dataset import Dataset
from hypotest.core.dates import spell_date
from hypotest.core.lagged import unchanging
from hypotest.core.problem import FileSource, Settings, Variable
from hypotest.core.text import counted, listing, quoted, yaml_name
from hypotest.core.timeline import Timeline
from hypotest.data.cells import clean
from hypotest.data.raw import RawColumn, spell
from hypotest.data.steps import Times, read_times, timeline_of
from hypotest.data.undeclared import unit_among


def declared_times(
    name: str, parts: Sequence[RawColumn], variables: Sequence[Variable], source: FileSource
) -> Times:
    own = (each for each in variables if each.column.casefold() == name.casefold())
    variable = next(own, Variable(name, name, None, None, None, source.place))
    found = [read_times(variable, raw) for raw in parts]
    for text in (text for each in found for text in each.strays):
        raise source.place.error(
            f"{quoted(clean(text))} in the `time` column {quoted(name)} is not a number, a date "
            "such as 2024-12-31, or a period such as 2024-12, 2024Q4 or 2024-W52. Mend the cell.",
            private={quoted(clean(text)): "a value"},
        )
    are_dates = any(each.column.type == "date" for each in found)
    return Times(name, np.concatenate([each.values for each in found]), are_dates)


def with_time(
    dataset: Dataset, dated: Sequence[bool], source: FileSource, settings: Settings
) -> Dataset:
    """Its `unused` columns hold the times, of which some are `dated`, and then any unit."""
    is_used = np.ones(len(dataset.frequencies), np.bool_)
    for name, values in dataset.unused.items():
        is_used &= np.isfinite(values)
        if not is_used.any() or not (is_used.all() or settings.missing == "drop"):
            raise source.place.error(
                f"the `{'unit' if name == source.unit else 'time'}` column {quoted(name)} is "
                f"missing in {counted(int(dataset.frequencies @ ~np.isfinite(values)), 'row')}. "
                "Fill those cells or, to leave the rows out, add `missing: drop` under `data`."
            )
    used = dataset if is_used.all() else dataset.take(is_used)
    times = [Times(*each) for each in zip(used.unused, used.unused.values(), dated, strict=False)]
    labels = used.unused[source.unit] if source.unit else np.zeros(len(used.frequencies))
    timeline = timeline_of(times, source.unit, np.unique(labels, return_inverse=True)[1])
    _refuse_faulty(timeline, times, used, source)
    sampling = replace(
        used.design.sampling,
        left_out=used.design.sampling.left_out + dataset.rows - used.rows,
        time=timeline.time,
        unit=timeline.unit,
        step=timeline.step,
        steps=timeline.step_count,
        units=timeline.unit_count if timeline.unit else None,
        unchanging=tuple(sorted(set(unchanging(used, timeline)) - settings.indexes)),
    )
    clusters = used.design.clusters if sampling.cluster else timeline.clusters
    design = replace(used.design, clusters=clusters, sampling=sampling).renumbered()
    return replace(used, design=design, timeline=timeline, unused={})


def _refuse_faulty(
    timeline: Timeline, times: Sequence[Times], data: Dataset, source: FileSource
) -> None:
    names = listing(list(map(quoted, timeline.time)))
    if timeline.has_repeats or data.frequencies.max() > 1:
        pairs = np.column_stack([timeline.units, timeline.steps])
        _, first, same = np.unique(pairs, axis=0, return_index=True, return_inverse=True)
        row = first[np.bincount(same, data.frequencies).argmax()]
        when = ", ".join((spell_date if t.are_dates else spell)(t.values[row]) for t in times)
        found = f", such as {quoted(when)}"
        if source.unit:
            raise source.place.error(
                f"some `unit` in {quoted(source.unit)} has several rows at one time{found}. "
                "Keep one row for each unit and time, or check that `unit` names the right column.",
                private={found: ""},
            )
        columns = {name: column.exact for name, column in data.columns.items()}
        unit = unit_among(columns, timeline.steps, data.rows)
        raise source.place.error(
            f"several rows have the same time in {names}{found}. If they are different series, "
            f"such as shops or people, add `unit: {yaml_name(unit) if unit else 'COLUMN'}` under "
            "`data`. Otherwise keep one row for each time.",
            private={found: ""},
        )
    if timeline.step is None:
        raise source.place.error(
            f"the times in {names} are uneven: their intervals are not whole numbers of one step. "
            "Sum or average the rows into even steps, such as days, or number them in a column of "
            "their own. A step may be missing."
            if len(timeline.steps) > timeline.unit_count
            else f"no series has two times in {names}, so nothing has a lag. Remove `time`."
        )
