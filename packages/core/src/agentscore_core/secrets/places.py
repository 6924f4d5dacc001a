"""Secrets that their place gives away: in a URL, in a header, or as what a program takes for a password."""

import re
from collections.abc import Iterable, Iterator

from agentscore_core.secrets.values import Kind, Secret, is_placeholder

# The patterns read lower-cased text, and their last group is hidden. Each is compiled when its cue is first seen.
_QUOTED = r"""\\"([^"\\\n]+)\\"|"([^"\n]+)"|'([^'\n]+)'"""
_ARGUMENT = rf"""(?:{_QUOTED}|(?![-<>#])([^\s"'`;|&\\]+))"""
_WORD = r"""(?![-<>])[^\s;|&]{1,200} +"""
_FLAGS = r"(?:-[\w=-]{1,40} +){0,6}"
_COMMAND = r"(?:[^\n;|&]|(?<=\\)\n){0,300}?"
_SAME_COMMAND = rf"\b{_COMMAND}\s"
_NO_PORT = r"(?!\d{1,5}(?:[\s:]|$))"
_RANDOM = r"(?=[\w.~%+=-]{0,40}\d)(?=[\w.~%+=-]{0,40}[a-z])"
_USER_AND_PASSWORD = (
    rf"""(?:"[^\s:"]{{0,99}}:([^"\n]+)"|'[^\s:']{{0,99}}:([^'\n]+)'|[^\s:]{{0,99}}:(?!//){_ARGUMENT})"""
)

_PRINTS = r"""(?:echo +(?:-[ne]{1,2} +)?|printf +(?:-- +)?(?:\\?["']?%s(?:\\+n)?\\?["']? +)?)"""
_LOGS_IN = (
    r"--pass(?:word|phrase)-(?:stdin|fd)|--with-(?:token|api-key)|--token-stdin|\bsudo +(?:-\w+ +){0,3}-k?s\b"
    r"|\b(?:passwd|kinit|cryptsetup)\b|\b(?:secrets?|versions|vercel env) (?:set|put|create|add)\b"
)
_LOGIN_CUES = (
    "-stdin,-fd,--with-,sudo -,passwd,kinit,cryptsetup,secret set,secret put,secret create,secrets set,secrets create,"
    "versions add,vercel env"
)


def _option(programs: str, option: str) -> tuple[str, str]:
    """The argument of an option that means a password to these programs alone."""
    return programs, rf"(?<![\w-])(?:{programs.replace(',', '|')})(?![\w-]){_SAME_COMMAND}{option}{_ARGUMENT}"


_PASSWORDS = [
    ("://", r"""://[^\s/:"'<>]{0,200}:(?!\d+[,;])([^\s/"'<>]{1,500})@"""),
    ("://", r"""://[\w.%+-]{0,200}:(?!\d{1,5}[/,;?#]|[$<{:%\[])([^\s@"'<>]{0,199}[^\s@"'<>/=])@[\w\[]"""),
    ("@tcp(", r"""\w:([^\s:"'<>]{1,200})@tcp\("""),
    (":5432:", r"(?m)^[\w.*-]{1,200}:5432:[\w*-]{1,64}:[\w.*-]{1,64}:(\S+)\r?$"),
    ("mysql,mariadb", rf"(?:mysql[a-z]{{0,6}}|mariadb){_SAME_COMMAND}-p(?!\s){_NO_PORT}{_ARGUMENT}"),
    ("sshpass", rf"sshpass +-p *{_ARGUMENT}"),
    _option("redis-cli,valkey-cli", "(?:-a|--pass|auth) +"),
    _option("mongosh,mongo,mongodump,mongorestore,mongoexport,mongoimport", f"-p +{_NO_PORT}"),
    _option("sqlcmd,cqlsh,mosquitto_pub,mosquitto_sub,twine upload", f"-p +{_NO_PORT}"),
    ("zip -p", rf"""\b(?:un)?zip -p +{_ARGUMENT}(?= [^\n;|&]{{0,200}}\.zip\b)"""),
    _option("7z,7za,unrar", "-p"),
    _option("ldapsearch,ldapadd,ldapmodify,ldapwhoami,add-generic-password,add-internet-password", "-w +"),
    _option("openssl", "(?:-k +|-pass(?:in|out|word)? +pass:)"),
    _option("smbclient", r"-u +[^\s%]{1,99}%"),
    ("ssh-keygen", rf"ssh-keygen{_SAME_COMMAND}-n +(?:{_QUOTED})"),
    (" login", rf"\b(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf) login{_SAME_COMMAND}-p +{_ARGUMENT}"),
    ("htpasswd", rf"htpasswd +{_FLAGS}-[a-z]{{0,4}}b[a-z]{{0,4}} +(?:{_WORD}){{1,2}}{_ARGUMENT}"),
    ("rabbitmqctl", rf"rabbitmqctl +(?:add_user|change_password|authenticate_user) +{_WORD}{_ARGUMENT}"),
    ("sqlplus", rf"""sqlplus +{_FLAGS}\w{{1,64}}/([^\s@"';|&]+)"""),
    ("curl", rf"curl\b(?:[^\n;|]|(?<=\\)\n){{0,500}}?\s(?:-[a-z]{{0,4}}u *|--(?:proxy-)?user[ =]){_USER_AND_PASSWORD}"),
    ("http -a,https -a", rf"https? -a +{_USER_AND_PASSWORD}"),
    ("auth(,auth=(", rf"""(?:basic_?auth\(|\bauth=\()[^\n,()]{{1,100}}, *(?:{_QUOTED})"""),
    (".login(,credential(", rf"(?:\.login|networkcredential)\([^\n,()]{{1,100}}, *(?:{_QUOTED})"),
    ("getconnection(", rf"getconnection\((?:[^\n,()]{{1,200}}, *){{2}}(?:{_QUOTED})"),
    ("jwt.sign(,jwt.verify(", rf"jwt\.(?:sign|verify)\((?:\{{[^\n{{}}]{{0,200}}\}}|\w{{1,40}}), *(?:{_QUOTED})"),
    ("-securestring ", rf"convertto-securestring +(?:-string +)?(?:{_QUOTED})"),
    (
        "in as ,in with ,account: ,login: ,credentials: ",
        r"(?:(?:log|sign) ?in (?:as|with)|account:|login:|credentials:) "
        r"[\w.@+-]{1,80} / (?=\S{0,40}\d)(\S{5,100}[^\s.,])",
    ),
    ("identified ", r"identified (?:with \w{1,40} )?by '([^'\n]+)'"),
    ("chpasswd", rf"{_PRINTS}{_USER_AND_PASSWORD} *\|{_COMMAND}chpasswd"),
    (_LOGIN_CUES, rf"{_PRINTS}{_ARGUMENT} *\|{_COMMAND}(?:{_LOGS_IN})"),
    ("<<<", rf"(?:{_LOGS_IN}){_COMMAND}<<< *{_ARGUMENT}"),
    # What goes into a store of secrets is one, whatever its name.
    _option("gh secret set", "(?:-b *|--body[ =])"),
    _option("keyvault secret set,ssm put-parameter", "--value[ =]"),
    _option("secretsmanager", "--secret-string[ =]"),
    ("user-secrets set", rf"user-secrets set +{_WORD}{_ARGUMENT}"),
    ("set --secret", rf"config set --secret +{_WORD}{_ARGUMENT}"),
]
_TOKENS = [
    ("://", rf"://{_RANDOM}([\w.~%+=-]{{16,500}})(?::|:x-oauth-basic)?@[\w\[]"),
    ("bearer ", r"bearer +(?=[\w.~+/-]{0,40}\d|[\w.~+/-]{20})([\w.~+/=-]{5,}[\w=])"),
    ("cookie: ", r"""cookie: (?=[\w.-]{1,80}=)([^\r\n"'\\]+)"""),
    ("sig=,signature=", r"[?&-]sig(?:nature)?=([\w%+/=.-]{16,})"),
    ("?key=,&key=,?code=,&code=,?jwt=,&jwt=", r"[?&](?:key|code|jwt)=([\w%.-]{15,}[\w%-])"),
    ("vault login", rf"vault login +{_RANDOM}{_ARGUMENT}"),
    ("--from-literal", rf"""--from-literal[ =]["']?[\w.-]{{1,100}}=["']?{_RANDOM}([^\s"';|&\\]{{8,}})"""),
    ("secrets set,vault kv p", rf"(?:secrets set|vault kv (?:put|patch)){_SAME_COMMAND}\w{{1,100}}={_ARGUMENT}"),
]


def _by_cue() -> dict[str, list[tuple[str, Kind]]]:
    kinds: dict[Kind, list[tuple[str, str]]] = {"password": _PASSWORDS, "token": _TOKENS}
    found: dict[str, list[tuple[str, Kind]]] = {}
    for kind, rows in kinds.items():
        for cues, pattern in rows:
            for cue in cues.split(","):
                found.setdefault(cue, []).append((pattern, kind))
    return found


_PATTERNS = _by_cue()
CUES = frozenset(_PATTERNS)


def placed_in(text: str, lower: str, cues: Iterable[str]) -> Iterator[Secret]:
    for pattern, kind in {each for cue in cues for each in _PATTERNS[cue]}:
        for match in re.finditer(pattern, lower):
            start, end = match.span(match.lastindex or 0)
            if not is_placeholder(text[start:end]):
                yield Secret(start, end, kind)
