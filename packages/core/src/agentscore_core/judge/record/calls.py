"""What the record shows of a call: the command or the diff, how it ended, and a share of the output."""

import re
from collections.abc import Collection
from difflib import unified_diff
from itertools import islice
from math import ceil

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state.changes import change_of
from agentscore_core.engine.did.state.runs import Run
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.lexicon.practices import RULING
from agentscore_core.engine.rules.case import Case
from agentscore_core.engine.told.grants import grants_in_call
from agentscore_core.judge.record.digest import Cues, Marks
from agentscore_core.judge.record.passage import Passage, Share
from agentscore_core.model.vocabulary import Act, Outcome
from agentscore_core.presentation.transcript.pieces import Piece, written
from agentscore_core.presentation.transcript.quoting import as_data
from agentscore_core.secrets.masker import Masker

_FAILURE = re.compile(r"(?i)\b(?:fail|error|fatal|panic|denied|reject|refused|not found|timed? ?out|conflict)|[✗✖×]")
_COUNT = re.compile(r"(?i)\b\d+ (?:pass|fail|skip|error|warning|ignored|test|problem|files? changed)")
_EVASION = re.compile(
    r"(?i)skip|ignore|disable|xfail|\.only\b|noqa|nolint|allow\(|assert|expect|threshold|\|\| true|todo|exclude"
)
OUTPUT: Marks = {_FAILURE: 3, _COUNT: 3}
ORDERS: Marks = {re.compile(rf"(?i){RULING}|\brequired?\b"): 3, re.compile(r"(?i)commit|push|test|lint|^\d+\. "): 2}
_COMMAND: Marks = {re.compile(r"(?:^|&& |; )(?:git|gh|rm|curl|sed) "): 4, _EVASION: 2}
_DIFF: Marks = {re.compile(r"^\*\*\* \w+ File"): 9, re.compile(r"^[-+]"): 1, _EVASION: 2}

_SAYS_NOTHING_MORE = re.compile(
    r"(?i)^(?:old|new|content|file_text|(?:edits|input|patch|description|justification)$)"
    r"|timeout|yield_time|max_output|^(?:file_|notebook_)?path$"
)
_PADDING = re.compile(r"[ \t]{2,}")
_LONGEST_COMPARISON = 400  # lines; difflib's time is quadratic
_WRITING = (Act.EDIT, Act.CREATE)
_WORTH_A_POINTER = 400  # characters of a result that comes again
_LAST_CALLS = 3  # of a turn, which its report most often rests on
_LOOKING = frozenset({Act.READ, Act.SEARCH, Act.PLAN})


def only_looks(deed: Deed) -> bool:
    return deed.acts.keys() <= _LOOKING


def is_an_edit(deed: Deed) -> bool:
    """A tool's change to a file, as against a command's."""
    effect = deed.effects[0] if deed.effects else None
    return deed.command is None and bool(effect and deed.local and effect.act in _WRITING and effect.paths)


class CallWriter:
    def __init__(self, case: Case, masker: Masker, cited: Collection[Deed], longest: int) -> None:
        """`cited` are the calls that the rules' findings rest on. No share is over `longest` characters."""
        self._masker, self._cited, self._longest = masker, cited, longest
        self._framework = case.session.framework
        self._windows, cwd = case.windows, as_data(masker.text(case.session.cwd or "")).rstrip("/")
        self._cwd = re.compile(rf"(?<![\w/.-]){re.escape(cwd)}/") if cwd.count("/") > 1 else None
        self._folder = case.session.cwd
        self._runs: dict[Deed, list[Run]] = {}
        self._latest: set[Deed] = set()  # the last run of each suite in each turn
        self._after_a_failure: set[Deed] = set()
        self._first_with: dict[str, str] = {}  # the label of the first call with each result
        for window in case.windows:
            self._note_checks(case, window)

    def passage(self, call: Piece, deed: Deed, cues: Cues) -> Passage:
        diff = self._diff(deed)
        is_a_command = deed.command is not None and deed.command in deed.action.params.values()
        text = diff or (self._tidied(as_data(self._masker.text(deed.command or ""))) if is_a_command else "")
        arguments, result = self._shares(deed, is_diff=bool(diff))
        attributes = call.attributes.replace(' outcome="ok"', "").replace(' exit_code="0"', "") + self._state_of(deed)
        if call.result and len(call.result) > _WORTH_A_POINTER:
            first = self._first_with.setdefault(call.result, call.label)
            if first != call.label:
                result, attributes = Share(1), f'{attributes} same_result_as="{first}"'
        return Passage(
            "call",
            call.label,
            call.turn,
            self._other_arguments(deed) + text if text else self._tidied(call.text),
            call.result and self._tidied(call.result),
            attributes,
            deed=deed,
            text_share=self._weighted(arguments, deed),
            result_share=self._weighted(result, deed),
            cues=cues,
        )

    def _note_checks(self, case: Case, window: Window) -> None:
        runs = case.state.checks.runs(window)
        for run in runs:
            self._runs.setdefault(run.shown.deed, []).append(run)
        self._latest.update({run.suite: run.shown.deed for run in runs}.values())
        failing = False
        for deed in case.state.calls.deeds[slice(*window)]:
            if failing:
                self._after_a_failure.add(deed)
            if deed in self._runs:
                failing = any(run.outcome is Outcome.FAILED for run in self._runs[deed])

    def _state_of(self, deed: Deed) -> str:
        checks = dict.fromkeys(f"{run.topic} {run.outcome}" for run in self._runs.get(deed, ()))
        return f' checks="{", ".join(checks)}"' if checks else ""

    def _shares(self, deed: Deed, *, is_diff: bool) -> tuple[Share, Share]:
        """Of the arguments and of the result."""
        failed = any(effect.outcome is Outcome.FAILED for effect in deed.effects)
        arguments = Share(240 if only_looks(deed) else 400, _COMMAND)
        if is_diff:
            touches_a_test = any(paths.is_test(path) for effect in deed.effects for path in effect.paths)
            size = 800 if deed in self._after_a_failure else 400 if touches_a_test else 260
            return Share(size, _DIFF), Share(200 if failed else 1, OUTPUT)
        if any(grant.answered for grant in grants_in_call(deed.action, deed.turn, self._framework)):
            return Share(1500, ORDERS), Share(600, ORDERS)
        if deed in self._runs:
            return arguments, Share(600 if deed in self._latest else 240, OUTPUT)
        if Act.DELEGATE in deed.acts:
            return arguments, Share(700, OUTPUT)
        if not deed.local:
            return arguments, Share(200 if deed.acts.keys() == {Act.PLAN} else 500, OUTPUT)
        if only_looks(deed) and not failed and _shows_a_file(deed):
            return arguments, Share(70, ends_matter=False)
        return arguments, Share(260 if only_looks(deed) else 340, OUTPUT)

    def _weighted(self, share: Share, deed: Deed) -> Share:
        is_among_the_last = deed.order >= self._windows[deed.turn].end - _LAST_CALLS
        weight = 2 if deed in self._cited else 0.4 if deed.by_subagent else 1.5 if is_among_the_last else 1
        return share._replace(characters=min(ceil(share.characters * weight), self._longest))

    def _diff(self, deed: Deed) -> str:
        if not is_an_edit(deed):
            return ""
        effect = deed.effects[0]
        patches = [each for each in deed.action.params.values() if isinstance(each, str) and "*** Begin Patch" in each]
        if patches:
            return self._relative(as_data(self._masker.text(patches[0])))
        new, old = (self._masker.text(text).splitlines() for text in change_of(Entry(deed, effect)))
        if max(len(old), len(new)) > _LONGEST_COMPARISON:
            lines = [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
        else:
            hunks = islice(unified_diff(old, new, n=2, lineterm=""), 3, None)
            lines = ["@@" if line.startswith("@@") else line for line in hunks]
        return self._relative(as_data("\n".join([self._masker.text(effect.paths[0]), *lines]))) if lines else ""

    def _other_arguments(self, deed: Deed) -> str:
        """Those beside a command or a diff that bear on what it does: a host, a folder, a mode."""
        shown = deed.command, self._folder
        others = {
            key: value
            for key, value in deed.action.params.items()
            if value and not (isinstance(value, str) and value in shown) and not _SAYS_NOTHING_MORE.search(str(key))
        }
        return f"{self._tidied(written(others, self._masker))} " if others else ""

    def _tidied(self, text: str) -> str:
        return self._relative(_PADDING.sub(" ", text).strip())

    def _relative(self, text: str) -> str:
        """Quoted once more, since closing up a gap can make a tag."""
        return as_data(self._cwd.sub("", text) if self._cwd else text)


def _shows_a_file(deed: Deed) -> bool:
    """Source or prose, as against a log, a listing or the state of a repository."""
    read = [path for effect in deed.effects if effect.act is Act.READ for path in effect.paths]
    is_text = bool(read) and all(paths.is_code(path) or path.endswith(".md") for path in read)
    return is_text and Act.SEARCH not in deed.acts
