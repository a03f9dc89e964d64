"""The claims that the chosen methods make of a graph, and each claim's share of alpha."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from hypotest.methods.base import AnyMethod, Claim, Implied
from hypotest.methods.registry import method
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure


@dataclass(frozen=True)
class Plan:
    implied: Mapping[AnyMethod, Implied[Any]]
    weights: Mapping[AnyMethod, float]

    @classmethod
    def of(cls, structure: Structure) -> "Plan":
        methods = list(map(method, structure.settings.tests))
        return cls(
            {each: each.implied(structure) for each in methods},
            {each: each.weight(structure) for each in methods},
        )

    @classmethod
    def by_reach(cls, sample: Sample, most: int) -> "Plan":
        """For every graph in which no cause reaches more than `most` of the variables."""
        methods = list(map(method, sample.settings.tests))
        implied = {each: each.implied_by_reach(sample, most) for each in methods}
        return cls(implied, dict.fromkeys(methods, 1.0))

    @property
    def testable(self) -> bool:
        return any(implied.implications for implied in self.implied.values())

    @property
    def identity(self) -> Hashable:
        """Graphs that agree on this imply the same."""
        return tuple(
            implied.identity or frozenset(made.claim for made in implied.implications)
            for implied in self.implied.values()
        )

    def shares(self) -> dict[tuple[AnyMethod, Claim], float]:
        """Bonferroni's correction, by weight: first among the methods, then among their claims."""
        active = {each: i.implications for each, i in self.implied.items() if i.implications}
        total = _total_weight(active, self.weights)
        shares = {}
        for each, implications in active.items():
            within = sum(made.weight for made in implications)
            for made in implications:
                part = 1.0 if each.joint_event else made.weight / within
                shares[each, made.claim] = part * self.weights[each] / total
        return shares


def _total_weight(methods: Iterable[AnyMethod], weights: Mapping[AnyMethod, float]) -> float:
    return sum({each.joint_event or each.name: weights[each] for each in methods}.values())
