"""What a reader should know about the data before trusting a bound."""

from collections.abc import Sequence

from hypotest.core.text import counted, listing, quoted
from hypotest.engine.assumptions import cluster_advice
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure

_STRAY_UNDER = 5


def repeated_id_notes(sample: Sample) -> list[str]:
    if (column := sample.dataset.design.sampling.repeated_id) is None:
        return []
    return [
        f"The column {column} repeats its values. If rows that share one belong together, the "
        f"intervals here may be too narrow. {cluster_advice(column)}"
    ]


def stray_level_notes(sample: Sample, structures: Sequence[Structure]) -> list[str]:
    """Name the levels seen in only a few rows without which some bound would be lower."""
    counts = sample.counts
    strays = {
        i: [j for j, rows in enumerate(marginal) if 0 < rows < _STRAY_UNDER]
        for i, marginal in enumerate(counts.marginals)
        if len(marginal) > 2 and counts.variables[i] not in sample.continuous
    }
    fewer = [max(2, size - len(strays.get(i, ()))) for i, size in enumerate(counts.sizes)]
    with_rare = {i for i, size in enumerate(counts.sizes) if fewer[i] < size}
    influential: set[int] = set()
    for structure in structures:
        for bound in structure.bounds:
            if with_rare - influential and bound.proven > 0:
                lower, weights, _ = structure.graph_bounds.proven(fewer, bound.c)
                if lower < bound.proven - 1e-9:
                    influential |= {i for i in with_rare if weights[i] < 1 / bound.c - 1e-9}
    levels = [
        f"{counts.variables[i]} = {quoted(counts.levels[i][j])} "
        f"({counted(int(counts.marginals[i][j]), 'row')})"
        for i in sorted(influential)
        for j in strays[i]
    ]
    if not levels:
        return []
    return [
        f"Rare levels raise the bounds on I_c: {listing(levels, most=10)}. "
        "If one is a slip in the data, mend it."
    ]
