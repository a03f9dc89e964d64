import json
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from hypotest.cli.main import main


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def spec(self):
        assert self.code < 2, self.err
        return json.loads(self.out)["specs"][0]

    @property
    def prose(self):
        """Standard output with its line wrapping undone."""
        return " ".join(self.out.split())

    def assert_error(self, *fragments):
        assert self.code == 2, self.out + self.err
        assert "Traceback" not in self.err
        for fragment in fragments:
            assert fragment in self.err


class Workspace:
    """An empty working folder in which to write files and run commands."""

    def __init__(self, capsys):
        self._capsys = capsys

    def write(self, name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content, ensure_ascii=False, indent=1)
        elif isinstance(content, str) and content.startswith("\n "):
            content = textwrap.dedent(content[1:])
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *arguments):
        code = main(list(map(str, arguments)))
        return Outcome(code, *self._capsys.readouterr())

    def check(self, spec, *arguments):
        """Check a spec given as text or as a mapping, with JSON output."""
        return self.run("check", self.write("spec.yaml", spec), "--format", "json", *arguments)


@pytest.fixture
def work(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return Workspace(capsys)
