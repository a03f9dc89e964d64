"""I_c and its interval, drawn against each graph's bound."""

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from hypotest.core.checks import CheckVerdict
from hypotest.core.results import SpecResult
from hypotest.core.text import capitalised, number
from hypotest.report import sentences
from hypotest.report.console import STYLES, paragraph, plain, section, width_of
from hypotest.report.selection import Bar, Plot, more_plots, plots

_MOST_PLOTS, _MOST_LINES = 4, 24
_LONGEST_LABEL = 26
_VALUE_WIDTH, _VERDICT_WIDTH = 8, 15


def print_plots(console: Console, spec: SpecResult, verbose: bool) -> None:
    shown = plots(spec, None if verbose else _MOST_PLOTS)
    while not verbose and len(shown) > 1 and sum(len(p.bars) + 3 for p in shown) > _MOST_LINES:
        shown = plots(spec, len(shown) - 1)
    alpha = spec.settings.alpha if spec.settings else 0.0
    section(console, "Shared information against each graph's bound")
    guide = sentences.MEASURE_GUIDE if verbose else sentences.SHORT_MEASURE_GUIDE
    paragraph(console, guide, 2, "dim")
    for line in sentences.sparse_table(spec):
        paragraph(console, line, 2)
    labels = [_fitted_label(bar, _LONGEST_LABEL).plain for plot in shown for bar in plot.bars]
    label_width = min(_LONGEST_LABEL, max(map(cell_len, [*labels, "data"])))
    for plot in shown:
        console.print()
        paragraph(console, sentences.estimate_line(plot.estimate, alpha, plot.group), 2)
        _print_plot(console, plot, label_width)
    if hidden := [plot for plot in plots(spec, None) if plot not in shown]:
        console.print()
        paragraph(console, f"--verbose shows {more_plots(hidden)}.", 2, "dim")


def _print_plot(console: Console, plot: Plot, label_width: int) -> None:
    cells = max(10, width_of(console) - label_width - _VALUE_WIDTH - _VERDICT_WIDTH - 6)

    def cell(value: float) -> int:
        return round(plot.share(value) * (cells - 1))

    def row(label: Text, track: Text, value: float, verdict: CheckVerdict | None) -> None:
        track.pad_right(cells - len(track))
        label.truncate(label_width, overflow="ellipsis", pad=True)
        line = Text.assemble("    ", label, " ", track, number(value).rjust(_VALUE_WIDTH), " ")
        if verdict:
            line.append(sentences.CHECK_WORDS[verdict], STYLES[verdict])
        line.rstrip()
        console.print(line, soft_wrap=True)

    found = plot.estimate
    low, middle, high = cell(found.low), cell(found.estimate), cell(found.high)
    interval = [" "] * low + ["─"] * (high - low + 1)
    interval[low], interval[high], interval[middle] = "├", "┤", "●"
    row(Text("data"), Text("".join(interval), "cyan"), found.estimate, None)
    for bar in plot.bars:
        reached, proven = cell(bar.bound.limit), cell(bar.bound.proven)
        track = Text(
            "━" * reached + "╌" * (proven - reached) + "┫", STYLES[bar.verdict or "silent"]
        )
        row(_fitted_label(bar, label_width), track, bar.bound.proven, bar.verdict)
        if gap := sentences.bound_gap(bar.bound):
            paragraph(console, capitalised(gap), 6, "dim")


def _fitted_label(bar: Bar, width: int) -> Text:
    """Where the names do not fit, the first is cut short so that the count of others survives."""
    label = plain(", ".join(bar.names))
    if label.cell_len > width and len(bar.names) > 1:
        label, others = plain(bar.names[0]), f" +{len(bar.names) - 1}"
        label.truncate(width - len(others), overflow="ellipsis")
        label.append(others)
    return label
