"""The columns of `weight` and `cluster`, as a weight and a cluster's number for each row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hypotest.core.arrays import Floats, Ints, Mask
from hypotest.core.dataset import MISSING, Dataset
from hypotest.core.design import Design, Reals
from hypotest.core.errors import Place
from hypotest.core.problem import FileSource, Variable
from hypotest.core.results import Sampling
from hypotest.core.tables import Crosstab
from hypotest.core.text import counted, quoted
from hypotest.data.cells import canonical, clean, is_missing
from hypotest.data.levels import Interpreted, interpret
from hypotest.data.raw import RawColumn

_WIDEST_RANGE = 1e12
# If a smaller share of the rows outweighs the rest by that much, those few are the faulty ones.
_FEWEST_HEAVY = 0.1


def read_weights(name: str, raw: RawColumn, place: Place) -> Interpreted:
    variable = Variable(name, name, None, None, None, place, type="continuous")
    found = interpret(variable, raw, as_numbers=True)
    found.strays = dict.fromkeys(
        found.strays,
        "is not a number, so it cannot be a weight. Write a plain number with no thousands mark; "
        'for a decimal comma, set `decimal: ","` under `data`.',
    )
    return found


def with_design(
    dataset: Dataset,
    source: FileSource,
    weights: Sequence[Floats],
    clusters: Sequence[Sequence[RawColumn]],
    *,
    drop_missing: bool,
) -> Dataset:
    """Each file has an entry in `weights`, and in `clusters` one for each of those columns."""
    is_used = is_counted = dataset.frequencies > 0
    if source.weight:
        values = np.concatenate(weights)
        _refuse_bad_weights(values[is_counted], source)
        values = _without_vanishing(values, source)
        is_used = is_counted = is_counted & (values != 0)
        gaps = {source.weight: np.isnan(values)}
        dataset = replace(dataset, design=Design(len(values), values))
    else:
        gaps = {}
    labels = dict(
        zip(source.cluster or (), map(_numbered, zip(*clusters, strict=True)), strict=True)
    )
    gaps |= {name: codes == MISSING for name, codes in labels.items()}
    for name, is_gap in gaps.items():
        if not drop_missing:
            _refuse_gaps(name, int(dataset.frequencies[is_gap & is_counted].sum()), source)
        is_used = is_used & ~is_gap
    if not is_used.any():
        raise source.place.error(
            "no row has both a weight over 0 and a cluster. Check those columns."
            if source.weight and source.cluster
            else f"{quoted(source.design_columns[0])} is empty or 0 in every row. Check it."
        )
    used = dataset if is_used.all() else dataset.take(is_used)
    numbers = _combined([labels[name] for name in sorted(labels)], is_used) if labels else None
    count = None if numbers is None else int(numbers.max()) + 1
    design = Design(
        len(used.frequencies),
        None if used.design.weights is None else _relative(used.design.weights),
        None if count == used.rows else numbers,
        Sampling(source.weight, source.cluster or (), count, dataset.rows - used.rows),
    )
    return replace(used, design=design)


def _relative(weights: Reals) -> Floats | None:
    """Rounded, so that the same weights in other units give the very same numbers."""
    relative = (weights / weights.max()).astype(np.float32).astype(np.float64)
    return None if relative.min() == 1 else relative


def label_numbers(parts: Sequence[RawColumn]) -> Floats:
    """With NaN for a missing label."""
    codes = _numbered([raw.as_categories() for raw in parts])
    return np.where(codes == MISSING, np.nan, codes)


def _numbered(parts: Sequence[RawColumn]) -> Ints:
    """By the order of the labels, so that neither the rows' order nor the format matters."""
    labels = [
        [text if raw.is_typed else canonical(clean(text)) for text in raw.texts] for raw in parts
    ]
    present = {
        label
        for raw, own in zip(parts, labels, strict=True)
        for label in own
        if label and (raw.is_typed or not is_missing(label))
    }
    numbers = {label: number for number, label in enumerate(sorted(present))}
    return np.concatenate(
        [
            np.array([*(numbers.get(label, MISSING) for label in own), MISSING])[raw.codes]
            for raw, own in zip(parts, labels, strict=True)
        ]
    )


def _combined(columns: Sequence[Ints], is_used: Mask) -> Ints:
    codes = [column[is_used] for column in columns]
    return Crosstab(codes, [int(each.max()) + 1 for each in codes]).cell


def _refuse_bad_weights(weights: Floats, source: FileSource) -> None:
    name = quoted(str(source.weight))
    if bad := int(((weights < 0) | np.isinf(weights)).sum()):
        raise source.place.error(
            f"{name} is negative or infinite in {counted(bad, 'row')}, so it cannot be a sampling "
            "weight. Give a row a weight of 0 to leave it out."
        )


def _without_vanishing(weights: Floats, source: FileSource) -> Floats:
    """One that counts for nothing becomes 0. Some programs read SAS's 0 as 5.4e-79."""
    if not len(positive := weights[(weights > 0) & np.isfinite(weights)]):
        return weights
    least = positive.max() / _WIDEST_RANGE
    if (heavy := int((positive >= least).sum())) < _FEWEST_HEAVY * len(positive):
        raise source.place.error(
            f"in {counted(heavy, 'row')} {quoted(str(source.weight))} is past the limit of "
            f"{_WIDEST_RANGE:.0e} times the usual weight. Check that column."
        )
    return np.where(weights < least, 0, weights)


def _refuse_gaps(name: str, rows: int, source: FileSource) -> None:
    if rows:
        key = "weight" if name == source.weight else "cluster"
        raise source.place.error(
            f"the `{key}` column {quoted(name)} is missing in {counted(rows, 'row')}, which no "
            "test can then use. Fill those cells or, to leave the rows out, add `missing: drop` "
            "under `data`."
        )
