"""`hypotest validate`."""

from argparse import Namespace

from hypotest.cli.exits import Exit
from hypotest.cli.streams import report_mistakes, write
from hypotest.cli.targets import find_targets
from hypotest.core.errors import InputError
from hypotest.core.text import counted, printable


def run(arguments: Namespace) -> Exit:
    worst = Exit.OK
    for target in find_targets(arguments.paths):
        try:
            problem = target.load()
        except InputError as error:
            report_mistakes(error.mistakes)
            worst = Exit.BAD_INPUT
        else:
            graphs = counted(len(problem.hypotheses), "hypothesis", "hypotheses")
            path = printable(str(target.path))
            write(f"{path}: valid, {graphs} on {len(problem.variables)} variables.\n")
    return worst
