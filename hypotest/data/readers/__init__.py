"""One reader for each format. A new format is a subclass of `Reader` and a line here."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from hypotest.core.errors import Place
from hypotest.core.problem import FileSource
from hypotest.data.readers.base import Reader

_BY_SUFFIX = {
    ".parquet .pq": "parquet:ParquetReader",
    ".xlsx .xlsm .xls .ods": "workbook:WorkbookReader",
    ".dta .sav .zsav .sas7bdat .xpt": "statistical:StatisticalReader",
}
_OTHERWISE = "delimited:DelimitedReader"
_NOT_READ = (
    ".zip .bz2 .xz .zst .7z .tar .json .jsonl .feather .arrow .rds .rdata .rda .pkl .db .sqlite"
)


def open_file(path: Path, source: FileSource, names: Sequence[str] | None) -> Reader:
    """`names` help to find the header, where a format lets other rows come before it."""
    suffix = path.suffix.lower()
    inner = Path(path.stem).suffix.lower() if suffix == ".gz" else None
    if suffix in _NOT_READ.split() or inner in " ".join(_BY_SUFFIX).split():
        raise Place(str(path)).error(
            f"{inner or ''}{path.suffix} files are not read. Unpack it, or save it as CSV, TSV, "
            "either of those gzipped, Parquet, xlsx, or a Stata, SPSS or SAS file."
        )
    name = next((name for known, name in _BY_SUFFIX.items() if suffix in known.split()), _OTHERWISE)
    reader: Reader = resolve_name(f"{__name__}.{name}")(path, source, names)
    return reader
