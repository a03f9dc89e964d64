"""`hypotest validate`."""

from argparse import Namespace

from hypotest.cli.exits import Exit
from hypotest.cli.progress_bar import ProgressBar
from hypotest.cli.streams import report_mistakes, write
from hypotest.cli.targets import find_targets
from hypotest.core.errors import InputError
from hypotest.core.text import counted, printable, without_ci_commands
from hypotest.spec.discover import affected_specs


def run(arguments: Namespace) -> Exit:
    worst = Exit.OK
    paths = affected_specs(arguments.paths) if arguments.changed else arguments.paths
    for target in find_targets(paths):
        try:
            with ProgressBar("Reading the spec"):
                problem = target.load()
        except InputError as error:
            report_mistakes(error.mistakes)
            worst = Exit.BAD_INPUT
        else:
            graphs = counted(len(problem.hypotheses), "hypothesis", "hypotheses")
            path = without_ci_commands(printable(str(target.path)))
            write(f"{path}: valid, {graphs} on {len(problem.variables)} variables.\n")
    return worst
