"""`hypotest check`."""

from argparse import Namespace
from dataclasses import replace

from hypotest.api import run_problem
from hypotest.cli.exits import OUT_OF_MEMORY, Exit, is_out_of_memory
from hypotest.cli.progress_bar import ProgressBar
from hypotest.cli.report_files import checked_outputs, write_reports
from hypotest.cli.streams import report_fault, report_mistakes, terminal, write
from hypotest.cli.targets import Target, find_targets
from hypotest.core.errors import InputError, Place
from hypotest.core.results import Run, SpecResult
from hypotest.report.formats import render


def run(arguments: Namespace) -> Exit:
    targets = find_targets(arguments.paths)
    outputs = checked_outputs(arguments.output, targets, arguments.data)
    result = Run(tuple(_check(target, arguments) for target in targets))
    exits = [_exit(spec) for spec in result.specs]
    if not write_reports(outputs, result):
        exits.append(Exit.BAD_INPUT)
    if arguments.format != "terminal":
        write(render(result, arguments.format))
    elif any(not spec.errors for spec in result.specs):
        from hypotest.report.terminal import print_run

        with terminal() as console:
            print_run(console, result, verbose=arguments.verbose)
    return max(exits)


def _check(target: Target, arguments: Namespace) -> SpecResult:
    """A spec that fails does not stop the others."""
    try:
        problem = target.load(has_data=arguments.data is not None)
        with ProgressBar() as progress:
            strict = arguments.fail_on == "rejected"
            found = run_problem(problem, arguments.data, fail_on_rejected=strict, progress=progress)
    except InputError as error:
        return target.refused(error)
    except Exception as error:
        if is_out_of_memory(error):
            report_mistakes(mistakes := (Place(str(target.path)).mistake(OUT_OF_MEMORY),))
            return SpecResult(target.shown, mistakes)
        report_fault()
        fault = f"a fault in hypotest stopped this spec ({type(error).__name__}). Please report it."
        return SpecResult(target.shown, (Place(str(target.path)).mistake(fault),), crashed=True)
    return replace(found, path=target.shown)


def _exit(spec: SpecResult) -> Exit:
    if spec.errors:
        return Exit.FAULT if spec.crashed else Exit.BAD_INPUT
    return Exit.OK if spec.ok else Exit.UNMET
