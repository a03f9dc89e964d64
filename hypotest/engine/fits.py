"""A small graph with hidden causes is plausible only if a model of it fits the table."""

from dataclasses import replace

from hypotest.core.fit import Fit
from hypotest.core.results import Check, ClaimResult, HypothesisResult
from hypotest.core.text import decimals_apart
from hypotest.engine.assumptions import differing_in_complete_rows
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
    if result.verdict == "plausible" and plan.testable and _table_is_of(structure, sample):
        for method in filter(plan.decides, plan.implied):
            if fit := method.fit(structure, sample):
                if fit.found:
                    return _found(result, fit)
                return _missed(result, fit, method.name, structure.variables)
    return result


def _table_is_of(structure: Structure, sample: Sample) -> bool:
    """Whether the complete rows can be taken as independent draws from the graph."""
    data = sample.dataset
    if structure.graph.selected or data.has_design or data.sampling.repeated_id:
        return False
    return not (data.missing_cells and differing_in_complete_rows(structure.variables, sample))


def _found(result: HypothesisResult, fit: Fit) -> HypothesisResult:
    fitted = f"A model of it, with {_states(fit)}, fits the table within sampling error."
    reason = f"{result.reason.removesuffix(NO_PROOF)}{fitted} {NO_PROOF}"
    return replace(result, fit=fit, reason=reason)


def _missed(
    result: HypothesisResult, fit: Fit, test: str, names: tuple[str, ...]
) -> HypothesisResult:
    bits, allowed = decimals_apart(fit.bits, fit.allowed_bits)
    reason = (
        "No test rejects this graph, but no model of it was found that fits the table. The "
        f"closest, with {_states(fit)}, is {bits} bits a row away, where sampling error accounts "
        f"for {allowed}. The search can miss a model, so that does not reject the graph."
    )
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
