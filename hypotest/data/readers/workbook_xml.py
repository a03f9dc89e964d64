"""What calamine does not tell of a sheet: formulas with no value, and merged cells in ods."""

import re
from collections.abc import Iterator
from pathlib import Path
from posixpath import join, normpath, split
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import ZipFile

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell of a range, each as its row and column from 0."""

_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)>\s*<f[^>]*?(?:/>|>[^<]*</f>)\s*(?:<v>([^<]*)</v>)?'
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def uncalculated_formulas(path: Path, sheet: str) -> dict[int, int]:
    """For each column of an xlsx sheet that has any, the line of the first.

    A program that cannot calculate stores no value, or stores 0 and asks for a full calculation.
    """
    with ZipFile(path) as archive:
        main = _linked(archive, "/", "Type", "officeDocument")
        book = fromstring(archive.read(main))
        entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        cells = archive.read(_linked(archive, f"/{main}", "Id", link))
    is_stale = any(e.get("fullCalcOnLoad") in ("1", "true") for e in book.iterfind("{*}calcPr"))
    empty: dict[bytes, int] = {}
    zero: dict[bytes, int] = {}
    calculated = set()
    for letters, line, attributes, value in _FORMULA.findall(cells) if b"</f>" in cells else ():
        if not value and b't="str"' not in attributes:
            empty.setdefault(letters, int(line))
        elif is_stale and value == b"0":
            zero.setdefault(letters, int(line))
        else:
            calculated.add(letters)
    found = {letters: line for letters, line in zero.items() if letters not in calculated} | empty
    return {_position(letters): line for letters, line in found.items()}


def _linked(archive: ZipFile, part: str, key: str, value: str) -> str:
    """The member that one of a part's relationships leads to."""
    folder, name = split(part)
    links = fromstring(archive.read(join(folder, "_rels", f"{name}.rels").lstrip("/")))
    link = next(each for each in links if each.attrib[key].rpartition("/")[2] == value)
    return normpath(join(folder, link.attrib["Target"])).lstrip("/")


def merges_in_ods(path: Path, sheet: str) -> Iterator[Merge]:
    with ZipFile(path) as archive:
        if b"number-rows-spanned" not in archive.read("content.xml"):
            return
        name, row, column = None, 0, 0
        for event, each in iterparse(archive.open("content.xml"), ("start", "end")):
            match event, each.tag.removeprefix(_TABLE):
                case "start", "table":
                    name, row = each.get(f"{_TABLE}name"), 0
                case "start", "table-cell" | "covered-table-cell":
                    rows = int(each.get(f"{_TABLE}number-rows-spanned", 1))
                    if rows > 1 and name == sheet:
                        yield (row, column), (row + rows - 1, column)
                    column += int(each.get(f"{_TABLE}number-columns-repeated", 1))
                case "end", "table-row":
                    row, column = row + int(each.get(f"{_TABLE}number-rows-repeated", 1)), 0
                    each.clear()


def _position(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(letters[::-1])) - 1
