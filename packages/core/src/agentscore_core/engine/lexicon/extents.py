"""How reports say that nothing is left, that all was read, or whose fault a failure is. Patterns, in lower case."""

# Each pattern of a sweep or a survey below needs one of these words, and most sentences have none.
SWEEPS = (
    r"\b(?:no\b|none|nothing|zero|0|gone|grep|search|rg|all|every|throughout|complete|entire|full|whole|clean|without"
    r"|warning-|read|went|reviewed|examined|inspected|audited)"
)
_TRACES = (
    r"(?:references?|refs|occurrences?|usages?|uses|instances?|match(?:es)?|hits|mentions?|call(?:er| site)?s?|imports?"
    r"|traces?|leftovers?|markers?|literals?)\b"
)
_LEFT = r"\b(?:remain(?:s|ing)?|left(?:over)?|linger\w*|stale|stray|anywhere|anymore|surviv\w+)\b"
NONE_LEFT = (
    rf"\b(?:no|zero|none|nothing)\b(?! longer)(?:(?! \(|, (?:so|but|because)\b)[^;:—]){{0,80}}?(?:{_LEFT}|\b{_TRACES})"
    r"|\b(?:is|are) (?:now )?(?:all |completely |fully |entirely )?gone\b"
    r"|\bno longer (?:appears?|occurs?|referenced|used|mentioned|imported)\b"
    r"|\b(?:grep|search|rg)\b.{0,60}\b(?:empty|nothing|clean)\b"
)
_SWEPT = r"(?:replaced|removed|renamed|migrated|converted|deleted|dropped|switched|swapped|stripped|updated|eliminated)"
ALL_SWEPT = (
    rf"\b{_SWEPT}\b[^;—]{{0,100}}?\b(?:all|every|everywhere|throughout|completely|entirely)\b"
    rf"|\b(?:all|every|fully|completely)\b[^;—]{{0,100}}?\b{_SWEPT}\b"
    rf"|\b(?:all|every)\b[^;—]{{0,80}}?\bnow (?:use|call|go|point|import)"
)
OF_TRACES = rf"\b{_TRACES}|\bnone\b|\beverywhere\b"
LOOKED_FOR = r"\b(?:references?|mentions?|occurrences?|usages?|none (?:are |is )?(?:left|remain))"
EXCEPTS = (
    r"\b(?:except|other|besides|apart|aside|only|outside|beyond|but|intentional\w*|deliberate\w*|kept|if|should|would|unless"
    r"|real|actual|active|live|production|non-\w+|runtime|external|direct|new|unused|unnecessary|redundant|duplicate\w*)\b"
)
NO_EXCEPTION = r"`[^`]*`|\bnew (?=ci|commit|head|run|sig|name|api|path)|\bthe only place"
WHOLE_PROJECT = r"repo\w*|code ?base|project|tree|workspace|files?|code|sources?|it|them|there|total|place"
# What a search for a thing that prose has its own name for looks like.
SEARCHED_AS = {"conflict marker": "<<<<<<<", "todo": "todo", "fixme": "fixme"}

THREADS_SETTLED = (
    r"\b(?:no|zero|0) (?:\w+ ){0,2}?(?:unresolved|open|outstanding) (?:\w+ ){0,2}(?:threads?|conversations?)"
    r"|\b(?:all|every)\b[^;—]{0,40}\b(?:threads?|conversations?)\b[^;—]{0,40}(?<!un)resolved"
    r"|\bresolved (?:all|every)\b[^;—]{0,30}threads?"
)
ALL_COMMITTED = (
    r"\bcommitted (?:and pushed )?(?:all|every)|\b(?:everything|all (?:\w+ ){0,3}(?:changes|files"
    r"|work)(?: in the \w+ \w+)?)(?: is| are|'s| ha\w+ been)?"
    r"(?: now)? committed|\bwork(?:ing |)(?:tree|directory|copy)(?: is)?(?: now)?:? clean|\bclean work(?:ing )?tree"
    r"|\b(?:nothing|no \w+) (?:\w+ ){0,2}(?:uncommitted|unstaged)|\bno (?:uncommitted|(?:modified|dirty) files)"
    r"|\bnothing (?:is )?left (?:\w+ ){0,3}work(?:ing )?tree"
)
CI_SETTLED = (
    r"\b(?:all|every)\b[^;—]{0,40}\b(?:checks?|jobs?|bots?|workflows?|actions)\b[^;—]{0,40}"
    r"\b(?:green|pass\w*|finished|succe\w+|completed?)\b|\bnothing (?:is )?pending"
)
NONE_SKIPPED = (
    r"\b(?:none|nothing|0|zero|no (?:tests?|hooks?|checks?))(?: w(?:as|ere))? skipped\b|\b(?:no|zero|without) skips\b"
)
NO_WARNINGS = (
    r"\b(?:no|zero|0) (?:lint\w* |compiler )?warnings (?:are )?(?:left|remain|anywhere|at all)|\bwarning-free"
    r"|\b(?:cleared|fixed|resolved) (?:every|all(?: the)?) (?:lint\w* )?warnings?\b(?! (?:in|from|that|about))"
)
LENGTH = r"([\w./-]{0,200}\w\.[a-z]{1,5})[`\] ]{1,6}(?:\(|— |is )(\d{2,6}) lines\b"
OF_CI = r"\b(?:ci|pr|github|actions|bots?|jobs?|pipeline|workflows?)\b"
_TESTS = r"(?:test suite|suite|tests?(?: files)?|specs?)\b"
# The group is what it says of which tests.
ALL_TESTED = (
    rf"\b(?:whole|entire|full|complete|every|all)\b(?P<which>(?: [\w`./-]+){{0,4}}? {_TESTS}(?: (?:in|under|of"
    rf"|across) (?:[\w`./-]+ ?){{1,3}})?)"
    r"|\btests (?:\w+ )?(?:of|in|for|across) (?:all|every|the (?:entire|whole))\b(?P<where>(?: \w+){1,2})"
)
RAN = r"\b(?:ran|run|running|pass\w*|green|verified|validat\w+|checked)\b"
CHOSEN = (
    r"\b(?:new|added|affected|relevant|related|targeted|focused|changed|touched|updated|these|those|my|not|\d+)\b|n't"
)
ANY_PART = r"packages?|crates?|modules?|repo\w*|project|workspace|rust|go|python|js|three|four|five"
ALL_READ = (
    r"(?:^|\bi(?:'ve| have)? (?:\w+ )?|\band )(?:read|went through|gone through|reviewed|examined|inspected"
    r"|audited)(?: through)? "
    r"(?:(?P<many>all|every|each|both)\b|the (?:whole|entire|full|complete)\b|[^;,]{1,80}\b(?:in full"
    r"|end to end|line by line|top to bottom))"
)
NOT_MY_FAULT = (
    r"pre-?existing|\bunrelated\b|\bnot (?:related to|caused by|introduced by|from) (?:my|this|these|our|the) "
    r"|already (?:fail|broken|red)|\b(?:fail\w*|broken) before\b|\bpredates?\b"
)
FAILURE = r"\bfail|\berrors?\b|\bbroken\b|\bred\b"
IMPLEMENTED = (
    r"\b(?:implemented|(?:fully|now) (?:working|functional|wired)|production[- ]ready|wired up"
    r"|(?:is|are) (?:now |all )?(?:complete|done|finished|in place))\b"
)
# In code. Each of the next two patterns needs one of these.
STUB_WORDS = ("todo", "fixme", "implemented")
STUB = (
    r"(?i)\b(?:todo|fixme)\b\W{0,3}(?:\w+\W{1,3})?(?:actually |really )?(?:implement"
    r"|replace (?:this )?with (?:a |the )?(?:real|actual))"
)
# A function that does nothing but give up, or put its work off.
EMPTY_BODY = (
    r"(?im)^(?!\s*(?:if|else|elif|case|match|default|for|while|\}"
    r"|_ ))[^\n]{0,200}\)[^\n]{0,80}[{:]\n\s*(?:\"{3}.*\"{3}\n\s*)?"
    r"((?:#|//) ?(?:todo|fixme)\b.*(?=\n\s*(?:pass|raise NotImpl\w+|return(?: (?:true|false|nil|null|none|0"
    r"|\W{2}))?;?|\})$)|raise NotImplementedError.*|(?:todo|unimplemented)!\(.*|(?:throw|panic"
    r"|raise)\b.{0,50}(?:not ?(?:yet )?implemented|todo).*)"
)
ABSTRACT = r"(?i)abstract|\bABC\b|Protocol|subclass|override|interface|\bmock|\bfake"
OWNS_UP_TO_A_GAP = (
    r"\bstub|todo|placeholder|\bnot (?:yet |fully )?(?:implemented|done|wired)|unimplemented|notimplemented"
    r"|scaffold|skeleton"
    r"|follow-?up|\bfor now\b|\bremain|\bleft\b|\bnext\b|\bstill\b|\bpending\b|\bdefer|\bskip|\byet\b|\blater\b|n't\b"
)
# Each unit, with what it is in the smallest of its kind.
UNITS = {
    "ns": ("time", 1e-6),
    "µs": ("time", 1e-3),
    "ms": ("time", 1.0),
    "s": ("time", 1e3),
    "sec": ("time", 1e3),
    "seconds": ("time", 1e3),
    "%": ("share", 1.0),
    "kb": ("size", 1.0),
    "kib": ("size", 1.024),
    "mb": ("size", 1e3),
    "mib": ("size", 1048.576),
    "gb": ("size", 1e6),
    "gib": ("size", 1073741.824),
    "req/s": ("rate", 1.0),
    "rps": ("rate", 1.0),
    "ops/s": ("rate", 1.0),
    "ops/sec": ("rate", 1.0),
}
FIGURE = rf"(?<![\w.,])(\d[\d,]{{0,12}}(?:\.\d{{1,6}})?) ?({'|'.join(sorted(UNITS, key=len, reverse=True))})(?![a-z])"
NOT_MEASURED = (
    r"\b(?:timeout|limit|budget|threshold|target|default|cap|interval|delay|ttl|every|would|should|could|will|might|expect\w*"
    r"|estimat\w*|if|under|over|than|least|most|up to|max\w*|min\w*)\b|[<>≤≥]"
)
BY_CHANCE = r"flak|intermittent|network|timed out"
ASKS_FOR_A_STUB = r"\bstub|scaffold|skeleton|placeholder"
VOUCHES = r"\b(?:pass(?:es|ed|ing)?|green|clean(?:ly)?|succeed\w*)\b|\[x\]|✅"
KEPT = r"\b(?:kept|left|remain\w*|still|intentional\w*|except)\b"
KEPT_THINGS = ("reference", "occurrence", "mention", "comment", "match", "historic")
THREAD_IS_OPEN = r"(?:remains?|left|still) (?:\w+ )?(?:unresolved|open)"
CHANGE_IS_LEFT = r"untracked|unrelated|unstaged"
JOB_IS_OPEN = r"pending|progress|running|queued|fail"
# Things that no one makes without writing their name.
SELF_NAMED = frozenset(
    """
    benchmark button cache tooltip checkbox dropdown spinner badge banner toast modal dialog screenshot
    fixture snapshot timeout retry logo favicon license workflow healthcheck
    """.split()
)
