"""The rank test: each claim is that one canonical correlation is 0. No model is fitted."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from hypotest.core import limits
from hypotest.core.claim_results import ClaimResult, Wording
from hypotest.core.claims import Implied, Reference
from hypotest.core.graph import Dag, Form
from hypotest.core.problem import Settings
from hypotest.core.progress import Progress
from hypotest.core.text import listing
from hypotest.methods.base import Doubt, Finding, Method
from hypotest.methods.rank.claims import Claims, Coding, RankClaim, Sides, rank_claims
from hypotest.methods.rank.paths import Paths
from hypotest.methods.rank.scores import Scores
from hypotest.methods.rank.wording import RankEvidence, procedure_of, wording_of
from hypotest.methods.rows import Sample
from hypotest.methods.structure import Structure
from hypotest.stats.rank.canonical import Unexplained, least_correlations

# Against 1 for each inequality, which says little of a factor model, and 7 for independence.
_WEIGHT = 40
_KEPT_CODINGS = 4
_FORMS: dict[Form, str] = {
    "linear": "`[latent, linear]`, for a factor that acts linearly",
    2: "`[latent, states=2]`, for two classes",
}

Detail = Unexplained | str
"""Or why the claim went untested."""


class Rank(Method[RankClaim, Detail]):
    title, label = "the rank test", "Factors and classes (rank)"
    references = (
        Reference(
            "Sullivant, Talaska and Draisma, 2010",
            "Sullivant S, Talaska K, Draisma J (2010). Trek separation for Gaussian graphical "
            "models. Annals of Statistics 38(3), 1665–1685.",
        ),
    )
    claim_type, evidence = RankClaim, RankEvidence
    priority, cost = 3, 3

    def procedure(self, tested: Sequence[ClaimResult], settings: Settings) -> str:
        return procedure_of(tested)

    def implied(self, structure: Structure) -> Implied[RankClaim]:
        return Implied(rank_claims(self, structure), _WEIGHT)

    def would_apply(self, structure: Structure) -> str | None:
        graph = structure.graph
        bare = sorted(graph.hidden - graph.unnamed - graph.selected - graph.form_of.keys())
        bare = [node for node in bare if graph.children[node][1:]]
        if structure.process or len(structure.variables) > limits.RANK_VARIABLES:
            return None
        if forms := [
            text for form, text in _FORMS.items() if bare and self._applies(graph, bare, form)
        ]:
            return f"It would be testable if it marked {listing(bare)} {', or '.join(forms)}."
        if bare or graph.forms:
            which = "A stated form would not help, as a" if bare else "A"
            return f"{which} test of a factor or of classes needs more indicators than it has."
        return None

    def _applies(self, graph: Dag, nodes: list[str], form: Form) -> bool:
        formed = replace(graph, forms=(*graph.forms, *((node, form) for node in nodes)))
        return any(not claim.obstacle for claim in Claims(self, formed))

    def follows_from(self, claim: RankClaim, structure: Structure) -> bool:
        forms = [
            structure.graph.form_of.get(name) for name in claim.given if name not in claim.held
        ]
        states = math.prod(form for form in forms if isinstance(form, int))
        is_alike = states == claim.states if claim.states else set(forms) <= {"linear"}
        if not claim.sides or None in forms or not is_alike:
            return False
        sides = Sides(paths := Paths(structure.graph), paths.mask(*claim.given))
        wanted = (
            paths.mask(*(n for score in side for n in score.variables)) for side in claim.sides
        )
        return all(sides.put_all(nodes, i) == nodes for i, nodes in enumerate(wanted))

    def screen(
        self, claims: Sequence[RankClaim], sample: Sample, progress: Progress
    ) -> list[Finding[Detail]]:
        found: dict[RankClaim, Finding[Detail]] = {}
        batches: dict[object, list[RankClaim]] = {}
        progress(f"{self.name}: testing claims", 0.0)
        constant = set(sample.constant(sample.dataset.columns))
        for claim in claims:
            if obstacle := claim.obstacle or sample.view(_scores)(claim.coding).obstacle(claim):
                found[claim] = Finding(obstacle, p=1.0, least_p=1.0, cause="unsupported")
            elif constant.intersection(claim.variables):
                found[claim] = Finding("", p=1.0, least_p=1.0, cause="no-variation")
            else:
                size = sum(score.last - score.first for score in claim.sides[0])
                batches.setdefault((claim.coding, claim.held, size), []).append(claim)
        for batch in batches.values():
            found.update(zip(batch, _tested(batch, sample), strict=True))
            progress(f"{self.name}: testing claims", len(found) / len(claims))
        return [found[claim] for claim in claims]

    def describe(
        self, claim: RankClaim, finding: Finding[Detail], result: ClaimResult, sample: Sample
    ) -> Wording:
        return wording_of(claim, finding.detail, result, sample)


def _scores(sample: Sample) -> Callable[[Coding], Scores]:
    return lru_cache(_KEPT_CODINGS)(partial(Scores, sample.dataset.merged()))


def _tested(claims: list[RankClaim], sample: Sample) -> list[Finding[Detail]]:
    """Of one coding and size, with the same variables held fixed."""
    scores = sample.view(_scores)(claims[0].coding)
    tests = [list(scores.tests(claim)) for claim in claims]
    first, second = (np.array([each[i] for own in tests for each in own]) for i in (0, 1))
    held = [column for name in claims[0].held for column in scores.columns[name]]
    found = iter(least_correlations(scores.moments, first, second, held))
    each = ([next(found) for _ in own] for own in tests)
    return [_finding(*pair, sample) for pair in zip(claims, each, strict=True)]


def _finding(claim: RankClaim, tests: list[Unexplained], sample: Sample) -> Finding[Detail]:
    worst = min(tests, key=lambda each: each.unguarded_p) if tests[1:] else tests[0]
    if claim.kind == "dimension" or tests[1:]:
        worst = replace(worst, measure_name="information")
    return Finding(
        worst,
        p=worst.p * len(tests),
        least_p=worst.least_p * len(tests),
        cause=None if sample.design.clusters is None else "too-few-clusters",
        doubt=Doubt("possible-bias", worst.unguarded_p * len(tests)) if worst.allowance else None,
        dependence=worst,
        is_exact=False,
    )
