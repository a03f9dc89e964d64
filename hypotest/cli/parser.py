"""The commands and their flags."""

import sys
from argparse import ArgumentParser
from typing import Any

from rich_argparse import RawDescriptionRichHelpFormatter

from hypotest.cli.streams import OutputError, write
from hypotest.core.version import VERSION

FORMATS = ("terminal", "json", "markdown", "html", "junit", "github", "csv")
_START = """start with:
  hypotest init table.csv > spec.yaml
  hypotest check spec.yaml
  hypotest repair spec.yaml  # if your graph is rejected"""
_EXITS = """exit codes:
  0  every `expect` is met
  1  an `expect` is not met
  2  bad usage, spec or data; no room to write or to work
  3  a fault in hypotest"""


class _Parser(ArgumentParser):
    def parse_known_args(self, *arguments: Any, **options: Any) -> Any:
        """Rich touches standard output even while it only lays out the help."""
        try:
            return super().parse_known_args(*arguments, **options)
        except OSError as error:
            raise OutputError(str(error.strerror).lower()) from None

    def _print_message(self, message: str, file: Any = None) -> None:
        """Help and the version go the way of all output, which reports a failure to write."""
        if file is sys.stdout:
            write(message)
        else:
            super()._print_message(message, file)


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="hypotest",
        description="Test causal DAGs, hidden nodes included, against data.",
        epilog=_START,
        formatter_class=RawDescriptionRichHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"hypotest {VERSION}")
    commands = parser.add_subparsers(
        dest="command", metavar="COMMAND", required=True, prog=parser.prog
    )

    def command(name: str, summary: str, epilog: str | None = None) -> ArgumentParser:
        made = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=epilog,
            formatter_class=RawDescriptionRichHelpFormatter,
        )
        made.set_defaults(module=name)
        return made

    check = command("check", "test each hypothesis against the data", _EXITS)
    check.add_argument("paths", nargs="+", metavar="PATH", help="a spec, or a folder of specs")
    check.add_argument("--format", choices=FORMATS, default="terminal", help="for standard output")
    check.add_argument(
        "--fail-on",
        choices=["rejected"],
        help="exit with 1 if a hypothesis with no `expect` is rejected",
    )
    check.add_argument("-v", "--verbose", action="store_true", help="show every claim, check and c")

    repair = command("repair", "find the fewest edits after which a rejected graph stands")
    repair.add_argument("spec", metavar="SPEC")
    repair.add_argument("--hypothesis", metavar="NAME", help="repair only this one")
    repair.add_argument(
        "--holdout",
        type=float,
        metavar="SHARE",
        help="keep this share of the rows, such as 0.3, from the search, to test its result",
    )
    repair.add_argument("--format", choices=FORMATS[:2], default="terminal")

    for with_data in (check, repair):
        with_data.add_argument(
            "-o",
            "--output",
            action="append",
            default=[],
            metavar="FILE",
            help="also write a .json, .md, .html, .csv or .xml report; repeatable",
        )
        with_data.add_argument(
            "--data", metavar="FILE", help="use this in place of the spec's data"
        )

    claims = command("claims", "list what each graph implies, without data")
    claims.add_argument("spec", metavar="SPEC")
    claims.add_argument("--format", choices=FORMATS[:2], default="terminal")

    bounds = command("bounds", "show each graph's bounds on I_c, without data")
    bounds.add_argument("spec", metavar="SPEC")
    bounds.add_argument("--format", choices=FORMATS[:2], default="terminal")
    bounds.add_argument("-v", "--verbose", action="store_true", help="show every c and every pair")

    for without_data in (claims, bounds):
        without_data.set_defaults(module="graphs")

    validate = command("validate", "check specs without reading their data")
    validate.add_argument("paths", nargs="+", metavar="PATH", help="a spec, or a folder of specs")
    validate.add_argument(
        "--changed",
        action="store_true",
        help="PATHs are any changed files: check the specs among them, and those that use them",
    )

    init = command("init", "print a starter spec for a data file")
    init.add_argument("datafile", metavar="DATAFILE")
    init.add_argument("--dag", metavar="FILE", help="a graph file; observe just its variables")
    init.add_argument("--encoding", help="such as windows-1252; UTF-8 by default")
    init.add_argument("--delimiter", help="if it is not a comma, semicolon, tab, bar or space")
    init.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    init.add_argument("--sheet", help="the sheet of a workbook")

    schema = command("schema", "print the JSON Schema of specs")
    schema.add_argument("--report", action="store_true", help="print that of JSON reports instead")
    return parser
