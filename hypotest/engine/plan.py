"""Which tests have something to check on a graph, and their shares of alpha."""

from collections.abc import Hashable, Mapping, Sequence

from hypotest.constraints.base import Budget, Constraint, Sample, Structure
from hypotest.constraints.covariance import Covariance
from hypotest.constraints.finner import Finner
from hypotest.constraints.independence import Independence
from hypotest.constraints.instrument import Instrument
from hypotest.constraints.theorems import Theorems
from hypotest.core.bits import mask_of
from hypotest.core.graph import Dag
from hypotest.core.problem import THEOREMS, Problem
from hypotest.core.results import Check

_BESIDE_THEOREMS: tuple[type[Constraint], ...] = (Covariance, Finner, Independence, Instrument)


def structure_of(graph: Dag, problem: Problem, levels: Mapping[str, Sequence[str]]) -> Structure:
    variables = sorted(problem.variables, key=lambda variable: variable.name)
    names = tuple(variable.name for variable in variables)
    sizes = tuple(max(2, len(levels[name])) for name in names)
    binned = mask_of(i for i, v in enumerate(variables) if v.is_binned(levels[v.name]))
    return Structure(graph, names, sizes, binned, problem.settings)


class Plan:
    def __init__(self, structure: Structure) -> None:
        chosen = structure.settings.tests
        kinds = [kind for kind in _BESIDE_THEOREMS if kind.test in chosen]
        if set(THEOREMS) & set(chosen):
            kinds.insert(0, Theorems)
        self._constraints = [kind.of(structure) for kind in kinds]
        self._active = sum(bool(constraint.claims) for constraint in self._constraints)

    @property
    def testable(self) -> bool:
        return self._active > 0

    @property
    def claims(self) -> Hashable:
        """Graphs that agree on this get the same verdict on any data."""
        return tuple(constraint.claims or None for constraint in self._constraints)

    def run(self, sample: Sample) -> list[list[Check]]:
        """The checks of each test, with the two theorems as one."""
        budget = Budget(sample.settings.alpha, self._active)
        return [
            constraint.check(sample, budget) if constraint.claims else constraint.silence()
            for constraint in self._constraints
        ]
