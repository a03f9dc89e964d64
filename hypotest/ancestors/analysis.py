"""Everything that the ancestor section of a report shows."""

from collections.abc import Sequence
from dataclasses import replace

from hypotest.ancestors.comparison import Candidate, compare_paths
from hypotest.ancestors.posterior import exact_posterior
from hypotest.ancestors.prior import prior_probability
from hypotest.ancestors.relations import full_averaging, partial_averaging, ranked
from hypotest.ancestors.scores.terms import Terms
from hypotest.core.ancestry import AncestorSettings, Ancestry, Matrix, Pair, Relation
from hypotest.core.arrays import Floats
from hypotest.core.counts import Counts
from hypotest.core.progress import Progress, no_progress

# The prior of each pair is a second sum over all DAGs. On more variables it would slow the run.
MOST_WITH_PRIOR_BY_PAIR = 11


def analyse(
    data: Counts | Terms,
    settings: AncestorSettings,
    graphs: Sequence[Candidate],
    progress: Progress,
    asked: Sequence[Pair] = (),
) -> Ancestry:
    names = settings.variables
    constant, copies = (data.constant, data.copies) if isinstance(data, Terms) else ((), ())
    # BGe charges nothing for an arc of a constant, so false paths could run through one.
    idle = {arc for name in constant for other in names for arc in ((name, other), (other, name))}
    settings = replace(settings, barred=settings.barred | idle)
    posterior = exact_posterior(data, settings, progress)
    place = posterior.variables.index
    order = list(map(place, names))
    full, partial = full_averaging(posterior), partial_averaging(posterior)
    for_any_pair = by_pair = None
    if not settings.barred:
        for_any_pair = prior_probability(settings.prior, len(names), settings.max_parents)
    elif len(names) <= MOST_WITH_PRIOR_BY_PAIR:
        by_pair = _matrix(exact_posterior(None, settings, no_progress).ancestors, order)
    return Ancestry(
        variables=names,
        prior=settings.prior,
        score=settings.score,
        ess=settings.ess,
        max_parents=settings.max_parents,
        posterior=_matrix(posterior.ancestors, order),
        arcs=_matrix(posterior.arcs, order),
        error_bound=posterior.error_bound,
        prior_probability=for_any_pair,
        prior_by_pair=by_pair,
        rows=data.rows,
        asked=tuple(
            Relation(u, v, float(posterior.ancestors[place(u), place(v)])) for u, v in asked
        ),
        supported=ranked(posterior, full),
        only_full=ranked(posterior, full & ~partial),
        only_partial=ranked(posterior, partial & ~full),
        claims=tuple(compare_paths(each, posterior, settings.max_parents) for each in graphs),
        constant=constant,
        copies=copies,
    )


def _matrix(values: Floats, order: list[int]) -> Matrix:
    return tuple(tuple(None if i == j else float(values[i, j]) for j in order) for i in order)
