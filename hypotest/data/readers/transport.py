"""Faults in a SAS transport file that its reader would take for rows.

The format has 80-byte records and no count of the rows: they run on to the end, padded with spaces.
"""

import mmap
import re
from pathlib import Path

from hypotest.core.errors import Place

_RECORD = 80
_ROWS_BEGIN = re.compile(rb"HEADER RECORD\*{7}OBS(?:V8|  ) {3}HEADER RECORD")


def refuse_broken_transport(path: Path, row_bytes: int) -> None:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        starts = [found.start() + _RECORD for found in _ROWS_BEGIN.finditer(content)]
        part_row = (len(content) - starts[0]) % max(1, row_bytes) if starts else 0
        is_cut_short = len(content) % _RECORD or content[len(content) - part_row :].strip(b" \0")
    if len(starts) > 1:
        raise Place(str(path)).error(
            f"this file holds {len(starts)} data sets. Export the one to test to a file of its own."
        )
    if is_cut_short:
        raise Place(str(path)).error(
            "this file is cut short: it ends within a row or a record. Copy or export it again."
        )
