"""The terminal report of `bounds`: what each graph allows, before any data."""

from itertools import combinations, islice

from rich.console import Console
from rich.text import Text

from hypotest.core.results import Bound, HypothesisResult, SpecResult
from hypotest.core.text import counted, listing, number, shorten
from hypotest.report import sentences
from hypotest.report.console import heading, paragraph, plain, print_table, section

_MOST_ROWS = 8
_MOST_PAIRS = 15
_LEGEND = (
    "In the paper's formula for the bound, a / c - r, `r` counts some of the graph's root causes "
    "and `a` the variables that they reach."
)


def print_bounds(console: Console, spec: SpecResult, *, verbose: bool = False) -> None:
    heading(console, spec)
    paragraph(console, f"{sentences.MEASURE_GUIDE} {_LEGEND}")
    for hypothesis in spec.hypotheses:
        _print_graph(console, hypothesis, len(spec.observed), verbose)
    if len(spec.hypotheses) > 1:
        section(console, "Telling the graphs apart")
        _print_pairs(console, spec, verbose)


def _print_graph(console: Console, graph: HypothesisResult, width: int, verbose: bool) -> None:
    section(console, graph.name)
    reach = f"One cause reaches at most {graph.widest_reach} of the {width} variables."
    untestable = (
        "" if graph.testable else " It is untestable: no data could make these tests reject it."
    )
    paragraph(console, reach + untestable, 2)
    # From c = m on, Theorem 3.1 holds and every bound is zero.
    zeros = [bound for bound in graph.bounds if bound.c >= graph.widest_reach]
    listed = graph.bounds[: len(graph.bounds) - max(0, len(zeros) - 1)]
    shown = graph.bounds if verbose else listed[:_MOST_ROWS]
    rows = [_row(bound, bound is listed[-1] and len(zeros) > 1 and not verbose) for bound in shown]
    print_table(console, ["c", "bound", "r", "a", ""], rows, wraps=4)
    for bound in shown:
        if gap := sentences.bound_gap(bound):
            paragraph(console, f"At c = {bound.c:g}, {gap}", 2, "dim")
    if len(shown) < len(listed):
        hidden = counted(len(graph.bounds) - len(shown), "more value")
        paragraph(console, f"--verbose shows {hidden} of c.", 2, "dim")


def _row(bound: Bound, and_up: bool) -> list[Text]:
    note = "no data could exceed it" if bound.silent else "Theorem 3.1" * (bound.proven == 0)
    if not note and bound.roots:
        note = shorten(f"{number(bound.limit)} with fair coins at {listing(bound.roots, 4)}", 46)
    counts = ["-" if count is None or and_up else str(count) for count in (bound.r, bound.a)]
    cells = [f"{bound.c:g}" + " and up" * and_up, number(bound.proven), *counts]
    return [*map(plain, cells), plain(note, "dim")]


def _print_pairs(console: Console, spec: SpecResult, verbose: bool) -> None:
    for names in spec.indistinguishable:
        paragraph(console, sentences.twins(names), 2)
    ranges = {(found.rejects, found.spares): found for found in spec.separations}
    group = {name: names for names in spec.indistinguishable for name in names}
    names = tuple(hypothesis.name for hypothesis in spec.hypotheses)
    pairs = ((one, two) for one, two in combinations(names, 2) if two not in group.get(one, ()))
    for one, two in islice(pairs, None if verbose else _MOST_PAIRS):
        lines = [sentences.separation(ranges[p]) for p in ((one, two), (two, one)) if p in ranges]
        same = f"{one} and {two} have the same bounds; only the other tests may tell them apart."
        for line in lines or [same]:
            paragraph(console, line, 2)
    if hidden := sum(1 for _ in pairs):
        paragraph(console, f"--verbose shows {counted(hidden, 'more pair')}.", 2, "dim")
