"""A claim under the mixed-data test: screened at once, and confirmed only where it might fail."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hypotest.core.claim_results import Effect
from hypotest.methods.base import Doubt, Finding
from hypotest.methods.independence.claims import Independency
from hypotest.methods.independence.ranks import RankedRows, variable_of
from hypotest.methods.rows import Sample
from hypotest.stats.mixed.association import Association
from hypotest.stats.mixed.confirm import confirm
from hypotest.stats.mixed.contrasts import Contrast

# Confirming this many rows times terms takes about as long as simulating one cell.
_TERMS_PER_CELL = 40


@dataclass(frozen=True)
class Associations:
    """One of each kind that was sought. There are none if the rows are too few for the `terms`.

    Where one of the pair is `tied` with a variable held fixed, they cannot reject.

    `found` is the one that failed, if any did, with its `subject` and the rows that confirmed it.
    """

    each: Sequence[Association]
    terms: int
    clusters: int | None = None
    tied: tuple[str, ...] = ()
    found: Association | None = None
    subject: str | None = None
    confirmed_rows: int | None = None
    _widest: dict[float, tuple[float, Association]] = field(default_factory=dict, init=False)

    def upper_limit(self, error: float) -> float:
        return self._furthest(error)[0] if self.each else 1.0

    def widest(self, error: float) -> Association:
        return self._furthest(error)[1]

    def _furthest(self, error: float) -> tuple[float, Association]:
        """Kept, as the verdict and its words ask several times."""
        if error not in self._widest:
            reaches = ((one.reach(error), one) for one in self.each)
            self._widest[error] = max(reaches, key=lambda each: each[0])
        return self._widest[error]

    def measure(self, error: float, tolerance: float, *, is_found: bool) -> "Association | Unknown":
        """The first, which is the plainest, unless it would hide what was found or might remain."""
        if is_found and self.found:
            return self.found
        if not self.each:
            return Unknown()
        reach, widest = self._furthest(error)
        hides = reach > tolerance and tolerance >= self.each[0].reach(error)
        return widest if hides else self.each[0]


class Unknown:
    def interval(self, error: float) -> Effect:
        return Effect("information", 0.0, 0.0, 1.0)


def test(claim: Independency, sample: Sample) -> Finding[Associations]:
    rows = sample.view(RankedRows)
    screen, contrasts = rows.screen_for(claim.names), rows.contrasts(claim)
    tied = tuple(map(variable_of, contrasts[0].tied)) if contrasts else ()
    guess = min((contrast.p for contrast in contrasts), default=None)
    terms = sum(screen.variable(name).term_count for name in claim.given if screen.rows)
    clusters = None if screen.design.clusters is None else screen.design.units
    found = Associations([contrast.association for contrast in contrasts], terms, clusters, tied)
    within = contrasts[0].fit.within if contrasts else None
    return Finding(
        found,
        p=1.0,
        least_p=min((_least_p(contrast, clusters) for contrast in contrasts), default=1.0),
        cause="tied" if tied else "too-few-clusters" if clusters else None,
        level_terms=len(within.terms) if within else 1,
        approximate_p=None if tied else guess,
        doubt=Doubt("tied", guess) if tied and guess is not None else None,
        dependence=found,
        is_exact=False,
        rows=screen.rows,
    )


def _least_p(contrast: Contrast, clusters: int | None) -> float:
    """z cannot pass the root of the number of clusters."""
    error = clusters**-0.5 if clusters else contrast.association.error
    return min(1.0, contrast.factor * contrast.association.least_p(error))


def refine(
    claim: Independency, finding: Finding[Associations], sample: Sample, level: float
) -> Finding[Associations]:
    """A contrast counts only as far as the screen and the confirmation agree."""
    if finding.approximate_p is None or finding.approximate_p > level:
        return replace(finding, p=finding.approximate_p or 1.0, approximate_p=None)
    contrasts = sample.view(RankedRows).contrasts(claim)
    found, each = finding.detail, list(finding.detail.each)
    p = min((contrast.p for contrast in contrasts if contrast.p > level), default=1.0)
    unguarded_p, if_filled, work = 1.0, 1.0, 0
    incomplete = sample.incomplete_share(claim.names) if sample.gaps_in(claim.names) else 0.0
    for i in _plainest_first(contrasts, level):
        contrast = contrasts[i]
        confirmed = confirm(contrast, contrast.fit.held, level / contrast.factor)
        each[i], work = confirmed.association, work + confirmed.work
        guarded, unguarded = (
            max(contrast.p, contrast.factor * value) for value in (each[i].p, each[i].unguarded_p)
        )
        if guarded <= level or unguarded < unguarded_p:
            subject = contrast.subject and variable_of(contrast.subject)
            found = replace(found, found=each[i], subject=subject, confirmed_rows=confirmed.rows)
        p, unguarded_p = min(p, guarded), min(unguarded_p, unguarded)
        if incomplete:
            if_filled = min(
                if_filled, max(guarded, contrast.factor * each[i].p_if_filled(incomplete))
            )
        if p <= level:
            break
    found = replace(found, each=each)
    return replace(
        finding,
        detail=found,
        p=p,
        approximate_p=None,
        p_despite={"missing": if_filled},
        doubt=Doubt("possible-bias", unguarded_p),
        dependence=found,
        work=work // _TERMS_PER_CELL,
    )


def _plainest_first(contrasts: Sequence[Contrast], level: float) -> list[int]:
    """Those that fail the screen. One that shows under half of the strongest comes last."""
    failing = [i for i, contrast in enumerate(contrasts) if contrast.p <= level]
    strongest = max(contrasts[i].association.r ** 2 for i in failing)
    kinds = [contrast.association.kind for contrast in contrasts]
    return sorted(
        failing,
        key=lambda i: (2 * contrasts[i].association.r ** 2 < strongest, kinds[i] == "shape", i),
    )
