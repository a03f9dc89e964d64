"""lavaan's model syntax, with the covariances that `sem()` adds by default.

A graph must claim no more than the model does. So what only narrows a model, such as a fixed value,
is passed over, and what could widen it in a way that is not understood is an error.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from hypotest.core import limits
from hypotest.core.text import quoted
from hypotest.spec.graphs.syntax import GraphSyntaxError, Sketch

_COMMENT = re.compile(r"[#!].*")
_NAME = re.compile(r"(?:[^\W\d]|\.)[\w.]*")
_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_OPERATOR = re.compile(r"=\s*~|~\s*\*\s*~|~~|<~|\|~|:=|==|~|\||<|>")
_BLOCK = re.compile(r"\s*(?:group|level|block|class)\s*:(?!=)")
_OPENING = re.compile(
    r"""[\s'"]*+(?:\w+\s*:[^\n;]*[\n;]\s*)?[\w.+* \t\xa0()]+(?:[=<]\s*)?~|\s*efa\("""
)
# As it stands in an R script: model <- ' ... '
_QUOTED = re.compile(r"""\s*+(?:[\w.]+\s*(?:<-|=)\s*(?=.[^'"]*(?:\n|=~)))?(['"])(.*)\1\s*""", re.S)
_MODIFIER = re.compile(
    rf"\s*(?:(?P<number>{_NUMBER})|\(\s*(?P<bracketed>{_NUMBER})\s*\)|(?P<call>\w+)\s*\([^()]*\)"
    rf"""|(?P<label>{_NAME.pattern}|"[^"]*"|'[^']*'))\s*(?P<mark>[*?])"""
)
_CALLS = {
    "start": "starting values",
    "label": "labels",
    "equal": "constraints",
    "lower": "constraints",
    "upper": "constraints",
    "prior": "priors",
}
_NARROWING = {":=": "defined parameters", "|": "thresholds", "~*~": "scale factors"}
_NARROWING |= dict.fromkeys(("==", "<", ">"), "constraints")
_NOT_READ = {
    "<~": "a composite, `<~`, is not read. Regress on its parts with `~`.",
    "|~": "an instrument, `|~`, is not read. Write it as a regression, with `~`.",
}


class _Term(NamedTuple):
    """`is_zero` says that it is fixed at 0, so that it is no link."""

    name: str
    offset: int
    is_zero: bool = False


class _Formula(NamedTuple):
    left: _Term
    operator: str
    right: _Term


def looks_like_lavaan(text: str) -> bool:
    return bool(_OPENING.match(_model(text)))


def read(text: str) -> Sketch:
    sketch = Sketch(free_covariances=True)
    formulas: list[_Formula] = []
    for offset, statement in _statements(_model(text)):
        for formula in _formulas(statement, offset, sketch):
            formulas.append(formula)
            _check_size(len(formulas), offset)
    links: dict[tuple[str, str, str], int] = {}
    removed = set()
    for left, operator, right in formulas:
        for term in filter(lambda term: term.name, (left, right)):
            sketch.nodes.setdefault(term.name, term.offset)
        if operator == "=~":
            sketch.latent.add(left.name)
            sketch.forms[left.name] = {"linear": "true"}
        if right.name and (operator != "~~" or left.name != right.name):
            ends = [right.name, left.name] if operator == "~" else [left.name, right.name]
            tail, head = sorted(ends) if operator == "~~" else ends
            links.setdefault((tail, operator, head), right.offset)
            removed |= {(tail, operator, head)} if right.is_zero else set()
    for names in _covarying(formulas):
        _check_size(len(names) ** 2 // 2, 0)
        for tail, head in combinations(sorted(names), 2):
            links.setdefault((tail, "~~", head), sketch.nodes[head])
    for tail, operator, head in (link for link in links if link not in removed):
        edges = sketch.bidirected if operator == "~~" else sketch.directed
        edges[tail, head] = links[tail, operator, head]
    return sketch


def _check_size(links: int, offset: int) -> None:
    if links > limits.EDGES:
        message = f"this graph is past the limit of {limits.EDGES:,} edges. Use a smaller one."
        raise GraphSyntaxError(offset, message)


def _covarying(formulas: list[_Formula]) -> Iterator[set[str]]:
    """Exogenous factors, exogenous observed variables, and outcomes that predict nothing."""
    links = [each for each in formulas if each.right.name]
    factors = {each.left.name for each in formulas if each.operator == "=~"}
    indicators = {each.right.name for each in links if each.operator == "=~"}
    outcomes = {each.left.name for each in links if each.operator == "~"}
    predictors = {each.right.name for each in links if each.operator == "~"}
    # lavaan stops taking a predictor as exogenous once its variance or its mean is mentioned.
    modelled = {
        term.name
        for each in formulas
        if each.operator == "~~" or not each.right.name
        for term in (each.left, each.right)
    }
    yield factors - indicators - outcomes
    yield predictors - factors - indicators - outcomes - modelled
    yield outcomes - predictors - indicators


def _model(text: str) -> str:
    """With comments and any R around it blanked out, so that offsets stay as they are."""
    text = _COMMENT.sub(lambda found: " " * len(found[0]), text)
    found = _QUOTED.fullmatch(text)
    return " " * found.start(2) + found[2] if found else text


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """A line with no operator carries on the one before."""
    starts = []
    for line in re.finditer(r"[^\n;]+", text):
        if _BLOCK.match(line[0]):
            raise GraphSyntaxError(
                line.end() - len(line[0].lstrip()),
                "models of several groups or levels are not read. Test one group's rows at a time.",
            )
        if _OPERATOR.search(_without_calls(line[0])):
            starts.append(line.start())
    starts[:1] = [0]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        yield start, text[start:end].replace(";", " ")


def _without_calls(text: str) -> str:
    """What stands in brackets or quotes, as in `equal("a=~b")`, is no operator."""
    return re.sub(r'"[^"]*"|\([^()]*\)|(?<=\d[eE])\+', lambda found: "_" * len(found[0]), text)


def _formulas(text: str, offset: int, sketch: Sketch) -> Iterator[_Formula]:
    if arrow := re.search("<?->|<-", text):
        raise GraphSyntaxError(
            offset + arrow.start(),
            f"{quoted(arrow[0])} is dagitty's. Here write `y ~ x`, or `x ~~ y`.",
        )
    found = list(_OPERATOR.finditer(_without_calls(text)))
    if len(found) != 1:
        at = found[1].start() if found else 0
        raise GraphSyntaxError(
            offset + at, "each statement needs one of `=~`, `~` and `~~`, and a line of its own."
        )
    operator, (start, end) = "".join(found[0][0].split()), found[0].span()
    if operator in _NOT_READ:
        raise GraphSyntaxError(offset + start, _NOT_READ[operator])
    if operator in _NARROWING:
        sketch.passed_over[_NARROWING[operator]] = None
        if operator != "|":
            return
    lefts = [_named(*part) for part in _parts(text[:start], offset)]
    if operator == "|":
        yield from (_Formula(left, "~", _Term("", offset)) for left in lefts)
        return
    rights = [_term(*part, operator, sketch) for part in _parts(text[end:], offset + end)]
    for left, right in product(lefts, rights):
        if operator == "~~" and left.name == right.name:
            sketch.passed_over["variances"] = None
        yield _Formula(left, operator, right)


def _parts(text: str, offset: int) -> Iterator[tuple[str, int]]:
    for found in re.finditer(r"(?:^|\+)([^+]*)", _without_calls(text)):
        yield text[found.start(1) : found.end(1)], offset + found.start(1)


def _term(text: str, offset: int, operator: str, sketch: Sketch) -> _Term:
    """An intercept has no name."""
    at, is_zero = 0, False
    while found := _MODIFIER.match(text, at):
        number, call, at = found["number"] or found["bracketed"], found["call"], found.end()
        if call and call not in _CALLS:
            why = "gives values for several groups, which" if call == "c" else "is a modifier that"
            raise GraphSyntaxError(
                offset + found.start("call"), f"{quoted(call + '()')} {why} is not read. Remove it."
            )
        if number and found["mark"] == "*" and not float(number):
            is_zero = True
        elif found["label"] != "NA":
            kind = "starting values" if found["mark"] == "?" else "fixed values"
            sketch.passed_over[_CALLS[call] if call else kind if number else "labels"] = None
    if (operator, text[at:].strip()) in (("~", "1"), ("~", "0"), ("=~", "0")):
        sketch.passed_over |= {"intercepts": None} if operator == "~" else {}
        return _Term("", offset)
    return _named(text[at:], offset + at)._replace(is_zero=is_zero)


def _named(text: str, offset: int) -> _Term:
    name = unicodedata.normalize("NFC", text.strip())
    offset += len(text) - len(text.lstrip()) if name else -1
    if _NAME.fullmatch(name):
        return _Term(name, offset)
    if not name:
        message = "a name is missing beside this sign. Add one, or remove the sign."
    elif ":" in name:
        message = f"the interaction {quoted(name)} is not read. Make it a column of the data."
    elif name.startswith("efa("):
        message = "an exploratory block is not read. Give each factor its own indicators."
    else:
        message = f"{quoted(name)} is not a name. Join names with `+`, as in `F =~ a + b + c`."
    raise GraphSyntaxError(max(0, offset), message)
