"""Split the rows into a part to search on and a part to test on."""

from dataclasses import replace

import numpy as np

from hypotest.core.counts import Ints, group_keys
from hypotest.core.dataset import Dataset
from hypotest.methods.sample import Sample
from hypotest.stats.random import stream


def split(sample: Sample, share: float) -> tuple[Dataset, Dataset]:
    """The second has about `share` of the clusters, or else of the rows, whatever their order."""
    data, rng = sample.dataset, stream(sample.seed, "holdout")
    if data.clusters is None:
        ranks = data.row_ranks()
        group, example = group_keys(ranks, len(ranks))
        frequencies = np.bincount(group, data.frequencies).astype(np.int64)
        data = replace(data.take(example), frequencies=frequencies)
        held = rng.binomial(frequencies, share)
    else:
        clusters = int(data.clusters.max()) + 1
        is_held = rng.permutation(clusters) < round(share * clusters)
        held = data.frequencies * is_held[data.clusters]
    return _part(data, data.frequencies - held), _part(data, held)


def _part(data: Dataset, frequencies: Ints) -> Dataset:
    part = replace(data, frequencies=frequencies).take(frequencies > 0)
    clusters = part.rows if part.clusters is None else len(np.unique(part.clusters))
    sampling = replace(data.sampling, clusters=clusters if data.sampling.cluster else None)
    return replace(part, sampling=sampling)
