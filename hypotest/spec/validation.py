"""Validate a document against the models, and word each fault for the person who typed it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from hypotest.core import limits
from hypotest.core.errors import InputError, Mistake
from hypotest.core.text import counted, listing, nearest, quoted, shorten
from hypotest.spec import models
from hypotest.spec.document import Document, Node

KeyPath = tuple[str | int, ...]
_MOST_EXPLAINED = 100
_SECTIONS: dict[str, type[models.Model]] = {
    "observed": models.VariableModel,
    "hypotheses": models.HypothesisModel,
    "data": models.DataModel,
    "question": models.QuestionModel,
    "ancestors": models.AncestorsModel,
}
_EXAMPLES = {
    "observed": "observed: [X, Y]",
    "data": "data: {file: table.csv}",
    "hypotheses": "hypotheses: {name: {dag: X -> Y}}",
    "question": "question: {exposure: X, outcome: Y}",
    "simulate": "simulate: {hypothesis: name, rows: 5000}",
}


def validate(document: Document) -> tuple[models.SpecModel, set[KeyPath]]:
    """The spec less its faulty parts, and the paths of those parts.

    Faults are added to the document's mistakes. Keeping the sound parts lets the later checks
    report their faults in the same run.
    """
    if not isinstance(document.root.value, dict):
        raise document.at().error(
            "a spec is a mapping with keys such as `data` and `hypotheses`. "
            "Start one with `hypotest init DATAFILE`."
        )
    _observed_as_mapping(document)
    raw = document.root.plain()
    faulty: set[KeyPath] = set()
    while True:
        try:
            return models.SpecModel.model_validate(raw), faulty
        except ValidationError as error:
            faults = error.errors(include_url=False)
        fresh = [f for f in faults if not any(p[: len(f["loc"])] == f["loc"] for p in faulty)]
        document.mistakes += [_explain(document, fault) for fault in fresh[:_MOST_EXPLAINED]]
        if len(fresh) > _MOST_EXPLAINED:
            raise InputError(document.mistakes)
        faulty |= {_remove(raw, fault["loc"]) for fault in faults}


def _observed_as_mapping(document: Document) -> None:
    """Turn `[a, b]` and `[a, {b: {cut: 1}}]` into the mapping form."""
    node = document.root.entries.get("observed")
    if node is None or not isinstance(node.value, list):
        return
    pairs = []
    # One past the limit is enough to be refused.
    for item in node.value[: limits.OBSERVED + 1]:
        blank = Node("", item.line, item.column, item.start, item.start)
        named = [(key, item.entries[name]) for name, key in (item.keys or {}).items()]
        pairs += named or [(item, blank)]
    mapping = Node({}, node.line, node.column, node.start, node.end)
    document.fill_mapping(mapping, pairs)
    document.root.entries["observed"] = mapping


def _remove(raw: dict[str, Any], path: KeyPath) -> KeyPath:
    """Delete the innermost key on `path` whose loss leaves the rest meaningful."""
    holder, key, depth = raw, str(path[0]), 1
    for step in path[1:]:
        if not isinstance(holder.get(key), dict) or not isinstance(step, str):
            break
        if step not in holder[key] and key == "simulate":
            break
        holder, key, depth = holder[key], step, depth + 1
    if path[0] == "question":
        holder, key, depth = raw, "question", 1
    if path[0] == "observed" and depth == 2:
        holder[key] = {}
    else:
        holder.pop(key, None)
    return path[:depth]


def _explain(document: Document, fault: Mapping[str, Any]) -> Mistake:
    path: KeyPath = fault["loc"]
    if fault["type"] == "extra_forbidden":
        return document.at(*path, key=True).mistake(_unknown_key(path))
    name = shorten(".".join(step for step in path if isinstance(step, str)))
    # Whatever stands under `counts` may be somebody's row.
    is_data = "counts" in path[1:2] and isinstance(fault["input"], str)
    private = {quoted(fault["input"]): "text"} if is_data else None
    return document.at(*path).mistake(f"`{name}` {_cause_and_mend(fault)}", private)


def _unknown_key(path: KeyPath) -> str:
    key = str(path[-1])
    model = _SECTIONS.get(str(path[0]), models.SpecModel) if len(path) > 1 else models.SpecModel
    if path[:-1] == ("data", "simulate"):
        model = models.SimulateModel
    known = list(model.model_fields)
    homes = [home for home, section in _SECTIONS.items() if key in section.model_fields]
    if len(path) == 1 and homes:
        return f"unknown key {quoted(key)} here. Indent it under `{homes[0]}`."
    if close := nearest(key, known):
        return f"unknown key {quoted(key)}. Did you mean `{close}`?"
    if key in models.SpecModel.model_fields:
        return f"unknown key {quoted(key)} here. Move it to the top level, unindented."
    return f"unknown key {quoted(key)}. Use {listing(known, most=20, last='or')}."


def _cause_and_mend(fault: Mapping[str, Any]) -> str:
    context, given, path = fault.get("ctx", {}), fault["input"], fault["loc"]
    given = str(given) if isinstance(given, int | float) else given
    shown = (
        (quoted(given) if given else "empty")
        if isinstance(given, str)
        else ("a list" if isinstance(given, list) else "a mapping")
    )
    match fault["type"]:
        case "value_error":
            return str(context["error"])
        case "missing":
            return "is missing. Add it."
        case "literal_error":
            return f"cannot be {shown}. Write {context['expected']}."
        case "float_parsing" | "float_type" | "finite_number" | "int_type":
            return f"needs a number, not {shown}. Write one such as 2 or 0.05."
        case "bool_parsing" | "bool_type":
            return f"cannot be {shown}. Write true or false."
        case "greater_than":
            return f"is {shown}, and must be over {context['gt']:,g}. Raise it."
        case "greater_than_equal":
            return f"is {shown}, and must be at least {context['ge']:,g}. Raise it."
        case "less_than":
            return f"is {shown}, and must be under {context['lt']:,g}. Lower it."
        case "less_than_equal":
            return f"is {shown}, past the limit of {int(context['le']):,}. Lower it."
        case "too_short":
            return f"is too short. Give it at least {counted(context['min_length'], 'item')}."
        case "too_long" if path[-1] == "cut":
            return f"makes more bins than the limit of {limits.LEVELS} levels. Use fewer cuts."
        case "too_long":
            return f"has more entries than the limit of {context['max_length']:,}. Use fewer."
        case "string_type" if "dag" in path[2:]:
            return f"needs text, not {shown}. Write the graph under `dag: |`, on lines of its own."
        case "string_type":
            return f"needs text, not {shown}. Put quotes around it."
        case "list_type":
            return f"needs a list, not {shown}. Write it in brackets, as [a, b]."
        case "dict_type" | "model_type":
            return f"cannot be {shown}. Write it as `{_example(path)}`."
    return f"is not valid: {fault['msg']}."


def _example(path: Sequence[str | int]) -> str:
    if len(path) == 2 and path[0] in ("observed", "hypotheses"):
        settings = "levels: [a, b]" if path[0] == "observed" else "dag: X -> Y"
        return f"{shorten(str(path[1]))}: {{{settings}}}"
    return _EXAMPLES.get(str(path[-1]), f"{path[-1]}: true")
