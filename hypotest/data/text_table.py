"""CSV and TSV, plain or gzipped."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal

from hypotest.core.errors import InputError, Place
from hypotest.core.problem import FileSource
from hypotest.data.header import SEARCHED_ROWS, Row, find_header
from hypotest.data.table import Table, csv_sql, sql_text

_LONGEST_LINE = 2_000_000
_CHUNK = 2**22
_PLAIN = bytes(set(range(256)) - set(b'"\r\n'))
_ENCODING_MEND = (
    "Name its encoding under `data`, as `encoding: windows-1252` or `encoding: utf-16`."
)


class TextTable(Table):
    def __init__(self, path: Path, source: FileSource, wanted: Sequence[str] | None) -> None:
        self.path, self._encoding = path, source.encoding or "utf-8"
        self._is_gzip = path.suffix.lower() == ".gz"
        headers = {}
        for delimiter in source.delimiter or ",;\t|":
            headers[delimiter] = find_header(list(self._head(delimiter)), wanted)
        self.delimiter, self.header = max(headers.items(), key=lambda item: item[1].merit)

    def direct_sql(self) -> str | None:
        is_utf8 = self._encoding.lower() in ("utf-8", "utf8", "utf-8-sig")
        if self.header.line > 1 or self.delimiter == " " or not is_utf8:
            return None
        if self._quoting == "open":
            return None
        return csv_sql(self.path, len(self.header.names), self.delimiter, self._compression)

    def distinct_lines_sql(self) -> str | None:
        if self.direct_sql() is None or self._quoting != "none":
            return None
        # No cell holds this delimiter, so each line is one cell. If one does, the read fails.
        lines = csv_sql(self.path, 1, "\x01", self._compression)
        width = len(self.header.names)
        cells = ", ".join(f"parts[{i + 1}] AS c{i}" for i in range(width))
        return (
            f"(SELECT {cells}, if(len(parts) = {width}, repeats, error('ragged')) AS repeats "
            f"FROM (SELECT string_split(c0, {sql_text(self.delimiter)}) AS parts, "
            f"count(*) AS repeats FROM {lines} WHERE c0 NOT NULL GROUP BY c0))"
        )

    @property
    def _compression(self) -> str:
        return "gzip" if self._is_gzip else "none"

    @cached_property
    def _quoting(self) -> Literal["none", "paired", "open"]:
        """A line with an odd number of quotes needs a closer look."""
        has_quotes = False
        try:
            with (gzip.open if self._is_gzip else open)(self.path, "rb") as file:
                while chunk := file.read(_CHUNK) + file.readline(_LONGEST_LINE):
                    if b'"' in chunk:
                        has_quotes = True
                        if b'"' in chunk.translate(None, _PLAIN).replace(b'""', b""):
                            return "open"
        except (OSError, EOFError, zlib.error):
            return "open"
        return "paired" if has_quotes else "none"

    def all_rows(self) -> Iterator[Row]:
        return self._parse(self.delimiter, strict=True)

    def _head(self, delimiter: str) -> Iterator[Row]:
        try:
            yield from islice(self._parse(delimiter, strict=False), SEARCHED_ROWS)
        except _QuoteError:
            return

    def _parse(self, delimiter: str, *, strict: bool) -> Iterator[Row]:
        after_quote = re.compile(f'" +(?={re.escape(delimiter)}|\r?$)')
        lines = (after_quote.sub('"', line) if '" ' in line else line for line in self._lines())
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        line = 1
        try:
            for cells in reader:
                if strict and reader.line_num > line and _hides_rows(cells, delimiter):
                    raise Place(str(self.path), line).error(
                        f"a quote here joins lines {line} to {reader.line_num} into one row, but "
                        "each looks like a row of its own. Remove the stray quotes, or that column."
                    )
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            message = (
                "a quoted cell that starts in this row does not end properly. "
                'Close it, and double any " inside it (from Spark, set the option escape to ").'
            )
            raise _QuoteError([Place(str(self.path), line).mistake(message)]) from None

    def _lines(self) -> Iterator[str]:
        place = Place(str(self.path))
        opener = gzip.open if self._is_gzip else open
        try:
            with opener(self.path, "rt", encoding=self._encoding, newline="") as file:
                while line := str(file.readline(_LONGEST_LINE)):
                    if "\0" in line:
                        raise UnicodeError
                    if len(line) == _LONGEST_LINE:
                        raise place.error("a line is past the limit of 2 MB. Drop unused columns.")
                    yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise place.error(f"this is not {self._encoding} text. {_ENCODING_MEND}") from None
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or "it is not a whole gzip file"
            raise place.error(f"cannot read this file: {cause.lower()}. Check it.") from None


def _hides_rows(cells: list[str], delimiter: str) -> bool:
    """Ditto and inch marks can pair up as quotes. In prose, a space follows a comma."""
    lines = [line for line in delimiter.join(cells).splitlines() if line]
    separator = re.compile(re.escape(delimiter) + "(?! )")
    return len(lines) > 1 and all(len(separator.findall(line)) == len(cells) - 1 for line in lines)


class _QuoteError(InputError):
    """Expected while trying a delimiter that is not the file's."""
