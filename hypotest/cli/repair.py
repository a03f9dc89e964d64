"""`hypotest repair`."""

from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from hypotest.api import repair_problem
from hypotest.cli.exits import Exit
from hypotest.cli.progress_bar import ProgressBar
from hypotest.cli.report_files import checked_outputs, write_reports
from hypotest.cli.streams import terminal_text, write
from hypotest.cli.targets import Target
from hypotest.core.errors import InputError
from hypotest.core.paths import shareable
from hypotest.core.results import Run
from hypotest.report.formats import render
from hypotest.report.terminal_repair import print_repairs


def run(arguments: Namespace) -> Exit:
    target = Target(Path(arguments.spec), Path(shareable(arguments.spec)).as_posix())
    outputs = checked_outputs(arguments.output, [target], arguments.data)
    text = None
    with ProgressBar("Reading the spec") as progress:
        try:
            problem = target.load(has_data=arguments.data is not None)
            options = arguments.data, arguments.hypothesis, arguments.holdout
            result = replace(repair_problem(problem, *options, progress), path=target.shown)
        except InputError as error:
            result = target.refused(error)
        progress("Writing the report", 1)
        is_written = write_reports(outputs, Run((result,)))
        if arguments.format == "json":
            text = render(Run((result,)), "json")
        elif result.ok:
            text = terminal_text(partial(print_repairs, spec=result))
    if text is not None:
        write(text)
    return Exit.OK if result.ok and is_written else Exit.BAD_INPUT
