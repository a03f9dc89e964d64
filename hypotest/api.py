"""Load a spec, read its data and evaluate it."""

import gc
import io
import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, Literal, get_args

from hypotest.core.dataset import Dataset
from hypotest.core.errors import Place
from hypotest.core.problem import FileSource, Problem
from hypotest.core.progress import Progress, no_progress
from hypotest.core.results import HypothesisResult, Origin, Run, SpecResult
from hypotest.core.text import without_ci_commands
from hypotest.data.load import load, load_frame
from hypotest.engine.evaluate import evaluate
from hypotest.engine.findings import Findings
from hypotest.methods.rows import Sample
from hypotest.report import sentences
from hypotest.report.formats import render
from hypotest.spec import mapping
from hypotest.spec.load import load_file, load_text

Format = Literal["json", "markdown", "html", "junit", "github", "csv"]
PathLike = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Result(Mapping[str, HypothesisResult]):
    """The outcome of one spec. `result["name"]` is a hypothesis; `details` holds everything."""

    details: SpecResult

    @property
    def ok(self) -> bool:
        """Every `expect` is met."""
        return self.details.ok

    @property
    def verdicts(self) -> dict[str, str]:
        return {h.name: str(h.verdict) for h in self.details.hypotheses}

    def __getitem__(self, name: str) -> HypothesisResult:
        return {hypothesis.name: hypothesis for hypothesis in self.details.hypotheses}[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.verdicts)

    def __len__(self) -> int:
        return len(self.details.hypotheses)

    def __bool__(self) -> bool:
        """Even with no hypotheses. `ok` is the outcome."""
        return True

    def assert_ok(self) -> None:
        """Raise AssertionError, saying which claims broke and why, unless `ok`."""
        __tracebackhide__ = True
        broken = [h for h in self.details.hypotheses if not h.ok]
        if broken:
            raise AssertionError(
                "\n".join(f"{sentences.broken_claim(h)} {h.reason}" for h in broken)
            )

    def render(self, format: Format) -> str:
        if format not in get_args(Format):
            raise ValueError(
                f"format must be one of {get_args(Format)}; str() gives the terminal's"
            )
        return render(Run((self.details,)), format)

    def to_dict(self) -> dict[str, Any]:
        """The JSON report."""
        report: dict[str, Any] = json.loads(self.render("json"))
        return report

    def __str__(self) -> str:
        from rich.console import Console

        from hypotest.report.terminal import print_run

        text = io.StringIO()
        console = Console(file=text, width=80, force_jupyter=False, color_system=None)
        print_run(console, Run((self.details,)))
        return without_ci_commands(text.getvalue())

    def __repr__(self) -> str:
        verdicts = {h.name: sentences.verdict(h) for h in self.details.hypotheses}
        return f"Result(ok={self.ok}, verdicts={verdicts})"

    def _repr_html_(self) -> str:
        from hypotest.report.html_report import render_fragment

        return render_fragment(Run((self.details,)))


def check(spec: PathLike | Mapping[str, Any], data: object = None) -> Result:
    """Test a spec, given as a path or as a mapping with the same keys.

    `data` replaces the spec's source: a path, or a pandas or polars data frame. A fault in the
    spec or the data raises `InputError`.
    """
    with _loaded(spec, data) as problem, _one_blas_thread(), _collected():
        return Result(run_problem(problem, data))


def repair(
    spec: PathLike | Mapping[str, Any],
    data: object = None,
    *,
    hypothesis: str | None = None,
    holdout: float | None = None,
) -> Result:
    """As `check`, and `result[name].repair` has the fewest edits found for a rejected graph.

    With `holdout`, that share of the rows is kept from the search, and then tests what it found.
    """
    with _loaded(spec, data) as problem, _one_blas_thread(), _collected():
        return Result(repair_problem(problem, data, hypothesis, holdout))


_LIMITING = Lock()
# A collection takes some hundredths of a second, and a quicker run leaves little behind.
_WORTH_COLLECTING_SECONDS = 0.25


@contextmanager
def _collected() -> Iterator[None]:
    """A run's caches refer to their owners, so their arrays would wait for a full collection."""
    start = time.monotonic()
    yield
    if time.monotonic() - start > _WORTH_COLLECTING_SECONDS:
        gc.collect()


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """As on the command line. BLAS's own threads would compete with those that share the work.

    The limit is the whole process's, so of calls that overlap only one sets and lifts it.
    """
    with ExitStack() as held:
        if _LIMITING.acquire(blocking=False):
            held.callback(_LIMITING.release)
            held.enter_context(_blas().limit(limits=1, user_api="blas"))
        yield


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def _loaded(spec: PathLike | Mapping[str, Any], data: object) -> Iterator[Problem]:
    if not isinstance(spec, Mapping):
        yield load_file(Path(spec), has_data=data is not None)
        return
    text = mapping.as_yaml(spec)
    with mapping.placed_by_key(text):
        yield load_text(text, mapping.NAME, Path(), has_data=data is not None)


def repair_problem(
    problem: Problem,
    data: object,
    hypothesis: str | None,
    holdout: float | None,
    progress: Progress = no_progress,
) -> SpecResult:
    from hypotest.engine.repair import run

    problem = run.to_repair(problem, hypothesis, holdout)
    return run.repair(problem, *_read(problem, data, progress), holdout, progress)


def run_problem(
    problem: Problem,
    data: object = None,
    *,
    fail_on_rejected: bool = False,
    progress: Progress = no_progress,
) -> SpecResult:
    dataset, origin = _read(problem, data, progress)
    findings = Findings(Sample(dataset, problem.settings))
    return evaluate(problem, findings, origin, fail_on_rejected=fail_on_rejected, progress=progress)


def _read(problem: Problem, data: object, progress: Progress) -> tuple[Dataset, Origin]:
    source = problem.source
    if data is not None:
        # Reading options such as `weight` and `count` carry over to the new data.
        if not isinstance(source, FileSource):
            source = FileSource((), Path(), Place(problem.path))
        if not isinstance(data, str | os.PathLike):
            return load_frame(data, source, problem.variables, problem.settings)
        source = replace(source, patterns=(os.fspath(data),), folder=Path())
    if source is None:
        raise Place(problem.path).error(
            "this spec has no data. Add `data: {file: table.csv}` or pass `--data FILE`; "
            "`hypotest bounds` needs none."
        )
    return load(source, problem.variables, problem.settings, progress)
