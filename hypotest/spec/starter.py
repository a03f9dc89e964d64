"""The commented spec that `hypotest init` prints."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from hypotest.core.dataset import Column
from hypotest.core.paths import is_absolute
from hypotest.core.problem import FileSource, Variable
from hypotest.core.scales import reads_as_ascending
from hypotest.core.text import printable, shorten, wrapped_names, yaml_name, yaml_names
from hypotest.core.version import SPEC_VERSION

_SCHEMA = "hypotest.schema.json"


def starter_spec(
    source: FileSource,
    variables: Sequence[Variable],
    columns: Mapping[str, Column],
    left_out: Mapping[str, str],
    gaps: bool,
    other_weights: Sequence[str],
    groups: Sequence[str],
    dag_file: str | None,
) -> str:
    lines = [
        *_editor_lines(),
        f"version: {SPEC_VERSION}",
        "",
        "# Keep only the variables that your graphs are about: each must be in every graph.",
        "observed:",
        *(_observed(variable, columns[variable.name]) for variable in variables),
        *(f"  # {yaml_name(name)}: left out, as {why}" for name, why in left_out.items()),
        "",
        "data:",
        *_data(source, gaps, other_weights, groups),
        "",
        "hypotheses:",
        "  my-graph:",
        *([f"    dag_file: {_path(dag_file)}"] if dag_file else _placeholder(variables)),
        "    expect: not-rejected  # exit with 1 if the data rules the graph out",
    ]
    return "\n".join(lines) + "\n"


def _editor_lines() -> list[str]:
    """An editor reports an error for a schema file that does not exist."""
    if Path(_SCHEMA).is_file():
        return [f"# yaml-language-server: $schema={_SCHEMA}"]
    return [f"# For completion in an editor, run `hypotest schema > {_SCHEMA}` before `init`."]


def _placeholder(variables: Sequence[Variable]) -> list[str]:
    names = [variable.name for variable in variables]
    cause = "Cause"
    while cause in names:
        cause += "_"
    return [
        "    # One hidden cause of everything fits any data. Replace it with your claim: lines",
        "    # such as `A -> B` and `A <-> B`, or dagitty's model code, indented as below.",
        "    dag: |",
        f"      {cause} [latent]",
        f"      {cause} -> {{",
        *("        " + " ".join(line) for line in wrapped_names(names, 70)),
        "      }",
    ]


def _path(path: str) -> str:
    typed = path if re.fullmatch(r"[\w./][\w./-]*", path) else yaml_name(path)
    return typed + ("" if is_absolute(path) else "  # relative to this spec")


def _observed(variable: Variable, column: Column) -> str:
    levels = column.levels
    settings = [f"column: {yaml_name(variable.column)}"] * (variable.column != variable.name)
    note = printable(", ".join(shorten(level, 30) for level in levels))
    note = f"{column.type}: {note}" if len(levels) > 2 else note
    if variable.type:
        settings.append(f"type: {variable.type}")
    if column.pooled:
        note = f"{column.pooled:,} levels"
    elif column.is_continuous:
        are_whole = column.type == "continuous" and not np.any(np.nan_to_num(column.exact) % 1)
        note = column.type + "; if these are codes, add {type: nominal}" * are_whole
    elif variable.levels:
        settings.append(f"levels: [{', '.join(map(yaml_name, variable.levels))}]")
        note = "some look alike; delete any that is only another letter case of its neighbour"
    elif len(levels) > 2 and all(map(str.isdigit, levels)):
        note += "; for codes add {type: nominal}, for bins {coarsened: true}"
    elif len(levels) > 2 and column.type == "ordinal" and not reads_as_ascending(levels):
        note += "; if they have no order, add {type: nominal}"
    if variable.missing_codes:
        settings.append(f"missing_codes: [{', '.join(map(yaml_name, variable.missing_codes))}]")
    mapping = f" {{{', '.join(settings)}}}" if settings else ""
    return f"  {yaml_name(variable.name)}:{mapping}" + (f"  # {note}" if note else "")


def _data(
    source: FileSource, gaps: bool, other_weights: Sequence[str], groups: Sequence[str]
) -> Iterator[str]:
    yield f"  file: {_path(source.patterns[0])}"
    for option in ("count", "encoding", "delimiter", "decimal", "sheet"):
        if (value := getattr(source, option)) is not None:
            yield f"  {option}: {yaml_name(value)}"
    if source.header_rows:
        yield f"  header_rows: {source.header_rows}  # the rows under the names look like headings"
    if source.weight:
        yield f"  weight: {yaml_name(source.weight)}  # sampling weights, going by the name"
    for name in other_weights:
        when = "or these" if source.weight else "if these are sampling weights, and not observed"
        yield f"  # weight: {yaml_name(name)}  # {when}"
    if source.cluster:
        columns = yaml_names(source.cluster)
        yield f"  cluster: {columns}  # rows sampled together; `none` if they are independent"
    for name in groups:
        yield f"  # cluster: {yaml_name(name)}  # if these were sampled, and are not observed"
    if source.time:
        yield f"  time: {yaml_names(source.time)}  # a lag reads x[t-1] -> y; `none` if no series"
    if source.unit:
        yield f"  unit: {yaml_name(source.unit)}  # each has a series of its own"
    if gaps:
        yield "  # Some cells are missing, so only a failure that no gap could explain will reject."
        yield "  # If the gaps are unrelated to the variables, uncomment the next line."
        yield "  # missing: drop"
