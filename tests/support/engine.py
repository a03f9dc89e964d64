"""Parts of the engine by themselves, for tests that need no report."""

from hypotest.engine.findings import Findings
from hypotest.engine.plan import Plan, implied_by
from hypotest.engine.verdict import judge_claims
from hypotest.methods.independence.claims import Independency
from hypotest.methods.registry import method
from hypotest.methods.structure import Structure


def plan_of(problem, levels):
    """For the first hypothesis."""
    structure = Structure.of(problem.hypotheses[0].graph, problem, levels)
    return Plan.of(implied_by(structure), problem.settings, 0)


def judged(plan, sample):
    return judge_claims(plan, Findings(sample).of(plan), sample)


def judged_independence(pair, given, sample):
    """One claim, with all of alpha."""
    claim = Independency(method("independence"), pair, given)
    return judged(Plan({claim: 1.0}, sample.settings), sample)[0]
