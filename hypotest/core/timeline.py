"""Where each row lies in time, and what else a file shows of how its rows may be related."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hypotest.core.arrays import Ints, Mask
from hypotest.core.text import yaml_name, yaml_names

# Fewer clusters leave a test little power.
_FEWEST_CLUSTERS = 30


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each row's step and unit, numbered from 0, from the columns `time` and `unit`.

    `step` is its length in words, or None if the times are uneven and `steps` only rank them.
    """

    time: tuple[str, ...]
    unit: str | None
    steps: Ints
    units: Ints
    step: str | None

    def take(self, rows: Mask | Ints) -> "Timeline":
        return replace(self, steps=self.steps[rows], units=self.units[rows])

    @cached_property
    def unit_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.units)))

    @cached_property
    def step_count(self) -> int:
        return len(np.unique(self.steps))

    @property
    def has_repeats(self) -> bool:
        """Some unit has two rows at one time."""
        keys = self._keys[self._order]
        return bool((keys[1:] == keys[:-1]).any())

    @property
    def lines(self) -> str | None:
        """That declare it under `data`, if they would be accepted."""
        if self.step is None or self.has_repeats:
            return None
        unit = f" and `unit: {yaml_name(self.unit)}`" if self.unit else ""
        return f"`time: {yaml_names(self.time)}`{unit}"

    def earlier(self, lag: int) -> Ints:
        """For each row, that of its unit `lag` steps before, or -1."""
        keys, sought = self._keys[self._order], self._keys - lag
        places = keys.searchsorted(sought)
        return np.where((keys[places] == sought) & (self.steps >= lag), self._order[places], -1)

    @property
    def has_enough_units(self) -> bool:
        """To serve as the clusters."""
        return self.unit_count >= _FEWEST_CLUSTERS

    @property
    def clusters(self) -> Ints:
        """The units, or else each one's n steps in about √n blocks."""
        if self.has_enough_units:
            return self.units
        seen, ranks = np.unique(self.steps, return_inverse=True)
        blocks = round(math.sqrt(len(seen)))
        clusters: Ints = self.units * blocks + ranks * blocks // len(seen)
        return clusters

    @cached_property
    def _keys(self) -> Ints:
        return self.units * (int(self.steps.max(initial=0)) + 1) + self.steps

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self._keys, kind="stable")


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column that repeats its values. `codes` ascend with them, and are -1 for a gap."""

    name: str
    codes: Ints
    is_numeric: bool


@dataclass(frozen=True, eq=False)
class Undeclared:
    """What the spec is silent on. The last three are columns known by their names."""

    timelines: tuple[Timeline, ...] = ()
    groupings: tuple[Grouping, ...] = ()
    may_have_copies: bool = False
    weights: tuple[str, ...] = ()
    sampling_units: tuple[str, ...] = ()
    imputations: tuple[str, ...] = ()

    def take(self, rows: Mask | Ints) -> "Undeclared":
        return replace(
            self,
            timelines=tuple(each.take(rows) for each in self.timelines),
            groupings=tuple(replace(each, codes=each.codes[rows]) for each in self.groupings),
        )

    @property
    def codes(self) -> list[Ints]:
        times = (codes for each in self.timelines for codes in (each.steps, each.units))
        return [*times, *(each.codes for each in self.groupings)]
