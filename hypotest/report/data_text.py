"""What was read and how it was used, in words."""

from hypotest.core.results import DataSummary, SpecResult
from hypotest.core.text import counted, listing


def data_lines(spec: SpecResult, *, in_full: bool = True) -> list[str]:
    """The brief form has only what a user might act on."""
    if (data := spec.data) is None:
        return []
    origin = data.origin
    verb = "simulated from" if origin.kind == "simulated" else "from"
    rows = counted(data.rows + data.dropped, "row")
    lines = [f"{rows} of {len(data.levels)} variables, {verb} {origin.source}."]
    if held := next((h.repair.holdout for h in spec.hypotheses if h.repair), None):
        lines.append(f"Another {held.rows:,} were held out.")
    if data.dropped:
        worst_first = sorted(data.missing.items(), key=lambda item: (-item[1], item[0]))
        columns = listing([f"{name} {rows:,}" for name, rows in worst_first], most=5)
        use = (
            f"I_c uses the {counted(data.rows, 'complete row')}" if data.rows else "I_c is unknown"
        )
        lines.append(f"Cells are missing in {counted(data.dropped, 'row')} ({columns}).")
        if in_full or not data.rows:
            lines[-1] += f" Each claim uses the rows that have its own variables, and {use}."
    return lines + _sampling_lines(data) + _continuous_lines(data, in_full)


def _sampling_lines(data: DataSummary) -> list[str]:
    sampling, facts = data.sampling, []
    if sampling.weight:
        facts.append(f"are weighted by {sampling.weight}")
    if sampling.clusters:
        facts.append(
            f"fall in {counted(sampling.clusters, 'cluster')} by {listing(sampling.cluster)}"
        )
    if not facts:
        return []
    text = f"The rows {' and '.join(facts)}."
    if data.effective_rows:
        whose = "The complete rows'" if data.dropped else "Their"
        text += f" {whose} effective sample size is about {data.effective_rows:,}."
    if sampling.left_out:
        lacks = ["a weight over 0"] * bool(sampling.weight) + ["a cluster"] * bool(sampling.cluster)
        more = counted(sampling.left_out, "more row")
        text += f" The data has {more} without {' or '.join(lacks)}, which no test uses."
    return [text]


def _continuous_lines(data: DataSummary, in_full: bool) -> list[str]:
    lines = []
    if data.continuous and not in_full:
        lines.append(f"Continuous: {listing(data.continuous)}.")
    elif data.continuous:
        are, their = ("are", "their") if data.continuous[1:] else ("is", "its")
        text = f"{listing(data.continuous)} {are} continuous: independence claims use "
        text += f"{their} exact values."
        if medians := [
            n + ("" if m is None else f" (about {m:g})") for n, m in data.medians.items()
        ]:
            text += f" I_c and the other tests split {listing(medians, most=6)} at the median"
            has_rest = len(medians) < len(data.continuous)
            text += ", and take the rest value by value or as `cut`." if has_rest else "."
        lines.append(text)
    if data.sampled_rows:
        lines.append(
            "The approximate test of independence used a random sample of "
            f"{'up to ' * bool(data.dropped)}{data.sampled_rows:,} of the rows."
        )
    return lines
