"""A quick scan of delimited text for quotes that do anything but wrap a cell within one line."""

from typing import IO

import numpy as np
from numpy.typing import NDArray

# Small enough for its arrays to stay in the cache, and to be allocated without the system.
_CHUNK = 120_000
_QUOTE, _LINE_FEED, _RETURN = b'"\n\r'


def has_plain_quotes(file: IO[bytes], delimiter: str, longest_line: int) -> bool:
    is_plain = True
    # Read to the end even so, which is what shows that a gzip file is whole.
    while chunk := file.read(_CHUNK) + file.readline(longest_line):
        if is_plain and b'"' in chunk:
            is_plain = _is_plain(chunk.removeprefix(b"\xef\xbb\xbf"), ord(delimiter))
    return is_plain


def _is_plain(lines: bytes, delimiter: int) -> bool:
    """On a bit for each byte, as in Langdale and Lemire's simdjson."""
    text = np.frombuffer(b"\n" + lines + b"\n" * (64 - (len(lines) + 1) % 64), np.uint8)
    quotes, ends = _bits(text == _QUOTE), _bits(text == _LINE_FEED) | _bits(text == _RETURN)
    # A running exclusive or marks each opening quote and all that follows, up to the closing one.
    inside = quotes.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        inside ^= inside << shift
    inside[1:] ^= -np.bitwise_xor.accumulate(inside >> 63)[:-1]
    is_content = ~(quotes | ends | _bits(text == delimiter))
    after_content = is_content << 1 | np.roll(is_content, 1) >> 63
    before_content = is_content >> 1 | np.roll(is_content, -1) << 63
    misplaced = quotes & (inside & after_content | ~inside & before_content)
    return not (misplaced | inside & ends).any()


def _bits(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    return np.packbits(flags, bitorder="little").view("<u8")
