"""A spec passed as a Python mapping. It is read as YAML, but its mistakes are placed by key."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import yaml

from hypotest.core.errors import InputError, Mistake
from hypotest.spec.document import Document, Node
from hypotest.spec.graphs.networkx_graphs import as_dagitty, is_graph

NAME = "spec"


def as_yaml(spec: Mapping[str, Any]) -> str:
    plain = _without_none(json.loads(json.dumps(spec, default=_as_plain)))
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, width=math.inf)


@contextmanager
def placed_by_key(text: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            _by_key(m, text) if m.file == NAME else m for m in error.mistakes
        ) from None


def _by_key(mistake: Mistake, text: str) -> Mistake:
    try:
        node: Node | None = Document(NAME, text).root
    except InputError:
        node = None
    path = ""
    # The first key shares its place with the mapping as a whole.
    is_whole = (mistake.line, mistake.column) == (1, 1)
    while node and not is_whole and not isinstance(node.value, str):
        starts = {f".{name}": (key, node.entries[name]) for name, key in (node.keys or {}).items()}
        starts = starts or {
            f"[{i}]": (item, item) for i, item in enumerate(node.value) if isinstance(item, Node)
        }
        before = [
            step
            for step, (start, _) in starts.items()
            if (start.line, start.column) <= (mistake.line, mistake.column)
        ]
        path, node = (path + before[-1], starts[before[-1]][1]) if before else (path, None)
    message = re.sub(r"a duplicate of line \d+", "listed twice", mistake.message)
    return replace(mistake, line=1, column=1, key=path.removeprefix("."), message=message)


def _as_plain(value: Any) -> Any:
    """Paths, graphs, numpy values, pandas indexes and other containers, as JSON can hold them."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_graph(value):
        return as_dagitty(value)
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _without_none(value: Any, key: str = "") -> Any:
    """None means the default, except under `observed`, where it is a variable with no settings."""
    if not isinstance(value, dict):
        return value
    return {k: _without_none(v, k) for k, v in value.items() if v is not None or key == "observed"}
