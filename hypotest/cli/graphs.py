"""`hypotest bounds` and `hypotest claims`, which read a spec's graphs and no data."""

from argparse import Namespace
from pathlib import Path

from hypotest.cli.exits import Exit
from hypotest.cli.streams import report_mistakes, terminal, write
from hypotest.core.errors import InputError, Place
from hypotest.core.paths import shareable
from hypotest.core.results import Run, SpecResult
from hypotest.engine.evaluate import without_data
from hypotest.report.formats import render
from hypotest.report.terminal_bounds import print_bounds
from hypotest.report.terminal_claims import print_implied
from hypotest.spec.load import load_file


def run(arguments: Namespace) -> Exit:
    try:
        problem = load_file(Path(arguments.spec), has_data=True)
        if not problem.hypotheses:
            raise Place(problem.path).error("this spec has no graphs. Add `hypotheses`.")
        result = without_data(problem, with_claims=arguments.command == "claims")
    except InputError as error:
        report_mistakes(error.mistakes)
        result = SpecResult(shareable(arguments.spec), tuple(m.redacted() for m in error.mistakes))
    if arguments.format == "json":
        write(render(Run((result,)), "json", command=arguments.command))
    elif result.ok:
        with terminal() as console:
            if arguments.command == "claims":
                print_implied(console, result)
            else:
                print_bounds(console, result, verbose=arguments.verbose)
    return Exit.OK if result.ok else Exit.BAD_INPUT
