"""The count table of any source."""

from collections.abc import Sequence

from hypotest.core.counts import Counts
from hypotest.core.paths import shareable
from hypotest.core.problem import InlineSource, SimulatedSource, Source, Variable
from hypotest.core.progress import Progress
from hypotest.core.results import Origin
from hypotest.core.text import listing, percent
from hypotest.data.inline import read_inline
from hypotest.data.simulate import simulate


def load_counts(
    source: Source, variables: Sequence[Variable], seed: int, progress: Progress
) -> tuple[Counts, Origin]:
    if isinstance(source, SimulatedSource):
        recipe = f"{source.hypothesis.name} at c = {source.c:g} with {percent(source.noise)} noise"
        return simulate(source, variables, seed), Origin("simulated", recipe)
    if isinstance(source, InlineSource):
        table = read_inline(source, variables)
        return table.counts, Origin("counts", "the spec", table.dropped, table.missing)
    from hypotest.data.files import read_files

    table = read_files(source, variables, progress)
    names = listing([shareable(pattern) for pattern in source.patterns])
    return table.counts, Origin("file", names, table.dropped, table.missing)
