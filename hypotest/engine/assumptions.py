"""Open assumptions: what could explain a claim's failure, and only the user can settle."""

from collections.abc import Iterator

from hypotest.core.claim_results import Assumption
from hypotest.core.claims import Claim
from hypotest.methods.rows import Sample


def open_assumptions(claim: Claim, sample: Sample) -> Iterator[Assumption]:
    """Those that take no look at the failure. A finding has any others."""
    if claim.binned:
        yield Assumption("binned", claim.binned)
    if heaped := sample.heaped(claim.blockers):
        yield Assumption("heaped", heaped)
    if gaps := sample.gaps_in(claim.names):
        # An independence survives gaps that follow one of its pair. Other claims survive none.
        names = frozenset(claim.names)
        differing = () if claim.is_separation else sample.differing_when_complete(names)
        if differing or sample.settings.missing == "unknown":
            yield Assumption("missing", gaps, differing)
