"""A new test is one module and one line in the registry."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema

from tests.support.specs import ROOT, inline

MODULE = """
from typing_extensions import TypedDict

from hypotest.core.claims import Claim, Implied
from hypotest.core.claim_results import Wording
from hypotest.core.claims import Claim, Implied
from hypotest.methods.base import Finding
from hypotest.methods.table_method import TableMethod


class CoinEvidence(TypedDict):
    heads: int


class FairCoin(Claim):
    @property
    def statement(self):
        return f"{self.variables[0]} is a fair coin"


class Coin(TableMethod):
    title, label = "the coin test", "Fair coins"
    claim_type, evidence = FairCoin, CoinEvidence

    def implied(self, structure):
        return Implied([FairCoin(self, (name,)) for name in structure.graph.roots])

    def test(self, claim, table):
        rows, heads = table.counts.rows, table.counts.marginals[0][1]
        return Finding(int(heads), p=2 * 2.7 ** (-2 * (heads - rows / 2) ** 2 / rows), least_p=0)

    def word(self, claim, finding, result, table):
        return Wording("It favours one side.", evidence=CoinEvidence(heads=finding.detail))
"""


def test_a_module_and_a_line_reach_the_spec_the_reports_and_the_schema(work):
    shutil.copytree(ROOT / "hypotest", "hypotest", ignore=shutil.ignore_patterns("__pycache__"))
    work.write("hypotest/methods/coin.py", MODULE)
    registry = Path("hypotest/methods/registry.py")
    line = 'METHODS = {\n    "coin": "hypotest.methods.coin:Coin",\n'
    registry.write_text(registry.read_text().replace("METHODS = {\n", line))
    work.write("s.yaml", inline("AB", [[0, 0, 10], [1, 1, 90]], h="A -> B", tests=["coin"]))

    def run(*arguments):
        return subprocess.check_output([sys.executable, "-m", "hypotest", *arguments], text=True)

    printed = run("check", "s.yaml", "--output", "r.json", "--output", "r.html")
    assert "rejected  A is a fair coin" in printed
    assert "Coin.</b> It favours one side." in Path("r.html").read_text()
    jsonschema.validate(
        json.loads(Path("r.json").read_text()), json.loads(run("schema", "--report"))
    )
