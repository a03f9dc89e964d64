"""Compiling a kernel with numba, with a cache on disk where there is a safe place for one."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from hypotest.core.progress import Progress

Kernel = TypeVar("Kernel", bound=Callable[..., None])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}


def compiled(kernel: Kernel, signature: str, progress: Progress) -> Kernel:
    from concurrent.futures import ThreadPoolExecutor

    progress("Preparing compiled code", 0.0)
    # LLVM calls back into Python and swallows a KeyboardInterrupt raised there. Only the main
    # thread gets one, so compile on another.
    with ThreadPoolExecutor(1) as pool:
        return cast(Kernel, pool.submit(_compile, kernel, signature).result())


@cache
def _compile(kernel: Callable[..., None], signature: str) -> object:
    from numba import njit

    # No writable folder, a full disk or a damaged file must cost time and nothing else.
    # A fault in the kernel itself is raised again below.
    with suppress(Exception):
        cached: Any = njit(cache=True, **_OPTIONS)(kernel)
        if is_private(Path(cached.stats.cache_path)):
            try:
                cached.compile(signature)
            except Exception:
                cached.recompile()  # This empties the cache, so that the damage does not last.
                cached.compile(signature)
            cached.disable_compile()
            return cached
    return njit(signature, **_OPTIONS)(kernel)


def is_private(folder: Path) -> bool:
    """Whether strangers are unable to plant files in `folder`. Loading a cache runs its code."""
    if not hasattr(os, "geteuid"):
        return True
    folder = folder.resolve()
    # Whoever owns this file can change what runs anyway.
    trusted = {0, os.geteuid(), Path(__file__).stat().st_uid}
    for path in (folder, *folder.parents):
        status = path.stat()
        # Under a sticky folder, strangers can add entries but not replace ours.
        guarded = path != folder and status.st_mode & stat.S_ISVTX
        if status.st_uid not in trusted or (status.st_mode & stat.S_IWOTH and not guarded):
            return False
    return True
