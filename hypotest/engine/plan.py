"""The claims that the chosen tests make of a graph, and each claim's share of alpha."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from hypotest.core.claims import Claim, EffectClaim, Implied, MethodInfo, ModelClaim
from hypotest.core.problem import Settings
from hypotest.methods.base import AnyMethod
from hypotest.methods.registry import method
from hypotest.methods.structure import Structure
from hypotest.stats.monitoring import level_at

ImpliedByTest = Mapping[MethodInfo, Implied[Any]]


def chosen_methods(settings: Settings) -> list[AnyMethod]:
    return list(map(method, settings.tests))


def implied_by(structure: Structure) -> ImpliedByTest:
    return {each: structure.claims_of(each) for each in chosen_methods(structure.settings)}


def decides(claim: Claim, settings: Settings) -> bool:
    """Only a claim with an effect size can tell whether that is negligible."""
    return isinstance(claim, EffectClaim) or not settings.negligible


def is_testable(implied: ImpliedByTest, settings: Settings) -> bool:
    return any(decides(claim, settings) for each in implied.values() for claim in each.claims)


@dataclass(frozen=True)
class Plan:
    """A claim with no share is listed but not tested. The `model` is tried last, with none."""

    shares: Mapping[Claim, float]
    settings: Settings
    model: ModelClaim | None = None

    @classmethod
    def of(cls, implied: ImpliedByTest, settings: Settings, rows: int) -> "Plan":
        """A claim that rests on bins cannot reject, so it takes nothing from those that can.

        It is held to the share that it would have if the bins were the variables themselves.
        Under `monitor`, a share is what is left of it for this one look at so many `rows`.
        """
        claims = [claim for each in implied.values() for claim in each.claims]
        tested = [claim for claim in claims if claim.weight]
        unbinned = [claim for claim in tested if not claim.binned]
        shares = dict.fromkeys(claims, 0.0)
        if len(unbinned) < len(tested):
            shares |= _bonferroni(tested, implied)
        shares |= _bonferroni(unbinned, implied)
        if settings.monitor:
            alpha = settings.alpha
            left = {s: level_at(alpha * s, rows) / alpha if s else s for s in set(shares.values())}
            shares = {claim: left[share] for claim, share in shares.items()}
        return cls(shares, settings, next((e.model for e in implied.values() if e.model), None))

    def only(self, claims: Iterable[Claim], part: float = 1.0) -> "Plan":
        """These claims, each with that `part` of its share."""
        return replace(self, shares={c: part * self.shares[c] for c in claims}, model=None)

    def level(self, claim: Claim) -> float:
        return self.settings.alpha * self.shares[claim]


def _bonferroni(claims: list[Claim], implied: ImpliedByTest) -> dict[Claim, float]:
    """By weight: first among the families that have claims, then among each test's claims.

    Where one event covers several claims, they need no correction among themselves.
    """
    within: dict[MethodInfo, float] = {}
    for claim in claims:
        within[claim.method] = within.get(claim.method, 0.0) + claim.weight
    total = sum({each.family: implied[each].weight for each in within}.values())
    return {
        claim: implied[claim.method].weight
        / total
        * (claim.weight / (1.0 if claim.method.joint_event else within[claim.method]))
        for claim in claims
    }
