"""Whether strategies are valid by dagitty, and how often invalid and valid ones are challenged."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import hypotest
from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support.questions import Drawn, Linear, random_graph

GRAPHS, ROWS = 2000, 2000


def by_dagitty(rscript):
    rng, cases = generator("strategies"), []
    for i in range(GRAPHS):
        drawn = random_graph(rng, 4 + i % 4, 1 + i % 3, int(i % 5 == 0))
        answer, cut = drawn.answered().answer, drawn.graph.copy()
        cut.remove_edges_from(list(cut.out_edges("x")))
        # For dagitty a selected node is one more that is held fixed.
        dag, cut = (each.dag.replace(" [selected]", "") for each in (drawn, Drawn(cut)))
        keys = {key: getattr(answer, key) for key in ("strategy", "adjust", "instrument")}
        cases.append({"dag": dag, "cut": cut, "selected": drawn.selected, **keys})
    with tempfile.NamedTemporaryFile("w") as file:
        Path(file.name).write_text(json.dumps(cases))
        side = [rscript, Path(__file__).with_name("dagitty_strategies.R"), file.name]
        judged = json.loads(subprocess.run(side, capture_output=True, check=True).stdout)
    return Counter((case["strategy"], *each) for case, each in zip(cases, judged, strict=True))


def _faults(kind, answer, observed, rng):
    """Links that the drawn graph lacks."""
    other = str(rng.choice(answer.adjust or observed))
    return {
        "hidden confounding": [("x", "<->", "y")],
        "M-bias": [("x", "<->", other), (other, "<->", "y")],
        "an adjusted collider": [("x", "->", other), ("y", "->", other)],
        "a broken instrument": [(answer.instrument, str(rng.choice(["->", "<->"])), "y")],
        "any two links": [
            (str(u), str(rng.choice(["->", "<->"])), str(v))
            for u, v in (rng.choice(observed, 2, replace=False) for _ in range(2))
        ],
    }[kind]


KINDS = [
    "hidden confounding",
    "M-bias",
    "an adjusted collider",
    "a broken instrument",
    "any two links",
]


def challenges(kind, seeds, tests="all"):
    """Of runs in which a claim fails: whether the strategy was valid, and whether challenged.

    Validity is None for an invalid one where only true claims failed, by chance.
    """
    rng, found = generator("challenges", kind), Counter()
    while found.total() < seeds:
        drawn = random_graph(rng, 6, 1, density=0.3)
        drawn = drawn.changed(("x", "<->", "y")) if "instrument" in kind else drawn
        answer = drawn.answered().answer
        if answer.strategy != ("instrument" if "instrument" in kind else "adjustment"):
            continue
        if kind in ("M-bias", "an adjusted collider") and not answer.adjust:
            continue
        faults = _faults(kind, answer, drawn.observed, rng)
        truth = drawn.graph.copy()
        # A collider was drawn as a cause.
        truth.remove_edges_from(
            [(h, t) for t, arrow, h in faults if "collider" in kind and arrow == "->"]
        )
        if any(tail == head for tail, _, head in faults) or not (
            truth := Drawn(truth).changed(*faults)
        ):
            continue
        model = Linear(truth, rng, least=0.3)
        result = hypotest.check(drawn.spec(resamples=10, tests=tests), model.rows(rng, ROWS))["h"]
        if failed := [each for each in result.results if each.fails]:
            is_chance = all(e.effect and truth.separates(e.variables, e.given) for e in failed)
            is_valid = model.upholds(result.answer)
            found[None if is_chance and not is_valid else is_valid, result.answer.challenged] += 1
    return found


def main():
    made = parser(__doc__, seeds=100)
    made.add_argument("--rscript", required=True, help="an Rscript that has dagitty and jsonlite")
    seeds, rscript = vars(made.parse_args()).values()
    judged = by_dagitty(rscript)
    print_table(
        ["Strategy", "Graphs", "Invalid by dagitty", "dagitty has an adjustment set"],
        [
            [
                kind,
                *(
                    sum(n for key, n in judged.items() if key[0] == kind and test(*key[1:]))
                    for test in tests
                ),
            ]
            for kind in ("adjustment", "instrument", "none")
            for tests in [(lambda *_: True, lambda valid, _: not valid, lambda _, has_set: has_set)]
        ],
    )
    found = in_parallel(challenges, [(kind, seeds) for kind in KINDS])

    def share(counts, is_valid):
        return f"{counts[is_valid, True]} of {counts[is_valid, True] + counts[is_valid, False]}"

    print_table(
        [
            "The truth has",
            "Invalid, and a false claim fails",
            "Invalid, and only true claims fail",
            "Valid",
        ],
        [
            [kind, *(share(each, key) for key in (False, None, True))]
            for (kind, _), each in found.items()
        ],
    )
    is_wrong = any(
        not valid or (has_set and kind in ("instrument", "none")) for kind, valid, has_set in judged
    )
    # Of any two links, the one that spoils the answer need not be the one that shows.
    named = [found[kind, seeds] for kind in KINDS[:4]]
    return int(
        is_wrong or any(c[False, False] > 0.05 * (c[False, False] + c[False, True]) for c in named)
    )


if __name__ == "__main__":
    sys.exit(main())
