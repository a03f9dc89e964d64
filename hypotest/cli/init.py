"""`hypotest init`."""

import re
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from hypotest.cli.exits import Exit
from hypotest.cli.progress_bar import ProgressBar
from hypotest.cli.streams import tell, write
from hypotest.core.errors import InputError, Place
from hypotest.core.problem import FileSource
from hypotest.core.text import listing, quoted
from hypotest.data.survey import survey
from hypotest.spec.graphs.build import observed_nodes
from hypotest.spec.graphs.source import from_file
from hypotest.spec.models import DataModel
from hypotest.spec.starter import starter_spec

_OPTIONS = ("encoding", "delimiter", "decimal", "sheet")


def run(arguments: Namespace) -> Exit:
    place = Place(arguments.datafile)
    try:
        given = DataModel.model_validate({name: getattr(arguments, name) for name in _OPTIONS})
    except ValidationError as error:
        raise InputError(
            place.mistake(f"--{fault['loc'][0]} {fault['ctx']['error']}")
            for fault in error.errors()
        ) from None
    options = {name: getattr(given, name) for name in _OPTIONS}
    names = (
        observed_nodes(from_file(arguments.dag, Path(), Place(arguments.dag)))
        if arguments.dag
        else None
    )
    try:
        with ProgressBar("Reading the data") as progress:
            source = FileSource((arguments.datafile,), Path(), place, **options)
            found = survey(source, names, progress)
    except InputError as error:
        raise InputError(replace(m, message=_as_flags(m.message)) for m in error.mistakes) from None
    write(
        starter_spec(
            found.source,
            found.variables,
            found.columns,
            found.left_out,
            found.gaps,
            found.other_weights,
            found.groups,
            arguments.dag,
        )
    )
    if alike := [quoted(variable.name) for variable in found.variables if variable.levels]:
        tell(f"Check the `levels` of {listing(alike)}: some differ only in how they are spelt.")
    if coded := [quoted(variable.name) for variable in found.variables if variable.missing_codes]:
        tell(f"Check the `missing_codes` of {listing(coded)}: they are a guess.")
    if rows := found.source.header_rows:
        tell(f"Check `header_rows`: the first {rows} rows were taken for the header.")
    if found.source.count:
        tell(f"Check `count`: {quoted(found.source.count)} was taken for a column of frequencies.")
    if found.source.weight:
        tell(f"Check `weight`: {quoted(found.source.weight)} was taken for sampling weights.")
    if clusters := list(map(quoted, found.source.cluster or ())):
        tell(f"Check `cluster`: rows that agree in {listing(clusters)} were taken as one cluster.")
    if time := listing(list(map(quoted, found.source.time or ()))):
        each = f", one for each {quoted(found.source.unit)}" if found.source.unit else ""
        tell(f"Check `time`: the rows were taken for a series along {time}{each}.")
    if sys.stdout.isatty():
        tell("Save this by adding `> spec.yaml` to the command.")
    elif arguments.dag:
        tell("Next: run `hypotest check` on that spec.")
    else:
        tell("Next: put your graph under `dag:` in that spec, then run `hypotest check` on it.")
    return Exit.OK


def _as_flags(message: str) -> str:
    """There is no spec yet, so a mend that names a key under `data` must name the flag."""
    flagged = re.sub(rf"`({'|'.join(_OPTIONS)})(?::( [^`]+))?`", r"`--\1\2`", message)
    return flagged if flagged == message else flagged.replace(" under `data`", "")
