"""What can be told about a search before any fit: whether it is allowed, what it costs and how to divide it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from imbsvm.grid import Grid
from imbsvm.methods import KernelClassifier
from imbsvm.methods._training import GridCells
from imbsvm.search.pipelines import final_step
from imbsvm.search.predictions import Split, shared_cells, with_params

PIECE_SECONDS = 2.0  # small groups of cells are joined up to about this much work
# Seconds for a fit that shares nothing, and for each of its rows. An unknown classifier is taken for an ensemble.
LOGISTIC_FIT, OTHER_FIT = (0.008, 1e-6), (0.04, 3e-5)
MEMBER_SECONDS = 0.003  # more for each of an ensemble's `n_estimators`, which scikit-learn fits one by one


def check_size(estimator: Any, grid: Grid, rows: int, features: int) -> None:
    """Raise a `ValueError` if training data of this size is past a stated limit in any cell of the grid."""
    _, prefix = final_step(estimator)
    earlier = [name for name in grid.names if not name.startswith(prefix)]
    own = grid.only({name: name.removeprefix(prefix) for name in grid.names if name not in earlier})
    for group in grid.groups(earlier):
        model = with_params(estimator, {name: value for name, value in grid[group[0]].items() if name in earlier})
        final, resampled = final_step(model)[0], any(hasattr(s, "fit_resample") for s in model.get_params().values())
        if isinstance(final, KernelClassifier) and not resampled:
            GridCells(final, own.take(group), group).check_size(rows, features)


def lacking_class(y: np.ndarray, splits: Sequence[Split], pooled: bool) -> tuple[str, Any] | None:
    """The first "training part" or "test fold" that has no row of some class, with that class. None if all have all.

    If `pooled`, the test folds count as one.
    """
    classes, codes = np.unique(y, return_inverse=True)
    tests = [test for _, test in splits]
    sides = {"training part": [train for train, _ in splits], "test fold": [np.concatenate(tests)] if pooled else tests}
    for side, parts in sides.items():
        for part in parts:
            if not (counts := np.bincount(codes[part], minlength=len(classes))).all():
                return side, classes[counts.argmin()]
    return None


def estimate_seconds(estimator: Any, grid: Grid, rows: int, features: int) -> float:
    """Rough seconds on one core for `predict_grid` on `rows` training rows.

    It is a formula and no measurement, so the same request always gets the same answer.
    """
    shared = shared_cells(estimator, grid)
    alone = len(grid) - sum(len(cells) for _, _, cells in shared)
    final = final_step(estimator)[0]
    fixed, per_row = LOGISTIC_FIT if isinstance(final, LogisticRegression) else OTHER_FIT
    seconds = alone * (fixed + MEMBER_SECONDS * (getattr(final, "n_estimators", 0) or 0) + per_row * rows)
    for model, own, _ in shared:
        seconds += sum(model._cost.seconds(len(group), rows, features) for group in own.groups(model._outer))
    return seconds


def split_grid(estimator: Any, grid: Grid, rows: int) -> list[np.ndarray]:
    """Positions of the cells in pieces that share little work, each a few seconds' worth on `rows` training rows."""
    pieces: list[np.ndarray] = []
    alone = np.ones(len(grid), bool)
    for model, own, cells in shared_cells(estimator, grid):
        alone[cells], filled = False, np.inf
        for group in own.groups(model._outer):
            seconds = model._cost.seconds(len(group), rows, 10)
            if filled + seconds <= PIECE_SECONDS:
                pieces[-1], filled = np.concatenate([pieces[-1], cells[group]]), filled + seconds
            else:
                pieces, filled = [*pieces, cells[group]], seconds
    if count := int(alone.sum()):
        pieces += np.array_split(np.flatnonzero(alone), min(count, -(-count * rows // 2000)))
    return [np.sort(piece) for piece in pieces]
