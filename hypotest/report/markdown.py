"""Markdown for pull requests and job summaries, with the graphs as Mermaid."""

import re
from collections.abc import Iterable, Sequence

from hypotest.core.ancestry import Ancestry
from hypotest.core.question import Knowledge
from hypotest.core.results import HypothesisResult, Run, SpecResult
from hypotest.core.text import listing, number, printable
from hypotest.core.version import VERSION
from hypotest.report import (
    ancestor_text,
    answer_text,
    claim_list,
    data_text,
    repair_text,
    sentences,
)
from hypotest.report.drawing import Drawing
from hypotest.report.methods_text import methods
from hypotest.report.selection import plots

# A GitHub job summary holds 1,024 KB.
_MOST_BYTES = 1_000_000
_SHORTENED = "This report is shortened to fit a job summary. The HTML and JSON reports are whole."
_MOST_PLOTS = 4
_MOST_LISTED = 12
_MOST_CLAIMS = 1000
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def render_markdown(run: Run) -> str:
    for in_full in (True, False):
        blocks = [block for spec in run.specs for block in _spec(spec, in_full)]
        notice = [] if in_full else [_SHORTENED]
        text = "\n\n".join([f"**{escape(sentences.outcome(run))}**", *notice, *blocks]).encode()
        if len(text) <= _MOST_BYTES:
            return text.decode() + "\n"
    return text[:_MOST_BYTES].rpartition(b"\n")[0].decode() + "\n\nThe rest is left out.\n"


def escape(text: str) -> str:
    """Text that no Markdown reader takes for markup, a link or a mention."""
    # An underscore inside a word is never emphasis, and is common in names.
    markup = r"[\\`*\[\]|~$#<>&]|(?<![^\W_])_|_(?![^\W_])|^[-+=]"
    text = re.sub(markup, lambda m: _ENTITIES.get(m[0], "\\" + m[0]), printable(text).strip())
    text = re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)
    # GitHub links these after it has undone escapes, so a word joiner has to break them.
    return re.sub(r"(@|:(?=//)|\bwww(?=\.))", "\\1&#8288;", text)


def _spec(spec: SpecResult, in_full: bool) -> list[str]:
    title = f"{' '.join(spec.title.split())} ({spec.path})" if spec.title else spec.path
    blocks = [f"## {escape(title)}"]
    if spec.data is None or spec.settings is None:
        return [*blocks, "This spec could not run.", _bullets(sentences.error_lines(spec))]
    if spec.description:
        blocks.append(escape(" ".join(spec.description.split())))
    blocks.append(escape(" ".join(data_text.data_lines(spec))))
    blocks += [f"> ❌ **{escape(sentences.broken_claim(h))}**" for h in spec.hypotheses if not h.ok]
    if spec.hypotheses:
        blocks.append(
            _table(["Hypothesis", "Verdict", "Why", "Claims"], map(_verdict_row, spec.hypotheses))
        )
    for question, answers in answer_text.rivals(spec).items():
        headers = ["Hypothesis", "Strategy", answer_text.title(question), ""]
        blocks.append(_table(headers, (answer_text.row(*each) for each in answers)))
    blocks += [block for each in spec.hypotheses for block in _answer(each, spec, each.name)]
    blocks += map(escape, sentences.findings(spec))
    blocks += map(escape, filter(None, [sentences.repair_hint(spec)]))
    blocks += [block for hypothesis in spec.hypotheses for block in _repair(hypothesis, spec)]
    if spec.hypotheses and in_full:
        blocks += _folded("Claims", [b for h in spec.hypotheses for b in _claims(h, spec)])
        blocks += _folded("Test by test", _tests(spec))
        if sentences.has_information(spec):
            blocks += _folded("Shared information against each graph's bound", _bounds(spec))
        blocks += _folded("Graphs", [block for h in spec.hypotheses for block in _graph(h)])
    if spec.ancestors and in_full:
        blocks += _folded("Ancestor posterior", _ancestors(spec.ancestors, spec.knowledge))
    if spec.hypotheses and in_full:
        paragraph, references = methods(spec)
        blocks += _folded("Methods", [escape(paragraph), _bullets(references)])
    seed, digest = spec.settings.seed, spec.data.sha256
    return [*blocks, f"<sub>hypotest {VERSION}, seed {seed}, count table SHA-256 {digest}</sub>"]


def _verdict_row(hypothesis: HypothesisResult) -> list[str]:
    note = sentences.remarks(hypothesis)
    verdict = f"{hypothesis.verdict} ({note})" if note else str(hypothesis.verdict)
    return [
        hypothesis.name,
        verdict,
        " ".join(sentences.explanation(hypothesis)),
        claim_list.count(hypothesis) or "none",
    ]


def _answer(hypothesis: HypothesisResult, spec: SpecResult, name: str) -> list[str]:
    if not (lines := list(map(escape, answer_text.lines(hypothesis, spec)))):
        return []
    return [f"**{escape(name)}.** {lines[0]}", " ".join(lines[1:])][: len(lines)]


def _repair(hypothesis: HypothesisResult, spec: SpecResult) -> list[str]:
    if (repair := hypothesis.repair) is None:
        return []
    edits = (
        " ".join([f"{repair_text.title(e, repair)}.", *repair_text.details(e)])
        for e in repair.edits
    )
    # Indented, as a name could end a fenced block.
    code = "\n".join(f"    {printable(line)}" for line in repair_text.dag_lines(repair))
    claims = _folded("The edited graph's claims", _claims(repair.result, spec)[1:])
    edited = [code, *_answer(repair.result, spec, "Edited"), *claims * bool(repair.result.claims)]
    return [
        f"### Repair of {escape(hypothesis.name)}",
        escape(repair_text.headline(hypothesis, repair)),
        *filter(None, [_bullets(edits)]),
        *map(escape, repair_text.conclusions(repair)),
        *edited * bool(repair.edits),
    ]


def _claims(hypothesis: HypothesisResult, spec: SpecResult) -> list[str]:
    claims = claim_list.in_order(hypothesis)[:_MOST_CLAIMS]
    rows = (claim_list.row(claim, spec) for claim in claims)
    table = _table(
        ["Claim", "Verdict", "Result"], ([r.statement, r.verdict, r.result] for r in rows)
    )
    cut = [f"These are the first {len(claims):,}. The CSV and JSON reports have all."]
    blocks = [
        f"#### {escape(hypothesis.name)}",
        table,
        *cut * (len(claims) < len(hypothesis.claims)),
    ]
    return blocks if claims else []


def _tests(spec: SpecResult) -> list[str]:
    words = sentences.CHECK_WORDS
    rows = ([h.name, *(words[h.verdict_of(m.name)] for m in spec.methods)] for h in spec.hypotheses)
    notes = " ".join(
        [sentences.promise(spec), sentences.SILENT_GUIDE, *sentences.short_searches(spec)]
    )
    return [_table(["Hypothesis", *(each.label for each in spec.methods)], rows), escape(notes)]


def _bounds(spec: SpecResult) -> list[str]:
    blocks = [escape(sentences.MEASURE_GUIDE), *map(escape, sentences.sparse_table(spec))]
    for plot in plots(spec, _MOST_PLOTS):
        alpha = spec.settings.alpha if spec.settings else 0.0
        rows = (
            [
                listing(bar.names, _MOST_LISTED),
                sentences.bound_gap(bar.bound) or number(bar.bound.proven),
                sentences.CHECK_WORDS[bar.verdict] if bar.verdict else "not tested",
            ]
            for bar in plot.bars
        )
        blocks.append(escape(sentences.estimate_line(plot.estimate, alpha, plot.group)))
        blocks.append(_table(["Hypothesis", "Bound", "Verdict"], rows))
    return blocks


def _graph(hypothesis: HypothesisResult) -> list[str]:
    drawing = Drawing.of(hypothesis)
    title = f"#### {escape(hypothesis.name)}"
    if drawing.too_large:
        return [title, drawing.too_large]
    ids = {node: f"n{i}" for i, node in enumerate(drawing.graph.drawn_nodes)}
    lines = ["```mermaid", "flowchart TD"]
    for node in drawing.graph.drawn_nodes:
        # Mermaid takes `direction TB` for a statement, even inside a label.
        label = re.sub(
            r"[^\w ]|\b_|_\b|(?<=direction) ",
            lambda found: f"#{ord(found[0])};",
            printable(drawing.label(node)),
        )
        shape = f'(["{label}"]):::hidden' if node in drawing.graph.hidden else f'["{label}"]'
        lines.append(f"  {ids[node]}{shape}{':::marked' * (node in drawing.marked)}")
    arrows = {"->": "-->", "<->": "<-.->"}
    lines += [f"  {ids[e.tail]} {arrows[e.arrow]} {ids[e.head]}" for e in drawing.graph.drawn_edges]
    lines += ["  classDef hidden stroke-dasharray:4 3", "  classDef marked stroke-width:4px", "```"]
    return [title, "\n".join(lines)]


def _ancestors(ancestry: Ancestry, knowledge: Knowledge) -> list[str]:
    rows = (
        [name, *("" if value is None else f"{value:.2f}" for value in row)]
        for name, row in zip(ancestry.variables, ancestry.posterior, strict=True)
    )
    return [
        *(f"**{escape(line)}**" for line in ancestor_text.ancestor_answers(ancestry)),
        escape(ancestor_text.ancestor_model(ancestry, knowledge)),
        _table(["", *ancestry.variables], rows),
        _bullets(ancestor_text.ancestor_findings(ancestry, _MOST_LISTED)),
    ]


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(escape, row))} |" for row in (headers, *rows)]
    return "\n".join([lines[0], "|" + " --- |" * len(headers), *lines[1:]])


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escape(line)}" for line in lines)


def _folded(summary: str, blocks: list[str]) -> list[str]:
    return [f"<details><summary>{summary}</summary>", *blocks, "</details>"]
