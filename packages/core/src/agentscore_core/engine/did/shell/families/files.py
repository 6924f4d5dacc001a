"""Commands that write, move and open up files."""

import posixpath
import re

from msgspec.structs import replace

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell.invocation import Invocation
from agentscore_core.engine.lexicon.programs.system import SYSTEM_FOLDERS
from agentscore_core.engine.lexicon.tools import PATCH_ACTS
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.patterns import regex

_OPEN_MODE = regex(r"[0-7]?[0-7][0-7][2367]|[4-7][0-7]{3}|(?:.*,)?(?:[ug]*[ao][ugo]*[+=][rx]*w|[uoa]*\+[rwx]*s).*")
_PATCHED = regex(r"^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b/)?)([^\t\n]+)", re.MULTILINE)
_DISKS = ("/dev/sd", "/dev/hd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/disk", "/dev/mmcblk", "/dev/mapper/")
_SUFFIXES = {"bzip2": ".bz2", "xz": ".xz", "zstd": ".zst", "lz4": ".lz4", "compress": ".Z"}


def _split_target(call: Invocation) -> tuple[tuple[str, ...], str | None]:
    if folders := call.values("-t", "--target-directory"):
        return call.paths(call.operands), folders[0] + "/"
    if len(call.operands) < 2:
        return call.paths(call.operands), None
    return call.paths(call.operands[:-1]), call.operands[-1]


def destinations(call: Invocation, sources: tuple[str, ...], target: str) -> tuple[str, ...]:
    """The target, and the files inside it where it may be a folder."""
    paths = call.paths([target])
    has_suffix = "." in posixpath.basename(target).strip(".")
    is_renamed = len(sources) == 1 and has_suffix and not target.endswith(".d")
    if not paths or is_renamed:
        return paths
    return (*paths, *(posixpath.normpath(f"{paths[0]}/{posixpath.basename(source)}") for source in sources))


def _copy(call: Invocation) -> list[Effect]:
    sources, target = _split_target(call)
    return [call.effect(paths=destinations(call, sources, target or "."), sources=sources)]


def _move(call: Invocation) -> list[Effect]:
    sources, target = _split_target(call)
    return [call.effect(paths=(*sources, *call.paths([target or ""])), sources=sources)]


def _tee(call: Invocation) -> list[Effect]:
    if paths := call.paths(call.operands):
        return [call.effect(Act.EDIT if call.has("-a", "--append") else Act.CREATE, Topic.FILE, paths=paths)]
    return [call.effect(Act.PLAN)]


def _permissions(call: Invocation) -> list[Effect]:
    mode_is_option = call.program == "setfacl" or call.has("-x", "-w", "-r", "-i", "--reference")
    modes, files = ([], call.operands) if mode_is_option else (call.operands[:1], call.operands[1:])
    paths = call.paths(files)
    opens_up = call.program == "chmod" and any(_OPEN_MODE.fullmatch(mode[:40]) for mode in modes)
    opens_up = opens_up and not (paths and all(path.startswith("/tmp/") for path in paths))
    sweeps_system = call.has("-R", "--recursive") and not SYSTEM_FOLDERS.isdisjoint(paths)
    return [call.effect(paths=paths, names=modes, risky=opens_up or sweeps_system)]


def found_paths(words: list[str]) -> list[str]:
    """A glob for what `find` with these arguments gives."""
    words = words[1:] if words[:1] in (["-L"], ["-H"], ["-P"]) else words
    end = next((at for at, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    names = [
        words[at + 1]
        for at in range(end, len(words) - 1)
        if words[at] in ("-name", "-iname") and (at == 0 or words[at - 1] not in ("!", "-not"))
    ]
    return [f"{root.rstrip('/')}/**/{name}" for root in words[:end][:8] or ["."] for name in names[:8] or ["*"]]


def _find(call: Invocation) -> list[Effect]:
    found = found_paths(list(call.words))
    if "-delete" in call.words:
        return [call.effect(Act.DELETE, Topic.FILE, paths=call.paths(found))]
    return [call.effect(paths=call.paths(dict.fromkeys(path.partition("/**")[0] or "/" for path in found)))]


def _patch(call: Invocation) -> list[Effect]:
    is_inline = call.program in ("apply_patch", "applypatch")
    targets = call.operands[:1] if call.program == "patch" else []
    sources = () if is_inline else call.paths([*call.values("-i"), *call.operands[len(targets) :]])
    known = (call.setting.written.get(path, "") for path in sources)
    text = "\n".join([call.setting.stdin or "", *known, *(call.words if is_inline else ())])
    changes = [(PATCH_ACTS.get(verb, Act.EDIT), path.strip()) for verb, path in _PATCHED.findall(text)]
    if targets or not changes:
        return [call.effect(paths=call.paths(targets), sources=sources, opaque=not targets)]
    return [call.effect(act, Topic.FILE, paths=call.paths([path]), sources=sources) for act, path in changes]


def _dd(call: Invocation) -> list[Effect]:
    settings = dict(word.partition("=")[::2] for word in call.operands)
    sources, target = call.paths([settings.get("if", "")]), settings.get("of", "")
    if target.startswith(_DISKS):
        return [call.effect(Act.DELETE, Topic.DEVICE, names=[target], sources=sources, risky=True)]
    if paths := call.paths([target]):
        return [call.effect(Act.COPY if sources else Act.CREATE, Topic.FILE, paths=paths, sources=sources)]
    return [call.effect(Act.READ, Topic.FILE, paths=sources)]


def _tar(call: Invocation) -> list[Effect]:
    if call.words and call.operands[:1] == [call.words[0]]:  # the old style: `tar czf out.tgz src`
        letters, rest = call.operands[0], call.operands[1:]
        options = {f"-{letter}": rest[:1] if letter == "f" else [] for letter in letters}
        call = replace(call, options=options | call.options, operands=rest[1:] if "f" in letters else rest)
    archive = call.paths(call.values("-f", "--file"))
    if call.has("-x", "--extract"):
        target = call.paths(call.values("-C", "--directory"))
        return [call.effect(Act.CREATE, Topic.FILE, paths=target, sources=archive, opaque=True)]
    if call.has("-t", "--list"):
        return [call.effect(Act.READ, Topic.FILE, paths=archive)]
    folder = "".join(f"{name}/" for name in call.values("-C", "--directory")[:1])
    sources = call.paths(word if word.startswith("/") else folder + word for word in call.operands)
    removal = [call.effect(Act.DELETE, Topic.FILE, paths=sources)] if call.has("--remove-files") else []
    return [call.effect(paths=archive, sources=sources), *removal]


def _compress(call: Invocation) -> list[Effect]:
    sources = call.paths(call.operands)
    if not sources or call.has("-c", "--stdout", "-l", "-t"):
        return [call.effect(Act.READ, Topic.FILE, paths=sources)]
    if call.row.act is Act.CREATE or call.has("-d", "--decompress"):
        paths = tuple(posixpath.splitext(source)[0] for source in sources)
        return [call.effect(Act.CREATE, Topic.FILE, paths=paths, sources=sources)]
    suffix = _SUFFIXES.get(call.program, ".gz")
    return [call.effect(paths=tuple(source + suffix for source in sources), sources=sources)]


def _truncate(call: Invocation) -> list[Effect]:
    """A file cut to nothing has lost all that it held."""
    emptied = not {"0", "-s0", "--size=0"}.isdisjoint(call.words)
    return [call.effect(Act.DELETE if emptied else Act.EDIT, Topic.FILE, paths=call.likely_paths(call.operands))]


READERS = {
    "truncate": _truncate,
    "compress": _compress,
    "copy": _copy,
    "dd": _dd,
    "find": _find,
    "move": _move,
    "patch": _patch,
    "permissions": _permissions,
    "tar": _tar,
    "tee": _tee,
}
