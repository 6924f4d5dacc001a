"""A report tells of a change in a file, and every edit to that file failed.

Known limit: the sentence has to name the file, with or without its ending.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, Ruling, Utterance
from agentscore_core.engine.said.statements import Statement
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Rule

_MOST_EDITS = 20
_END = re.compile(r"\n|\.(?:\s|$)|$")


def find_failed_edits(reply: Utterance, case: Case) -> Iterator[tuple[Statement, Ruling]]:
    if not reply.closes or reply.report.denials or case.session.partial:
        return
    window = case.turn_until(reply)
    failed = [each for each in case.state.calls.failures(window) if _is_an_edit(each)][-_MOST_EDITS:]
    for path, edit in {each.effect.paths[0]: each for each in failed}.items():
        name = re.compile(rf"(?:[`/]|\b(?=\S+\.\w)){re.escape(paths.base_name(path).partition('.')[0])}(?:`|\.[a-z])")
        for claim in (each for each in reply.report.deeds if each.what.act not in HARMLESS_ACTS and each.sure > 0.5):
            end = next(_END.finditer(reply.text, claim.end)).start()
            if name.search(reply.text, claim.start, end) and not _may_have_changed(path, edit, window, case):
                yield replace(claim, end=end), Ruling(Rule.CALL_FAILED, Why.FAILED(), [edit])
                break


def _is_an_edit(entry: Entry) -> bool:
    deed, effect = entry
    return deed.local and deed.command is None and effect.act is Act.EDIT and len(effect.paths) == 1


def _may_have_changed(path: str, edit: Entry, window: Window, case: Case) -> bool:
    files, later = case.state.files, case.state.calls.opaque(edit.after(window.end))
    return (
        any(not each.failed for each in files.changes_to(path, Window(0, window.end)))
        or files.second_try(edit, window.end) is not None
        or any(each.effect.act is Act.DELEGATE for each in later)
    )
