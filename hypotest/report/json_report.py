"""The JSON report and its schema."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import TypeAdapter

from hypotest.core.results import Run
from hypotest.report.models import Claim, Report

Command = Literal["check", "claims", "bounds"]

_FROM_DATA = dict.fromkeys(("data", "estimates", "shared_ancestor", "ancestors", "notes"), True)
_JUDGED = dict.fromkeys(("verdict", "reason", "ok", "checks", "fit", "subtable"), True)
_FOUND = Claim.model_fields.keys() - {"test", "variables", "given", "bears_on_question"}
_LEFT_OUT: dict[Command, dict[str, Any]] = {
    "check": {"separations": True},
    "bounds": {**_FROM_DATA, "hypotheses": {"__all__": {**_JUDGED, "claims": True}}},
    "claims": {
        **_FROM_DATA,
        "separations": True,
        "hypotheses": {"__all__": {**_JUDGED, "claims": {"__all__": _FOUND}}},
    },
}


def render_json(run: Run, command: Command = "check") -> str:
    report = Report.model_validate(run).model_dump(
        exclude={"specs": {"__all__": _LEFT_OUT[command]}}, by_alias=True
    )
    for hypothesis in (each for spec in report["specs"] for each in spec["hypotheses"]):
        if hypothesis["repair"] is None:
            del hypothesis["repair"]
        for claim in (
            hypothesis["claims"] if command == "claims" and not hypothesis["answer"] else ()
        ):
            del claim["bears_on_question"]
    return json.dumps(report, indent=2, allow_nan=False) + "\n"


def report_schema(evidence_types: Iterable[type]) -> dict[str, Any]:
    """A check's evidence is of one of `evidence_types`, or empty."""
    adapters: list[TypeAdapter[Any]] = [TypeAdapter(kind) for kind in dict.fromkeys(evidence_types)]
    references, definitions = TypeAdapter.json_schemas(
        [(i, "serialization", adapter) for i, adapter in enumerate(adapters)]
    )
    schema = Report.model_json_schema(mode="serialization")
    schema["$defs"] |= definitions["$defs"]
    evidence = schema["$defs"]["Check"]["properties"]["evidence"]
    evidence["anyOf"] = [*references.values(), {"maxProperties": 0}]
    return schema
