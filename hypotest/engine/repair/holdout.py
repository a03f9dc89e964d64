"""Split the rows into a part to search on and a part to test on."""

from dataclasses import replace

import numpy as np

from hypotest.core.arrays import Ints
from hypotest.core.dataset import Dataset
from hypotest.core.tables import Crosstab
from hypotest.methods.rows import Sample
from hypotest.stats.random import stream


def split(sample: Sample, share: float) -> tuple[Dataset, Dataset]:
    """The second has about `share` of the clusters, or else of the rows, whatever their order."""
    data, rng = sample.dataset, stream(sample.table.seed, "holdout")
    if (clusters := data.design.clusters) is None:
        equal_rows = Crosstab([data.row_ranks()], [len(data.frequencies)])
        frequencies = equal_rows.totals(data.frequencies).astype(np.int64)
        data = replace(data.take(equal_rows.example), frequencies=frequencies)
        held = rng.binomial(frequencies, share)
    else:
        is_held = rng.permutation(data.design.units) < round(share * data.design.units)
        held = data.frequencies * is_held[clusters]
    return _part(data, data.frequencies - held), _part(data, held)


def _part(data: Dataset, frequencies: Ints) -> Dataset:
    part = replace(data, frequencies=frequencies).take(frequencies > 0)
    design, sampling = part.design, part.design.sampling
    if sampling.cluster:
        clusters = part.rows if design.clusters is None else design.renumbered().units
        sampling = replace(sampling, clusters=clusters)
    return replace(part, design=replace(design, sampling=sampling))
