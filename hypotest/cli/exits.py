"""Exit codes. The highest that applies wins."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    UNMET = 1
    BAD_INPUT = 2
    FAULT = 3
    INTERRUPTED = 130
