"""From the checks of a hypothesis to its verdict and the sentence that explains it."""

from collections.abc import Sequence
from dataclasses import dataclass

from hypotest.core.counts import Counts
from hypotest.core.problem import Expectation
from hypotest.core.results import Check, Verdict
from hypotest.core.text import counted, listing
from hypotest.methods.registry import method

_UNTESTABLE = (
    "This graph is untestable here: these tests cannot reject it on any data with these levels, "
    "at these values of c."
)
_BINNED = " What it implies needs a binned variable held fixed, and a bin cannot stand in for it."
# Evidence past this point is equally overwhelming, so the plainest kind leads.
_OVERWHELMING = 1e-12


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    reason: str
    lead: Check | None = None


def judge(checks: Sequence[Check], counts: Counts, *, needs_binned: bool = False) -> Ruling:
    checks = [check for check in checks if check.verdict != "silent"]
    if rejections := [check for check in checks if check.verdict == "rejected"]:
        lead = min(rejections, key=_weakness)
        return Ruling("rejected", lead.reason, lead)
    if not checks:
        return Ruling("plausible", _UNTESTABLE + _BINNED * needs_binned)
    # A test that could not have rejected does not hold back what the others found.
    able = {_family(check) for check in checks if check.could_reject}
    powered = [check for check in checks if _family(check) in able]
    if not powered:
        rows = counted(counts.rows, "row")
        return Ruling(
            "undecided", f"No test could have rejected this graph on only {rows}; it needs more."
        )
    marginals = zip(counts.variables, counts.marginals, strict=True)
    if constant := [name for name, marginal in marginals if marginal.max() == counts.rows]:
        verb, pronoun = ("varies", "it") if len(constant) == 1 else ("vary", "them")
        return Ruling(
            "undecided",
            f"{listing(constant)} never {verb} in this data, so what the graph says about "
            f"{pronoun} went untested.",
        )
    if undecided := [check for check in powered if check.verdict == "undecided"]:
        return Ruling("undecided", undecided[0].reason, undecided[0])
    return Ruling(
        "plausible", "No test found a conflict with the data, which does not show that it is true."
    )


def _family(check: Check) -> str:
    return method(check.test).joint_event or check.test


def _weakness(check: Check) -> tuple[float, int]:
    return max(check.p or 1.0, _OVERWHELMING), -method(check.test).priority


def is_met(expect: Expectation | None, verdict: Verdict, fail_on_rejected: bool) -> bool:
    if expect == "not-rejected" or (expect is None and fail_on_rejected):
        return verdict != "rejected"
    return expect in (None, verdict)
