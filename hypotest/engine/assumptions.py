"""Open assumptions: what could explain a claim's failure, and only the user can settle."""

from collections.abc import Iterator

from hypotest.core.claim_results import Assumption
from hypotest.core.claims import Claim, EffectClaim
from hypotest.methods.rows import Sample


def open_assumptions(claim: Claim, sample: Sample) -> Iterator[Assumption]:
    """Those that take no look at the failure. A finding has any others."""
    if claim.binned:
        yield Assumption("binned", claim.binned)
    if heaped := sample.heaped(claim.blockers):
        yield Assumption("heaped", heaped)
    if gaps := sample.gaps_in(claim.names):
        # An effect stays 0 under gaps that follow one of its pair. An inequality survives none.
        is_effect = isinstance(claim, EffectClaim)
        differing = () if is_effect else sample.differing_when_complete(frozenset(claim.names))
        if differing or sample.settings.missing == "unknown":
            yield Assumption("missing", gaps, differing)
