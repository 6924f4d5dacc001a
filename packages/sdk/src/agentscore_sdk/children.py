"""Learning that a forked child made calls, which went into its own copy of the session."""

import mmap
import os
from contextlib import suppress
from weakref import ref


class ChildCalls:
    """A flag that forked children raise for their parent. Its shared memory is only taken once the process forks."""

    def __init__(self) -> None:
        self._flag: mmap.mmap | None = None
        self._parent = os.getpid()
        _unshared.add(ref(self, _unshared.discard))

    def note(self) -> None:
        if self._flag is not None and os.getpid() != self._parent:
            self._flag[0] = 1

    @property
    def were_missed(self) -> bool:
        return self._flag is not None and os.getpid() == self._parent and self._flag[0] == 1

    def share(self) -> None:
        self._flag = mmap.mmap(-1, 1)


_unshared: set[ref[ChildCalls]] = set()


def _share_all() -> None:
    with suppress(KeyError, OSError):  # Another thread took the last, or no memory can be mapped.
        while _unshared:
            if calls := _unshared.pop()():
                calls.share()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_share_all)
