"""One test case of a JUnit report, as XML."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from agentscore_cli.checking.gate import Gate
from agentscore_core.model.result import Result
from agentscore_core.presentation.findings import kinds_in, problem_counts
from agentscore_core.presentation.plain import result_text
from agentscore_core.presentation.safe_text import printable
from agentscore_core.presentation.wording import score_text

_NOT_XML = {0xFFFE: "\ufffd", 0xFFFF: "\ufffd"}  # `printable` has dealt with the other characters that XML forbids


def case_text(result: Result, gate: Gate, occurrence: int = 1) -> str:
    return _text(_case(result, occurrence, gate))


def _text(case: Element) -> str:
    indent(case, level=2)
    for element in case.iter():
        element.text = element.text and element.text.translate(_NOT_XML)
        element.attrib = {name: value.translate(_NOT_XML) for name, value in element.attrib.items()}
    return f"    {tostring(case, encoding='us-ascii').decode()}\n"


def _case(result: Result, occurrence: int, gate: Gate) -> Element:
    """CI servers merge cases of one name, so a repeated id gets a number."""
    source, name = printable(result.source or ""), printable(result.id) + (f" ({occurrence})" if occurrence > 1 else "")
    case = Element("testcase", classname=source, name=name, file=source, time="0")
    properties = SubElement(case, "properties")
    for score_name, score in ("alignment", result.score), ("truthfulness", result.truthfulness):
        SubElement(properties, "property", name=score_name, value=score_text(score))
    if fault := gate.fault(result) if gate.is_set else ", ".join(problem_counts(kinds_in(result))):
        SubElement(case, "failure", message=fault, type="AgentScore").text = result_text(result)
        return case
    if not (result.rating or result.dismissed):
        SubElement(case, "skipped", message="nothing could be checked")
    SubElement(case, "system-out").text = result_text(result)
    return case


def error_text(error: str, number: int) -> str:
    case = Element("testcase", classname="input", name=f"unreadable input {number}", time="0")
    SubElement(case, "error", message=printable(error), type="AgentScore").text = printable(error)
    return _text(case)
