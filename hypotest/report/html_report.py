"""One self-contained HTML page, with no script and nothing to fetch."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hypotest.core import text
from hypotest.core.results import Run
from hypotest.core.version import VERSION
from hypotest.report import (
    ancestor_text,
    answer_text,
    claim_list,
    data_text,
    evidence,
    forest,
    layout,
    repair_text,
    selection,
    sentences,
)
from hypotest.report.drawing import MOST_FAILING, Drawing
from hypotest.report.effect_plot import EffectAxis
from hypotest.report.methods_text import methods


def render_html(run: Run) -> str:
    return _environment().get_template("page.html").render(run=run, is_page=True)


def render_fragment(run: Run) -> str:
    """The report alone, with styles that leave a host page such as a notebook as it is."""
    return _environment().get_template("report.html").render(run=run, is_page=False)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("hypotest.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_spell_out_controls,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        say=sentences,
        data_text=data_text,
        ancestor_text=ancestor_text,
        answer_text=answer_text,
        EffectAxis=EffectAxis,
        text=text,
        claim_list=claim_list,
        evidence=evidence,
        layout=layout,
        plots=selection.plots,
        more_plots=selection.more_plots,
        Drawing=Drawing,
        Axis=forest.Axis,
        repair_text=repair_text,
        methods=methods,
        most_failing=MOST_FAILING,
        version=VERSION,
    )
    return environment


def _spell_out_controls(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(text.printable, value.replace("\t", "    ").split("\n")))
    return value
