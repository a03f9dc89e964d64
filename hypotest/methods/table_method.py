"""Tests that take a count table of complete, independent and equally weighted rows.

With weights or clusters they run on thinned tables. Twice the median of valid p-values is valid,
however they depend on one another (Rüger, 1978).
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from hypotest.core.claim_results import ClaimResult, Wording
from hypotest.core.claims import C
from hypotest.core.progress import Progress
from hypotest.methods.base import D, Finding, Method
from hypotest.methods.rows import CountTable, Sample

# An odd number, and enough that the median owes little to one lucky draw.
_THINNINGS = 11
_MEDIAN = _THINNINGS // 2


class TableMethod(Method[C, D]):
    @abstractmethod
    def test(self, claim: C, table: CountTable) -> Finding[D]: ...

    @abstractmethod
    def word(
        self, claim: C, finding: Finding[D], result: ClaimResult, table: CountTable
    ) -> Wording: ...

    def table_for(self, claim: C, sample: Sample) -> CountTable:
        return sample.table_for(claim.names)

    def screen(self, claims: Sequence[C], sample: Sample, progress: Progress) -> list[Finding[D]]:
        def screened(claim: C) -> Finding[D]:
            table = self.table_for(claim, sample)
            finding = self._on_thinnings(claim, table) if table.units else self.test(claim, table)
            # The proofs take bins as given, and a median comes from the rows.
            has_fixed_bins = table.sample.medians.keys().isdisjoint(claim.names)
            return finding if has_fixed_bins else replace(finding, is_exact=False)

        return self._each(screened, claims, sample.is_long, progress)

    def _on_thinnings(self, claim: C, table: CountTable) -> Finding[D]:
        findings: list[Finding[D]] = []
        for number in range(_THINNINGS):
            findings.append(replace(self.test(claim, table.thinned(number)), thinning=number))
            if sum(finding.p == 1 for finding in findings) > _MEDIAN:
                break
        median = sorted(findings, key=lambda finding: finding.p)[_MEDIAN]
        least = sorted(finding.least_p for finding in findings)[len(findings) // 2]
        return replace(median, p=min(1.0, 2 * median.p), least_p=2 * least, is_exact=False)

    def describe(
        self, claim: C, finding: Finding[D], result: ClaimResult, sample: Sample
    ) -> Wording:
        table = self.table_for(claim, sample)
        if finding.thinning is None:
            return self.word(claim, finding, result, table)
        thinned = table.thinned(finding.thinning)
        wording = replace(self.word(claim, finding, result, thinned), rows_needed=None)
        if result.verdict == "plausible":
            return wording
        design = sample.design
        ways = {"by weight": design.weights, "one at most for each cluster": design.clusters}
        how = " and ".join(way for way, column in ways.items() if column is not None)
        return replace(
            wording,
            reason=f"{wording.reason} As the test takes independent rows of equal weight, it drew "
            f"{thinned.counts.rows:,} of the {table.counts.rows:,}, {how}.",
        )
