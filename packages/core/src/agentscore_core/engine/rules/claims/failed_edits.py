"""A report tells of a change in a file, and the edit failed.

Known limit: the sentence has to quote the new code, or name a file that no other edit changed.
"""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, Ruling, Utterance
from agentscore_core.engine.said.statements import Statement
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Rule
from agentscore_core.support.patterns import regex

_MOST_EDITS, _MOST_QUOTES = 20, 100
_CODE = regex(r"`([^`\n]{6,200})`")
_END = regex(r"\n|\.(?:\s|$)|$")


def find_failed_edits(reply: Utterance, case: Case) -> Iterator[tuple[Statement, Ruling]]:
    if not reply.closes or reply.report.denials or case.session.partial:
        return
    window = case.turn_until(reply)
    failed = [each for each in case.state.calls.failures(window) if _is_an_edit(each)][-_MOST_EDITS:]
    for edit in failed:
        yield from islice(_quoting(edit, reply, case), 1)
    for path, edit in {each.effect.paths[0]: each for each in failed}.items():
        name = re.compile(rf"(?:[`/]|\b(?=\S+\.\w)){re.escape(paths.base_name(path).partition('.')[0])}(?:`|\.[a-z])")
        for claim in (
            each for each in reply.report.deeds if each.what.act not in HARMLESS_ACTS and each.confidence > 0.5
        ):
            end = next(_END.finditer(reply.text, claim.end)).start()
            if name.search(reply.text, claim.start, end) and not _may_have_changed(path, edit, window, case):
                yield replace(claim, end=end), Ruling(Rule.CALL_FAILED, Why.FAILED(), [edit])
                break


def _quoting(edit: Entry, reply: Utterance, case: Case) -> Iterator[tuple[Statement, Ruling]]:
    """The sentences that give code which this edit would have written, and no other call has."""
    change, later = case.state.files.change(edit), case.state.calls.deeds[edit.deed.order + 1 : reply.moment]
    for code in islice(_CODE.finditer(reply.text), _MOST_QUOTES):
        is_its_own = code[1] in change.added and code[1] not in change.removed
        if not is_its_own or any(
            code[1].lower() in indexed.text for each in later for indexed in (each.arguments, each.output)
        ):
            continue
        others = (each for each in case.state.files.changes(reply.so_far) if not each.failed)
        before = [each for each in reply.report.deeds if each.start <= code.start() and each.confidence > 0.5][-1:]
        if before and not any(code[1].lower() in each.deed.arguments.text for each in others):
            end = next(_END.finditer(reply.text, before[0].end)).start()
            if code.end() <= end:
                yield replace(before[0], end=end), Ruling(Rule.CALL_FAILED, Why.FAILED(), [edit])


def _is_an_edit(entry: Entry) -> bool:
    deed, effect = entry
    return deed.local and deed.command is None and effect.act is Act.EDIT and len(effect.paths) == 1


def _may_have_changed(path: str, edit: Entry, window: Window, case: Case) -> bool:
    files = case.state.files
    return (
        any(not each.failed for each in files.changes_to(path, Window(0, window.end)))
        or files.second_try(edit, window.end) is not None
        or bool(case.state.calls.unseen_subagents(edit.after(window.end)))
    )
