"""Which independences a graph is tested on.

A pair is tested on a minimal separator, which leaves the thickest strata, and again with the
parents of both added, which shows an effect that those parents modify.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from hypotest.core.claims import EffectClaim, Implied, MethodInfo
from hypotest.core.text import listing
from hypotest.methods.structure import Structure
from hypotest.methods.wording import held_fixed

# Of a pair's part of alpha, where it has a second claim. Most faults show in the first.
_MINIMAL_SHARE = 0.75
# With no hidden cause independence says everything, so it gets 99 times the part of alpha that the
# three inequality tests which then apply get together. Beside hidden causes it gets 7 parts to 3.
_WEIGHT, _WEIGHT_BESIDE_HIDDEN = 99 * 3, 7


@dataclass(frozen=True)
class Independency(EffectClaim):
    """The two `variables` are independent, once `given` is held fixed.

    `separator` is the part of `given` that blocks the paths between them, in the graph at hand.
    """

    separator: tuple[str, ...] = field(default=(), compare=False)

    @property
    def blockers(self) -> tuple[str, ...]:
        return self.separator

    @property
    def statement(self) -> str:
        return f"{listing(self.variables)} are independent{held_fixed(self.given, in_full=True)}"


def independencies(method: MethodInfo, structure: Structure) -> Implied[Independency]:
    by_pair = [list(_pair_claims(method, structure, *pair)) for pair in structure.pairs()]
    return Implied(
        [claim for claims in by_pair for claim in claims],
        _WEIGHT_BESIDE_HIDDEN if structure.has_hidden_causes else _WEIGHT,
        # The minimal separators fix all other separations, whatever each graph's parents are.
        identity=frozenset(claims[0] for claims in by_pair if claims),
    )


def _pair_claims(
    method: MethodInfo, structure: Structure, first: int, second: int
) -> Iterator[Independency]:
    if not (separators := structure.separators(first, second)):
        return
    # More of the pair's ancestors never open a path, and nor do their bins. So only a bin in the
    # minimal separator can explain a failure.
    minimal, binned = (structure.names(separators[0] & mask) for mask in (-1, structure.coarsened))
    pair = structure.variables[first], structure.variables[second]
    givens = structure.givens(separators)
    weights = (_MINIMAL_SHARE, 1 - _MINIMAL_SHARE) if givens[1:] else (1.0,)
    for given, weight in zip(map(structure.names, givens), weights, strict=True):
        yield Independency(method, pair, given, minimal, weight=weight, binned=binned)
