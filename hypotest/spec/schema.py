"""The JSON Schema of specs, for editors."""

from typing import Any

from hypotest.spec.models import SpecModel

# An editor reads YAML 1.2, where `yes` and `10_000` are text. A spec may hold them.
_SWITCH = "^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$"
_NUMBER = r"^[-+]?[0-9][0-9_]*(\.[0-9_]*)?([eE][-+]?[0-9]+)?$"
_AS_TEXT = {"boolean": _SWITCH, "integer": _NUMBER, "number": _NUMBER}


def spec_schema() -> dict[str, Any]:
    schema: dict[str, Any] = _with_text_forms(SpecModel.model_json_schema())
    return schema


def _with_text_forms(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(_with_text_forms, node))
    if not isinstance(node, dict):
        return node
    if isinstance(kind := node.get("type"), str) and kind in _AS_TEXT:
        return node | {"type": [kind, "string"], "pattern": _AS_TEXT[kind]}
    return {key: _with_text_forms(value) for key, value in node.items()}
