"""`hypotest schema`."""

import json
from argparse import Namespace
from importlib.resources import files

from hypotest.cli.exits import Exit
from hypotest.cli.streams import write
from hypotest.spec.models import SpecModel


def run(arguments: Namespace) -> Exit:
    if arguments.report:
        write(files("hypotest.report").joinpath("report.schema.json").read_text("utf-8"))
    else:
        dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
        write(json.dumps(dialect | SpecModel.model_json_schema(), indent=2) + "\n")
    return Exit.OK
