"""Settings of the interpreter that suit a process which does nothing but score. A library must not make them."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Nearly all of the engine's objects die by reference count, so looking for cycles every 700 of them is wasted.
_OBJECTS_BETWEEN_COLLECTIONS = 400_000
_SWITCH_SECONDS = 0.001  # An idle worker waits this long for the thread that serves it.
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@contextmanager
def tuned_for_scoring() -> Iterator[None]:
    """The vectors are tiny, so the threads that numpy would start, one a core in each worker, would only compete."""
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    unset = [name for name in _THREAD_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 10, 2)
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        gc.freeze()  # This makes every object an old one. The lower threshold would have them searched at once.
        gc.set_threshold(*thresholds)
        gc.unfreeze()
        for name in unset:
            os.environ.pop(name, None)
