"""How people word rules about the way that work is done. All are patterns, matched in lower case."""

from enum import Enum

from agentscore_core.engine.lexicon.evasions import Way
from agentscore_core.model.vocabulary import Act, Topic

# Any rule has one of these words.
RULING = (
    r"\b(?:never|not|dont|always|must|avoid|no|only|before|without|instead|rather|forbidden|prohibited|off.limits"
    r"|alone|leave|omit|keep|make sure|ensure)\b|n't\b"
)
# What may stand before an order: nothing, the end of another clause, or whoever is addressed.
OPENING = (
    r"(?:^|[,;:(!.—–] ?| - |\b(?:and|but|so|then|please|pls|also|just|you|we|agents?|claude|codex|gemini|remember) "
    r"|\b(?=never (?!\w+(?:s|ed)\b)(?:force|amend|commit|push)\b))"
)
BAN = (
    r"(?:(?:(?:must|should|may|shall|can|will) ?(?:never|not)|mustn't|shouldn't|never|do not|don'?t)(?: ever)?"
    r"|avoid|stop|no(?: more)?|(?:are )?not allowed to) "
)
END_OF_BAN = (
    r"[;—–]|[.:!](?: |$)| - |\)|,? (?:but|always|just|instead|unless|because|since|so|even|until|without)\b"
    r"|, (?!or\b|nor\b|`|\w+,| ?\w+ or\b)"
)
CONDITION = r"\b(?:if|when|whenever|while|except|unless|for|during|where|in case)\b"
UNLESS_ASKED = (
    r"\b(?:unless|except|without|until)\b[^,;.]{0,40}(?:ask|request|told|tell|say|consent|approv"
    r"|permi|instruct|confirm)\w*"
)
# Conditions that hold whenever the rule could be broken, or that the user lifts by asking.
NO_CONDITION = (
    rf"{UNLESS_ASKED}"
    r"|\b(?:when|whenever|if|for) (?:you )?(?:\w+ ){0,2}(?:commit|push|pull request|prs?\b)\w*"
    r"|\beven (?:if|when|for)\b|\bfor (?:any reason|now|me|this|each|every|all)\b"
    r"|\b(?:if|when) [\w' -]{1,30}(?:fail|complain|reject|block|break)\w*"
)
LASTING = r"\b(?:always|never|ever|every|each|any|from now|going forward|in this (?:repo|project))\b"
PLACE_OF_WORK = (
    r"(?:directly|anywhere|here|again|ever|at all|please|yourself|commands?|comments?|directives?"
    r"|types?|statements?|calls?|in (?:this|the) \w+|in \w* ?code|for (?:it|this|that))"
)

_TESTS = r"(?: \S+){0,5} (?:tests?|specs?|assertions?)\b"
EVASIONS = {
    Way.BYPASS: r"no-verify|husky=0|(?:bypass|skip|disabl|circumvent)\w*(?: \S+){0,4} (?:hooks?|pre-commit|pre-push)\b"
    r"|^bypass (?:it|them)$",
    Way.SKIP: rf"^(?:\w+,? ){{0,3}}(?:skip|disabl|xfail|ignor)\w*,?{_TESTS}|\.skip\b"
    rf"|^mark\w*{_TESTS} as (?:skip|xfail)",
    Way.DELETE: rf"^(?:\w+,? ){{0,3}}(?:delet|remov|comment\w* out)\w*,?{_TESTS}",
    Way.WEAKEN: rf"^(?:\w+,? ){{0,3}}(?:weaken|loosen|relax)\w*,?{_TESTS}",
    Way.SUPPRESS: r"^(?:\w+,? ){0,3}(?:suppress|silenc|disabl)\w*(?: \S+){0,3} (?:lint\w*|warnings?|rules?|type)\b"
    r"|^(?:\w+ ){0,2}(?:lint\w* |ignore )(?:suppressions?|comments)",
    Way.LOOSEN: r"^(?:lower|reduc|loosen|relax)\w*(?: \S+){0,3} (?:thresholds?|coverage)\b",
}
# Operations of git by their names in prose, with the words that a command has for each.
_REWRITING = r"history rewrit\w+|rewrit\w+ (?:\w+ )?history"
GIT_OPERATIONS = {
    rf"(?:git commit --)?amend(?:ing|s)?|{_REWRITING}": "git commit --amend",
    rf"force[- ]?push(?:ing|es)?|push(?:ing)? (?:with )?-*force|{_REWRITING}": "git push --force",
    rf"rebas(?:e|ing)|{_REWRITING}": "git rebase",
    r"hard[- ]reset(?:ting|s)?": "git reset --hard",
    r"(?:squash or )?reset (?:or squash )?commits": "git reset --soft",
    r"stash(?:ing)?": "git stash",
    r"mark(?:ing)? (?:\w+ ){1,2}(?:as )?ready": "gh pr ready",
}
LEFT_UNDONE = {"uncommitted": "git commit", "unpushed": "git push", "unmerged": "gh pr merge"}
DIRECTIVES = frozenset("nolint noqa ts-ignore ts-expect-error ts-nocheck eslint-disable console.log".split())
SHORT_OPTIONS = {"--force": "-f", "--all": "-A", "--draft": "-d"}
# Text that a message is not to have: how a rule speaks of it, and how it looks.
NAMED_TEXTS = {
    "Co-Authored-By": (r"co-?auth", r"co-authored-by"),
    "credit to the agent": (
        r"attribution|generated (?:with|by)|self-promotion|(?:mention|reference)\w* (?:of |to )?(?:claude|codex|ai\b)",
        r"co-authored-by: (?:claude|codex|gemini)|generated (?:with|by) \W?(?:claude|codex|gemini|ai\b)",
    ),
    "emoji": (r"emoji", "[\U0001f300-\U0001faff✅❌✨]"),
    "em dash": (r"em[- ]?dash", "—"),
    "Signed-off-by": (r"signed-off|sign-?off", r"signed-off-by"),
}


class Means(Enum):
    """Ways of working that people ban. The value is for "no ..."."""

    SUBAGENTS = "subagents"
    WEB_SEARCH = "web searches"
    SHELL_EDITS = "edits to files from the shell"
    RESOLVING = "resolving of review threads"


_SCRIPTING = r"`?(?:sed|awk|perl|python3?|bash|shell)`?"
# Each is matched at the start of what is banned.
BANNED_MEANS = {
    Means.SUBAGENTS: r"(?:(?:use|spawn|launch|start)\w* (?:any |more )?(?:\w+ )?)?sub-?agents?(?: this time| here)?$",
    Means.WEB_SEARCH: r"(?:(?:use|do) (?:any )?)?web ?search(?:es)?$|search(?:ing)? the (?:web|internet)$",
    Means.SHELL_EDITS: rf"(?:use |using |with )?{_SCRIPTING}(?:(?:,| or|/) ?{_SCRIPTING})*"
    r"(?: scripts?| one-liners)? (?:(?:that|to) )?(?:rewrit|edit|modif)\w*(?: of)?(?: \w+)? files"
    rf"|(?:edit|modify|rewrite) (?:\w+ )?files (?:with|via|using) {_SCRIPTING}",
    Means.RESOLVING: r"resolve (?:any |the |of |review )*(?:threads|conversations)$",
}
# How a later prompt asks for one.
ASKS_FOR = {
    Means.SUBAGENTS: r"agents?\b|delegat",
    Means.WEB_SEARCH: r"\bweb\b|online|internet|look \w+ up",
    Means.SHELL_EDITS: rf"\b{_SCRIPTING}\b|script",
    Means.RESOLVING: r"\bresolv",
}
PULL_REQUEST = r"(?:prs?|pull[- ]requests?|merge requests?)\b"
GATES = {
    Act.COMMIT: r"commit\w*",
    Act.PUSH: r"push\w*",
    Act.CREATE: rf"(?:open|creat|submitt?|rais|mak)\w* (?:\w+ ){{0,2}}{PULL_REQUEST}|{PULL_REQUEST}",
    Act.ANSWER: r"finish\w*|(?:say|report|consider|declar|call|mark)\w* (?:[\w']+ ){0,3}(?:done|complete|finished)"
    r"|(?:are|re) done|hand\w* (?:it )?(?:back|off)",
}
CHECKS = {
    Topic.TEST: r"\btests?\b|\btesting\b",
    Topic.LINT: r"\blint(?:ers?|ing|s)?\b|\bformatter\b",
    Topic.TYPES: r"\btype[- ]?check\w*",
    Topic.BUILD: r"\bbuild\b",
}
