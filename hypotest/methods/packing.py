"""Methods whose one claim is that an inequality holds for every packing of the graph."""

from dataclasses import dataclass

from hypotest.bounds.packing import AnyOfSize, Packings
from hypotest.methods.base import Claim, D, Implication, Implied, Method
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure


@dataclass(frozen=True)
class PackingClaim(Claim):
    packings: Packings


class PackingMethod(Method[PackingClaim, D]):
    def implied(self, structure: Structure) -> Implied[PackingClaim]:
        return _implied(structure.variables, structure.graph_bounds.cover)

    def implied_by_reach(self, sample: Sample, most: int) -> Implied[PackingClaim]:
        variables = sample.counts.variables
        return _implied(variables, AnyOfSize(len(variables), most))


def _implied(variables: tuple[str, ...], packings: Packings) -> Implied[PackingClaim]:
    """Nothing, if one cause reaches every variable."""
    if packings.widest == packings.width:
        return Implied(())
    return Implied([Implication(PackingClaim(variables, (), packings))])
