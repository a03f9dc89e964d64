"""`hypotest schema`."""

import json
from argparse import Namespace

from hypotest.cli.exits import Exit
from hypotest.cli.streams import write
from hypotest.methods.registry import METHODS, method
from hypotest.report.json_report import report_schema
from hypotest.spec.schema import spec_schema


def run(arguments: Namespace) -> Exit:
    if arguments.report:
        schema = report_schema(method(name).evidence for name in METHODS)
    else:
        schema = spec_schema()
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    write(json.dumps(dialect | schema, indent=2) + "\n")
    return Exit.OK
