import json

import jsonschema
import pytest
import yaml

from hypotest import InputError
from tests.support.specs import SPECS, load

BASE = "observed: [A, B]\nhypotheses:\n  h: {dag: A -> B}\n"


def mistakes(text):
    with pytest.raises(InputError) as caught:
        load(text)
    return list(map(str, caught.value.mistakes))


def test_names_stay_text():
    problem = load(
        "observed: [no, on, y, 0, 010]\nhypotheses: {1.0: {dag: no -> on -> y -> 0 -> 010}}"
    )
    assert [variable.name for variable in problem.variables] == ["no", "on", "y", "0", "010"]
    assert problem.hypotheses[0].name == "1.0"
    assert problem.settings.c == (1, 2, 3, 4)


@pytest.mark.parametrize(("typed", "c"), [("2", (2,)), ("1.5", (1.5,)), ("[2, 1, 2]", (1, 2))])
def test_numbers_read_as_meant(typed, c):
    problem = load(
        BASE + f"c: {typed}\nalpha: 1e-3\ndata: {{simulate: {{hypothesis: h, rows: 1e5}}}}"
    )
    assert (problem.settings.c, problem.settings.alpha, problem.source.rows) == (c, 0.001, 100_000)


def test_anchors_aliases_and_merges():
    problem = load(
        "observed:\n  - A: &yes_no {levels: [yes, no]}\n  - B: *yes_no\n  - C\n"
        "hypotheses:\n  one: &base {dag: A -> B -> C, expect: plausible}\n"
        "  two: {<<: *base, expect: rejected}\n"
    )
    assert [v.levels for v in problem.variables] == [("yes", "no"), ("yes", "no"), None]
    assert [h.expect for h in problem.hypotheses] == ["plausible", "rejected"]
    assert problem.hypotheses[0].graph == problem.hypotheses[1].graph


def test_a_byte_order_mark_and_crlf(work):
    text = (SPECS / "fig8.yaml").read_text()
    assert work.check("\ufeff" + text.replace("\n", "\r\n")).out == work.check(text).out


@pytest.mark.parametrize(
    ("text", "place", "fragment"),
    [
        ("", "1:1", "empty"),
        ("# only a comment\n", "1:1", "empty"),
        ("- a\n", "1:1", "a spec is a mapping"),
        (BASE + "seed: 1\nseed: 2", "5:1", "duplicate of line 4"),
        (BASE + "alpah: 0.1", "4:1", "Did you mean `alpha`?"),
        (BASE + "missing: drop", "4:1", "under `data`"),
        (BASE + "data:\n\tfile: x.csv", "5:1", "tab"),
        (BASE + "alpha:\xa00.1\nseed: 1", "5:1", "no-break space"),
        (BASE + "alpha: 5%", "4:8", "needs a number"),
        (BASE + "alpha: 5", "4:8", "under 1"),
        (BASE + "c: [1, 0]", "4:8", "over 0"),
        (BASE + "c: nan", "4:4", "needs a number"),
        (BASE + "seed: -1", "4:7", "is '-1'"),
        (BASE + "seed: 1.5", "4:7", "whole number"),
        (BASE + "version: 2", "4:10", "Upgrade hypotest"),
        (BASE + "tests: [finer]", "4:9", "'finner'"),
        (BASE + "data: x.csv", "4:7", "data: {file: table.csv}"),
        (BASE + "data: {missing: drop}", "4:1", "no source"),
        (BASE + "data: {file: a, counts: [[0, 0, 1]]}", "4:1", "exactly one"),
        (BASE + "data: {file: 'https://example.org/a.csv'}", "4:14", "URL"),
        (BASE + "data: {file: a, encoding: rot13}", "4:27", "not known"),
        (BASE + "data: {counts: [[0, 1]]}", "4:17", "needs 3"),
        (BASE + "data: {counts: [[0, 1, -2]]}", "4:24", "whole number"),
        (BASE + "data: {counts: [[0, 1, 2.5]]}", "4:24", "weights need `file`"),
        (BASE + "data: {simulate: {hypothesis: q}}", "4:31", "no hypothesis 'q'"),
        (BASE + "data: {simulate: {rows: 5}}", "4:18", "hypothesis` is missing"),
        (BASE + "ancestors: {variables: [A, b]}", "4:28", "Did you mean 'B'?"),
        (BASE + "title: !!python/object/apply:os.getcwd []", "4:8", "tags"),
        (BASE + "title: &a [*a]", "4:12", "anchor"),
        (BASE + "---\nseed: 1", "5:1", "second YAML document"),
        (BASE.replace("[A, B]", "[A, B, A]"), "1:18", "duplicate"),
        (BASE.replace("[A, B]", "A, B"), "1:11", "observed: [X, Y]"),
        (BASE.replace("[A, B]", "{A: {cut: [2, 1]}, B: }"), "1:21", "ascend"),
        (BASE.replace("[A, B]", "{A: {column: B}, B: }"), "1:28", "same column"),
        (BASE.replace("observed", "obsreved"), "1:1", "Did you mean `observed`?"),
        (BASE.replace("{dag: A -> B}", "A -> B"), "3:6", "h: {dag: X -> Y}"),
        (BASE.replace("{dag: A -> B}", "{expect: rejected}"), "3:3", "no graph"),
        (BASE.replace("{dag: A -> B}", "\n    dag: {A B} -> C"), "4:16", "`dag: |`"),
        ("observed: [A, B]", "1:1", "nothing to test"),
        ("ancestors: true", "1:1", "`observed` is missing"),
    ],
)
def test_one_slip_gives_one_located_message(text, place, fragment):
    (found,) = mistakes(text)
    assert found.startswith(f"spec.yaml:{place}: ")
    assert fragment in found


def test_every_mistake_is_reported_at_once():
    found = mistakes(
        "observed: [A, B]\nalpha: 2\nsede: 1\ndata: {counts: [[0, 1]]}\nhypotheses:\n"
        "  one: {dag: A -> B -> A, expect: wrong}\n  two: {dag: A -> Q -> B}\n"
    )
    assert [line.split(":")[1] for line in found] == ["2", "3", "4", "6", "6", "7"]


def test_the_schema_accepts_the_examples_and_catches_slips(work):
    schema = json.loads(work.run("schema").out)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for path in SPECS.glob("*.yaml"):
        validator.validate(yaml.safe_load(path.read_text()))
    validator.validate(yaml.safe_load(BASE.replace("[A, B]", "{A: {cut: 1}, B: }") + "c: 2"))
    for slip in ("alpah: 1", "alpha: 2", "resamples: 1", "tests: [finer]", "ancestors: {prior: x}"):
        assert not validator.is_valid(yaml.safe_load(BASE + slip)), slip
