"""Predictions of every cell of a grid on one split: the step that the search and the runner share."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from imbsvm.grid import Grid


@dataclass
class GridPredictions:
    """What each cell says about each test row."""

    decision: np.ndarray  # (cells, rows); higher means classes_[1]; NaN for a failed cell
    predicted: np.ndarray  # (cells, rows); True for classes_[1]
    converged: np.ndarray  # (cells,)
    errors: dict[int, Exception] = field(default_factory=dict)  # failed cells, by position


def split_grid(estimator: Any, grid: Grid, rows: int) -> list[np.ndarray]:
    """Positions of the cells in pieces that share little work, each a few seconds' worth on `rows` training rows."""
    return grid.groups(["gamma"])


def predict_grid(estimator: Any, grid: Grid, X_train: Any, y_train: Any, X_test: Any) -> GridPredictions:
    """Fit every cell on the training part and predict the test part."""
    shape = (len(grid), len(X_test))
    out = GridPredictions(np.full(shape, np.nan), np.zeros(shape, bool), np.zeros(len(grid), bool))
    for cell, params in enumerate(grid):
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", ConvergenceWarning)
                model = clone(estimator).set_params(**params).fit(X_train, y_train)
            out.converged[cell] = not any(issubclass(w.category, ConvergenceWarning) for w in caught)
            out.predicted[cell] = model.predict(X_test) == np.unique(y_train)[1]
            has_margin = hasattr(model, "decision_function")
            out.decision[cell] = model.decision_function(X_test) if has_margin else model.predict_proba(X_test)[:, 1]
        except Exception as error:
            out.errors[cell] = error
    return out
