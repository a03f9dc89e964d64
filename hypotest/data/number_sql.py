"""SQL that reads numbers from text cells: counts, and values to bin.

A cell of a `cut` column becomes its bin's index, or '!' and its text if it is no number.
"""

from collections.abc import Sequence

from hypotest.core import limits
from hypotest.core.problem import Variable
from hypotest.core.text import quoted
from hypotest.data.levels import Binned, Cell

SPACE = "' ' || chr(9) || chr(160) || '\"'"
_MAYBE_THOUSANDS = r"[-+]?[1-9]\d{0,2}\.\d{3}"


def bin_sql(column: str, cut: Sequence[float], delimiter: str, decimal: str | None) -> str:
    text = f"replace(trim({column}, {SPACE}), '−', '-')"
    is_open = decimal is None and delimiter == ";"
    digits = text
    if is_open:
        digits = f"replace({text}, ',', '.')"
    elif decimal == "," and delimiter:
        digits = f"replace(replace({text}, '.', '!'), ',', '.')"
    value = f"try_cast({digits} AS DOUBLE)"
    steps = " ".join(f"WHEN {value} < '{edge!r}'::DOUBLE THEN '{i}'" for i, edge in enumerate(cut))
    index = f"CASE {steps} ELSE '{len(cut)}' END"
    if is_open:
        # Note each number's mark, since a dot may group thousands where commas are decimal.
        index += (
            f" || CASE WHEN contains({text}, ',') THEN ','"
            f" WHEN regexp_full_match({text}, '{_MAYBE_THOUSANDS}') THEN '?'"
            f" WHEN contains({text}, '.') THEN '.' ELSE '' END"
        )
    return f"CASE WHEN NOT isnan({value}) THEN {index} ELSE '!' || {column} END"


def count_sql(column: str) -> tuple[str, str]:
    """The text of a count that is not a whole number of rows, and the sum of the others."""
    text = f"trim(coalesce({column}, ''), {SPACE})"
    value = f"try_cast(regexp_replace({text}, ',00?$', '') AS DOUBLE)"
    is_whole = (
        f"{value} BETWEEN 0 AND {limits.ROWS} AND {value} = floor({value}) "
        f"AND NOT regexp_full_match({text}, '{_MAYBE_THOUSANDS}')"
    )
    return (
        f"CASE WHEN {is_whole} THEN NULL ELSE {text} END",
        f"sum(CASE WHEN {is_whole} THEN {value}::BIGINT ELSE 0 END)",
    )


def unpack_bins(variable: Variable, texts: list[str]) -> list[Cell]:
    marks = {text[-1] for text in texts if not text.startswith("!")} & set(",.?")
    if marks == {"?"} or ("," in marks and len(marks) > 1):
        raise variable.place.error(
            f"in {quoted(variable.name)} a number such as 1.234 could have a decimal point or a "
            'thousands mark. Set `decimal: "."` or `decimal: ","` under `data`, and save the '
            "numbers without thousands marks."
        )
    return [t[1:] if t.startswith("!") else Binned(int(t.rstrip(",.?"))) for t in texts]
