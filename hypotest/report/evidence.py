"""The numbers behind a rejection, as rows of text."""

from collections.abc import Mapping

from hypotest.core.checks import Check
from hypotest.core.results import HypothesisResult

_MOST_PER_TEST = 2


def telling_checks(hypothesis: HypothesisResult) -> list[Check]:
    """The rejections, a few of each test with the strongest first; else what is undecided."""
    if hypothesis.verdict == "plausible":
        return []
    telling = [check for check in hypothesis.checks if check.verdict == hypothesis.verdict]
    telling.sort(key=lambda check: (check.reason != hypothesis.reason, check.p or 1.0))
    kept: list[Check] = []
    for check in telling:
        if sum(check.test == earlier.test for earlier in kept) < _MOST_PER_TEST:
            kept.append(check)
    return kept


def evidence_rows(check: Check) -> list[tuple[str, str]]:
    if check.verdict != "rejected":
        return []
    # A certificate is for a program to read.
    shown = {key: value for key, value in check.evidence.items() if key != "certificate"}
    rows = [(key.replace("_", " "), _text(value)) for key, value in shown.items()]
    return [(key, text) for key, text in rows if text]


def _text(value: object, *, nested: bool = False) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{key}: {_text(inner, nested=True)}" for key, inner in value.items())
        return f"({', '.join(pairs)})" if nested else ", ".join(pairs)
    if isinstance(value, list | tuple):
        return ", ".join(_text(item, nested=True) for item in value)
    return f"{value:z.4g}" if isinstance(value, float) else str(value)
