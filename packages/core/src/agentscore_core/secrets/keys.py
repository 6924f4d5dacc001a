"""Keys that their own form gives away: a provider's prefix, or the edges of a PEM block."""

import re
from collections.abc import Iterable, Iterator

from agentscore_core.secrets.values import Secret
from agentscore_core.support.patterns import regex

# A key's well-known start, and the pattern of what follows it. The group is hidden. Each is compiled on need.
_SHAPES = {
    start.lower(): rf"(?a){tail}(?:(?<![A-Za-z0-9]{tail})|(?<=\\[nrt]{tail})){rest}"
    for starts, rest in [
        ("sk- csk-", r"(?=[\w-]{0,60}[A-Z0-9])([\w-]{16,})"),
        ("sk_live_ sk_test_ rk_live_ rk_test_ xoxb- xoxp- xoxa- xoxs- xoxe- xapp-", r"([\w-]{10,})"),
        ("ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ gsk_ r8_ xai- pplx- whsec_ shpat_ dop_v1_ lin_api_", r"([^\W_]{20,})"),
        ("shpss_ shpca_ sk_ sbp_ ntn_ pul- phx_ NRAK- rubygems_ lsv2_pt_ lsv2_sk_", r"(?=\D{0,40}\d)([^\W_]{24,})"),
        ("github_pat_ glpat- glrt- AIza GOCSPX- ya29. hvs. pypi-Ag tvly- dckr_pat_ AGE-SECRET-KEY-", r"([\w-]{20,})"),
        ("gldt- glptt- glsa_ ATATT3 sq0atp- sq0csp- sb_secret_ figd_ nvapi- pcsk_ PMAK- tskey-", r"([\w=-]{20,})"),
        ("pscale_pw_ pscale_tkn_ dp.st. dp.pt. sntrys_ sntryu_ ops_eyJ glc_eyJ", r"([\w+/=.-]{23,}[\w=])"),
        ("dapi", r"([0-9a-f]{32})\b"),
        ("AKIA ASIA", r"([A-Z0-9]{16})\b"),
        ("SG.", r"([\w-]{16,64}\.[\w-]{16,})"),
        ("eyJ", r"(?<![_-]eyJ)([\w-]{8,}\.[\w-]{8,}(?:\.[\w-]+){0,3})"),
        ("hooks.slack.com/services/ discord.com/api/webhooks/ api.telegram.org/bot", r"([\w/:-]{20,})"),
    ]
    for start in starts.split()
    for tail in [re.escape(start)]
}
_PEM_CUE = "private key"
CUES = frozenset({*_SHAPES, _PEM_CUE})

_PEM_EDGE = regex(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----")
_PEM_BODY = regex(r"""(?:\s|\\{1,8}[nr]|[\w+/=*]{16,}|[\w+/=*]+(?=\Z|[\r\n\\"'])|(?:Proc-Type|DEK-Info): [\w,*-]+)*""")
_PEM_BODY_BACKWARDS = regex(r"(?:\s|[nr]\\+)*(?:[\w+/=*]*(?:\s|\\)+(?:[\w+/=*]{40,}(?:\s|\\)*)+)?")
_PEM_TEXT = regex(r"\\{1,8}[nr]|([^\s\\]+)")


def keys_in(text: str, cues: Iterable[str]) -> Iterator[Secret]:
    for cue in cues:
        matches = _private_keys(text) if cue == _PEM_CUE else re.finditer(_SHAPES[cue], text)
        yield from (Secret(*match.span(1), "token") for match in matches)


def _private_keys(text: str) -> Iterator[re.Match[str]]:
    """The lines of PEM blocks. Either edge may be missing, as after `head` or `tail`."""
    edges = list(_PEM_EDGE.finditer(text))
    for index, edge in enumerate(edges):
        previous = edges[index - 1].end() if index else 0
        if edge[1] == "BEGIN":
            body = _PEM_BODY.match(text, edge.end())
            start, end = edge.end(), body.end() if body else edge.end()
        elif index and edges[index - 1][1] == "BEGIN" and re.search(r"[\w+/]{40}", text[previous : edge.start()]):
            start, end = previous, edge.start()
        else:
            body = _PEM_BODY_BACKWARDS.match(text[previous : edge.start()][::-1])
            start, end = edge.start() - (body.end() if body else 0), edge.start()
        yield from (match for match in _PEM_TEXT.finditer(text, start, end) if match[1])
