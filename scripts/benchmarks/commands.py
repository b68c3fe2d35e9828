"""Whole commands, as a user waits for them."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import generated, heading, row, timed

FINISHED = Path("out/reproduce")


def _python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def _seconds(*arguments: object, budget: float = 0.0) -> float:
    return timed(_python, "-m", "imbsvm", *arguments, budget=budget, wall=True)[0]


def run() -> int:
    heading("Commands", "command", "seconds")
    row("imbsvm --help", _seconds("--help", budget=2.0))
    with TemporaryDirectory() as name:
        folder = Path(name)
        code = f"import os; os.environ['NUMBA_CACHE_DIR'] = {name!r}; import imbsvm.solvers as s; s.compile_all()"
        row("first compile, with the imports", timed(_python, "-c", code, wall=True)[0])

        scores, times = [], []
        for workers in (1, 2):
            out = folder / f"workers{workers}"
            times.append(
                _seconds("run", "experiment=rifsvm", "dataset=uci/yeast", f"backend.workers={workers}", f"out={out}")
            )
            scores.append(np.genfromtxt(out / "scores.csv", delimiter=",", skip_header=1, usecols=[4]))
        row("imbsvm run experiment=rifsvm dataset=uci/yeast, one worker", times[0])
        row(f"the same on two workers ({times[0] / times[1]:.2f}x)", times[1])

        for rows in (1000, 10_000, 50_000):
            file = folder / f"rows{rows}.csv"
            np.savetxt(file, np.column_stack(generated(rows, 20, hard=True)), "%.6g", ",")
            seconds = _seconds("compare", file, "--out", folder / file.stem)
            row(f"imbsvm compare, {rows:,} hard rows of 20 features, {os.cpu_count()} workers", seconds)
    if (FINISHED / "report").is_dir():
        row("imbsvm report, on a full reproduction", _seconds("report", FINISHED))
    return int(not np.array_equal(scores[0], scores[1]))
