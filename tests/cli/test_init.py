import textwrap

import numpy as np
import pytest
import yaml

from tests.support import dependent
from tests.support.specs import SPECS


def start(work, path, *flags):
    made = work.run("init", path, *flags)
    assert made.code == 0, made.err
    assert "hypotest check" in made.err
    return made.out


def test_it_runs_as_it_stands_on_complete_data(work):
    spec = work.check(start(work, SPECS / "data" / "carcinoma.csv")).spec
    assert (spec["ok"], spec["data"]["rows"], spec["observed"]) == (True, 118, list("ABCDEFG"))
    assert spec["hypotheses"][0]["expect"] == "not-rejected"


def test_dropping_rows_is_left_to_the_user(work):
    text = start(work, SPECS / "data" / "house-votes-1984.csv")
    assert work.check(text).spec["settings"]["missing"] == "unknown"
    spec = work.check(text.replace("# missing: drop", "missing: drop")).spec
    assert (spec["settings"]["missing"], spec["data"]["rows"]) == ("drop", 232)


def test_weights_and_clusters_are_suggested_by_their_names(work):
    drawn = np.random.default_rng(0).integers(
        [1, 1, 900, 60, 0, 0], [8, 3, 9000, 90, 3, 5], (200, 6)
    )
    rows = [",".join(map(str, row)) for row in drawn]

    def data(header):
        text = start(work, work.write("t.csv", "\n".join([header, *rows])))
        assert work.check(text).code == 0
        return text, yaml.safe_load(text)

    _, spec = data("SDMVSTRA,SDMVPSU,WTMEC2YR,weight,A,B")
    assert (spec["data"]["weight"], spec["data"]["cluster"]) == (
        "WTMEC2YR",
        ["SDMVSTRA", "SDMVPSU"],
    )
    assert list(spec["observed"]) == ["weight", "A", "B"]
    text, spec = data("day,sex,height,weight,A,B")
    assert spec["data"] == {"file": "t.csv"}
    assert "# weight: weight" in text


def test_a_gap_past_the_sampled_rows_is_found(work):
    assert "# missing: drop" in start(
        work, work.write("t.csv", "A,B\n" + "0,1\n1,0\n" * 15_000 + "1,\n")
    )


def test_an_untidy_table(work):
    rows = [
        f"{i};{60 + i * 7 % 53},5;{['AA', 'Aa', 'aa'][i % 3]};{i % 2};site;note {i};{i % 2}"
        for i in range(200)
    ]
    header = 'id;body weight;gene: "x" #1;no;place;remarks;Cause'
    text = start(work, work.write("my data.csv", "\n".join(["Trial 4;;;;;;", "", header, *rows])))
    levels = work.check(text).spec["data"]["levels"]
    assert list(levels) == ["body weight", 'gene: "x" #1', "no", "Cause"]
    assert [len(names) for names in levels.values()] == [2, 3, 2, 2]
    assert "# id: left out" in text


def test_a_frequency_table(work):
    text = start(work, work.write("t.csv", "A,B,n\n0,0,30\n0,1,5\n1,0,7\n1,1,40\n"))
    assert yaml.safe_load(text)["data"]["count"] == "n"
    assert work.check(text).spec["data"]["rows"] == 82


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_its_messages_name_its_own_flags(work, encoding):
    work.write("t.csv", "größe,B\n0,0\n1,1\n".encode(encoding))
    work.run("init", "t.csv").assert_error(f"`--encoding {encoding}`")
    assert work.check(start(work, "t.csv", "--encoding", encoding)).code == 0


PASTED = """dag {
bb="0,0,1,1"
A [exposure,pos="0.1,0.2"]
B [outcome,pos="0.5,0.2"]
U [latent,pos="0.3,0.1"]
U -> A
U -> B
}
"""


def test_each_slip_in_pasting_a_dagitty_graph_says_what_to_type(work):
    work.write("t.csv", "A,B,C\n" + "0,0,1\n1,1,0\n" * 20)
    text = start(work, "t.csv")
    head, tail = text[: text.index("      Cause [")], text[text.index("    expect:") :]
    indented = textwrap.indent(PASTED, " " * 6)
    for sloppy in (PASTED, "      " + PASTED, indented.replace("      }", "}")):
        work.check(head + sloppy + tail).assert_error("indent every line from `dag {` to `}`")
    work.check(text.replace(tail, indented + tail)).assert_error("Delete the graph lines above")
    work.check(head + indented + tail).assert_error("from `observed`, leaving A, B")
    trimmed = (head + indented + tail).replace("  C:", "  # C:")
    assert work.check(trimmed).code == 0
    work.run("check", work.write("in/s.yaml", trimmed)).assert_error('`file: "../t.csv"`')


def test_levels_come_from_every_row_and_ids_are_left_out(work):
    rows = [
        f"{7 + 13 * i},{i // 4},{'fm'[i % 2]},{'a b '[i % 4]},{[-9, 1, 2][i % 3]}"
        for i in range(400)
    ]
    text = start(
        work, work.write("t.csv", "\n".join(["case,patientId,sex,pregnant,answer", *rows]))
    )
    assert "sex:  # f, m" in text
    assert "# case: left out" in text
    assert yaml.safe_load(text)["data"]["cluster"] == "patientId"
    assert yaml.safe_load(text)["observed"]["answer"] == {"missing_codes": [-9]}


def test_the_schema_is_named_only_once_it_exists(work):
    work.write("t.csv", "A,B\n0,0\n1,1\n")
    assert "$schema" not in start(work, "t.csv")
    work.write("hypotest.schema.json", work.run("schema").out)
    assert start(work, "t.csv").startswith("# yaml-language-server: $schema=hypotest.schema.json\n")


@pytest.mark.parametrize("graph", ["dag { U [latent]; U -> A; age -> A }", "digraph { age -> A }"])
def test_a_graph_chooses_the_variables(work, graph):
    work.write(
        "t.csv", "A,B,age\n" + "".join(f"{i % 2},{i % 3},{20 + i % 50}\n" for i in range(200))
    )
    text = start(work, "t.csv", "--dag", work.write("g.txt", graph))
    assert yaml.safe_load(text)["observed"] == {"A": None, "age": None}
    assert ["age", "A"] in work.check(text).spec["hypotheses"][0]["graph"]["edges"]
    work.run("init", "t.csv", "--dag", work.write("g.txt", "A -> Z")).assert_error("no column 'Z'")


@pytest.mark.parametrize(("name", "ending"), [("N", ""), ("len", ".5")])
def test_a_measurement_named_like_a_count_stays_a_measurement(work, name, ending):
    rows = "".join(f"{i % 2},{i % 3},{i * 7 % 53}{ending}\n" for i in range(300))
    assert (
        work.check(start(work, work.write("t.csv", f"A,B,{name}\n{rows}"))).spec["data"]["rows"]
        == 300
    )


def test_a_time_and_a_unit_are_suggested(work):
    rows = [
        f"2024-03-{d:02},s{s},{d * s % 7},{(d + s) % 3}\n" for d in range(1, 21) for s in range(4)
    ]
    spec = yaml.safe_load(start(work, work.write("t.csv", "date,shop,A,B\n" + "".join(rows))))
    assert (spec["data"]["time"], spec["data"]["unit"], [*spec["observed"]]) == (
        "date",
        "shop",
        [*"AB"],
    )
    spec = yaml.safe_load(start(work, work.write("t.csv", "date,shop,A,B\n" + "".join(rows[::4]))))
    assert (spec["data"]["time"], spec["data"].get("unit")) == ("date", None)


def test_groups_under_any_name_are_suggested(work):
    study = dependent.TRUE["causes that are constant within 20 sites"](np.random.default_rng(0))
    study.frame.to_csv("t.csv", index=False)
    assert "  # cluster: place" in start(work, "t.csv")
