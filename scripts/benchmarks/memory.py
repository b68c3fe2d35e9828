"""Peak memory of one large fit, each in a process of its own."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.common import generated, heading, row, timed
from imbsvm import methods
from imbsvm.solvers import compile_all

CASES = [("RIFSVM", 20_000, 8), ("RIFSVM", 20_000, 100), ("RIFSVM", 100_000, 8), ("WGMM", 20_000, 8)]


def _fit(method: str, rows: int, features: int) -> tuple[float, float, bool]:
    compile_all()
    seconds, model = timed(getattr(methods, method)().fit, *generated(rows, features, hard=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, peak / 2**30, model.converged_


def run() -> int:
    heading("Large fits on hard tasks", "method", "rows", "features", "seconds", "peak GiB of the process", "converged")
    failed = 0
    for case in CASES:
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            result = pool.submit(_fit, *case).result()
        row(*case, *result)
        failed += not result[-1]
    return failed
