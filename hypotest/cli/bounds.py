"""`hypotest bounds`."""

from argparse import Namespace
from pathlib import Path

from hypotest.cli.exits import Exit
from hypotest.cli.streams import report_mistakes, terminal, write
from hypotest.core.errors import InputError, Place
from hypotest.core.paths import shareable
from hypotest.core.results import Run, SpecResult
from hypotest.engine.evaluate import bounds_only
from hypotest.report.json_report import render_json
from hypotest.report.terminal_bounds import print_bounds
from hypotest.spec.load import load_file


def run(arguments: Namespace) -> Exit:
    try:
        problem = load_file(Path(arguments.spec), has_data=True)
        if not problem.hypotheses:
            raise Place(problem.path).error("there are no graphs to bound. Add `hypotheses`.")
        result = bounds_only(problem)
    except InputError as error:
        report_mistakes(error.mistakes)
        result = SpecResult(shareable(arguments.spec), error.mistakes)
    if arguments.format == "json":
        write(render_json(Run((result,)), with_data=False))
    elif result.ok:
        print_bounds(terminal(), result, verbose=arguments.verbose)
    return Exit.OK if result.ok else Exit.BAD_INPUT
