"""A small graph with hidden causes is plausible only if a model of it fits the table."""

from dataclasses import replace

from hypotest.core.fit import Fit
from hypotest.core.results import Check, ClaimResult, HypothesisResult
from hypotest.engine.plan import Plan
from hypotest.engine.verdict import NO_PROOF
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure

_STATEMENT = "Some version of the graph reproduces the whole table"
_ADVICE = "More rows may let a test reject it. An added edge or shared cause may let a model fit."


def with_fit(
    result: HypothesisResult, plan: Plan, structure: Structure, sample: Sample
) -> HypothesisResult:
    """The search can miss a model, so failing to find one never rejects."""
    is_plain_sample = not (structure.graph.selected or not sample.dataset.design.is_simple)
    if result.verdict == "plausible" and plan.testable and is_plain_sample:
        for method in filter(plan.decides, plan.implied):
            if fit := method.fit(structure, sample):
                if fit.found:
                    return _found(result, fit)
                return _missed(result, fit, method.name, sample)
    return result


def _found(result: HypothesisResult, fit: Fit) -> HypothesisResult:
    fitted = f"A model of it, with {_states(fit)}, fits the table within sampling error."
    reason = f"{result.reason.removesuffix(NO_PROOF)}{fitted} {NO_PROOF}"
    return replace(result, fit=fit, reason=reason)


def _missed(result: HypothesisResult, fit: Fit, test: str, sample: Sample) -> HypothesisResult:
    names, data = sample.counts.variables, sample.dataset
    reason = (
        "No test rejects this graph, but no model of it was found that fits the table. The "
        f"closest, with {_states(fit)}, is {fit.bits:.3g} bits a row away, where sampling error "
        f"accounts for {fit.allowed_bits:.3g}. The search can miss a model, so that does not "
        "reject the graph."
    )
    if data.incomplete_rows:
        reason += " Leaving out the incomplete rows could also explain it."
    if column := data.design.sampling.repeated_id:
        reason += f" Rows that share a value of {column} could also explain it."
    check = Check(test, "undecided", reason, cause="no-fit", variables=names, advice=_ADVICE)
    claim = ClaimResult(test, names, (), _STATEMENT, "undecided", "no-fit", reason=reason)
    return replace(
        result,
        verdict="undecided",
        reason=reason,
        lead=check,
        fit=fit,
        claims=(claim, *result.claims),
        checks=(*(c for c in result.checks if (c.test, c.verdict) != (test, "silent")), check),
    )


def _states(fit: Fit) -> str:
    counts = set(fit.states.values())
    which = "its hidden cause" if len(fit.states) == 1 else "each hidden cause"
    return f"{'up to ' * (len(counts) > 1)}{max(counts)} states for {which}"
