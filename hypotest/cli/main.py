"""The entry point."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from hypotest.cli.exits import Exit
from hypotest.cli.parser import build_parser


def start() -> int:
    """`main`, in a process of its own."""
    # The matrices here are small, and starting a pool of BLAS threads costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make most of the objects, and none of them is garbage, during the run or at its end.
    gc.set_threshold(100_000)
    code = main()
    gc.freeze()
    return code


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = build_parser()
    if not (argv := sys.argv[1:] if argv is None else argv):
        parser.print_help(sys.stderr)
        return Exit.BAD_INPUT
    arguments = parser.parse_args(argv)

    from hypotest.cli.streams import report_fault, report_mistakes
    from hypotest.core.errors import InputError

    try:
        return int(import_module(f"hypotest.cli.{arguments.module}").run(arguments))
    except InputError as error:
        report_mistakes(error.mistakes)
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return Exit.INTERRUPTED
    except Exception:
        report_fault()
        return Exit.FAULT
