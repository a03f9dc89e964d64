"""Delimited text row by row: to find its header, to preview it, and to say where a fault lies."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

from hypotest.core import limits
from hypotest.core.errors import InputError, Place
from hypotest.data.readers.header import SEARCHED_ROWS, Row

_ENCODING_MEND = (
    "Name its encoding under `data`, as `encoding: windows-1252` or `encoding: utf-16`."
)


class _QuoteError(InputError):
    """Expected while trying a delimiter that is not the file's."""


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @property
    def is_gzip(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @contextmanager
    def open(self, mode: str, **options: Any) -> Iterator[IO[Any]]:
        place, opener = Place(str(self.path)), gzip.open if self.is_gzip else open
        try:
            with opener(self.path, mode, **options) as file:
                yield file  # type: ignore[misc]
        except UnicodeError:
            raise place.error(f"this is not {self.encoding} text. {_ENCODING_MEND}") from None
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or "it is not a whole gzip file"
            raise place.error(f"cannot read this file: {cause.lower()}. Check it.") from None

    def lines(self) -> Iterator[str]:
        with self.open("rt", encoding=self.encoding) as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.LINE_BYTES), "")):
                # As UTF-16 looks when it is read as anything else.
                if number == 0 and "\0" in line:
                    raise UnicodeError
                if len(line) == limits.LINE_BYTES:
                    raise Place(str(self.path)).error(
                        "a line is past the limit of 2 MB. Drop unused columns."
                    )
                yield line.removeprefix("\ufeff")

    def head(self, delimiter: str) -> Iterator[Row]:
        """Leniently, as the rows above a header need follow no rules."""
        try:
            yield from islice(self.rows(delimiter, strict_from=None), SEARCHED_ROWS)
        except _QuoteError:
            return

    def rows(self, delimiter: str, strict_from: int | None) -> Iterator[Row]:
        """Every row; or those from the line `strict_from` on, with their quotes checked."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
        is_strict, skipped = strict_from is not None, (strict_from or 1) - 1
        lines = _without_padding(islice(self.lines(), skipped, None), delimiter)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=is_strict)
        line = skipped + 1
        try:
            for cells in reader:
                last = skipped + reader.line_num
                if is_strict and last > line and _hides_rows(cells, delimiter):
                    raise Place(str(self.path), line).error(
                        f"a quote here joins lines {line} to {last} into one row, but each looks "
                        "like a row of its own. Remove the stray quotes, or that column."
                    )
                yield line, cells
                line = last + 1
        except csv.Error:
            message = (
                "a quoted cell that starts in this row does not end properly. "
                'Close it, and double any " inside it (from Spark, set the option escape to ").'
            )
            raise _QuoteError([Place(str(self.path), line).mistake(message)]) from None


def _without_padding(lines: Iterator[str], delimiter: str) -> Iterator[str]:
    after_quote = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    return (after_quote.sub('"', line) if '" ' in line else line for line in lines)


def _hides_rows(cells: list[str], delimiter: str) -> bool:
    """Ditto and inch marks can pair up as quotes. In prose, a space follows a comma."""
    lines = [line for line in delimiter.join(cells).splitlines() if line]
    separator = re.compile(re.escape(delimiter) + "(?! )")
    return len(lines) > 1 and all(len(separator.findall(line)) == len(cells) - 1 for line in lines)
