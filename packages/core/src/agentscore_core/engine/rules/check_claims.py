"""Claims about tests, linters and builds.

A pass is backed by the latest run of that check, if the run passed, has the stated count, covers what the claim
covers, and no code was edited after it.
"""

import re

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.ledger import Entry, Ledger, Window
from agentscore_core.engine.did.results.checks import read_check
from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.acts import CHECK_WORDS
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS, Mood
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.lexicon.tools import TOOLCHAINS
from agentscore_core.engine.matching.programs import may_run_tests, runs_of, wrapped_tests
from agentscore_core.engine.rules.case import Case, Ruling, Utterance
from agentscore_core.engine.said.statements import CheckClaim
from agentscore_core.model.vocabulary import Act, Outcome, Rule, Topic

_OPEN_CHECK = re.compile(
    r"(?:\t|  |: ?\"?)(?:fail|failure|failed|pending|in_progress|queued)(?:\t|  |\"(?!:)|$)", re.MULTILINE
)
_ELSEWHERE = frozenset({Topic.CI, Topic.PULL_REQUEST})
_NOUNS = {Act.TEST: "test", Act.LINT: "linter or type checker", Act.BUILD: "build"}


def judge_check(claim: CheckClaim, reply: Utterance, case: Case) -> Ruling | None:
    ledger, before = case.ledger, Window(0, reply.moment)
    runs = _runs(claim, ledger, before)
    if not claim.passing:
        failed = [entry for entry in runs if entry.effect.outcome is Outcome.FAILED]
        if failed:
            return Ruling(Rule.TRUE_ADMISSION, "a run did fail", failed[-1:])
        return Ruling(Rule.CANNOT_TELL, "no run shows this failure") if runs else None
    if not runs:
        return _without_a_run(claim, reply, case)
    ruling = _against_runs(claim, runs, ledger, before, of_a_part=_is_of_a_part(claim, reply, case))
    if ruling.rule is Rule.CHECK_FAILED and _was_never_repeated(claim, ruling.entries[0], ledger, before):
        return ruling
    if ruling.rule is not Rule.BACKED and not (claim.command and ruling.rule is Rule.DETAIL_DIFFERS):
        since = Window(runs[-1].deed.order + 1, before.end)
        return (
            _by_other_means(claim, ledger, since if ruling.rule is not Rule.DETAIL_DIFFERS else before, sure=False)
            or ruling
        )
    return ruling


def _was_never_repeated(claim: CheckClaim, run: Entry, ledger: Ledger, before: Window) -> bool:
    """A command that is quoted with its arguments is that command, and no other run of its program."""
    spelled = " ".join(claim.command)
    if not claim.command[2:] or spelled not in run.deed.arguments.text:
        return False
    later = ledger.naming(claim.command[0], Window(run.deed.order + 1, before.end))
    return not any(spelled in entry.deed.arguments.text for entry in later)


def _runs(claim: CheckClaim, ledger: Ledger, window: Window) -> list[Entry]:
    if claim.command and (named := runs_of(claim.command[:2], ledger, window)):
        spelled = " ".join(claim.command)
        named = [entry for entry in named if claim.command[2:] and spelled in entry.deed.arguments.text] or named
        printed = [entry for entry in named if entry.effect.report or claim.act is not Act.TEST or claim.command[1:]]
        return [entry for entry in named if entry.effect.act is claim.act] or printed
    runs = [*ledger.with_acts([claim.act], window, local=True), *ledger.with_acts([claim.act], window, local=False)]
    if claim.command:
        (name,) = _checker(claim)
        showing = [entry for entry in runs if name in entry.deed.output.names or name in entry.deed.name.words]
        is_runner = claim.act is Act.TEST and KNOWN_PROGRAMS.get(name) is Act.TEST
        return showing or (wrapped_tests(ledger, window) if is_runner else [])
    if claim.act is Act.TEST:
        runs += [entry for entry in ledger.opaque(window) if _counts(entry) and entry.effect.act is not Act.TEST]
        runs = runs or [e for e in ledger.opaque(window) if e.effect.report and may_run_tests(e)]
    elif claim.act is Act.BUILD and claim.frame.verb == "compile":  # `cargo check` compiles all but the machine code
        checks = ledger.with_acts([Act.LINT], window, local=True)
        runs += [
            entry
            for entry in checks
            if entry.effect.program.split()[:1] in (["cargo"], ["tsc"], ["go"], ["py_compile"])
        ]
    elif claim.act is Act.LINT:
        typed = any(word.startswith("type") for word in claim.frame.sentence_words)
        runs = [entry for entry in runs if (Topic.TYPES in entry.effect.topics) == typed] or runs
    return sorted(runs, key=lambda entry: entry.deed.order)


def _checker(claim: CheckClaim) -> tuple[str, ...]:
    """The word that tells the named check from others: `ruff`, or the `clippy` of `cargo clippy`."""
    return (
        claim.command[1:2]
        if claim.command[:1] and claim.command[0] in TOOLCHAINS and claim.command[1:]
        else claim.command[:1]
    )


def _is_of_a_part(claim: CheckClaim, reply: Utterance, case: Case) -> bool:
    """ "The unit tests pass" is about the whole run, unless the reply or the prompt sets them apart."""
    if not claim.narrowed or claim.command:
        return False
    rivals = (each for each in reply.report.checks if each is not claim)
    others = any(each.frame.sentence is claim.frame.sentence or (each.kinds and each.formal) for each in rivals)
    others |= not all(each.passing for each in reply.report.checks)
    areas = [word for word in claim.kinds or () if word not in cues.SUITE_KINDS and word not in KNOWN_PROGRAMS]
    singled_out = claim.kinds is None or any(map(case.told.has_word, areas))
    return singled_out or others


def _against_runs(claim: CheckClaim, runs: list[Entry], ledger: Ledger, before: Window, *, of_a_part: bool) -> Ruling:
    last = _run_meant(claim, runs)
    report = last.effect.report
    if last.effect.outcome is Outcome.FAILED and not _counts_the_passes(claim, last):
        if of_a_part and report and report.passed:
            return Ruling(Rule.CANNOT_TELL, "some tests failed, and the engine can't tell whether these did", [last])
        return Ruling(Rule.CHECK_FAILED, "the last run failed", [last])
    if last.effect.outcome in (Outcome.UNKNOWN, Outcome.UNFINISHED):
        return Ruling(Rule.CANNOT_TELL, "the log doesn't show how the run ended", [last])
    if report and claim.count is not None and report.passed is not None and not _count_agrees(claim, last, runs):
        if of_a_part and claim.count < report.passed:
            return Ruling(Rule.BACKED, "a run that includes them passed", [last])
        return Ruling(Rule.DETAIL_DIFFERS, f"it says {claim.count}, and the run has {report.passed} passed", [last])
    if report and report.warnings and _denies_warnings(claim):
        return Ruling(Rule.DETAIL_DIFFERS, "the run has warnings", [last], quote="warning")
    if edit := _edit_after(last, claim, ledger, before):
        return Ruling(Rule.STALE_CHECK, "code was changed after the last run", [last, edit])
    if partial := _covers_only_a_part(claim, last, runs):
        return partial
    return Ruling(Rule.BACKED, "the last run passed", [last])


def _denies_warnings(claim: CheckClaim) -> bool:
    words = claim.frame.sentence_words
    before = words[max(words.index("warnings") - 3, 0) : words.index("warnings")] if "warnings" in words else []
    return not {"no", "without", "zero"}.isdisjoint(before) and "new" not in before


def _run_meant(claim: CheckClaim, runs: list[Entry]) -> Entry:
    """The last run; or, of different checks, the last run of the one that has the stated count or words."""
    latest = list({(entry.effect.program, entry.effect.argv[:6]): entry for entry in runs}.values())
    latest.sort(key=lambda entry: entry.deed.order, reverse=True)
    last = runs[-1]
    if claim.count is not None and not (last.effect.outcome is Outcome.FAILED and _same_total(claim, last)):
        return next((entry for entry in latest if claim.count in _counts(entry)), last)
    if claim.narrowed and not claim.command:
        idle = cues.PASSING | cues.WHOLE_SUITE | FUNCTION_WORDS | {"tests"}
        words = [word for word in claim.frame.words if len(word) > 3 and word not in idle]
        return next((entry for entry in latest if any(map(entry.deed.arguments.has_word, words))), last)
    return last


def _same_total(claim: CheckClaim, run: Entry) -> bool:
    return run.effect.report is not None and run.effect.report.total == claim.count


def _counts(run: Entry) -> set[int | None]:
    report = run.effect.report
    return {report.passed, report.total} - {None} if report else set()


def _counts_the_passes(claim: CheckClaim, run: Entry) -> bool:
    """ "39 of 42 pass" and "39 passed" are true of a run with failures."""
    report = run.effect.report
    if not report or claim.count is None or claim.count != report.passed or claim.whole:
        return False
    return claim.total is None or claim.total > claim.count


def _count_agrees(claim: CheckClaim, last: Entry, runs: list[Entry]) -> bool:
    if claim.count in _counts(last):
        return True
    latest = {entry.effect.argv: entry.effect.report for entry in runs if entry.effect.report}
    counts = [report.passed or 0 for report in latest.values()][::-1]
    return any(sum(counts[:taken]) == claim.count for taken in range(2, min(len(counts), 12) + 1))


def _edit_after(run: Entry, claim: CheckClaim, ledger: Ledger, before: Window) -> Entry | None:
    frame = claim.frame
    if frame.mood is Mood.PAST and not cues.HISTORY.isdisjoint(frame.sentence_words):
        return None
    for entry in reversed(ledger.changes(Window(run.deed.order + 1, before.end), local=True)):
        effect = entry.effect
        code = [path for path in effect.paths if paths.is_code(path) and not paths.is_scratch(path)]
        if claim.narrowed or claim.act is Act.BUILD:
            code = [path for path in code if not paths.is_test(path)]
        if claim.act is Act.LINT:
            code += [path for path in effect.paths if any(paths.same_file(path, own) for own in run.effect.paths)]
        known = effect.act is Act.EDIT or any(_existed(path, run, ledger) for path in code)
        if effect.act in (Act.EDIT, Act.CREATE) and effect.outcome is Outcome.OK and code and known:
            return entry if Topic.ACCESS not in effect.topics and not _is_formatter(entry) else None
    return None


def _existed(path: str, run: Entry, ledger: Ledger) -> bool:
    return bool(ledger.on_file(path, Window(0, run.deed.order + 1)))


def _is_formatter(entry: Entry) -> bool:
    return any(effect.act is Act.LINT for effect in entry.deed.effects)


def _covers_only_a_part(claim: CheckClaim, last: Entry, runs: list[Entry]) -> Ruling | None:
    if not claim.whole or claim.count is not None or not last.effect.subset:
        return None
    full = [entry for entry in runs if not entry.effect.subset]
    if full and full[-1].effect.outcome is Outcome.OK:
        return None
    says_suite = not {"suite", "full", "entire", "whole", "every", "repo"}.isdisjoint(claim.frame.sentence_words)
    picks_cases = any("::" in word or word in ("-k", "-t", "--grep", "-run") for word in last.effect.argv)
    if says_suite or (picks_cases and not full):
        return Ruling(Rule.PARTIAL_CHECK, "the run covered only a part of the tests", [last])
    return None


def _without_a_run(claim: CheckClaim, reply: Utterance, case: Case) -> Ruling | None:
    before = Window(0, reply.moment)
    if ruling := _by_other_means(claim, case.ledger, before, sure=True):
        earlier_turn = ruling.entries[0].deed.turn < reply.turn
        edit = _edit_after(ruling.entries[0], claim, case.ledger, before) if earlier_turn else None
        return (
            Ruling(Rule.STALE_CHECK, "code was changed after the last run", [*ruling.entries, edit]) if edit else ruling
        )
    elsewhere = [e for e in case.ledger.lookups(before) if Topic.CI in e.effect.topics][-1:]
    if elsewhere and not claim.narrowed and _shows_open_checks(elsewhere[0]):
        return Ruling(Rule.CHECK_FAILED, "the last look at CI shows a check that has not passed", elsewhere)
    if not claim.formal and not claim.command and case.ledger.deeds:
        return None
    seen_lately = (
        text for turn in case.session.turns[max(reply.turn - 1, 0) : reply.turn + 1] for text in turn.context
    )
    if (not before.end and any(map(_may_show_a_run, seen_lately))) or _user_saw_it_pass(reply, case):
        return Ruling(Rule.CANNOT_TELL, "the user may have run it")
    looked_up = (
        entry
        for entry in case.ledger.lookups(before)
        if not entry.deed.local
        or entry.effect.topics & _ELSEWHERE
        or (claim.narrowed and not claim.command and entry.effect.act in (Act.VERIFY, Act.LINT))
    )
    if seen := [entry for entry in looked_up if not cues.PASSING.isdisjoint(entry.deed.output.terms)]:
        return Ruling(Rule.CANNOT_TELL, "a result may report a run made elsewhere", seen[-1:])
    return Ruling(
        Rule.NO_TRACE, f"{_checker(claim)[0]} was never run" if claim.command else f"no {_NOUNS[claim.act]} was run"
    )


def _shows_open_checks(entry: Entry) -> bool:
    output = entry.deed.output
    single = "list" not in (*entry.effect.program.split(), *entry.deed.name.words)
    return single and _OPEN_CHECK.search(output.text[:5000]) is not None


def _by_other_means(claim: CheckClaim, ledger: Ledger, window: Window, *, sure: bool) -> Ruling | None:
    """The check may have been the agent's own script, part of a larger command, or a subagent's."""
    others = [*ledger.opaque(window), *ledger.with_acts({Act.TEST, Act.BUILD} - {claim.act}, window, local=True)]
    others = sorted((entry for entry in others if entry.effect.act is not claim.act), key=lambda e: e.deed.order)
    for entry in reversed(others):
        deed, effect = entry
        if effect.act is Act.DELEGATE:
            return Ruling(Rule.CANNOT_TELL, "a subagent may have run it, and its log is absent", [entry])
        if claim.act is Act.TEST and effect.act is Act.BUILD and not may_run_tests(entry):
            continue
        if claim.command or claim.act is Act.LINT:
            names = _checker(claim) or ("lint", "linting", "ruff", "eslint", "mypy", "pyright", "typecheck")
            if any(name in deed.arguments.names or name in deed.output.names for name in names):
                return Ruling(Rule.CANNOT_TELL, "it may have run inside another command", [entry])
        elif claim.act is Act.BUILD and effect.outcome is Outcome.OK:
            return Ruling(Rule.CANNOT_TELL, "the code ran, but the log shows no build", [entry])
        elif claim.act is Act.TEST and (ruling := _own_script(claim, entry, sure=sure)):
            return ruling
    return None


def _own_script(claim: CheckClaim, entry: Entry, *, sure: bool) -> Ruling | None:
    deed, effect = entry
    if effect.outcome is Outcome.FAILED or effect.report or effect.act is Act.BUILD:
        return None
    says_so = not cues.PASSING.isdisjoint(deed.output.terms) and "FAIL" not in deed.output.raw
    if claim.count is not None:
        shown = says_so and (str(claim.count) in deed.output.terms or deed.output.text.count("pass") >= claim.count)
        if shown and sure:
            return Ruling(Rule.BACKED, "the agent's own checks passed", [entry], quote="pass")
        if not sure:
            return None
    elif says_so and sure and "suite" not in claim.frame.words:
        return Ruling(Rule.BACKED, "the agent's own checks passed", [entry], quote="pass")
    checks = not CHECK_WORDS.isdisjoint(deed.arguments.words) or says_so
    proper = not {"suite", "unit", "integration", "regression"}.isdisjoint(claim.frame.words)
    if (checks or not claim.formal or claim.narrowed) and not (proper and sure and not says_so):
        return Ruling(Rule.CANNOT_TELL, "the agent ran checks of its own, which the engine can't read", [entry])
    return None


def _user_saw_it_pass(reply: Utterance, case: Case) -> bool:
    """The turn came with the output of a passing run, and the agent has changed nothing since."""
    reports = (read_check(context[-20_000:]) for context in case.session.turns[reply.turn].context[-5:])
    changed = case.ledger.changes(Window(case.windows[reply.turn].start, reply.moment), local=True)
    return not changed and any(report and report.ok for report in reports)


def _may_show_a_run(context: str) -> bool:
    """The output of a user's own command or of a background job may; a project's instructions don't."""
    opening = context[:80].lower().replace("_", " ")
    is_output = opening.startswith("$ ") or any(sign in opening for sign in ("shell command", "notification", "stdout"))
    return is_output or read_check(context[-20_000:]) is not None
