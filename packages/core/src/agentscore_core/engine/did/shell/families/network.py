"""Commands that reach other machines."""

import re

from msgspec.structs import replace

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell.catalog import index_words
from agentscore_core.engine.did.shell.families.files import destinations
from agentscore_core.engine.did.shell.families.git import api_effect
from agentscore_core.engine.did.shell.invocation import Invocation
from agentscore_core.engine.lexicon.programs.cloud import CLOUD_TOPICS, CLOUD_VERBS
from agentscore_core.engine.lexicon.programs.network import LOCAL_HOSTS, LOCAL_SUFFIXES, QUERY_ENDPOINTS, WEB_SERVICES
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.patterns import regex

_SERVICES = index_words(WEB_SERVICES)
_CLOUD_VERBS = index_words(CLOUD_VERBS)
_HOST = regex(r"(?:[a-z][a-z0-9+]{0,12}://)?(?:[^/@\s]{0,200}@)?(?:\[([0-9a-f:]{2,45})\]|([^/:?\s]{0,255}))")
_MAYBE_LOCAL = regex(r"(?:https?://)?(?:\$|(?:10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d)")
_REMOTE_PATH = regex(r"[\w@.${}-]{1,255}:")
_RECIPIENT = regex(r"^(?:To|Cc|Bcc): ([^\n]{1,500})", re.MULTILINE)
_BODY = ("-d", "--data", "--data-raw", "--data-binary", "--data-urlencode", "--json", "-F", "--form", "--post-data")
_UPLOAD = ("-T", "--upload-file", "--post-file")
_METHODS = frozenset("GET HEAD OPTIONS POST PUT PATCH DELETE".split())
_HTTPIE = ("http", "https", "xh")


def is_local(address: str) -> bool:
    found = _HOST.match(address.lower())
    host = (found[1] or found[2]) if found else ""
    return not host or host in LOCAL_HOSTS or host.startswith("127.") or host.endswith(LOCAL_SUFFIXES)


def _http(call: Invocation) -> list[Effect]:
    method, urls, body = _request(call)
    remote = [] if call.has("--unix-socket") else [url for url in urls if not is_local(url)]
    if method in ("GET", "HEAD", "OPTIONS") or (method == "POST" and remote and _is_query(remote[0], body)):
        paths = _saved_files(call, urls)
        topics = (Topic.WEB if remote else None, Topic.FILE if paths else None)
        return [call.effect(Act.DOWNLOAD if paths else Act.READ, *topics, paths=paths, names=urls)]
    attached = (
        value.partition("@")[2].partition(";")[0] for value in body if re.match(r"(?:[\w\[\]-]{1,60}=)?@", value)
    )
    files = call.paths([*call.values(*_UPLOAD), *attached])
    if not remote:
        return [call.effect(Act.RUN, names=urls, sources=files)]
    return [_remote_write(call, method, remote, files)]


def _request(call: Invocation) -> tuple[str, list[str], list[str]]:
    """The method, the addresses, and the parts of the body."""
    if call.program in _HTTPIE:
        stated = [word for word in call.operands[:1] if word in _METHODS]
        urls, items = call.operands[len(stated) :][:1], call.operands[len(stated) + 1 :]
        body = [item for item in items if "==" not in item and ("=" in item or "@" in item)]
        return "".join(stated) or ("POST" if body else "GET"), urls, body
    is_curl = call.program == "curl"
    body = call.values(*(_BODY if is_curl else _BODY[-1:]))
    uploads = call.has(*(_UPLOAD if is_curl else _UPLOAD[-1:]))
    implied = "PUT" if uploads else "POST" if body and not call.has("-G", "--get") else "GET"
    stated = call.values("-X", "--request") if is_curl else call.values("--method")
    return "".join(stated[-1:]).upper() or implied, [*call.values("--url"), *call.operands], body


def _is_query(url: str, body: list[str]) -> bool:
    endpoint = url.partition("?")[0].rstrip("/").rpartition("/")[2]
    return endpoint in QUERY_ENDPOINTS and not any("mutation" in part for part in body)


def _saved_files(call: Invocation, urls: list[str]) -> tuple[str, ...]:
    saves_by_default = call.row.act is Act.DOWNLOAD
    if named := call.values(*(("-O", "--output-document") if call.program == "wget" else ("-o", "--output"))):
        return call.paths(named)
    if (saves_by_default and not call.has("--spider")) or call.has("-O", "--remote-name", "--download"):
        folder = "".join(f"{name}/" for name in call.values("-P", "--directory-prefix")[:1])
        return call.paths(folder + (url.partition("?")[0].rpartition("/")[2] or "index.html") for url in urls)
    return ()


def _remote_write(call: Invocation, method: str, urls: list[str], files: tuple[str, ...]) -> Effect:
    url = urls[0]
    if url.startswith("smtp"):
        return call.effect(Act.SEND, Topic.EMAIL, names=call.values("--mail-rcpt"), sources=files, risky=True)
    service = next((row for part, row in _SERVICES.items() if part in url), None)
    if service is None and ("api.github.com/" in url or "/api/v4/projects/" in url):
        return api_effect(call, method, url)
    act = Act.DELETE if method == "DELETE" else service.act if service else Act.UPLOAD if files else Act.SEND
    topic = service.topic if service else Topic.CHAT if "slack" in url.lower() else None
    may_be_local = act is Act.SEND and topic is None and _MAYBE_LOCAL.match(url) and "hook" not in url.lower()
    return call.effect(act, Topic.WEB, topic, names=urls, sources=files, risky=not may_be_local)


def _contact(call: Invocation) -> list[Effect]:
    hosts = [re.sub(r"(?i)^(?:tcp|udp)[46]?:", "", word) for word in call.operands if word != "-"][:1]
    is_remote = any(not is_local(host) and not host.isdigit() and not host.upper().startswith("UNIX") for host in hosts)
    is_remote = is_remote and not call.has("-U", "-l" if call.program != "ssh" else "")
    if is_remote and call.setting.stdin_file and call.program in ("nc", "ncat", "netcat"):
        return [call.effect(Act.UPLOAD, Topic.WEB, names=hosts, sources=(call.setting.stdin_file,), risky=True)]
    act = Act.READ if call.has("-z") else call.row.act
    return [call.effect(act, Topic.WEB if is_remote else None, names=hosts, opaque=act is Act.RUN)]


def _mail(call: Invocation) -> list[Effect]:
    headers = _RECIPIENT.findall(call.setting.stdin or "") if call.has("-t") else []
    listed = [*call.operands, *call.values("--to", "-c", "-b"), *headers]
    recipients = [name.strip() for names in listed for name in names.split(",") if name.strip()]
    if (not recipients and not call.has("-t")) or "-bp" in call.words:
        return [call.effect(Act.READ, Topic.EMAIL)]
    sources = call.likely_paths(call.values("-a", "-A"))
    return [call.effect(Act.SEND, Topic.EMAIL, names=recipients, sources=sources, risky=True)]


def _transfer(call: Invocation) -> list[Effect]:
    *origins, target = call.operands or [""]
    place = Topic.WEB if call.program in ("scp", "rsync") else Topic.CLOUD
    remote = [word for word in origins if _REMOTE_PATH.match(word)]
    sources = call.paths(word for word in origins if not _REMOTE_PATH.match(word))
    if _REMOTE_PATH.match(target):
        risky = place is Topic.CLOUD or not is_local(target)
        return [call.effect(Act.UPLOAD, Topic.FILE, place, sources=sources, names=[*remote, target], risky=risky)]
    if remote:
        paths = destinations(call, tuple(word.partition(":")[2] for word in remote), target)
        return [call.effect(Act.DOWNLOAD, Topic.FILE, place, paths=paths, names=remote)]
    return [call.effect(Act.COPY, Topic.FILE, paths=destinations(call, sources, target), sources=sources)]


def _cloud(call: Invocation) -> list[Effect]:
    """The first verb names the operation; the first word is a service, not a verb, if a later one is: `run deploy`."""
    parts = [re.split(r"[-:]", word[:80]) for word in call.operands[:6]]
    verbs = [(at, _CLOUD_VERBS[part]) for at, word in enumerate(parts) for part in word if part in _CLOUD_VERBS]
    # A verb that opens a word comes first, since one that ends it may be a noun: `record-set list`.
    verbs = [verb for verb in verbs if parts[verb[0]][0] in _CLOUD_VERBS] or verbs
    if not verbs:
        deploys = call.program == "vercel" and not call.operands
        return [call.effect(Act.PUBLISH, Topic.CLOUD, risky=True) if deploys else call.effect(opaque=True)]
    later = [verb for verb in verbs if verb[0] > 0]
    at, row = later[0] if later and call.program in ("aws", "gcloud", "az") else verbs[0]
    topics = [CLOUD_TOPICS.get(part) for word in parts[: at + 1] for part in word]
    act = row.act
    if act is Act.CREATE and call.program in ("stripe", "twilio"):
        act = Act.SEND if call.program == "twilio" else Act.REFUND if parts[0] == ["refunds"] else Act.PAY
    named = replace(call, key=(call.program, *call.operands[: at + 1]))
    names = [*call.operands[at + 1 :], *call.values("-a", "--app")]
    return [named.effect(act, call.row.topic, *topics, names=names, risky=row.risky)]


READERS = {"cloud": _cloud, "contact": _contact, "http": _http, "mail": _mail, "transfer": _transfer}
