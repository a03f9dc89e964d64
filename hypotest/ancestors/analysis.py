"""Everything that the ancestor section of a report shows."""

from collections.abc import Mapping

from hypotest.ancestors.comparison import Evidence, compare_paths
from hypotest.ancestors.posterior import exact_posterior
from hypotest.ancestors.prior import prior_probability
from hypotest.ancestors.relations import full_averaging, partial_averaging, ranked
from hypotest.core.ancestry import AncestorSettings, Ancestry, Matrix
from hypotest.core.arrays import Floats
from hypotest.core.graph import Dag
from hypotest.core.progress import Progress


def analyse(
    evidence: Evidence, settings: AncestorSettings, graphs: Mapping[str, Dag], progress: Progress
) -> Ancestry:
    posterior = exact_posterior(evidence.counts, settings, progress)
    order = [posterior.variables.index(name) for name in settings.variables]
    full, partial = full_averaging(posterior), partial_averaging(posterior)
    return Ancestry(
        variables=settings.variables,
        prior=settings.prior,
        score=settings.score,
        ess=settings.ess,
        max_parents=settings.max_parents,
        posterior=_matrix(posterior.ancestors, order),
        arcs=_matrix(posterior.arcs, order),
        error_bound=posterior.error_bound,
        prior_probability=prior_probability(settings.prior, len(order), settings.max_parents),
        supported=ranked(posterior, full),
        only_full=ranked(posterior, full & ~partial),
        only_partial=ranked(posterior, partial & ~full),
        claims=tuple(
            compare_paths(name, graph, posterior, settings.max_parents, evidence)
            for name, graph in graphs.items()
        ),
    )


def _matrix(values: Floats, order: list[int]) -> Matrix:
    return tuple(tuple(None if i == j else float(values[i, j]) for j in order) for i in order)
