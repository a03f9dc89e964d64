"""The claims that the chosen methods make of a graph, and each claim's share of alpha."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from hypotest.methods.base import AnyMethod, Claim, Implied
from hypotest.methods.registry import method
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure

Shares = dict[tuple[AnyMethod, Claim], float]


@dataclass(frozen=True)
class Plan:
    implied: Mapping[AnyMethod, Implied[Any]]
    weights: Mapping[AnyMethod, float]
    negligible: float = 0.0

    @classmethod
    def of(cls, structure: Structure) -> "Plan":
        methods = list(map(method, structure.settings.tests))
        return cls(
            {each: each.implied(structure) for each in methods},
            {each: each.weight(structure) for each in methods},
            structure.settings.negligible,
        )

    @classmethod
    def by_reach(cls, sample: Sample, most: int) -> "Plan":
        """For every graph in which no cause reaches more than `most` of the variables."""
        methods = list(map(method, sample.settings.tests))
        implied = {each: each.implied_by_reach(sample, most) for each in methods}
        return cls(implied, dict.fromkeys(methods, 1.0))

    def decides(self, method: AnyMethod) -> bool:
        """Only a method that measures effects can tell whether one is negligible."""
        return method.measures_effects or not self.negligible

    @property
    def testable(self) -> bool:
        return any(made.implications for each, made in self.implied.items() if self.decides(each))

    @property
    def identity(self) -> Hashable:
        """Graphs that agree on this imply the same."""
        return tuple(
            implied.identity or frozenset(made.claim for made in implied.implications)
            for implied in self.implied.values()
        )

    def shares(self) -> Shares:
        """A claim that rests on bins cannot reject, so it takes nothing from those that can.

        It is held to the share that it would have if the bins were the variables themselves.
        """
        shares = self._bonferroni(with_binned=False)
        has_binned = any(made.binned for own in self.implied.values() for made in own.implications)
        return self._bonferroni(with_binned=True) | shares if has_binned else shares

    def _bonferroni(self, *, with_binned: bool) -> Shares:
        """By weight: first among the methods that have claims, then among each one's claims."""
        weighted = [
            (each, made)
            for each, implied in self.implied.items()
            for made in implied.implications
            if made.weight and (with_binned or not made.binned)
        ]
        total = sum({each.family: self.weights[each] for each, _ in weighted}.values())
        within = dict.fromkeys(self.implied, 0.0)
        for each, made in weighted:
            within[each] += made.weight
        return {
            (each, made.claim): self.weights[each]
            / total
            * (1.0 if each.joint_event else made.weight / within[each])
            for each, made in weighted
        }
