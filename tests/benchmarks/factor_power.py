"""Power on false factor models, beside lavaan and dagitty's tetrads on the same samples.

python -m tests.benchmarks.factor_power --rscript PATH
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.benchmarks.factors import checked
from tests.support.factors import FALSE


def samples(name, seeds):
    world, rows = FALSE[name]
    return [world.draw(generator("factor power", name, seed), rows) for seed in range(seeds)]


def ours(name, seeds):
    """The runs that reject, those of them whose worst claim is right, and the plausible ones."""
    world = FALSE[name][0]
    found = [checked(world, frame, tests="all") for frame in samples(name, seeds)]
    rejected = [each for each in found if each.verdict == "rejected"]
    named = sum(world.is_culprit(each.lead.variables) for each in rejected)
    return len(rejected), named, sum(each.verdict == "plausible" for each in found)


def peers(name, seeds, rscript):
    world, script = FALSE[name][0], Path(__file__).with_name("factor_peers.R")
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        frames = pd.concat(samples(name, seeds), keys=range(seeds), names=["run", None])
        frames.droplevel(1).to_csv(file.name)
        kind = "ordered" if world.shape else "continuous"
        text = subprocess.check_output([rscript, script, file.name, world.model, kind], text=True)
    return (np.loadtxt(text.splitlines()) <= 0.05).sum(axis=0).tolist()


def main():
    reader = parser(__doc__, seeds=200)
    reader.add_argument("--rscript", help="of an R that has lavaan and dagitty")
    options = reader.parse_args()
    seeds, rscript = options.seeds, options.rscript
    found = in_parallel(ours, [(name, seeds) for name in FALSE])
    others = in_parallel(peers, [(name, seeds, rscript) for name in FALSE]) if rscript else {}
    print_table(
        ["Fault", "Rows", "hypotest", "lavaan", "dagitty", "Culprit first", "Plausible"],
        (
            [
                *(name, f"{FALSE[name][1]:,}", f"{rejected / seeds:.0%}"),
                *(
                    f"{each / seeds:.0%}"
                    for each in others.get((name, seeds, rscript), [np.nan] * 2)
                ),
                *(f"{named} of {rejected}", plausible),
            ]
            for (name, _), (rejected, named, plausible) in found.items()
        ),
    )


if __name__ == "__main__":
    main()
