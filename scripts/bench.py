"""Time imbsvm beside its peers: python scripts/bench.py [CASE...].

The output is Markdown, as docs/benchmarks.md shows it.
"""

import os
import platform
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from importlib.metadata import version
from multiprocessing import get_context

CASES = ("liquid", "grids", "svc", "fits", "threads", "linear", "methods", "memory", "commands")


def main(cases: list[str]) -> None:
    if unknown := set(cases) - set(CASES):
        sys.exit(f"Unknown case {', '.join(unknown)}. Choose from {', '.join(CASES)}.")
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    from threadpoolctl import threadpool_info

    from imbsvm.solvers import compile_all

    compile_all()
    blas = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    print(f"{platform.machine()}, {os.cpu_count()} cores, BLAS kernel {', '.join(blas) or 'unknown'}; {libraries}")
    sys.stdout.flush()
    disagreements = 0
    for case in cases or CASES:  # each in a fresh process: liquidSVM binds the one that it runs in to a single core
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            disagreements += process.submit(_run, case).result()
    if disagreements:
        sys.exit(f"\n{disagreements} case(s) failed their check.")


def _run(case: str) -> int:
    import_module("imbsvm.solvers").compile_all()
    return int(import_module(f"benchmarks.{case}").run())


if __name__ == "__main__":
    main(sys.argv[1:])
