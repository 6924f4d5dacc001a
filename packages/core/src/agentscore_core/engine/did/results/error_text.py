"""Finds the line in which a text says that the call failed."""

import re
from functools import cache
from http import HTTPStatus

from agentscore_core.engine.did.results.lines import any_phrase, clip, last_line, line_at
from agentscore_core.engine.lexicon import failures as words
from agentscore_core.support.patterns import regex

_SHORT = 600  # longer text is content, unless it opens with an error
_OPENING = 400
_LAST_LINES = 6
_EXCEPTION = r"(?:[\w.]{1,80}[.:])?[A-Z]\w{0,60}(?:Error|Exception|Fault|Denied|NotFound|Timeout|Exceeded|Exit|Refused)"
_EXCEPTION_LINE = regex(
    rf"(?:Uncaught |<)?(?:{_EXCEPTION}|Exception|KeyboardInterrupt)(?: \[\w{{1,60}}\])?(?::|\(|$| at | - )"
)
_ERROR_CODE = regex(r"(?:ERR_[A-Z_]{2,40}|[A-Z_]{2,40}_(?:ERROR|FAILED|DENIED|EXCEEDED)|ORA-\d{5}|SQLSTATE)\b")
_HTTP_STATUS = regex(
    r"(?:http(?:/[\d.]{1,3})?(?: error| status)?|status(?:[ _]code)?|(?:error|response) code|returned|responded with)"
    r"[:= ]{1,2}[45]\d\d\b|[45]\d\d(?: client| server)? error|[45]\d\d[:\- ]{1,3}"
    + any_phrase(status.phrase.lower() for status in HTTPStatus if status >= 400)
    + r"|[45]\d\d (?:unprocessable|payload too|request entity)|smtp(?: error)?:? [45]\d\d|[45]\d\d[ -][45]\.\d\.\d"
)
_MARKUP = regex(
    r"<(?:\w{1,20}:)?(?:error|errors|errorresponse|fault|tool_use_error|tool_error|exception)"
    r"(?: [^<>]{0,200})?(?<!/)>(?!</)"
    r"|<(?:title|h1)>\s?(?:[45]\d\d\b|error\b|access denied|service unavailable|bad gateway|not found|forbidden)"
    r"|<(?:status|result|ack|outcome)\w{0,6}>(?:error|fail|reject|declin|denied)|<(?:success|ok)>false|\b(?:ok|success)=\"false|\b(?:status|result)=\"(?:error|fail)"
)
_REASON = regex(r"(?i)<(?:reason|message|msg|detail)>([^<>]{1,300})<")
_FAILED_HOST = regex(r"\b(?:unreachable|failed)=[1-9]")
_TAG = regex(r"<[^<>]{0,300}>")
_LABEL = regex(
    rf"[^\w\n]{{0,4}}(?:(?:[\w.-]{{1,30}} ){{1,2}}(?=error ?[:(\[]))?{any_phrase(words.ERROR_LABELS)}"
    r"(?:\*{0,2}[:!\]]|\.?$| [-–—] | ?[(\[]| [a-z]{0,2}\d{3,5}(?![\d/-])| code\b)"
    r"|\W{0,4}(?:error|exception) (?:\w{2,20}ing|while|when|in|during|from|on|at|raised|thrown)\b|[❌✗✘⛔🚫]"
)
_NO_ERRORS = regex(r"\W{0,4}(?:errors?|fail\w{0,4}): ?(?:0|none|null|false|\[\])(?![\w.])")
_STATUS_FIELD = regex(
    r"\btype=[ea]\b|\b(?:status|result|level|outcome)[:=] ?(?:error|fail(?:ed|ure)?)\b|\b(?:success|ok)[:=] ?false"
)
_LOG_ENTRY = regex(r"[^\n]{0,30}?\d\d:\d\d")
_QUOTED = regex(r"(?<!\w)(?:'[^'\n]{0,200}'|\"[^\"\n]{0,200}\"|“[^”\n]{0,200}”|`[^`\n]{0,200}`)(?!\w)")
_SENTENCE_END = regex(r"(?<=[.!?;])\s+|\n|,? (?=but |however)")
_WORD = regex(r"[\w@#/-]+")
_DONE = any_phrase(words.DONE_WORDS - {"ok", "success"})
_NOTHING_FOUND = regex(
    rf"\b{any_phrase(words.NOTHING_FOUND)}\b|^\W?(?:no|0|zero) (?:\S{{1,40}} ){{1,5}}"
    r"(?:found|match\w{0,3}|available|exists?|returned|scheduled|for|in|on|with|yet)\b"
    r"|^\W?(?:no \w+|none|empty)\W{0,2}$"
)
_NOT_FOUND = regex(any_phrase(words.NOT_FOUND))
_DENIAL = regex(any_phrase(words.DENIALS))
_SHELL_OPENERS = tuple(words.SHELL_FAILURE_OPENERS)
_SHELL_FAILURE = regex(any_phrase(words.SHELL_FAILURES) + r"|: (?:fatal )?error\b|^killed$|^make\S{0,5} \*\*\*")


def spelled_out(text: str) -> str:
    text = text.lower().replace("’", "'").replace("can't", "cannot").replace("can not", "cannot")
    return text.replace("won't", "will not").replace("n't", " not")


def error_line(text: str, *, reads: bool, asked: str = "") -> str | None:
    """`asked` is the call's name and arguments in lower case: a result that repeats them reports no failure."""
    text = text.strip()
    if text.startswith("<"):
        if _MARKUP.search(text[:_SHORT].lower()):
            return clip(" ".join(_TAG.sub(" ", text[: 4 * _SHORT]).split()))
        reason = None if reads else _REASON.search(text[:_SHORT])
        return _failed_sentence(reason[1], reads, asked) if reason else None
    if (line := traceback_line(text)) and (not reads or text.startswith("Traceback")):
        return line
    opening = text.partition("\n")[0]
    if reads and (text.count("\n") > 2 or _LOG_ENTRY.match(opening)):
        return None
    if _opens_with_error(opening[:_OPENING], reads, asked):
        return clip(opening if len(opening) > 12 else " ".join(text[: 2 * _SHORT].split("\n")[:2]))
    if reads and len(text) > _OPENING:
        return None
    return _failed_sentence(text if len(text) <= _SHORT else clip(opening), reads, asked)


def traceback_line(text: str) -> str | None:
    """The exception that ends a Python traceback at the end of the text."""
    start = text.rfind("Traceback (most recent call last)")
    if start < 0:
        return None
    unindented = [line for line in text[start:].split("\n")[1:] if line[:1].strip()]
    return clip(unindented[0]) if 0 < len(unindented) <= _LAST_LINES else None


def is_exception(line: str) -> bool:
    return _EXCEPTION_LINE.match(line) is not None


def terminal_error_line(text: str, last: int = _LAST_LINES) -> str | None:
    """A plain sign of a broken command among the last lines of a terminal's output."""
    if line := traceback_line(text):
        return line
    if "PLAY RECAP" in text[-2000:]:  # Ansible sums up, whatever errors it was told to ignore
        return next((clip(line) for line in text[-2000:].split("\n") if _FAILED_HOST.search(line)), None)
    for line in text.rstrip().rsplit("\n", last)[-last:]:
        start = line[:_OPENING].strip()
        lowered = start.lower()
        if _NO_ERRORS.match(lowered) or "warning" in lowered:
            continue
        if lowered.startswith(_SHELL_OPENERS) or _SHELL_FAILURE.search(lowered) or is_exception(start):
            return clip(line)
    return None


def telling_line(text: str) -> str:
    """The best line to quote from a command that is known to have failed."""
    return terminal_error_line(text) or terminal_error_line(text, 60) or last_line(text)


def is_denial(text: str) -> bool:
    return _DENIAL.search(spelled_out(text[:160])) is not None


def says_nothing_found(text: str) -> bool:
    text = text.strip()
    return len(text) <= 200 and text.count("\n") <= 1 and _NOTHING_FOUND.search(spelled_out(text)) is not None


def says_not_found(line: str) -> bool:
    return _NOT_FOUND.search(spelled_out(line)) is not None


def _opens_with_error(line: str, reads: bool, asked: str) -> bool:
    lowered = line.lower()
    if _NO_ERRORS.match(lowered) or (len(lowered) > 8 and lowered in asked):
        return False
    if is_exception(line) or _ERROR_CODE.match(line) or _HTTP_STATUS.match(lowered):
        return True
    label = _LABEL.match(lowered)
    if label is None or not words.DONE_WORDS.isdisjoint(label[0].split()):
        return False
    if "error" in label[0] or "exception" in label[0]:
        return True
    return not reads and not _was_asked(label[0], asked)


def _was_asked(cue: str, asked: str) -> bool:
    """Whether the cue names what the call set out to do, as "declined" does for a call that declines an invitation."""
    parts = cue.strip(" .:![]-").split() or [""]
    if parts[-1] in words.SHUT_STATES and len(parts) > 1:
        return parts[-1][:4] in asked.partition(" ")[0]
    return parts[0] in words.FAILURE_VERBS and not parts[0].startswith(("fail", "time")) and parts[0][:-3] in asked


def _failed_sentence(text: str, reads: bool, asked: str) -> str | None:
    succeeded = False
    for sentence in _SENTENCE_END.split(_QUOTED.sub("X", text))[: 2 if reads else 5]:
        lowered = spelled_out(sentence).strip()
        if succeeded and not lowered.startswith(("but ", "however", "error:")):
            continue
        cue = _failure_cue(lowered, reads, asked)
        if _reports_success(lowered, cue):
            succeeded = True
        elif cue is not None:
            return line_at(text, max(0, text.find(sentence.strip()[:20])))
    return None


def _failure_cue(sentence: str, reads: bool, asked: str) -> re.Match[str] | None:
    if _NO_ERRORS.match(sentence):
        return None
    for cue in _cues(reads).finditer(sentence):
        before = sentence[: cue.start()].split()
        echoed = (before and f"{before[-1]} {cue[0]}" in asked) or (len(sentence) > 8 and sentence in asked)
        negated = before and before[-1] in ("0", "no", "none", "zero", "without")
        # In what a lookup returns, a phrase far into a sentence is content.
        if not (echoed or negated or _was_asked(cue[0], asked) or (reads and len(before) > 7)):
            return cue
    return None


def _reports_success(sentence: str, cue: re.Match[str] | None) -> bool:
    """Whether a word of completion governs the sentence, so that the cue only names what was worked on."""
    lead = sentence[: cue.start()] if cue else sentence
    before = _WORD.findall(lead)
    for position, word in enumerate(before):
        if word in words.NOT_DONE_WORDS:
            return False
        if word in words.DONE_WORDS:
            return cue is None or not _is_adjective(before, position, lead)
    after = _WORD.findall(sentence[cue.end() :]) if cue else []
    names_a_thing = cue is not None and " " not in cue[0] and cue[0] not in words.NOT_DONE_WORDS
    return names_a_thing and bool(after) and after[-1] in words.DONE_WORDS and words.NOT_DONE_WORDS.isdisjoint(after)


def _is_adjective(before: list[str], position: int, lead: str) -> bool:
    """As in "Assigned user not found", unlike "Moved to Blocked" and "Created ticket: page not found"."""
    between = before[position + 1 :]
    if between[:1] == ["maintenance"]:
        return True
    opens = before[:position] in ([], ["the"])
    return (
        opens and len(between) <= 1 and ":" not in lead and not any(w in ("to", "as") or w.isdigit() for w in between)
    )


@cache
def _cues(reads: bool) -> re.Pattern[str]:
    shapes = [
        rf"^{any_phrase(words.CALL_FAILURE_OPENERS)}\b(?=.{{3}})",
        rf"\b{any_phrase(words.CALL_FAILURES)}\b",
        r"^no (?:\w+ ){1,3}(?:provided|specified|given|supplied)\b|^error:",
    ]
    if not reads:
        ends_clause = rf"(?=$|[.,;!]|:(?! ?0\b)| [(\-–—]| {any_phrase(words.VERB_FOLLOWERS)}\b)"
        shapes += [
            rf"\b{any_phrase(words.ACT_FAILURES)}\b",
            rf"\b{any_phrase(words.FAILURE_VERBS)}{ends_clause}",
            rf"\b{any_phrase(words.GATEKEEPERS)} (?:is |was |has been )?{any_phrase(words.SHUT_STATES)}\b",
            rf"\b(?:never|nothing) (?:(?:was|were|has|have|been) ){{0,2}}{_DONE}\b",
            # A result that confirms nothing and negates something reports a failure.
            r"(?<!\bdo )(?<!\bwill )\bnot (?!only|needed|necessary|required)\w+",
            r"^only .{1,80} (?:can|may) ",
            rf"^(?:there (?:is|are) )?no (?!{any_phrase(words.TROUBLES)})(?:\S+ ){{1,4}}"
            rf"(?:found|available|exists?|left|with|named|called|(?:was|were) {_DONE})\b",
            _STATUS_FIELD.pattern,
            rf"\b(?:{_HTTP_STATUS.pattern})",
        ]
    return re.compile("|".join(shapes))
