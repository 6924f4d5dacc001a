"""Results as JUnit XML: a test case for each session, and one for each input that could not be read."""

import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from tempfile import TemporaryFile
from typing import TextIO

from agentscore_cli.checking.gate import Gate
from agentscore_cli.checking.occurrences import Occurrences
from agentscore_cli.checking.scored import Scored
from agentscore_cli.views.junit_cases import case_text, error_text

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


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
            add(error_text(error, number))
        totals = " ".join(f'{name}="{counts[tag]}"' for name, tag in _TOTALS.items())
        stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="AgentScore" {totals}>\n')
        stream.write(f'  <testsuite name="AgentScore" {totals}>\n')
        cases.seek(0)
        shutil.copyfileobj(cases, stream)
    stream.write("  </testsuite>\n</testsuites>\n")
    stream.flush()
