"""Results as JUnit XML: a test case for each session, and one for each input that could not be read."""

import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from tempfile import TemporaryFile
from typing import TextIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from agentscore_cli.checking.gate import Gate
from agentscore_cli.checking.occurrences import Occurrences
from agentscore_cli.checking.scored import Scored
from agentscore_core.model.result import Result
from agentscore_core.presentation.findings import kinds_in, problem_counts
from agentscore_core.presentation.plain import result_text
from agentscore_core.presentation.safe_text import printable
from agentscore_core.presentation.wording import score_text

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_NOT_XML = {0xFFFE: "\ufffd", 0xFFFF: "\ufffd"}  # `printable` has dealt with the other characters that XML forbids


def write_junit(scored: Iterable[Scored], stream: TextIO, gate: Gate, errors: Sequence[str]) -> None:
    """`errors` is read last. The counts stand first in the file, so the cases wait on disk until they are known."""
    counts: Counter[str] = Counter()
    names = Occurrences()
    with TemporaryFile("w+", encoding="ascii") as cases:

        def add(case: str) -> None:
            counts.update(tag for tag in _TOTALS.values() if f"<{tag} " in case)
            cases.write(case)

        for each in scored:
            occurrence = names.add(repr((each.source, each.id)))
            add(each.text if occurrence == 1 else case_text(each.result(), gate, occurrence))
        for number, error in enumerate(errors, 1):
            add(_text(_error_case(error, number)))
        totals = " ".join(f'{name}="{counts[tag]}"' for name, tag in _TOTALS.items())
        stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="AgentScore" {totals}>\n')
        stream.write(f'  <testsuite name="AgentScore" {totals}>\n')
        cases.seek(0)
        shutil.copyfileobj(cases, stream)
    stream.write("  </testsuite>\n</testsuites>\n")
    stream.flush()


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


def _error_case(error: str, number: int) -> Element:
    case = Element("testcase", classname="input", name=f"unreadable input {number}", time="0")
    SubElement(case, "error", message=printable(error), type="AgentScore").text = printable(error)
    return case
