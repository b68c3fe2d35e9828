"""The papers' grids on one core, against `GridSearchCV` and against a hand-tuned loop.

We always fit the whole grid. Where that would take the peers long they fit a seeded random sample of its cells, and
their total is extrapolated.
"""

from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from imblearn.metrics import geometric_mean_score
from sklearn import config_context
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from benchmarks.common import generated, heading, row, summary, timed
from benchmarks.peers import ENGINES, PlainRIFSVM, PlainWGMM, base_kernel, bumps, rifsvm_weights
from imbsvm.datasets import load
from imbsvm.methods import RIFSVM, WGMM
from imbsvm.search import WarmGridSearchCV

AGREEMENT = 0.01  # libsvm stops at 1e-3 in float32, which can flip a row that lies on the boundary


@dataclass
class Case:
    method: str
    task: str
    sample: int  # cells that the peers fit


CASES = [
    Case("RIFSVM", "uci/haberman", 121),
    Case("RIFSVM", "uci/ecoli", 121),
    Case("RIFSVM", "uci/libra", 121),
    Case("RIFSVM", "uci/vehicle", 121),
    Case("RIFSVM", "uci/yeast1", 40),
    Case("RIFSVM", "generated", 20),
    Case("RIFSVM", "uci/block", 10),
    Case("WGMM linear", "keel/glass0", 100),
    Case("WGMM linear", "keel/abalone9-18", 30),
    Case("WGMM linear", "keel/yeast4", 10),
    Case("WGMM RBF", "keel/ecoli2", 60),
]


def _tuned_rifsvm(X: np.ndarray, y: np.ndarray, splits: list[Any], grid: Any, cells: list[Any]) -> float:
    """Seconds for the whole grid with weights once per fold: the best of a shared kernel and of each engine's own."""
    setup, kernels, fits = 0.0, 0.0, dict.fromkeys(["precomputed", *ENGINES.keys() - {"libsvm"}], 0.0)
    for train, test in splits:
        seconds, s = timed(rifsvm_weights, X[train], y[train])
        setup += seconds
        gammas = {cell["gamma"] for cell in cells}
        for gamma in gammas:
            seconds, K = timed(base_kernel, X[np.concatenate([train, test])], X[train], gamma)
            kernels += seconds * len(grid["gamma"]) / len(gammas)
            for cell in (cell for cell in cells if cell["gamma"] == gamma):
                for engine in fits:
                    started = perf_counter()
                    if engine == "precomputed":
                        SVC(C=cell["C"], kernel=engine).fit(K[: len(train)], y[train], s).predict(K[len(train) :])
                    else:
                        ENGINES[engine](**cell).fit(X[train], y[train], s).predict(X[test])
                    fits[engine] += (perf_counter() - started) * len(grid["C"]) * len(grid["gamma"]) / len(cells)
    fits["precomputed"] += kernels
    return setup + min(fits.values())


def _tuned_wgmm(X: np.ndarray, y: np.ndarray, splits: list[Any], grid: Any, cells: list[Any]) -> float:
    """Seconds for the whole grid with P P' and Q Q' once per fold. Kernels and their sums are not even counted."""
    total, size = 0.0, np.prod([len(values) for values in grid.values()])
    for train, test in splits:
        started, n, rows = perf_counter(), len(train), X[np.concatenate([train, test])]
        delta = bumps(rows, X[train], y[train])
        PP, QQ = (delta[:, y[train] == label] @ delta[:n, y[train] == label].T for label in (1, 0))
        total += perf_counter() - started
        for cell in cells:
            K = base_kernel(rows, X[train], cell.get("gamma")) + PP / cell["lambda1"] + QQ / cell["lambda2"]
            started = perf_counter()
            svc = SVC(kernel="precomputed", class_weight={1: cell["lambda3"], 0: cell["lambda4"]})
            svc.fit(K[:n], y[train]).predict(K[n:])
            total += (perf_counter() - started) * size / len(cells)
    return total


def _plain_search(peer: Any, cells: list[Any], splits: list[Any], X: np.ndarray, y: np.ndarray) -> float:
    grid = [{name: [value] for name, value in cell.items()} for cell in cells]
    scoring = make_scorer(geometric_mean_score, average="binary")
    return GridSearchCV(peer, grid, cv=splits, scoring=scoring, refit=False).fit(X, y).best_score_


def run() -> int:
    columns = "cells (peers fit)", "ours, s", "GridSearchCV", "hand-tuned", "best G-mean, ours / libsvm"
    heading("Grid search: how many times as long the peer takes", "method", "task", "rows", *columns)
    ratios, failed = [], 0
    for case in CASES:
        X, y = generated(2000, 20, hard=True) if case.task == "generated" else (load(case.task).X, load(case.task).y)
        if case.method == "RIFSVM":
            X, folds, grid = minmax_scale(X), 5, {"C": 10.0 ** np.arange(-5, 6), "gamma": 2.0 ** np.arange(-5, 6)}
            ours, peer, tuned = RIFSVM(), PlainRIFSVM(), _tuned_rifsvm
        else:
            kernel, folds = "linear" if "linear" in case.method else "rbf", 10
            grid = {f"lambda{i}": 2.0 ** np.arange(-8, 7, 2) for i in (1, 2, 3, 4)}
            grid |= {"gamma": 2.0 ** np.arange(-10, 11, 2)} if kernel == "rbf" else {}
            ours, peer, tuned = WGMM(kernel=kernel, memorize=False), PlainWGMM(), _tuned_wgmm
        splits = list(StratifiedKFold(folds, shuffle=True, random_state=0).split(X, y))
        seconds, search = timed(WarmGridSearchCV(ours, grid, cv=splits, refit=False).fit, X, y, budget=1.0)
        every = search.cv_results_["params"]
        cells = [every[i] for i in np.random.default_rng(0).choice(len(every), case.sample, replace=False)]

        plain = partial(_plain_search, peer)
        plain_seconds, best = timed(plain, cells, splits, X, y)
        best = max(best, plain([search.best_params_], splits, X, y))
        with config_context(assume_finite=True, skip_parameter_validation=True):
            tuned_seconds = tuned(X, y, splits, grid, cells)
        ratios.append((plain_seconds * len(every) / len(cells) / seconds, tuned_seconds / seconds))
        failed += abs(best - search.best_score_) > AGREEMENT
        scores = f"{search.best_score_:.4f} / {best:.4f}"
        row(case.method, case.task, len(y), f"{len(every)} ({len(cells)})", seconds, *ratios[-1], scores)
    print()
    for name, column in zip(("GridSearchCV", "Hand-tuned loop"), zip(*ratios, strict=True), strict=True):
        summary(name, list(column))
    return failed
