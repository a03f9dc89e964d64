"""JUnit XML: a suite per spec and a case per hypothesis."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hypotest.core.results import HypothesisResult, Run, SpecResult
from hypotest.core.text import listing, printable
from hypotest.report import answer_text, claim_list, data_text, sentences


def render_junit(run: Run) -> str:
    root = Element("testsuites", name="hypotest")
    root.extend(map(_suite, run.specs))
    for element in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(total, str(sum(1 for _ in element.iter(tag))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _findings(hypothesis: HypothesisResult, spec: SpecResult) -> list[str]:
    count = [f"{text}."] if (text := claim_list.count(hypothesis)) else []
    return [*answer_text.lines(hypothesis, spec), *sentences.explanation(hypothesis), *count]


def _suite(spec: SpecResult) -> Element:
    path = printable(spec.path)
    # Jenkins takes what follows the last dot for the class, and the rest for its package.
    classname = re.sub(r"\.(ya?ml|json)$", "", path).replace(".", "_").replace("/", ".")
    suite = Element("testsuite", name=path)
    if spec.errors:
        case = SubElement(suite, "testcase", name="spec", classname=classname, file=path)
        lines = list(map(printable, sentences.error_lines(spec)))
        SubElement(case, "error", message=lines[0]).text = "\n".join(lines)
    for hypothesis in spec.hypotheses:
        case = SubElement(suite, "testcase", name=printable(hypothesis.name), classname=classname)
        case.attrib |= {"file": path, "line": str(hypothesis.line)}
        lines = [f"{sentences.verdict(hypothesis).capitalize()}."]
        lines += _findings(hypothesis, spec)
        if (repair := hypothesis.repair) and repair.edits:
            lines.append(f"After {listing([str(each.edit) for each in repair.edits], 50)}:")
            lines += _findings(repair.result, spec)
        lines += [*data_text.data_lines(spec), sentences.coverage(spec)]
        text = "\n".join(map(printable, lines))
        if hypothesis.ok:
            SubElement(case, "system-out").text = text
        else:
            message = printable(f"{sentences.broken_claim(hypothesis)} {hypothesis.reason}")
            SubElement(case, "failure", message=message, type="expectation").text = text
    return suite
