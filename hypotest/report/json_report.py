"""The JSON report. report.schema.json describes it."""

import json
from dataclasses import asdict
from typing import Any

from hypotest.core.paths import shareable
from hypotest.core.results import Check, DataSummary, HypothesisResult, Run, SpecResult
from hypotest.core.version import REPORT_VERSION, VERSION

Json = dict[str, Any]


def render_json(run: Run, *, with_data: bool = True) -> str:
    report = {
        "schema_version": REPORT_VERSION,
        "version": VERSION,
        "ok": run.ok,
        "specs": [_spec(spec, with_data) for spec in run.specs],
    }
    return json.dumps(report, indent=2, allow_nan=False) + "\n"


def _spec(spec: SpecResult, with_data: bool) -> Json:
    settings = spec.settings and {**asdict(spec.settings), "c": list(map(_c, spec.settings.c))}
    common = {
        "path": spec.path,
        "ok": spec.ok,
        "errors": [{**asdict(error), "file": shareable(error.file)} for error in spec.errors],
        "title": spec.title,
        "description": spec.description,
        "observed": spec.observed,
        "settings": settings,
        "hypotheses": [_hypothesis(hypothesis, with_data) for hypothesis in spec.hypotheses],
        "indistinguishable": spec.indistinguishable,
    }
    if not with_data:
        return common | {"separations": [{**asdict(s), "c": _c(s.c)} for s in spec.separations]}
    shared = spec.shared_ancestor
    return common | {
        "data": spec.data and _data(spec.data),
        "estimates": [{**asdict(estimate), "c": _c(estimate.c)} for estimate in spec.estimates],
        "shared_ancestor": shared
        and {**vars(shared), "check": shared.check and _check(shared.check)},
        "ancestors": spec.ancestors and asdict(spec.ancestors),
        "notes": spec.notes,
    }


def _data(data: DataSummary) -> Json:
    return {
        "rows": data.rows,
        "distinct_rows": data.distinct_rows,
        **asdict(data.origin),
        "levels": data.levels,
        "sha256": data.sha256,
        "resamples": data.resamples,
    }


def _hypothesis(hypothesis: HypothesisResult, with_data: bool) -> Json:
    verdict = {"verdict": hypothesis.verdict, "reason": hypothesis.reason, "ok": hypothesis.ok}
    bounds = [{**vars(bound), "c": _c(bound.c)} for bound in hypothesis.bounds]
    graph = hypothesis.graph
    return {
        "name": hypothesis.name,
        **(verdict if with_data else {}),
        "expect": hypothesis.expect,
        "testable": hypothesis.testable,
        "m": hypothesis.widest_reach,
        "graph": {"edges": graph.edges, "hidden": sorted(graph.hidden)},
        "bounds": [{k: v for k, v in bound.items() if k != "weights"} for bound in bounds],
        **({"checks": list(map(_check, hypothesis.checks))} if with_data else {}),
    }


def _check(check: Check) -> Json:
    return {**vars(check), "c": check.c and _c(check.c)}


def _c(c: float) -> float:
    return int(c) if c == int(c) else c
