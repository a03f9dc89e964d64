"""A new test is one module and one line in the registry."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from hypotest.methods.registry import METHODS
from tests.support.specs import ROOT, SPECS, inline

MODULE = """
import math
from dataclasses import dataclass
from itertools import combinations

from scipy.special import ndtr, ndtri
from typing_extensions import TypedDict

from hypotest.core.claim_results import Effect, Wording
from hypotest.core.claims import EffectClaim, Implied, Reference
from hypotest.methods.base import Finding
from hypotest.methods.table_method import TableMethod


class AgreementEvidence(TypedDict):
    agreeing_rows: int


class ChanceAgreement(EffectClaim):
    @property
    def statement(self):
        return " and ".join(self.variables) + " agree half of the time"


@dataclass
class Excess:
    r: float
    rows: int

    def interval(self, error):
        margin = -ndtri(error / 2) / math.sqrt(self.rows)
        return Effect("correlation", self.r, self.r - margin, self.r + margin)

    def upper_limit(self, error):
        return self.interval(error).reach

    def measure(self, error, tolerance, *, is_found):
        return self


class Agreement(TableMethod):
    title, label = "the agreement test", "Pairs agreeing"
    references = (Reference("Toy, 1900", "Toy (1900). On agreement."),)
    claim_type, evidence = ChanceAgreement, AgreementEvidence

    def implied(self, structure):
        roots = [name for name in structure.graph.roots if name in structure.variables]
        return Implied([ChanceAgreement(self, pair) for pair in combinations(roots, 2)])

    def test(self, claim, table):
        counts = table.counts
        agreeing = int(counts.table(counts.columns(claim.variables)).trace())
        excess = Excess(2 * agreeing / counts.rows - 1, counts.rows)
        p = 2 * float(ndtr(-abs(excess.r) * math.sqrt(counts.rows)))
        return Finding(agreeing, p, least_p=0, dependence=excess)

    def word(self, claim, finding, result, table):
        evidence = AgreementEvidence(agreeing_rows=finding.detail)
        return Wording("They agree too often.", culprits=claim.variables, evidence=evidence)
"""
CLAIM, EFFECT = "A and B agree half of the time", "r = 0.60 (0.40 to 0.80)"
VERDICT = ["They agree too often.", "Rejected by the agreement test."]
METHODS_PART = ["We applied the agreement test (Toy, 1900).", "Toy (1900). On agreement."]
SHOWN = {
    "terminal": [*VERDICT, CLAIM, EFFECT, "Pairs agreeing"],
    "markdown": [*VERDICT, CLAIM, EFFECT, "Pairs agreeing", *METHODS_PART],
    "html": [
        *(VERDICT[0], CLAIM, EFFECT, "Pairs agreeing", *METHODS_PART),
        *("The agreement test.</b>", "agreeing rows", '<circle class="correlation"'),
    ],
    "csv": ['"agreement"', CLAIM, '"rejected"', "0.6000", '"correlation"'],
    "json": ['"test": "agreement"', '"agreeing_rows": 80', '"r": 0.6000', VERDICT[0]],
    "junit": VERDICT,
    "github": VERDICT,
}


def copy_of_the_package(edit_registry):
    """In the working folder, where `python -m` looks first."""
    shutil.copytree(ROOT / "hypotest", "hypotest", ignore=shutil.ignore_patterns("__pycache__"))
    registry = Path("hypotest/methods/registry.py")
    registry.write_text(edit_registry(registry.read_text()))


def run(*arguments):
    command = [sys.executable, "-m", "hypotest", *arguments]
    done = subprocess.run(command, text=True, capture_output=True, check=False)
    assert done.returncode < 2, done.stderr
    return done.stdout


@pytest.fixture
def with_toy(work):
    line = 'METHODS = {\n    "agreement": "hypotest.methods.agreement:Agreement",\n'
    copy_of_the_package(lambda text: text.replace("METHODS = {\n", line))
    work.write("hypotest/methods/agreement.py", MODULE)
    spec = inline("AB", [[0, 0, 40], [0, 1, 10], [1, 0, 10], [1, 1, 40]], tests=["agreement"])
    work.write("s.yaml", spec | {"hypotheses": {"h": {"dag": "A; B", "expect": "plausible"}}})


@pytest.mark.parametrize("name", SHOWN)
def test_a_module_and_a_line_reach_every_format(with_toy, name):
    report = " ".join(run("check", "s.yaml", "--format", name).split())
    assert [text for text in SHOWN[name] if text not in report] == []


def test_they_reach_the_schema_the_list_of_claims_and_repairs(with_toy):
    report = json.loads(run("check", "s.yaml", "--format", "json"))
    jsonschema.validate(report, json.loads(run("schema", "--report")))
    assert CLAIM in run("claims", "s.yaml")
    assert f"the failed claim that {CLAIM} (r = 0.60)" in " ".join(run("repair", "s.yaml").split())


def test_no_result_follows_the_order_of_the_registry(work):
    def results():
        (spec,) = json.loads(run("check", SPECS / "fig3.yaml", "--format", "json"))["specs"]
        return spec["shared_ancestor"], [(h["reason"], h["claims"]) for h in spec["hypotheses"]]

    expected = results()
    copy_of_the_package(lambda text: text + "METHODS = dict(reversed(METHODS.items()))\n")
    assert results() == expected


def test_neither_the_engine_nor_the_reports_name_a_test():
    named = re.compile("|".join(f"[\"']{re.escape(name)}[\"']" for name in METHODS))
    files = [
        f for part in ("core", "engine", "report") for f in ROOT.glob(f"hypotest/{part}/**/*.py")
    ]
    # There `instrument` is the name of a strategy.
    assert [file.name for file in files if named.search(file.read_text())] == ["question.py"]
