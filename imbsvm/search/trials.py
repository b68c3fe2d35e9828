"""Scoring some cells of a grid on some splits: the unit of work of `WarmGridSearchCV`."""

from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing, get_tags

from imbsvm.grid import Grid
from imbsvm.search.predictions import fit_cell, predict_grid
from imbsvm.search.scoring import Pooled, Scorer

Split = tuple[np.ndarray, np.ndarray]


@dataclass
class Trial:
    """Results per cell. Scores are keyed by side ("test" or "train") and metric, and NaN for a failed cell."""

    scores: dict[tuple[str, str], np.ndarray]
    fit_time: np.ndarray
    score_time: np.ndarray
    converged: np.ndarray
    errors: dict[int, Exception] = field(default_factory=dict)


@dataclass
class Bench:
    """What the trials of one search have in common. A trial on several splits pools their rows and scores once."""

    estimator: Any
    X: Any
    y: np.ndarray
    scorers: dict[str, Scorer]
    sides: tuple[str, ...]
    fit_params: dict[str, Any]

    def together(self, grid: Grid, splits: list[Split]) -> Trial:
        """Fit the cells with shared work, and score their decision values."""
        trial, started = self._blank(grid), perf_counter()
        decisions: dict[str, list[np.ndarray]] = {side: [] for side in self.sides}
        for train, test in splits:
            asked = np.concatenate([test, train]) if "train" in self.sides else test
            found = predict_grid(
                self.estimator, grid, self._rows(train, train), self.y[train], self._rows(asked, train)
            )
            for side, part in zip(self.sides, np.split(found.decision, [len(test)], axis=1), strict=False):
                decisions[side].append(part)
            trial.converged &= found.converged
            trial.errors |= found.errors
        fitted, sound = perf_counter(), np.ones(len(grid), bool)
        sound[list(trial.errors)] = False
        classes = np.unique(self.y)
        for side, parts in decisions.items():
            decision, y = np.hstack(parts)[sound], self.y[np.concatenate(_side(splits, side))]
            for metric, scorer in self.scorers.items() if sound.any() else ():
                trial.scores[side, metric][sound] = scorer.of_decisions(decision, y, classes)
        trial.fit_time[:], trial.score_time[:] = (fitted - started) / len(grid), (perf_counter() - fitted) / len(grid)
        return trial

    def one_by_one(self, grid: Grid, splits: list[Split]) -> Trial:
        """Fit a model for each cell, and hand it to the scorers."""
        trial = self._blank(grid)
        for cell, params in enumerate(grid):
            started, models = perf_counter(), []
            try:
                for train, _ in splits:
                    extra = {name: self._per_row(value, train) for name, value in self.fit_params.items()}
                    model, converged = fit_cell(
                        self.estimator, params, self._rows(train, train), self.y[train], **extra
                    )
                    models.append(model)
                    trial.converged[cell] &= converged
                fitted = perf_counter()
                for side in self.sides:
                    rows = _side(splits, side)
                    parts = [self._rows(part, train) for part, (train, _) in zip(rows, splits, strict=True)]
                    every = np.concatenate(rows)
                    model = models[0] if len(models) == 1 else Pooled(models, parts)
                    X = parts[0] if len(models) == 1 else _safe_indexing(self.X, every)
                    for metric, scorer in self.scorers.items():
                        trial.scores[side, metric][cell] = scorer.score(model, X, self.y[every])
                trial.fit_time[cell], trial.score_time[cell] = fitted - started, perf_counter() - fitted
            except Exception as error:
                trial.errors[cell] = error
        return trial

    def _blank(self, grid: Grid) -> Trial:
        scores = {(side, metric): np.full(len(grid), np.nan) for side in self.sides for metric in self.scorers}
        return Trial(scores, np.zeros(len(grid)), np.zeros(len(grid)), np.ones(len(grid), bool))

    def _rows(self, rows: np.ndarray, train: np.ndarray) -> Any:
        part = _safe_indexing(self.X, rows)  # public API, in spite of its name
        return _safe_indexing(part, train, axis=1) if get_tags(self.estimator).input_tags.pairwise else part

    def _per_row(self, value: Any, rows: np.ndarray) -> Any:
        return _safe_indexing(value, rows) if np.shape(value)[:1] == self.y.shape else value


def _side(splits: list[Split], side: str) -> list[np.ndarray]:
    return [test if side == "test" else train for train, test in splits]
