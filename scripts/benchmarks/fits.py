"""One fit, and predictions for a quarter as many new rows, on one core."""

from itertools import product
from typing import Any

import numpy as np

from benchmarks.common import generated, heading, row, summary, timed
from benchmarks.peers import ENGINES, rifsvm_weights
from imbsvm.methods import RIFSVM, WeightedSVM

AGREEMENT = 0.995  # the share of predictions that must equal libsvm's


def _predictions(model: Any, X: np.ndarray, y: np.ndarray, new: np.ndarray, *weights: np.ndarray) -> np.ndarray:
    return model.fit(X, y, *weights).predict(new)


def run() -> int:
    columns = "WeightedSVM, ms", *ENGINES, "RIFSVM, ms", "faster engine with its weights", "same predictions"
    heading("One fit: how many times as long the peer takes", "rows", "features", "task", *columns)
    ratios: dict[str, list[float]] = {"WeightedSVM": [], "RIFSVM": []}
    failed = 0
    for rows, features, hard in product((200, 500, 2000, 5000, 20000), (8, 100), (False, True)):
        X, y = generated(rows + rows // 4, features, hard)
        X, y, new = X[:rows], y[:rows], X[rows:]
        settings = {"C": rows / (2 * y.sum()), "gamma": 1 / features}
        cells: list[object] = []
        agreement = 1.0
        for method in (WeightedSVM, RIFSVM):
            model = method(**settings)
            seconds, ours = timed(_predictions, model, X, y, new, budget=0.3)
            weighing, s = timed(rifsvm_weights, X, y, budget=0.1) if method is RIFSVM else (0.0, model.memberships_)
            peers = [timed(_predictions, engine(**settings), X, y, new, s, budget=0.3) for engine in ENGINES.values()]
            agreement = min(agreement, np.mean(ours == peers[0][1]))
            each = [(weighing + peer_seconds) / seconds for peer_seconds, _ in peers]
            ratios[method.__name__].append(min(each))
            cells += [1000 * seconds, *(each if method is WeightedSVM else [min(each)])]
        failed += agreement < AGREEMENT
        row(rows, features, "hard" if hard else "easy", *cells, f"{agreement:.2%}")
    print()
    for name, column in ratios.items():
        summary(f"{name} against the faster engine", column)
    return failed
