"""The conclusion that needs no hypothesis: how many variables must share an ancestor.

"No more than c share one" is tested at c = 1, 2, ... until it stands. The claims are nested and
tested in a fixed order, so one alpha covers them all.
"""

from hypotest.core.progress import Progress
from hypotest.core.results import Cause, Check, SharedAncestor
from hypotest.core.text import p_value, title_of
from hypotest.engine.assess import assess
from hypotest.engine.checks import as_check
from hypotest.engine.plan import Plan
from hypotest.methods.sample import Sample

_EXCUSES: dict[Cause, str] = {"missing": "the missing cells", "repeated-ids": "the repeated IDs"}


def shared_ancestor(
    sample: Sample, progress: Progress, *, has_selection: bool
) -> SharedAncestor | None:
    """None if no chosen test bears on it. `has_selection` says that some hypothesis has."""
    width = len(sample.counts.variables)
    if not Plan.by_reach(sample, 1).testable:
        return None
    at_least, evidence, found = 1, None, None
    while at_least < width and (found := _failure(sample, at_least)) and found.cause is None:
        progress("Looking for a shared ancestor", at_least / width)
        at_least, evidence = at_least + 1, found
    if evidence is None and found and found.cause in _EXCUSES:
        reason = (
            f"Some variables are related, but {_EXCUSES[found.cause]} could explain that. So no "
            "test shows that any two share an ancestor."
        )
    elif evidence is None:
        reason = "With no graph assumed, no test shows that any two variables share an ancestor."
    else:
        how_many = f"at least {at_least} of these {width}" if at_least < width else f"all {width}"
        how_many = "both" if width == 2 else how_many
        explanation = "explanation" + " without selection" * has_selection
        reason = (
            f"In any {explanation}, {how_many} variables share an ancestor "
            f"({title_of(evidence.test)}, {p_value(evidence.p or 1.0)})."
        )
    return SharedAncestor(at_least, width, reason, evidence)


def _failure(sample: Sample, most: int) -> Check | None:
    """The strongest rejection by the first method that finds one, or else an excused failure."""
    excused = None
    for own in assess(Plan.by_reach(sample, most), sample):
        if failed := [each for each in own if each.judgement.fails]:
            worst = as_check(min(failed, key=lambda each: each.rank))
            if worst.cause in (None, "repeated-ids"):
                return worst
            excused = excused or worst
    return excused
