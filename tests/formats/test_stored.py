"""What users stored in each format version still opens, whole. Never edit the stored files."""

import json
from pathlib import Path

import jsonschema
import pytest

from tests.support.specs import SPECS

VERSIONS = sorted(Path(__file__).parent.glob("v*"))


@pytest.fixture
def schema(work):
    return json.loads(work.run("schema", "--report").out)


def paths(value, prefix=""):
    """Every chain of keys, less the evidence, whose keys follow the data."""
    if isinstance(value, list):
        return {path for item in value for path in paths(item, prefix)}
    if not isinstance(value, dict) or prefix.endswith("evidence"):
        return {prefix}
    return {
        prefix,
        *(path for key, item in value.items() for path in paths(item, f"{prefix}.{key}")),
    }


def closed(schema):
    """The schema with no undescribed keys allowed."""
    if isinstance(schema, list):
        return list(map(closed, schema))
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return inner | {"additionalProperties": False} if "properties" in schema else inner


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_a_stored_spec_gives_its_stored_report(work, schema, folder):
    stored = json.loads((folder / "report.json").read_text())
    jsonschema.validate(stored, schema)
    outcome = work.run("check", folder / "spec.yaml", "--format", "json")
    assert outcome.code == 0
    assert paths(stored) <= paths(json.loads(outcome.out))
    old, new = stored["specs"][0], outcome.spec
    assert old["settings"].items() <= new["settings"].items()
    assert old["data"]["sha256"] == new["data"]["sha256"]
    for was, now in zip(old["hypotheses"], new["hypotheses"], strict=True):
        assert was["verdict"] == now["verdict"]
        assert was["graph"].items() <= now["graph"].items()
        assert [b["proven"] for b in was["bounds"]] == pytest.approx(
            [b["proven"] for b in now["bounds"]]
        )
    assert [e["plugin"] for e in old["estimates"]] == pytest.approx(
        [e["plugin"] for e in new["estimates"]]
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", SPECS, "absent.yaml"],
        ["bounds", SPECS / "fig8.yaml"],
        ["bounds", "absent.yaml"],
        ["claims", SPECS / "fig8.yaml"],
        ["repair", SPECS / "fig8.yaml", "--holdout", "0.5"],
    ],
)
def test_the_schema_describes_every_key_of_todays_reports(work, schema, arguments):
    jsonschema.validate(json.loads(work.run(*arguments, "--format", "json").out), closed(schema))


def test_the_schema_describes_the_evidence(work, schema):
    report = json.loads(work.run("check", SPECS / "instrument.yaml", "--format", "json").out)
    checks = report["specs"][0]["hypotheses"][0]["checks"]
    evidence = next(check["evidence"] for check in checks if check["test"] == "instrument")
    evidence["total"] = evidence.pop("sum")
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, schema)
