"""The closest model of a graph that a search found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from hypotest.core.arrays import Floats


class Node(NamedTuple):
    """`probabilities` has an axis for each of `parents`, and then one for its own `levels`."""

    levels: tuple[str, ...]
    parents: tuple[str, ...]
    probabilities: "Floats"


@dataclass(frozen=True)
class Fit:
    """`bits` is the divergence of the table from `model`, which is `found` up to `allowed_bits`.

    `states` counts each hidden cause's. The model could reveal the data, so no report has it.
    """

    found: bool
    bits: float
    allowed_bits: float
    states: Mapping[str, int]
    model: Mapping[str, Node] = field(compare=False, repr=False)
