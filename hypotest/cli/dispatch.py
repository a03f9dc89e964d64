"""Run a command, and turn whatever goes wrong into a message and an exit code."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

from hypotest.cli.exits import OUT_OF_MEMORY, Exit, is_out_of_memory
from hypotest.cli.parser import build_parser
from hypotest.cli.streams import OutputError, report_fault, report_mistakes, tell
from hypotest.core.errors import InputError
from hypotest.core.workers import thread_count


def dispatch(argv: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        parser = build_parser()
        if not argv:
            parser.print_help(sys.stderr)
            return Exit.BAD_INPUT
        arguments = parser.parse_args(argv)
        thread_count()
        return int(import_module(f"hypotest.cli.{arguments.module}").run(arguments))
    except InputError as error:
        report_mistakes(error.mistakes)
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        tell("Interrupted.")
        return Exit.INTERRUPTED
    except OutputError as error:
        tell(f"hypotest: cannot write to standard output: {error}.")
        return Exit.BAD_INPUT
    except Exception as error:
        if is_out_of_memory(error):
            tell(f"hypotest: {OUT_OF_MEMORY}")
            return Exit.BAD_INPUT
        report_fault()
        return Exit.FAULT
