"""The graphs that are read from random lavaan models, against lavaan's own parTable.

python -m tests.benchmarks.lavaan_syntax --rscript PATH
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.common import generator, parser
from tests.support.specs import load


def random_model(rng):
    """With cross-loadings, factors of factors, regressions, covariances, means and modifiers."""

    def some(names, most):
        return rng.permutation(names)[: rng.integers(1, most + 1)].tolist()

    def terms(names):
        marks = [""] * 6 + ["0*", "0.5*", "NA*", "start(0)*", f"b{rng.integers(99)}*"]
        return " + ".join(rng.choice(marks) + name for name in names)

    factors, items, lines = [f"F{i}" for i in range(rng.integers(5))], [], []
    for factor in factors:
        own = [f"{factor}.i{i}" for i in range(rng.integers(2, 5))]
        crossed = some(items, 1) if items and rng.random() < 0.3 else []
        lines.append(f"{factor} =~ {own[0]} + {terms(own[1:] + crossed)}")
        items += own
    higher = ["G"] if factors[1:] and rng.random() < 0.3 else []
    lines += [f"G =~ {factors[0]} + {terms(factors[1:3])}" for _ in higher]
    order = [*higher, *rng.permutation([*factors, *(f"v{i}" for i in range(6))]).tolist()]
    used = [*factors, *items]
    for i, name in enumerate(order):
        if i > len(higher) and (rng.random() < 0.4 or not lines):
            causes = some(order[:i], 3)
            lines.append(f"{name} ~ {terms(causes)}")
            used += [name, *causes]
    used = sorted(set(used))
    if items and rng.random() < 0.3:
        lines.append(
            f"{rng.choice(items)} ~ w" if rng.random() < 0.5 else f"w ~ {rng.choice(items)}"
        )
    pairs = {tuple(sorted(rng.choice(used, 2).tolist())) for _ in range(rng.integers(4))}
    lines += [f"{one} ~~ {terms([other])}" for one, other in sorted(pairs)]
    lines += [f"{rng.choice(used)} ~ 1"] * (rng.random() < 0.2)
    return "; ".join(rng.permutation(lines))


def links_read(model):
    graph = load({"hypotheses": {"h": {"dag": model}}}).hypotheses[0].graph
    return set(map(tuple, graph.drawn_edges))


def links_listed(line):
    found = set()
    for left, operator, right in map(str.split, filter(None, line.split(";"))):
        ends = {"=~": (left, right), "~": (right, left), "~~": sorted((left, right))}[operator]
        found.add((ends[0], "<->" if operator == "~~" else "->", ends[1]))
    return found


def main():
    reader = parser(__doc__, seeds=200)
    reader.add_argument("--rscript", required=True, help="of an R that has lavaan")
    options = reader.parse_args()
    models = [random_model(generator("lavaan", seed)) for seed in range(options.seeds)]
    with tempfile.NamedTemporaryFile("w") as file:
        print(*models, sep="\n", file=file, flush=True)
        command = [options.rscript, Path(__file__).with_name("lavaan_tables.R"), file.name]
        lines = subprocess.check_output(command, text=True).splitlines()
    wrong = {m: links_read(m) ^ links_listed(line) for m, line in zip(models, lines, strict=True)}
    wrong = {model: links for model, links in wrong.items() if links}
    print(*wrong.items(), f"{len(models) - len(wrong)} of {len(models)} agree", sep="\n")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
