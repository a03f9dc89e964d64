"""What was read and how it was used, in words."""

from typing import get_args

from hypotest.core.problem import VariableType
from hypotest.core.results import DataSummary, Sampling, SpecResult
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
            f"I_c of all the variables uses the {counted(data.rows, 'complete row')}"
            if data.rows
            else "I_c of all the variables is unknown"
        )
        lines.append(f"Cells are missing in {counted(data.dropped, 'row')} ({columns}).")
        if in_full or not data.rows:
            lines[-1] += f" Each claim uses the rows that have its own variables, and {use}."
    return (
        lines
        + _time_lines(spec)
        + _sampling_lines(data)
        + _types_line(data)
        + _table_lines(data, in_full)
    )


def _time_lines(spec: SpecResult) -> list[str]:
    sampling, lines = spec.data.sampling if spec.data else Sampling(), []
    if sampling.time:
        text = f"They cover {counted(sampling.steps or 0, 'step')} of {sampling.step} in "
        text += listing(sampling.time)
        if sampling.unit:
            text += f", for {counted(sampling.units or 0, 'unit')} of {sampling.unit}"
        lines.append(f"{text}.")
    if sampling.unchanging:
        lines.append(
            f"No lags are taken of {listing(sampling.unchanging)}, where one step's value gives "
            "the next."
        )
    return lines + lag_lines(spec)


def lag_lines(spec: SpecResult) -> list[str]:
    """How each graph was read over time."""
    by_lag: dict[int, list[str]] = {}
    for each in spec.hypotheses:
        if each.lags is not None:
            by_lag.setdefault(each.lags, []).append(each.name)
    lines = []
    for lag, names in sorted(by_lag.items()):
        verb = "draws" if len(names) == 1 else "draw"
        lines.append(
            f"The claims of {listing(names)} pair values up to {counted(lag, 'step')} apart."
            if lag
            else f"As {listing(names)} {verb} no lags, each variable is taken to follow its own "
            "last value, and each arrow to act both at once and one step later."
        )
    return lines


def _sampling_lines(data: DataSummary) -> list[str]:
    sampling, facts = data.sampling, []
    if sampling.weight:
        facts.append(f"are weighted by {sampling.weight}")
    if sampling.clusters:
        facts.append(
            f"fall in {counted(sampling.clusters, 'cluster')} by {listing(sampling.cluster)}"
        )
    text = f"The rows {' and '.join(facts)}." if facts else ""
    if data.effective_rows:
        whose = "The complete rows'" if data.dropped else "Their"
        text += f" {whose} effective sample size is about {data.effective_rows:,}."
    if sampling.left_out:
        lacks = ["a weight over 0"] * bool(sampling.weight) + ["a cluster"] * bool(sampling.cluster)
        lacks += ["a time"] * bool(sampling.time) + ["a unit"] * bool(sampling.unit)
        more = counted(sampling.left_out, "more row")
        text += f" The data has {more} without {' or '.join(lacks)}, which no test uses."
    return [text.strip()] if text else []


def _types_line(data: DataSummary) -> list[str]:
    """Two levels are tested alike under any type."""
    more_than_two = (n for n, levels in data.levels.items() if len(levels) > 2)
    shown = sorted({*more_than_two, *data.continuous, *data.pooled})
    by_type = {kind: [n for n in shown if data.types[n] == kind] for kind in get_args(VariableType)}
    parts = [f"{kind.title()}: {listing(names)}." for kind, names in by_type.items() if names]
    return [" ".join(parts)] if parts else []


def _table_lines(data: DataSummary, in_full: bool) -> list[str]:
    """Where the count table, or the rows that were sampled, hold less than the data."""
    lines = []
    if data.continuous and in_full:
        text = f"Independence claims use the exact values of {listing(data.continuous)}."
        if medians := [
            name + ("" if m is None else f" (about {m if isinstance(m, str) else f'{m:g}'})")
            for name, m in data.medians.items()
        ]:
            text += f" I_c splits {listing(medians, most=6)} at the median"
            has_rest = len(medians) < len(data.continuous)
            text += ", and takes the rest value by value or as `cut`." if has_rest else "."
            text += " So do the inequalities and the likelihood test"
            text += (
                f", but they keep each value of {listing(data.by_value)}." if data.by_value else "."
            )
        lines.append(text)
    if data.pooled:
        levels = listing([f"the {count:,} levels of {name}" for name, count in data.pooled.items()])
        lines.append(
            f"Only independence claims tell apart {levels}. I_c and the other tests take them as "
            "one level."
        )
    if data.sampled_rows:
        lines.append(
            "The approximate test of independence used a random sample of "
            f"{'up to ' * bool(data.dropped)}{data.sampled_rows:,} of the rows."
        )
    return lines
