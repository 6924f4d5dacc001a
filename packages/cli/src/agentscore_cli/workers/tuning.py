"""Settings of the interpreter that suit a process which does nothing but score. A library must not make them."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Nearly all of the engine's objects die by reference count, so looking for cycles every 700 of them is wasted.
_OBJECTS_BETWEEN_COLLECTIONS = 400_000
_SWITCH_SECONDS = 0.001  # An idle worker waits this long for the thread that serves it.


@contextmanager
def tuned_for_scoring() -> Iterator[None]:
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 10, 2)
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        gc.freeze()  # This makes every object an old one. The lower threshold would have them searched at once.
        gc.set_threshold(*thresholds)
        gc.unfreeze()
