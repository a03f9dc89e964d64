"""The specs that the paths on a command line name."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hypotest.cli.streams import report_mistakes, tell
from hypotest.core.errors import InputError, Place
from hypotest.core.paths import shareable
from hypotest.core.problem import Problem
from hypotest.core.results import SpecResult
from hypotest.spec.discover import find_specs
from hypotest.spec.load import load_file


@dataclass(frozen=True)
class Target:
    """`shown` is the path that reports give, which is never absolute."""

    path: Path
    shown: str
    is_empty_folder: bool = False

    def load(self, *, has_data: bool = False) -> Problem:
        if self.is_empty_folder:
            raise Place(str(self.path)).error(
                "no spec found in this folder. A spec is a YAML file with `hypotheses`; "
                "start one with `hypotest init DATAFILE`."
            )
        return load_file(self.path, has_data=has_data)

    def refused(self, error: InputError) -> SpecResult:
        """Tell the mistakes in full, and keep for the report only what is fit to share."""
        report_mistakes(error.mistakes)
        return SpecResult(self.shown, tuple(mistake.redacted() for mistake in error.mistakes))


def find_targets(paths: Sequence[str]) -> list[Target]:
    targets: dict[str, Target] = {}
    for path in map(Path, paths):
        shown = shareable(str(path))
        found = [Target(path, Path(shown).as_posix())]
        if os.path.isdir(path):  # noqa: PTH112 (Path's raises on a name too long)
            inside = find_specs(path)
            for skipped in inside.skipped:
                tell(f"Skipped {skipped}: it has no `observed` or `hypotheses`.")
            found = [Target(s, (shown / s.relative_to(path)).as_posix()) for s in inside.specs]
        for target in found or [Target(path, shown, is_empty_folder=True)]:
            targets.setdefault(os.path.realpath(target.path), target)
    return list(targets.values())
