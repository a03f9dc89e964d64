"""`hypotest check`."""

from argparse import Namespace
from dataclasses import replace
from functools import partial

from hypotest.api import run_problem
from hypotest.cli.exits import OUT_OF_MEMORY, Exit, is_out_of_memory
from hypotest.cli.progress_bar import ProgressBar
from hypotest.cli.report_files import checked_outputs, write_reports
from hypotest.cli.streams import report_fault, report_mistakes, tell, terminal_text, write
from hypotest.cli.targets import Target, find_targets
from hypotest.core.errors import InputError, Place
from hypotest.core.progress import Progress, within
from hypotest.core.results import Run, SpecResult
from hypotest.report.formats import render


def run(arguments: Namespace) -> Exit:
    targets = find_targets(arguments.paths)
    outputs = checked_outputs(arguments.output, targets, arguments.data)
    with ProgressBar("Reading the spec") as progress:
        specs = [
            _check(target, arguments, within(progress, done, len(targets), "Checking specs"))
            for done, target in enumerate(targets)
        ]
        progress("Writing the report", 1)
        result, exits = Run(tuple(specs)), list(map(_exit, specs))
        if not write_reports(outputs, result):
            exits.append(Exit.BAD_INPUT)
        text = _text(result, arguments)
    if text is not None:
        write(text)
    return max(exits)


def _text(result: Run, arguments: Namespace) -> str | None:
    if arguments.format != "terminal":
        return render(result, arguments.format)
    if all(spec.errors for spec in result.specs):
        return None
    from hypotest.report.terminal import print_run

    return terminal_text(partial(print_run, run=result, verbose=arguments.verbose))


def _check(target: Target, arguments: Namespace, progress: Progress) -> SpecResult:
    """A spec that fails does not stop the others."""
    try:
        problem = target.load(has_data=arguments.data is not None)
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
    for note in found.private_notes:
        tell(f"{target.path}: {note}")
    return replace(found, path=target.shown)


def _exit(spec: SpecResult) -> Exit:
    if spec.errors:
        return Exit.FAULT if spec.crashed else Exit.BAD_INPUT
    return Exit.OK if spec.ok else Exit.UNMET
