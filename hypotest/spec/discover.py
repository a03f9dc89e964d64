"""Find the specs under a folder."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from hypotest.core import limits
from hypotest.spec.document import LOADER
from hypotest.spec.inputs import named_patterns


@dataclass
class Found:
    specs: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)


def find_specs(folder: Path) -> Found:
    """YAML files outside dot paths, split into specs and others."""
    found = Found()
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if not name.startswith(".") and _is_yaml(name):
                path = Path(parent, name)
                (found.specs if _may_be_spec(path) else found.skipped).append(path)
    return found


def affected_specs(changed: Iterable[str]) -> list[str]:
    """The specs among these files, and those under the working folder that name one of the rest."""
    paths = list(map(Path, changed))
    specs = [path for path in paths if _is_yaml(path.name) and _may_be_spec(path)]
    if others := {os.path.realpath(path) for path in paths if not _is_yaml(path.name)}:
        specs += [
            spec
            for spec in find_specs(Path()).specs
            if any(
                os.path.realpath(spec.parent / name) in others
                for name in named_patterns(spec)
                if "\0" not in name
            )
        ]
    return list(map(str, specs))


def _is_yaml(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def _may_be_spec(path: Path) -> bool:
    """A file that does not parse counts, so that a broken spec is never passed over."""
    depth = top_level_nodes = 0
    in_mapping = False
    try:
        with path.open("rb") as file:
            for event in yaml.parse(file, Loader=LOADER):
                if depth == 0:
                    in_mapping, top_level_nodes = isinstance(event, yaml.MappingStartEvent), 0
                elif depth == 1 and in_mapping and isinstance(event, yaml.NodeEvent):
                    is_key = top_level_nodes % 2 == 0
                    if is_key and getattr(event, "value", None) in ("observed", "hypotheses"):
                        return True
                    top_level_nodes += 1
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > limits.NESTING:
                    return True
    except (OSError, yaml.YAMLError):
        return True
    return False
