"""The allocators keep what is freed, unless they are told to hand it back."""

import ctypes
import gc
from contextlib import suppress

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Every run has a new thread, and what one thread's heap holds free, another cannot use.

    This must come before the numeric libraries are imported, since they start threads.
    Arrow keeps its own allocator, with which an upload is faster.
    """
    _ask_glibc("mallopt", _M_ARENA_MAX, 1)


def hand_back() -> None:
    import pyarrow as pa

    gc.collect()
    pa.default_memory_pool().release_unused()
    _ask_glibc("malloc_trim", 0)


def _ask_glibc(function: str, *arguments: int) -> None:
    with suppress(OSError, AttributeError):  # other systems have no such library
        getattr(ctypes.CDLL("libc.so.6"), function)(*arguments)
