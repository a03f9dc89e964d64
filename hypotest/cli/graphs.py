"""`hypotest bounds` and `hypotest claims`, which read a spec's graphs and no data."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from hypotest.cli.exits import Exit
from hypotest.cli.progress_bar import ProgressBar
from hypotest.cli.streams import terminal_text, write
from hypotest.cli.targets import Target
from hypotest.core.errors import InputError, Place
from hypotest.core.paths import shareable
from hypotest.core.progress import Progress
from hypotest.core.results import Run, SpecResult
from hypotest.engine.evaluate import without_data
from hypotest.report.formats import render
from hypotest.report.terminal_bounds import print_bounds
from hypotest.report.terminal_claims import print_implied


def run(arguments: Namespace) -> Exit:
    text = None
    with ProgressBar("Reading the spec") as progress:
        result = _described(arguments, progress)
        progress("Writing the report", 1)
        if arguments.format == "json":
            text = render(Run((result,)), "json", command=arguments.command)
        elif result.ok and arguments.command == "claims":
            text = terminal_text(partial(print_implied, spec=result))
        elif result.ok:
            text = terminal_text(partial(print_bounds, spec=result, verbose=arguments.verbose))
    if text is not None:
        write(text)
    return Exit.OK if result.ok else Exit.BAD_INPUT


def _described(arguments: Namespace, progress: Progress) -> SpecResult:
    target = Target(Path(arguments.spec), shareable(arguments.spec))
    try:
        problem = target.load(has_data=True)
        if not problem.hypotheses:
            raise Place(problem.path).error("this spec has no graphs. Add `hypotheses`.")
        return without_data(problem, with_claims=arguments.command == "claims", progress=progress)
    except InputError as error:
        return target.refused(error)
