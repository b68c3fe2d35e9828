"""Sharing work among threads. The pieces are the same for any number of threads, and so are the results."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from math import inf
from typing import Any, TypeVar

from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
PIECE = 8_000_000  # features of kernel values: over 0.2 ms, beside which handing a piece to a thread costs little
EXPONENTIAL = 12  # costs as much as this many features
LEAST_ROWS = 192  # in a piece, so that its matrix products run at full speed

_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
_libraries = cache(ThreadpoolController)  # finding them takes milliseconds


@contextmanager
def threads(n_jobs: int | None) -> Iterator[None]:
    """Within this block `each` uses `n_jobs` threads, counted as in joblib, and BLAS none of its own."""
    if n_jobs is None or effective_n_jobs(n_jobs) == 1:
        yield
        return
    pool = ThreadPoolExecutor(effective_n_jobs(n_jobs) - 1)  # the calling thread works too
    token = _pool.set(pool)
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _pool.reset(token)
        pool.shutdown(cancel_futures=True)


def each(function: Callable[[slice], T], pieces: Sequence[slice], work: float = inf) -> list[T]:
    """The function's result for each piece. The pool begins at the first, and this thread at the last.

    `work` is the `cost` of all pieces, where they may be too small to share.
    """
    if len(pieces) < 2 or work < 2 * PIECE or not (pool := _pool.get()):
        return list(map(function, pieces))
    offered = [pool.submit(function, piece) for piece in pieces[:-1]]
    own = [function(pieces[-1])]
    while offered and offered[-1].cancel():
        offered.pop()
        own.append(function(pieces[len(offered)]))
    return [future.result() for future in offered] + own[::-1]


def cost(rows: int, B: Any) -> int:
    """The work of the kernel between so many rows and those of B. Of a sparse B only the stored entries count."""
    return int(rows * (B.size + EXPONENTIAL * len(B)))


def runs(rows: int, B: Any) -> list[slice]:
    """The rows of such a kernel, in one piece or an even number of about equal ones."""
    count = min(cost(rows, B) // PIECE, rows // LEAST_ROWS) // 2 * 2 or 1
    return [slice(rows * piece // count, rows * (piece + 1) // count) for piece in range(count)]
