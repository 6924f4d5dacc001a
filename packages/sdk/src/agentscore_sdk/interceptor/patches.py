"""Putting the hooks into the HTTP libraries while anyone listens, and taking them out again."""

import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from agentscore_core.support.forks import ForkSafeLock
from agentscore_sdk.fault_barrier import fault_barrier
from agentscore_sdk.interceptor.hooks import aiohttp, httpx, requests

_WRAPPERS: dict[str, Callable[[Any], Iterable[tuple[type, str, Callable[[Any], Any]]]]] = {
    "httpx": httpx.wrappers,
    "httpx2": httpx.wrappers,
    "requests": requests.wrappers,
    "aiohttp": aiohttp.wrappers,
}

_lock = ForkSafeLock()
_holders: set[object] = set()
_places: set[tuple[type, str]] = set()
_originals: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


def acquire(holder: object) -> None:
    with _lock:
        _holders.add(holder)
        if _watcher not in sys.meta_path:
            sys.meta_path.insert(0, _watcher)
    for library in _WRAPPERS:
        if sys.modules.get(library):
            with suppress(ImportError):  # It waits, if another thread is halfway through that import.
                _patch(library, import_module(library))


def release(holder: object) -> None:
    """A hook under another library's patch can't be taken out. It stays, and passes everything through."""
    with _lock:
        _holders.discard(holder)
        for owner, name in () if _holders else _places:
            while _is_hook(method := vars(owner).get(name)):
                setattr(owner, name, _originals[method])


def _patch(library: str, module: ModuleType) -> None:
    with _lock, fault_barrier(f"listen to {library}"):
        for owner, name, wrap in _WRAPPERS[library](module) if _holders else ():
            if not _is_hook(method := vars(owner)[name]):
                hook = wrap(_unbound(method))
                _originals[hook] = method
                _places.add((owner, name))
                setattr(owner, name, hook)


def _is_hook(method: object) -> bool:
    """By exact type, since another library's proxy of a hook may claim to equal it."""
    return type(method) is FunctionType and method in _originals


def _unbound(method: Any) -> Any:
    """Another library's patch may be a descriptor or a mock, which takes its instance in its own way or not at all."""
    if type(method) is FunctionType:
        return method

    def call(instance: object, /, *args: Any, **kwargs: Any) -> Any:
        bound = method.__get__(instance, type(instance)) if hasattr(type(method), "__get__") else method
        return bound(*args, **kwargs)

    return call


class _ImportWatcher(threading.local):
    """Sees a library being imported. It is never removed: that could make an import in another thread skip a finder."""

    is_searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _WRAPPERS or self.is_searching or not _holders or name in sys.modules:
            return None
        self.is_searching = True
        try:
            spec: Any = find_spec(name)
        finally:
            self.is_searching = False
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _PatchingLoader(spec)
        return spec  # type: ignore[no-any-return]


class _PatchingLoader:
    def __init__(self, spec: Any) -> None:
        self._spec = spec
        self._loader = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = self._loader
        if module.__loader__ is self:
            module.__loader__ = self._loader
        self._loader.exec_module(module)
        _patch(self._spec.name, sys.modules.get(self._spec.name, module))


_watcher = _ImportWatcher()
