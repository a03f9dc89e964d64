"""Load a spec, and report all its mistakes at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hypotest.core import limits
from hypotest.core.ancestry import AncestorSettings
from hypotest.core.errors import InputError, Place
from hypotest.core.problem import Hypothesis, Problem, Settings, Variable
from hypotest.core.text import nearest, quoted
from hypotest.methods.registry import METHODS
from hypotest.spec import graph_text
from hypotest.spec.document import Document
from hypotest.spec.files import read_text
from hypotest.spec.graph_check import build_graph
from hypotest.spec.models import SpecModel
from hypotest.spec.redact import shareable_text
from hypotest.spec.sources import build_source
from hypotest.spec.validation import KeyPath, validate


def load_file(path: Path, *, has_data: bool = False) -> Problem:
    text = read_text(path, Place(str(path)))
    return load_text(text, str(path), path.parent, has_data=has_data)


def load_text(text: str, name: str, folder: Path, *, has_data: bool = False) -> Problem:
    """Paths in the spec are relative to `folder`. `name` is the file that messages cite.

    `has_data` says that the caller brings the rows, so `data` may hold reading options alone.
    """
    document = Document(name, text)
    spec, faulty = validate(document)
    _require_sections(document, spec, faulty)
    variables = _variables(document, spec)
    hypotheses = {}
    for key in spec.hypotheses:
        with _collecting(document):
            if not faulty & {("hypotheses", key, part) for part in ("dag", "dag_file")}:
                names_known = not faulty & {("latent",), ("hypotheses", key, "latent")}
                hypotheses[key] = _hypothesis(document, spec, key, folder, names_known)
    source = ancestors = None
    with _collecting(document):
        if spec.data is not None:
            source = build_source(document, spec.data, folder, len(variables), hypotheses, has_data)
    with _collecting(document):
        if variables and ("ancestors", "variables") not in faulty:
            ancestors = _ancestors(document, spec)
    if spec.negligible and "independence" not in spec.tests:
        document.mistakes.append(
            document.at("negligible", key=True).mistake(
                "with `negligible` only `independence` decides, and `tests` leaves it out. "
                "Add it to `tests`, or remove `negligible`."
            )
        )
    if document.mistakes:
        raise InputError(document.mistakes)
    settings = Settings(
        c=tuple(spec.c or map(float, range(1, len(variables)))),
        alpha=spec.alpha,
        tolerance=spec.tolerance,
        negligible=spec.negligible,
        resamples=spec.resamples,
        seed=spec.seed,
        tests=tuple(test for test in METHODS if test in spec.tests),
    )
    return Problem(
        path=name,
        title=spec.title or None,
        description=spec.description or None,
        variables=variables,
        hypotheses=tuple(hypotheses.values()),
        source=source,
        settings=settings,
        ancestors=ancestors,
        text=shareable_text(document),
    )


@contextmanager
def _collecting(document: Document) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        document.mistakes += error.mistakes


def _require_sections(document: Document, spec: SpecModel, faulty: set[KeyPath]) -> None:
    # A section that is faulty or misspelt has had its message.
    excused = {nearest(str(path[0]), SpecModel.model_fields) for path in faulty}
    messages = []
    if not spec.observed and "observed" not in excused:
        messages.append("`observed` is missing. List the variables, as `observed: [X, Y]`.")
    if not spec.hypotheses and not spec.ancestors and not excused & {"hypotheses", "ancestors"}:
        messages.append(
            "there is nothing to test. Add `hypotheses: {name: {dag: X -> Y}}`, "
            "or `ancestors: true`."
        )
    document.mistakes += map(document.at().mistake, messages)


def _variables(document: Document, spec: SpecModel) -> tuple[Variable, ...]:
    variables = []
    readers: dict[str, str] = {}
    for name, model in spec.observed.items():
        place = document.at("observed", name, key=True)
        column = name if model.column is None else model.column
        faults = []
        if not name.strip():
            faults.append("a variable's name is empty. Name it, or remove the entry.")
        if model.levels is not None and model.cut is not None:
            faults.append(f"{quoted(name)} has both `levels` and `cut`. Keep one.")
        if (other := readers.setdefault(column.strip(), name)) != name:
            faults.append(
                f"{quoted(name)} and {quoted(other)} read the same column, which would make them "
                "dependent. Give each its own `column`."
            )
        if spec.data and spec.data.count == column and column != "none":
            faults.append(f"{quoted(column)} is also the `count` column. Remove it from one.")
        document.mistakes += map(place.mistake, faults)
        levels = None if model.levels is None else tuple(level.strip() for level in model.levels)
        cut = None if model.cut is None else tuple(model.cut)
        variables.append(Variable(name, column, levels, cut, model.coarsened, place))
    _check_latent(document, spec, spec.latent, ("latent",))
    return tuple(variables)


def _check_latent(
    document: Document, spec: SpecModel, latent: list[str], path: tuple[str, ...]
) -> None:
    document.mistakes += [
        document.at(*path, position).mistake(
            f"{quoted(name)} is both observed and latent. Remove it from one of the two."
        )
        for position, name in enumerate(latent)
        if name in spec.observed
    ]


def _hypothesis(
    document: Document, spec: SpecModel, name: str, folder: Path, names_known: bool
) -> Hypothesis:
    model, path = spec.hypotheses[name], ("hypotheses", name)
    named_at = document.at(*path, key=True)
    _check_latent(document, spec, model.latent, (*path, "latent"))
    if (model.dag is None) == (model.dag_file is None):
        has = "no graph" if model.dag is None else "two graphs"
        raise named_at.error(f"{quoted(name)} has {has}. Give it one of `dag` and `dag_file`.")
    if model.dag_file is None:
        source = graph_text.from_spec(document, document.find([*path, "dag"]))
    else:
        source = graph_text.from_file(model.dag_file, folder, document.at(*path, "dag_file"))
    observed = spec.observed if spec.observed and names_known else None
    graph = build_graph(source, observed, {*spec.latent, *model.latent}, named_at)
    return Hypothesis(name, graph, model.expect, document.at(*path, "expect", key=True))


def _ancestors(document: Document, spec: SpecModel) -> AncestorSettings | None:
    if (model := spec.ancestors) is None:
        return None
    names = model.variables or list(spec.observed)
    if len(names) > limits.ANCESTOR_VARIABLES:
        raise document.at("ancestors", "variables", key=True).error(
            f"the exact ancestor posterior has a limit of {limits.ANCESTOR_VARIABLES} variables, "
            f"and here are {len(names)}. Choose some with `ancestors.variables`, "
            "as `ancestors: {variables: [X, Y, Z]}`."
        )
    for position, name in enumerate(names):
        if name not in spec.observed:
            close = nearest(name, spec.observed)
            mend = f"Did you mean {quoted(close)}?" if close else "Add it to `observed`."
            place = document.at("ancestors", "variables", position)
            document.mistakes.append(place.mistake(f"{quoted(name)} is not observed. {mend}"))
    return AncestorSettings(tuple(names), model.prior, model.score, model.ess, model.max_parents)
