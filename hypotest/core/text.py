"""Small pieces of English that messages and reports share."""

import difflib
import json
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hypotest.core.claim_results import Effect

# Control codes, line separators, direction overrides and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

LAGGED = re.compile(r"(.+)\[t([-+][0-9]{1,9})?\]", re.DOTALL)

# Evidence past this point is shown and ranked alike.
OVERWHELMING_P = 1e-12


def printable(text: str) -> str:
    """Spell out characters that a terminal or a parser would act on."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def without_ci_commands(text: str, colon: str = "\\x3a", bracket: str = "\\x5b") -> str:
    """A CI log acts on `##[error]` anywhere, and on `::error::` at the start of a line."""
    text = re.sub(r"(##(?:vso)?)\[", lambda found: found[1] + bracket, text)
    if "::" not in text:
        return text
    return re.sub(r"(?m)^((?:[^\S\n]|\x1b\[[\d;]*m)*):(?=:)", lambda found: found[1] + colon, text)


def shorten(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(text: str) -> str:
    return f"'{shorten(text)}'"


def yaml_name(name: str) -> str:
    """A name as it can be pasted into a YAML list or a graph."""
    if re.fullmatch(r"\w[\w.]*|-\d+(\.\d+)?", name):
        return name
    return _UNPRINTABLE.sub(
        lambda found: f"\\u{ord(found[0]):04x}", json.dumps(name, ensure_ascii=False)
    )


def node_name(node: str) -> str:
    """As a graph spells it, where a lag needs no quotes."""
    name = found[1] if (found := LAGGED.fullmatch(node)) else node
    return yaml_name(name) + node[len(name) :]


def yaml_names(names: Sequence[str]) -> str:
    """For a key that takes one name or a list."""
    text = ", ".join(map(yaml_name, names))
    return f"[{text}]" if names[1:] else text


def wrapped_names(names: Iterable[str], width: int) -> list[list[str]]:
    """As a graph spells them, in lines that fit `width` with spaces between."""
    # Spaces inside a quoted name must not become line breaks.
    words = " ".join(node_name(name).replace(" ", "\0") for name in names)
    lines = textwrap.wrap(words, width, break_long_words=False, break_on_hyphens=False)
    return [[word.replace("\0", " ") for word in line.split(" ")] for line in lines]


def listing(items: Sequence[str], most: int = 8, last: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more' past `most` items."""
    shown = list(items)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1} more"]
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def sample_size(rows: str, clusters: int | None, *, is_weighted: bool = False) -> str:
    """Such as '600 rows in 30 clusters'."""
    if clusters:
        return f"{rows} in {counted(clusters, 'cluster')}"
    return rows + " with these weights" * is_weighted


def against_limit(of_limit: float) -> str:
    """For an inequality that holds. A true graph often lies right on its limit."""
    if round(of_limit, 2) <= 1:
        return f"{of_limit:.0%} of the limit"
    return f"at the limit, within sampling error ({of_limit:.0%} of it)"


def roughly(rows: float) -> int:
    """Rounded up to two digits."""
    step: int = 10 ** max(0, len(str(math.ceil(rows))) - 2)
    return math.ceil(rows / step) * step


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most likely a slip for."""
    by_folded = {other.casefold()[:80]: other for other in sorted(known)}
    close = difflib.get_close_matches(name.casefold()[:80], by_folded, n=1, cutoff=0.7)
    return by_folded[close[0]] if close else None


def decimals_apart(first: float, second: float, least: int = 2) -> tuple[str, str]:
    """Two numbers with enough decimals to show that they differ."""
    for digits in range(least, 13):
        if abs(first - second) >= 2 * 10.0**-digits:
            break
    else:
        digits = least
    return f"{first:z.{digits}f}", f"{second:z.{digits}f}"


def number(value: float) -> str:
    """Up to three decimals, with no trailing zeros."""
    return f"{value:z.3f}".rstrip("0").removesuffix(".")


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


@lru_cache(maxsize=16)
def confidence(alpha: float) -> str:
    """1 - alpha, with every digit that it takes not to read as 100%."""
    return f"{(100 * (1 - Decimal(f'{alpha:.3g}'))).normalize():f}%"


def effect_size(effect: "Effect", alpha: float | None = None) -> str:
    """With the decimals that the larger limit needs. With `alpha`, the interval's level too."""
    digits = max(2, math.ceil(-math.log10(max(effect.reach, 1e-9) / 1.5)))
    size = f"{effect.symbol} {effect.r:z.{digits}f}"
    interval = f"{effect.low:z.{digits}f} to {effect.high:z.{digits}f}"
    return f"{size}, {confidence(alpha)} interval {interval}" if alpha else f"{size} ({interval})"


def p_value(p: float | None) -> str:
    """An untested claim has none, which is no evidence."""
    p = 1.0 if p is None else p
    return f"p < {OVERWHELMING_P:g}" if p < OVERWHELMING_P else f"p = {p:.2g}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
