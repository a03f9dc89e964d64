"""Shared reports give the place and cause of an error, and never a cell or a private path."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml

from tests.support.specs import inline

FORMATS = ("json", "markdown", "html", "junit", "github")


def cases(word, number):
    """Each gives files, changes to the spec, and words of the error that it provokes."""
    rows = "".join(f"x{i % 2},{i % 2},{word}\n" for i in range(40))
    good = "A,B,note\n" + rows
    cut, counted = {"A": {}, "B": {"cut": 1}}, {"file": "t.csv", "count": "n"}

    def plus(row):
        return {"t.csv": good + row + "\n"}

    def many(count, row):
        return {"t.csv": "A,B\n" + "".join(row(i) + "\n" for i in range(count))}

    def table(header, rows):
        return {"t.csv": "\n".join([header, *rows])}

    totals = [
        f"{a},{b},{s},{n}" for a in "xy" for b in "01" for s, n in (("f", 5), ("m", 6), (word, 11))
    ]
    grid = [f"{a},{b},{n}" for a, b, n in ("x07", "x19", "y05", "y18")]
    return [
        ({"t.csv": rows}, {}, "no column"),
        ({"t.csv": f"{word},B,{number}\n{rows}"}, {}, "no column"),
        (
            {"t.csv": f"{word}x,B\n0,0\n"},
            {"observed": {"A": {"column": word[1:]}, "B": {}}},
            "no column",
        ),
        (plus(f"{word},{number}"), {}, "ragged"),
        (plus(f'"{word},1,z'), {}, "quoted cell"),
        (plus(f"{word},{number},z"), {}, "no other row"),
        (plus(f"{word},1,z\n{word.upper()},0,z"), {}, "one level or several"),
        (plus(f"{word},1,z"), {"observed": {"A": {"levels": ["x0", "x1"]}, "B": {}}}, "not one of"),
        (plus(f"x0,{word},z"), {"observed": cut}, "not a number"),
        (plus(f'x0,"{number},5",z'), {"observed": cut}, "not a number"),
        (plus(f"Unknown ({word}),0,z"), {}, "missing value"),
        (plus(f"{word}\0,0,z"), {}, "NUL"),
        (
            table("A,B,w", ["x,0,1", f"y,1,{word}"]),
            {"data": {"file": "t.csv", "weight": "w"}},
            "cannot be a weight",
        ),
        (many(300, lambda i: f"{word}{i},0"), {}, "300 different values"),
        (many(300, lambda i: f"{number}.{i + 1}{word * (i == 7)},0"), {}, "not a number"),
        (many(30, lambda i: f"{word}{number + i},0"), {}, "different values"),
        (table(f"A,B,{word}", grid), {}, "frequency table"),
        (table("A,B,n", [f"x,0,{word}"]), {"data": counted}, "not a plain whole"),
        (table("A,B,n", [f"x,0,{number}.5"]), {"data": counted}, "not a plain whole"),
        (table("A,B,s,n", totals), {"data": counted}, "like totals"),
        ({f"{word}.csv": good, f"{word}2.csv": good}, {"data": {"file": "*.csv"}}, "identical"),
        ({f"{word}.csv": good}, {"data": {"file": ["*.csv", "*.cs?"]}}, "named twice"),
        ({f"d/_{word}/t.csv": good}, {"data": {"file": "d/*/*"}}, "starts with"),
        ({f"d/A={word}/t.csv": "B,C\n0,1\n0\n"}, {"data": {"file": "d/*/*"}}, "ragged"),
        (
            {f"d/A={word}/t.csv": "B,C\n0,0\n"},
            {"data": {"file": "d/*/*"}, "observed": {"A": {"levels": ["x"]}, "B": {}}},
            "not one of",
        ),
        ({f"{word}.csv": good}, {"data": {"file": f"{word[1:]}.csv"}}, "no data file"),
        ({}, {"data": f"/home/{word}/t.csv"}, "cannot be"),
        ({}, {"data": f"C:\\Users\\{word}\\{'long ' * 20}.csv"}, "cannot be"),
        ({}, {"data": {"file": f"/home/{word}/t.csv"}}, "no data file"),
        ({}, {"data": {"counts": [f"{word},0,1"]}}, "needs a list"),
        ({}, {"data": {"counts": [[0, 0, word]]}}, "not a whole number"),
        ({}, {"data": {"counts": [[word, 0, 1], [word.upper(), 0, 1]]}}, "one level or several"),
        ({}, {"hypotheses": {"h": {"dag_file": f"/home/{word}/g.dot"}}}, "cannot read"),
        ({"t.xlsx": [word, "Data"]}, {"data": {"file": "t.xlsx"}}, "these columns"),
        ({"t.xlsx": [word]}, {"data": {"file": "t.xlsx", "sheet": "Data"}}, "no sheet"),
        (
            {"t.dta": pd.DataFrame({"A": ["x"], "B": [word]})},
            {"data": {"file": "t.dta"}, "observed": cut},
            "not a number",
        ),
    ]


def plant(work, path, content):
    if isinstance(content, list):
        book = openpyxl.Workbook()
        for title in content:
            book.create_sheet(title).append(["A", "B"])
        book.save(path)
    elif isinstance(content, pd.DataFrame):
        content.to_stata(path)
    else:
        work.write(path, content)


@pytest.mark.parametrize("case", range(len(cases("w", 1))))
def test_no_marker_reaches_a_shared_format(work, tmp_path_factory, case):
    rng = np.random.default_rng(case)
    word, number = "".join(rng.choice(list("qxzjkvw"), 12)), int(rng.integers(611, 766))
    folder = tmp_path_factory.mktemp(word)
    files, changes, cause = cases(word, number)[case]
    for name, content in files.items():
        plant(work, folder / name, content)
    spec = {"observed": ["A", "B"], "data": {"file": "t.csv"}, "hypotheses": {"h": {"dag": "A; B"}}}
    path = work.write(folder / "s.yaml", yaml.safe_dump(spec | changes))
    for kind in FORMATS:
        outcome = work.run("check", path, "--format", kind)
        outcome.assert_error(cause)
        report = re.sub("(?s)<style>.*?</style>", "", outcome.out).casefold()
        assert cause.casefold() in report
        assert word not in report
        assert str(number) not in report


@pytest.mark.parametrize(
    "text", ["::error::x", "a\n::set-output name=a::b", "##[error]x", "##vso[task.complete]"]
)
@pytest.mark.parametrize("kind", ["terminal", "csv", *FORMATS])
def test_no_text_passes_for_a_workflow_command(work, text, kind):
    rows = [[text, "x", 500], ["other", "y", 500]]
    spec = inline("AB", rows, h="A; B", title=text) | {"description": text}
    spec["hypotheses"] = {text: {"dag": "A; B", "expect": "plausible"}}
    good = work.run("check", work.write("s.yaml", spec), "--format", kind, "--verbose")
    spec["observed"] = {"A": {"levels": ["other"]}, "B": {}}
    bad = work.run("check", work.write(f"{text[:9].strip()}.yaml".replace("\n", ""), spec))
    assert (good.code, bad.code) == (1, 2)
    printed = re.sub(r"(?m)^::error file=s\.yaml,", "", good.out + bad.err)
    assert not re.search(r"(?m)^\s*::|##(vso)?\[", printed)
    if kind == "json":
        assert good.spec["title"] == text
