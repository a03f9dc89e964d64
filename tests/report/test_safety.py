"""Users' text stays text, and shared reports hold no rows and no absolute paths."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from hypotest.core.text import printable

HOSTILE = [
    "[/b]",
    "[red]x",
    "<script>alert(1)</script>",
    "a|b",
    'x"; --',
    "\x1b[2Jwipe",
    "**b** _i_ `c` ~~s~~",
    "![i](http://localhost/x.png)",
    "]]>&amp;{{7*7}}",
    "```%0A::error::x",
    ":smile: \\N \u202e",
]
KINDS = ("json", "md", "html", "xml")
OUTPUTS = [f"--output=r.{kind}" for kind in KINDS]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data.replace("\u2060", "")


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_names_stay_text(work, name):
    cell = '"' + name.replace('"', '""') + '"'
    work.write("t.csv", f"{cell},B\n" + f"{cell},0\nother,1\n" * 100)
    node = '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
    hypotheses = {
        name: {"dag": f"{node}; B", "expect": "plausible"},
        "two\nlines": {"dag": f"{node}; B"},
    }
    spec = {"title": name, "description": name, "observed": [name, "B"], "ancestors": True}
    work.write("s.yaml", spec | {"data": {"file": "t.csv"}, "hypotheses": hypotheses})
    shown, terminal = printable(name), work.run("check", "s.yaml", "--verbose", *OUTPUTS)
    github = work.run("check", "s.yaml", "--format", "github")
    assert terminal.code == 1, terminal.err
    texts = {kind: Path(f"r.{kind}").read_text() for kind in KINDS}
    bounds = work.run("bounds", "s.yaml")
    assert f"REJECTED {shown}" in terminal.prose
    assert shown in bounds.prose
    assert not re.search(
        "[\x1b\u202e]", "".join([terminal.out, bounds.out, github.out, *texts.values()])
    )

    assert json.loads(texts["json"])["specs"][0]["hypotheses"][0]["name"] == name
    assert [case.name for s in JUnitXml.fromfile("r.xml") for case in s] == [shown, "two\\nlines"]
    html = Page(texts["html"])
    markdown = Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(texts["md"]))
    for page in (html, markdown):
        assert f"{shown}: expected plausible" in page.text
        assert not page.tags & {"script", "img", "em", "s"}
    assert "a" not in markdown.tags
    assert all(
        re.fullmatch(r"[\w #;]*", label) for label in re.findall(r'n\d\["(.*)"\]', texts["md"])
    )
    annotation, _ = github.out.splitlines()
    assert annotation.split("::", 2)[2].replace("%25", "%").startswith(shown)


def test_hostile_text_in_an_error_stays_text(work):
    work.write("t.csv", "A,B\n\x1b[2J[/b],1\n")
    outcome = work.check(
        {"observed": {"A": {"levels": [0]}, "B": {}}, "data": {"file": "t.csv"}, "ancestors": True}
    )
    outcome.assert_error("'\\x1b[2J[/b]'")


@pytest.mark.parametrize(
    "data",
    [
        "data: {counts: [[0, 0, 73519], [1, 1, 4]], missing: drop}",
        "data:\n  counts:\n  - [0, 0, 73519]  # é\n  - [1, 1, 4]\n  # - [1, 0, 73519]\n"
        "  missing: drop",
        "data:\n  counts:\n    - - 0\n      - 0\n      - 73519",
        "data:\n  <<: {counts: [[0, 0, 73519]]}\n  counts: &rows [[1, 1, 73519]]",
        "data:\n  file: FOLDER/t.csv  # was FOLDER/old.csv",
        "data:\n  file:\n    - 'FOLDER/t*.csv'",
        "data: {file: FOLDER/absent.csv}",
        "data: {file: FOLDER/ragged.csv}",
    ],
)
def test_no_rows_and_no_absolute_paths(work, tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("private")
    work.write(folder / "t.csv", "A,B\n0,0\n1,1\n")
    work.write(folder / "ragged.csv", "A,B\n0\n")
    work.write(folder / "g.txt", "A -> B")
    text = f"# größe 😀\n{data}\nobserved: [A, B]\nhypotheses:\n  h: {{dag_file: FOLDER/g.txt}}\n"
    spec = work.write(folder / "s.yaml", text.replace("FOLDER", str(folder)))
    outcome = work.run("check", spec, "--format", "github", *OUTPUTS)
    for report in (outcome.out, *(Path(f"r.{kind}").read_text() for kind in KINDS[1:])):
        assert "73519" not in report
        assert "private" not in report
    assert "private" not in Path("r.json").read_text()
    if outcome.code == 0:
        shown = Page(re.search("<pre>.*?</pre>", Path("r.html").read_text(), re.S)[0]).text
        assert yaml.safe_load(shown)["hypotheses"] == {"h": {"dag_file": "g.txt"}}
