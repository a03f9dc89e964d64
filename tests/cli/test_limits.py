"""Input past each limit is refused by name, in a process capped at 1 GB."""

import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")

BASE = "observed: [A, B]\ndata: {counts: [[0, 0, 1]]}\nhypotheses:\n  h: {dag: A -> B}\n"


def names(count, prefix="n", between=" "):
    return between.join(f"{prefix}{i}" for i in range(count))


def with_graph(text):
    return BASE.replace("{dag: A -> B}", f"\n    dag: |\n      {text}")


def bomb(opening, closing):
    layers = (
        f"k{i + 1}: &k{i + 1} {opening}{', '.join([f'*k{i}'] * 9)}{closing}" for i in range(12)
    )
    return BASE + "k0: &k0 {a: lol}\n" + "\n".join(layers)


CASES = {
    "file size": (lambda: BASE + "# padding\n" * 300_000, "2 MB"),
    "graph file size": (lambda: BASE.replace("dag: A -> B", "dag_file: /dev/zero"), "2 MB"),
    "alias bomb": (lambda: bomb("[", "]"), "2 MB"),
    "merge bomb": (lambda: bomb("{<<: [", "]}"), "2 MB"),
    "nested lists": (lambda: BASE + "c: " + "[" * 900_000 + "]" * 900_000, "32 levels"),
    "nested aliases": (
        lambda: (
            BASE + "k0: &k0 [a]\n" + "".join(f"k{i + 1}: &k{i + 1} [*k{i}]\n" for i in range(2000))
        ),
        "32 levels",
    ),
    "nested groups": (lambda: with_graph("{" * 900_000), "32 levels"),
    "nested subgraphs": (lambda: with_graph("digraph " + "{" * 900_000), "32 levels"),
    "nodes": (lambda: with_graph(names(10_001)), "10,000 nodes"),
    "edges": (lambda: with_graph(f"{{{names(4000)}}} -> {{{names(4000, 'm')}}}"), "100,000 edges"),
    "edges one by one": (
        lambda: with_graph(";".join(f"a{i % 400}->b{i // 400}" for i in range(100_001))),
        "100,000 edges",
    ),
    "hypotheses": (
        lambda: BASE + "".join(f"  h{i}: {{dag: A -> B}}\n" for i in range(1000)),
        "1,000",
    ),
    "observed": (lambda: BASE.replace("A, B", names(200_000, between=",")), "200"),
    "declared levels": (
        lambda: BASE.replace("B]", f"B: {{levels: [{names(101, between=',')}]}}]"),
        "100",
    ),
    "cuts": (lambda: BASE.replace("B]", f"B: {{cut: [{names(100, '', ',')}]}}]"), "100 levels"),
    "resamples": (lambda: BASE + "resamples: 100001", "100,000"),
    "values of c": (lambda: BASE + f"c: [{names(1001, '1', ',')}]", "1,000"),
    "simulated rows": (
        lambda: BASE.replace("counts: [[0, 0, 1]]", "simulate: {hypothesis: h, rows: 1e12}"),
        "10,000,000",
    ),
    "rows": (lambda: BASE.replace("[0, 0, 1]", "[0, 0, 1e15], [0, 1, 1]"), "1e+15"),
    "ancestors": (
        lambda: f"observed: [{names(21, between=',')}]\nancestors: true",
        "ancestors.variables",
    ),
}


def refusal(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    command = [sys.executable, "-m", "hypotest", "check", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert result.returncode == 2, result.stderr
    assert "limit of" in result.stderr
    assert len(result.stderr) < 2000
    return result.stderr


@pytest.mark.parametrize("name", CASES)
def test_specs(work, name):
    make, limit = CASES[name]
    assert limit in refusal(work.write("s.yaml", make()))


@pytest.mark.parametrize("harmless_rows", [0, 5000])
def test_levels_in_a_long_file(work, harmless_rows):
    work.write("t.csv", "A,B\n" + "0,0\n" * harmless_rows + names(1_000_000, "0,id", "\n"))
    assert "5,000 levels" in refusal(work.write("s.yaml", BASE), "--data", "t.csv")
