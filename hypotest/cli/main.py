"""The entry point. It imports nothing slow, so that Ctrl-C is handled from the first moment."""

import gc
import os
import sys
from collections.abc import Sequence

_INTERRUPTED = 130


def start() -> None:
    """`main`, in a process of its own."""
    # The matrices here are small, and starting a pool of BLAS threads costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    code = main()
    # Python's last collections would go through every object of every library, to no purpose.
    gc.freeze()
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        from hypotest.cli.dispatch import dispatch
    except KeyboardInterrupt:
        return _INTERRUPTED
    return dispatch(sys.argv[1:] if argv is None else argv)
