"""Tests whose one claim is that an inequality holds for every packing of the graph."""

from dataclasses import dataclass, field
from typing import ClassVar

from hypotest.bounds.packing import AnyOfSize, Packings
from hypotest.core.claims import Claim, Implied
from hypotest.methods.base import D
from hypotest.methods.rows import Sample
from hypotest.methods.structure import Structure
from hypotest.methods.table_method import TableMethod


@dataclass(frozen=True)
class PackingClaim(Claim):
    packings: Packings = field(kw_only=True)


class PackingMethod(TableMethod[PackingClaim, D]):
    claim_type: ClassVar[type[PackingClaim]]

    def implied(self, structure: Structure) -> Implied[PackingClaim]:
        return self._implied(structure.variables, structure.graph_bounds.cover)

    def implied_by_reach(self, sample: Sample, most: int) -> Implied[PackingClaim]:
        variables = sample.counts.variables
        return self._implied(variables, AnyOfSize(len(variables), most))

    def _implied(self, variables: tuple[str, ...], packings: Packings) -> Implied[PackingClaim]:
        """Nothing, if one cause reaches every variable."""
        if packings.widest == packings.width:
            return Implied()
        return Implied([self.claim_type(self, variables, packings=packings)])
