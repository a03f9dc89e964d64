"""Which claims a graph makes once its linear factors and latent classes can be held fixed.

Such a node is held fixed through its indicators. They are dealt to two sides that the separator
keeps apart. If it has k dimensions, the covariances between the sides then have rank k at most.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from itertools import combinations
from typing import Literal, NamedTuple

from hypotest.core import limits
from hypotest.core.bits import members, union
from hypotest.core.claims import EffectClaim, MethodInfo
from hypotest.core.graph import Dag
from hypotest.core.text import listing
from hypotest.methods.rank.paths import Paths
from hypotest.methods.structure import Structure

Kind = Literal["pair", "loading", "link", "dimension", "model"]
_TOO_MANY = f"it takes up to {limits.RANK_VARIABLES} observed variables"


class Score(NamedTuple):
    """The principal components of some `variables`, from the `first` up to but not the `last`."""

    variables: tuple[str, ...]
    first: int = 0
    last: int = 1


Side = tuple[Score, ...]
"""What stands for one of the pair, and then the proxies of the separator."""


class Coding(NamedTuple):
    """How variables become numbers: by their ranks, or as they are.

    Then ordinal `responses` stand for normal ones, and categories that are `held` get indicators.
    """

    is_ranked: bool = False
    responses: tuple[str, ...] = ()
    held: tuple[str, ...] = ()


_RANKS = Coding(is_ranked=True)


@dataclass(frozen=True)
class RankClaim(EffectClaim):
    """`variables` may be hidden. Of `given`, the `held` are observed.

    One with an `obstacle` goes untested. With `states`, the hidden ones are classes.
    """

    _: KW_ONLY
    kind: Kind
    sides: tuple[Side, ...] = ()
    held: tuple[str, ...] = ()
    states: int = 0
    coding: Coding = _RANKS
    obstacle: str | None = None

    is_separation = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*(n for side in self.sides for score in side for n in score.variables), *self.held)

    @property
    def blockers(self) -> tuple[str, ...]:
        return self.held

    @property
    def statement(self) -> str:
        first, last, given = self.variables[0], self.variables[-1], listing(self.given, 20)
        if self.kind == "model":
            return f"The data agrees with the form stated for {listing(self.variables)}"
        if self.kind == "dimension":
            enough = f"{self.states} classes are" if self.states else "One factor is"
            return f"{enough} enough for the indicators of {first}"
        if self.kind == "loading":
            return f"{first} does not measure {last}" + f", beyond {given}" * bool(given)
        if not given:
            return f"{first} and {last} are uncorrelated"
        return f"{first} and {last} share only what {given} explain{'s' * (len(self.given) == 1)}"


def rank_claims(method: MethodInfo, structure: Structure) -> list[RankClaim]:
    """Pairs, factors and dimensions share the test's alpha equally."""
    graph = structure.process.graph if structure.process else structure.graph
    if not graph.forms:
        return []
    if structure.process or len(structure.variables) > limits.RANK_VARIABLES:
        obstacle = "it does not take data over time" if structure.process else _TOO_MANY
        return [RankClaim(method, tuple(graph.form_of), kind="model", obstacle=obstacle)]
    claims = list(dict.fromkeys(Claims(method, graph)))
    family = {"loading": "link"}
    counts = Counter(family.get(claim.kind, claim.kind) for claim in claims)
    held = tuple(sorted({name for claim in claims for name in claim.held}))
    coarsened = set(structure.names(structure.coarsened))
    return [
        replace(
            claim,
            coding=claim.coding if claim.states else claim.coding._replace(held=held),
            weight=1 / counts[family.get(claim.kind, claim.kind)],
            binned=tuple(name for name in claim.held if name in coarsened),
        )
        for claim in claims
    ]


class Sides:
    """Two sets of observed variables that `given` separates. Only the first has to be linear."""

    def __init__(self, paths: Paths, given: int) -> None:
        self._paths, self._given, self._needs_linear = (
            paths,
            given,
            not given & paths.formed & ~paths.factors,
        )
        self.taken = [0, 0]

    def put(self, node: int, side: int) -> int:
        """Its bit, or 0 if it cannot go there."""
        bit, paths, given = 1 << node, self._paths, self._given
        if bit & (given | self.taken[side]) or paths.connected(node, given) & self.taken[1 - side]:
            return 0
        if not side and self._needs_linear and not paths.is_linear(node, given):
            return 0
        self.taken[side] |= bit
        return bit

    def put_all(self, nodes: int, side: int) -> int:
        return sum([self.put(node, side) for node in members(nodes)])

    def deal(self, nodes: int, first: int) -> list[int]:
        """In turn, starting with those that are tied to a side already."""
        dealt, taken = [0, 0], self.taken[0] | self.taken[1]
        free = list(members(nodes & ~taken))
        free.sort(key=lambda node: not self._paths.connected(node, self._given) & taken)
        for node in free:
            side = first if dealt[first].bit_count() <= dealt[1 - first].bit_count() else 1 - first
            if bit := self.put(node, side):
                dealt[side] |= bit
            else:
                dealt[1 - side] |= self.put(node, 1 - side)
        return dealt


class Claims:
    """A constraint that needs more indicators than the graph has is not implied, and not listed."""

    def __init__(self, method: MethodInfo, graph: Dag) -> None:
        self._method, self._graph, self._paths = method, graph, Paths(graph)
        paths = self._paths
        responses = union(paths.children, paths.factors) & paths.observed
        self._coding = Coding(responses=paths.names(responses))

    def __iter__(self) -> Iterator[RankClaim]:
        paths = self._paths
        for node in members(paths.formed):
            yield from self._dimensions(node)
        for first, second in combinations([*members(paths.observed), *members(paths.factors)], 2):
            if claim := self._on_pair(first, second):
                yield claim

    def _dimensions(self, node: int) -> Iterator[RankClaim]:
        """Two ways to halve its indicators, as either could part them along a second dimension."""
        paths, given = self._paths, 1 << node
        bits = [1 << each for each in members(paths.indicators(node))]
        middle, size = len(bits) // 2, self._dimension(given)
        for halves in (bits[::2], bits[1::2]), (bits[:middle], bits[middle:]):
            sides = Sides(paths, given)
            each = [paths.names(sides.put_all(sum(half), i)) for i, half in enumerate(halves)]
            if min(map(len, each)) > size:
                scores = [[Score(names, size, size + 1), Score(names, 0, size)] for names in each]
                yield self._claim("dimension", paths.names(given), given, scores)

    def _on_pair(self, first: int, second: int) -> RankClaim | None:
        paths, ends = self._paths, 1 << first | 1 << second
        if (paths.parents[first] | paths.parents[second]) & ends:
            return None
        own, other = (paths.parents[n] & (paths.observed | paths.formed) for n in (first, second))
        are_observed, unsupported = not ends & paths.formed, None
        kind: Kind = "pair" if are_observed else "link"
        if not are_observed and self._graph.is_indicator(paths.nodes[first]):
            kind = "loading"
        names = paths.nodes[first], paths.nodes[second]
        for given in dict.fromkeys(
            (own | other, own, other) if are_observed else (own, other, own | other)
        ):
            if not (given | ends) & paths.formed or paths.connected(first, given) >> second & 1:
                continue
            if given & paths.formed & ~paths.factors and given & (paths.observed | paths.factors):
                obstacle = "it cannot hold latent classes fixed together with anything else"
                unsupported = RankClaim(
                    self._method, names, paths.names(given), kind=kind, obstacle=obstacle
                )
            elif scores := self._scores(first, second, given) or self._scores(second, first, given):
                return self._claim(kind, names, given, scores)
        return unsupported

    def _scores(self, first: int, second: int, given: int) -> list[list[Score]] | None:
        paths, sides = self._paths, Sides(self._paths, given)
        scores: list[list[Score]] = [[], []]
        for side, node in sorted(
            enumerate((first, second)), key=lambda e: paths.formed >> e[1] & 1
        ):
            own = 1 << node
            if own & paths.formed:
                own = paths.indicators(node) & ~union(paths.children, given)
            if not (own := sides.put_all(own, side)):
                return None
            scores[side].append(Score(paths.names(own)))
        # A general factor comes last, or it would take the items of the specific ones.
        factors = sorted(
            members(given & paths.factors), key=lambda n: paths.indicators(n).bit_count()
        )
        for part in filter(
            None, [*(1 << n for n in factors), given & paths.formed & ~paths.factors]
        ):
            size, below = self._dimension(part), sum(1 << n for n in (first, second))
            below &= paths.below(next(members(part)))
            dealt = self._proxies(sides, part, given, size, int(below == 1 << second))
            if min(each.bit_count() for each in dealt) < size:
                return None
            for side, each in enumerate(dealt):
                scores[side].append(Score(paths.names(each), 0, size))
        return scores

    def _proxies(self, sides: Sides, part: int, given: int, size: int, first: int) -> list[int]:
        """Where its indicators are too few, anything else that it is related to will do."""
        paths, own = self._paths, 0
        for node in members(part):
            own |= paths.indicators(node)
        dealt = sides.deal(own, first)
        for side in 0, 1:
            for node in members(part if dealt[side].bit_count() < size else 0):
                related = paths.connected(node, given & ~part) if side else paths.below(node)
                dealt[side] |= sides.put_all(related & paths.observed, side)
        return dealt

    def _dimension(self, nodes: int) -> int:
        """Of one factor, or of some latent classes together."""
        forms = (self._graph.form_of[name] for name in self._paths.names(nodes))
        return math.prod(2 if form == "linear" else form for form in forms) - 1

    def _claim(
        self, kind: Kind, variables: tuple[str, ...], given: int, scores: list[list[Score]]
    ) -> RankClaim:
        paths = self._paths
        classes = given & paths.formed & ~paths.factors
        return RankClaim(
            self._method,
            variables,
            paths.names(given),
            kind=kind,
            sides=tuple(map(tuple, scores)),
            held=paths.names(given & paths.observed),
            states=self._dimension(classes) + 1 if classes else 0,
            coding=_RANKS if classes else self._coding,
        )
