"""Split the rows into a part to search on and a part to test on."""

from dataclasses import replace

from hypotest.core.arrays import Ints
from hypotest.core.dataset import Dataset
from hypotest.stats.random import stream


def split(data: Dataset, share: float, seed: int) -> tuple[Dataset, Dataset]:
    """The second has about `share` of the clusters, or else of the rows, whatever their order."""
    rng = stream(seed, "holdout")
    if (clusters := data.design.clusters) is None:
        data = data.merged()
        held = rng.binomial(data.frequencies, share)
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
    if timeline := part.timeline:
        units = sampling.units and timeline.unit_count
        sampling = replace(sampling, steps=timeline.step_count, units=units)
    return replace(part, design=replace(design, sampling=sampling))
