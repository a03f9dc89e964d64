"""The entry point."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from hypotest.cli.exits import OUT_OF_MEMORY, Exit, is_out_of_memory
from hypotest.cli.parser import build_parser
from hypotest.cli.streams import OutputError, report_fault, report_mistakes, tell
from hypotest.core.errors import InputError
from hypotest.core.workers import thread_count


def start() -> NoReturn:
    """`main`, in a process of its own."""
    # The matrices here are small, and starting a pool of BLAS threads costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    code = main()
    # Python's last collections would go through every object of every library, to no purpose.
    gc.freeze()
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = build_parser()
    if not (argv := sys.argv[1:] if argv is None else argv):
        parser.print_help(sys.stderr)
        return Exit.BAD_INPUT
    arguments = parser.parse_args(argv)
    try:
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
