"""The conclusion that needs no hypothesis: how many variables must share an ancestor.

"No more than c share one" is tested at c = 1, 2, ... until it stands. The claims are nested and
tested in a fixed order, so one alpha covers them all.
"""

from hypotest.core.progress import Progress
from hypotest.core.results import Check, SharedAncestor
from hypotest.core.text import p_value, title_of
from hypotest.engine.assess import assess
from hypotest.engine.checks import as_check
from hypotest.engine.plan import Plan
from hypotest.methods.sample import Sample


def shared_ancestor(sample: Sample, progress: Progress) -> SharedAncestor | None:
    """None if no chosen test bears on it."""
    width = len(sample.counts.variables)
    if not Plan.by_reach(sample, 1).testable:
        return None
    at_least, evidence = 1, None
    while at_least < width and (found := _rejection(sample, at_least)):
        progress("Looking for a shared ancestor", at_least / width)
        at_least, evidence = at_least + 1, found
    if evidence is None:
        reason = "With no graph assumed, no test shows that any two variables share an ancestor."
    else:
        how_many = f"at least {at_least} of these {width}" if at_least < width else f"all {width}"
        how_many = "both" if width == 2 else how_many
        reason = (
            f"In any explanation, {how_many} variables share an ancestor "
            f"({title_of(evidence.test)}, {p_value(evidence.p or 1.0)})."
        )
    return SharedAncestor(at_least, width, reason, evidence)


def _rejection(sample: Sample, most: int) -> Check | None:
    """The strongest rejection by the first method that finds one."""
    for own in assess(Plan.by_reach(sample, most), sample):
        if failed := [each for each in own if each.judgement.verdict == "rejected"]:
            return as_check(min(failed, key=lambda each: each.rank))
    return None
