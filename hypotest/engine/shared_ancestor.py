"""The conclusion that needs no hypothesis: how many variables must share an ancestor.

"No more than c share one" is tested at c = 1, 2, ... until it stands. The claims are nested and
tested in a fixed order, so one alpha covers them all.
"""

from hypotest.bounds.packing import AnyOfSize
from hypotest.constraints.base import Budget, Constraint, Sample
from hypotest.constraints.covariance import Covariance
from hypotest.constraints.finner import Finner
from hypotest.constraints.independence import Independence
from hypotest.constraints.theorems import Theorems
from hypotest.core.problem import THEOREMS
from hypotest.core.results import TEST_TITLES, Check, SharedAncestor
from hypotest.core.text import p_value


def shared_ancestor(sample: Sample) -> SharedAncestor | None:
    """None if no chosen test bears on it."""
    width = len(sample.counts.variables)
    if not (constraints := _constraints(sample, 1)):
        return None
    at_least, evidence = 1, None
    while at_least < width and (found := _rejection(sample, constraints)):
        at_least, evidence = at_least + 1, found
        constraints = _constraints(sample, at_least)
    if evidence is None:
        reason = "With no graph assumed, no test shows that any two variables share an ancestor."
    else:
        how_many = f"at least {at_least} of these {width}" if at_least < width else f"all {width}"
        how_many = "both" if width == 2 else how_many
        reason = (
            f"In any explanation, {how_many} variables share an ancestor "
            f"({TEST_TITLES[evidence.test]}, {p_value(evidence.p or 1.0)})."
        )
    return SharedAncestor(at_least, width, reason, evidence)


def _constraints(sample: Sample, most: int) -> list[Constraint]:
    chosen = sample.settings.tests
    packings = AnyOfSize(len(sample.counts.variables), most)
    constraints: list[Constraint] = []
    if set(THEOREMS) & set(chosen):
        constraints.append(Theorems.for_any_graph(packings, sample.counts.sizes))
    constraints += [c for c in (Covariance(packings), Finner(packings)) if c.test in chosen]
    if most == 1 and Independence.test in chosen:
        constraints.append(Independence.of_all_pairs(packings.width))
    return constraints


def _rejection(sample: Sample, constraints: list[Constraint]) -> Check | None:
    budget = Budget(sample.settings.alpha, len(constraints))
    checks = (check for constraint in constraints for check in constraint.check(sample, budget))
    return next((check for check in checks if check.verdict == "rejected"), None)
