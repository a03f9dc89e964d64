"""Whether dependent rows could explain a claim's failure, or mislead an estimate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from hypotest.core.claim_results import DEPENDENT_ROWS, Assumption, Cause
from hypotest.core.claims import Claim
from hypotest.methods.dependent_rows import DependentRows, Sign, p_despite
from hypotest.methods.registry import method_of
from hypotest.methods.rows import Sample
from hypotest.stats.mixed.contrasts import Contrast
from hypotest.stats.random import stream

Raised = list[tuple[Assumption, float]]
"""Each assumption, with a p-value that holds even if it is false."""
# A trend that made a claim fail would inflate its variance by far more than this.
_OF_A_TREND = 3.0
_COPIES = Assumption("repeated-rows", ())


def _telling(claim: Claim, sample: Sample) -> list[Contrast]:
    """The plainest contrast, and the strongest if that is another."""
    contrasts = [each for each in method_of(claim).contrasts(claim, sample) if each.association.r]
    strongest = min(range(len(contrasts)), key=lambda i: contrasts[i].p, default=0)
    return [each for i, each in enumerate(contrasts) if i in (0, strongest)]


class RowCheck:
    """`p_on` tests a claim on other rows, at a level."""

    def __init__(self, sample: Sample, p_on: Callable[[Sample, Claim, float], float]) -> None:
        self._sample, self._p_on = sample, p_on
        self._rows, self._thinned = cache(self._reread), cache(self._one_in)
        self.of = cache(self._raised)

    def evident_sign(self, names: Sequence[str], *, but_groups: bool = False) -> Assumption | None:
        """In these variables themselves, for a result that has no p-value to widen.

        `but_groups` passes over those that `as_clusters` allows for.
        """
        rows = self._rows(True)
        signs = (each.assumption for each in rows.signs(names, ()))
        signs = (each for each in signs if not (but_groups and each.cause == "repeated-ids"))
        if found := next(chain(rows.always_open(), signs), None):
            return found
        return _COPIES if names and rows.without_copies(names) else None

    def as_clusters(self, names: Sequence[str]) -> tuple[str, Sample] | None:
        """The unused column of labels by which these are most alike, and the rows in its groups."""
        rows = self._rows(False)
        labels = {each.name: each for each in rows.groupings if not each.is_numeric}
        signs = (
            (s for s in rows.signs(names, ()) if s.assumption.names[0] in labels) if labels else ()
        )
        if (sign := max(signs, key=lambda each: each.factor, default=None)) is None:
            return None
        found, data = labels[sign.assumption.names[0]], rows.sample.dataset
        design = replace(data.design, clusters=found.codes + 1)
        return found.name, Sample(replace(data, design=design), rows.sample.settings)

    def follows_time(self, claim: Claim) -> bool:
        """Of a claim over time: whether both of its residuals are autocorrelated."""
        rows = self._sample.of(claim).view(DependentRows)
        signs = rows.signs(claim.names, _telling(claim, rows.sample))
        return any(each.factor > _OF_A_TREND for each in signs)

    def _raised(self, claim: Claim, level: float, *, evident_only: bool) -> Raised:
        """The worst of each cause."""
        rows = self._rows(evident_only)
        worst: dict[Cause, tuple[Assumption, float]] = {}
        found = sorted(self._signs(claim, level, rows), key=lambda e: (-e[0], -e[1].factor))
        for p, sign in found:
            worst.setdefault(sign.assumption.cause, (sign.assumption, p))
        if distinct := rows.without_copies(claim.names):
            worst[_COPIES.cause] = _COPIES, self._p_on(distinct, claim, level)
        worst |= {each.cause: (each, 1.0) for each in rows.always_open()}
        # Declaring the time settles the rest, and declaring clusters settles copies.
        causes = [cause for cause in DEPENDENT_ROWS if cause in worst]
        blamed = [cause for cause in causes if worst[cause][1] > level and cause != "unused-weight"]
        return [worst[cause] for cause in causes if cause not in blamed[1:]]

    def _signs(self, claim: Claim, level: float, rows: DependentRows) -> list[tuple[float, Sign]]:
        if claim.timing:
            rows = self._sample.of(claim).view(DependentRows)
        if (claim.timing and claim.timing.clusters == "rows") or not rows.has_relations:
            return []
        if not (contrasts := _telling(claim, rows.sample)):
            signs = list(rows.signs(claim.names, ()))
            parts = (self._thinned(rows.sample, math.ceil(math.log2(s.factor))) for s in signs)
            return list(zip((self._p_on(part, claim, level) for part in parts), signs, strict=True))
        return [(p_despite(s, contrasts[-1]), s) for s in rows.signs(claim.names, contrasts)]

    def _reread(self, evident_only: bool) -> DependentRows:
        sample, data = self._sample, self._sample.dataset
        found = data.reread(evident_only) if data.reread else data
        same = sample if found.columns is data.columns else Sample(found, sample.settings)
        return DependentRows(same, found.undeclared)

    def _one_in(self, sample: Sample, doublings: int) -> Sample:
        """A random part of the rows, so few that they are worth as many independent ones."""
        data = sample.dataset.merged()
        frequencies = stream(sample.table.seed, "dependent").binomial(
            data.frequencies, 0.5**doublings
        )
        part = replace(data, frequencies=frequencies.astype(np.int64)).take(frequencies > 0)
        return Sample(part, sample.settings, is_lagged=sample.is_lagged)
