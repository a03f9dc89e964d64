"""Load a spec, and report all its mistakes at once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from hypotest.core import limits
from hypotest.core.ancestry import AncestorRequest
from hypotest.core.errors import InputError, Place
from hypotest.core.lags import split_lag
from hypotest.core.problem import Hypothesis, Problem, Settings, Variable
from hypotest.core.text import counted, listing, nearest, quoted
from hypotest.methods.registry import METHODS
from hypotest.spec.document import Document
from hypotest.spec.files import read_text
from hypotest.spec.graphs.build import build_graph, observed_nodes
from hypotest.spec.graphs.source import GraphSource, from_file, from_spec
from hypotest.spec.models import Day, SpecModel, VariableModel
from hypotest.spec.question import Asking
from hypotest.spec.redact import shareable_text
from hypotest.spec.sources import build_source, time_columns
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
    graphs = {}
    for key in spec.hypotheses:
        with _collecting(document):
            if not faulty & {("hypotheses", key, part) for part in ("dag", "dag_file")}:
                graphs[key] = _graph_source(document, spec, key, folder)
    is_inferred = _infers_observed(document, faulty)
    if is_inferred:
        spec.observed = _observed_in_graphs(document, spec, graphs)
    variables = _variables(document, spec, is_listed=not is_inferred)
    hypotheses = {}
    for key, graph in graphs.items():
        with _collecting(document):
            names_known = not faulty & {("latent",), ("hypotheses", key, "latent")}
            hypotheses[key] = _hypothesis(document, spec, key, graph, names_known)
    source = ancestors = None
    with _collecting(document):
        if spec.data is not None:
            source = build_source(document, spec.data, folder, len(variables), hypotheses, has_data)
    with _collecting(document):
        if variables and ("ancestors", "variables") not in faulty:
            ancestors = _ancestors(document, spec)
    if spec.negligible and not {"independence", "rank"} & set(spec.tests):
        document.mistakes.append(
            document.at("negligible", key=True).mistake(
                "with `negligible` only `independence` decides, or `rank` on factors and classes, "
                "and `tests` has neither. Add one to `tests`, or remove `negligible`."
            )
        )
    time, unit = _time_and_unit(spec)
    settings = Settings(
        c=tuple(spec.c or map(float, range(1, len(variables)))),
        alpha=spec.alpha,
        tolerance=spec.tolerance,
        negligible=spec.negligible,
        resamples=spec.resamples,
        seed=spec.seed,
        missing=spec.data.missing if spec.data else Settings.missing,
        monitor=spec.monitor,
        time=time,
        unit=unit,
        unit_effects=spec.data.unit_effects if spec.data else True,
        tests=tuple(test for test in METHODS if test in spec.tests),
    )
    asking = Asking(document, spec, settings, hypotheses)
    asked, knowledge = asking.hypotheses(graphs), asking.knowledge()
    if document.mistakes:
        raise InputError(document.mistakes)
    if ancestors:
        ancestors = replace(ancestors, asked=asking.pairs_among(ancestors.variables, asked))
    return Problem(
        path=name,
        title=spec.title or None,
        description=spec.description or None,
        variables=variables,
        hypotheses=tuple(asked),
        source=source,
        settings=settings,
        ancestors=ancestors,
        text=shareable_text(document),
        knowledge=knowledge,
        notes=(*asking.notes, *_passed_over(graphs)),
    )


def _passed_over(graphs: Mapping[str, GraphSource]) -> Iterator[str]:
    for name, graph in graphs.items():
        if kinds := list(graph.sketch.passed_over):
            yield (
                f"In {name}, only which links exist is tested. Its {listing(kinds)} were passed "
                "over, so its verdict says nothing of them."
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
        if spec.data and spec.data.counts is not None:
            messages.append("`observed` is missing. `counts` needs it for the order of its values.")
        elif not spec.hypotheses and "hypotheses" not in excused:
            messages.append("`observed` is missing. List the variables, as `observed: [X, Y]`.")
    if not spec.hypotheses and not spec.ancestors and not excused & {"hypotheses", "ancestors"}:
        messages.append(
            "there is nothing to test. Add `hypotheses: {name: {dag: X -> Y}}`, "
            "or `ancestors: true`."
        )
    document.mistakes += map(document.at().mistake, messages)


def _time_and_unit(spec: SpecModel) -> tuple[tuple[str, ...], str | None]:
    """By the names of the variables that observe those columns, if any do."""
    names = {(model.column or name).casefold(): name for name, model in spec.observed.items()}
    time, unit = time_columns(spec.data)
    return tuple(names.get(n.casefold(), n) for n in time), unit and names.get(
        unit.casefold(), unit
    )


def _indexes(spec: SpecModel) -> set[str] | None:
    """The observed variables that hold the time or the unit. None if the data has no time."""
    time, unit = _time_and_unit(spec)
    return spec.observed.keys() & {*time, unit} if time else None


def _variables(document: Document, spec: SpecModel, *, is_listed: bool) -> tuple[Variable, ...]:
    variables = []
    readers: dict[str, str] = {}
    indexes, unit = _indexes(spec), _time_and_unit(spec)[1]
    for name, model in spec.observed.items():
        place = document.at(*(("observed", name) if is_listed else ("hypotheses",)), key=True)
        column = name if model.column is None else model.column
        faults = []
        if not name.strip():
            faults.append("a variable's name is empty. Name it, or remove the entry.")
        if model.levels is not None and model.cut is not None:
            faults.append(f"{quoted(name)} has both `levels` and `cut`. Keep one.")
        if model.levels is not None and model.type in ("continuous", "date"):
            kind = "a date" if model.type == "date" else "continuous"
            faults.append(f"{quoted(name)} is {kind}, so it cannot have `levels`. Keep one.")
        is_cut_at_dates = isinstance(next(iter(model.cut or ()), None), Day)
        has_dates = is_cut_at_dates or model.type == "date" or model.date_format is not None
        if has_dates and model.cut and not is_cut_at_dates:
            faults.append(f"{quoted(name)} holds dates. Write its `cut` as dates, as [2024-12-31].")
        if (other := readers.setdefault(column.strip(), name)) != name:
            faults.append(
                f"{quoted(name)} and {quoted(other)} read the same column, which would make them "
                "dependent. Give each its own `column`."
            )
        for key in ("count", "weight"):
            if spec.data and getattr(spec.data, key) == column != "none":
                faults.append(f"{quoted(column)} is also the `{key}` column. Remove it from one.")
        if indexes is not None and split_lag(name)[0] != name:
            faults.append(f"with `time`, {quoted(name)} reads as a lag. Rename it, with `column`.")
        document.mistakes += map(place.mistake, faults)
        is_index = name in (indexes or ())
        levels = None if model.levels is None else tuple(level.strip() for level in model.levels)
        cut = None if model.cut is None else tuple(map(float, model.cut))
        # A variable's own codes add to those under `data`, except that its `[]` means none.
        own, shared = model.missing_codes, spec.data.missing_codes if spec.data else None
        codes = () if own == [] else tuple(map(str.strip, [*(own or ()), *(shared or ())]))
        is_settled = own is not None or shared == [] or is_index
        variables.append(
            Variable(
                name,
                column,
                levels,
                cut,
                model.coarsened,
                place,
                codes,
                is_settled,
                is_listed,
                "nominal" if name == unit else model.type,
                has_dates,
                model.date_format,
            )
        )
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


def _graph_source(document: Document, spec: SpecModel, name: str, folder: Path) -> GraphSource:
    model, path = spec.hypotheses[name], ("hypotheses", name)
    if (model.dag is None) == (model.dag_file is None):
        has = "no graph" if model.dag is None else "two graphs"
        raise document.at(*path, key=True).error(
            f"{quoted(name)} has {has}. Give it one of `dag` and `dag_file`."
        )
    if model.dag_file is None:
        return from_spec(document, document.find([*path, "dag"]))
    return from_file(model.dag_file, folder, document.at(*path, "dag_file"))


def _infers_observed(document: Document, faulty: set[KeyPath]) -> bool:
    is_misspelt = any(
        nearest(str(path[0]), SpecModel.model_fields) == "observed" for path in faulty
    )
    return "observed" not in document.root.entries and not is_misspelt


def _observed_in_graphs(
    document: Document, spec: SpecModel, graphs: Mapping[str, GraphSource]
) -> dict[str, VariableModel]:
    names: list[str] = []
    is_read = False
    for key, graph in graphs.items():
        # A graph that cannot be read has its message when it is built.
        with suppress(InputError):
            latent = {*spec.latent, *spec.hypotheses[key].latent}
            names += observed_nodes(graph, latent, has_time=_indexes(spec) is not None)
            is_read = True
    observed = {name: VariableModel.model_validate({}) for name in names}
    if len(observed) > limits.OBSERVED or (is_read and len(observed) < 2):
        raise document.at("hypotheses", key=True).error(
            f"these graphs have {counted(len(observed), 'node')} not marked latent, and a spec "
            f"needs from 2 to the limit of {limits.OBSERVED} observed ones. Check what is latent."
        )
    return observed


def _hypothesis(
    document: Document, spec: SpecModel, name: str, source: GraphSource, names_known: bool
) -> Hypothesis:
    model, path = spec.hypotheses[name], ("hypotheses", name)
    _check_latent(document, spec, model.latent, (*path, "latent"))
    observed = spec.observed if spec.observed and names_known else None
    latent, place = {*spec.latent, *model.latent}, document.at(*path, key=True)
    graph = build_graph(source, observed, latent, place, _indexes(spec))
    return Hypothesis(name, graph, model.expect, document.at(*path, "expect", key=True))


def _ancestors(document: Document, spec: SpecModel) -> AncestorRequest | None:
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
    return AncestorRequest(tuple(names), model.prior, model.score, model.ess, model.max_parents)
