"""Choose the grid cell with the best cross-validated G-mean, skipping folds of cells that cannot win."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from imbsvm.experiments.protocols import Split
from imbsvm.experiments.units import Fit, Problem, Steps
from imbsvm.grid import Grid
from imbsvm.metrics import Counts, g_mean
from imbsvm.search import split_grid

PRUNE_FROM = 500  # cells; in smaller grids the time goes to kernels, which pruning seldom saves
LEADERS_AFTER = (1, 3, 6)  # numbers of folds after which the leading cells are finished, to set the score to beat
CELLS_PER_LEADER = 256
MOST_LEADERS = 8
DIGITS = 12  # means that differ only through the order of summation are ties


class Selection(NamedTuple):
    best: int
    scores: np.ndarray  # (cells,) G-mean; NaN where pruned or failed
    failed: np.ndarray


class AllCellsFailed(ValueError):
    """No cell of the grid could be fitted on every fold."""


def select(problem: Problem, grid: Grid, splits: list[Split], pooled: bool, prune: bool) -> Steps[Selection]:
    """The first cell, in grid order, with the highest score. Pruning does not change which that is."""
    if len(grid) == 1:
        return Selection(0, np.full(1, np.nan), np.zeros(1, bool))
    race = _Race(problem, grid, splits, pooled)
    if prune and len(grid) >= PRUNE_FROM:
        leaders = int(np.clip(len(grid) // CELLS_PER_LEADER, 2, MOST_LEADERS))
        for fold in range(len(splits)):
            yield from race.fit(race.contenders(), [fold])
            if fold + 1 in LEADERS_AFTER and fold + 2 < len(splits):
                yield from race.fit(race.contenders()[:leaders], range(fold + 1, len(splits)))
    else:
        yield from race.fit(np.arange(len(grid)), range(len(splits)))
    if race.failed.all():
        raise AllCellsFailed(f"every cell of the grid failed, the first with {race.first_error}")
    scores = np.where(race.seen.all(axis=1) & ~race.failed, race.bounds(), np.nan)
    return Selection(int(np.nanargmax(scores)), scores, race.failed)


class _Race:
    """The mistakes of each cell on each fold. A fold that a cell has not seen counts as perfect."""

    def __init__(self, problem: Problem, grid: Grid, splits: list[Split], pooled: bool) -> None:
        self.problem, self.grid, self.splits, self.pooled = problem, grid, splits, pooled
        self.sizes = np.array([np.bincount(problem.y[split.test], minlength=2)[::-1] for split in splits])
        self.mistakes = np.zeros((len(grid), len(splits), 2), np.int32)
        self.seen = np.zeros((len(grid), len(splits)), bool)
        self.failed = np.zeros(len(grid), bool)
        self.first_error = ""

    def bounds(self) -> np.ndarray:
        """The best score that each cell can still reach, which is its score once it has seen every fold."""
        mistakes, sizes = self.mistakes, self.sizes
        if self.pooled:
            mistakes, sizes = mistakes.sum(axis=1, keepdims=True), sizes.sum(axis=0, keepdims=True)
        fn, fp = mistakes[..., 0], mistakes[..., 1]
        scores = g_mean(Counts(sizes[:, 0] - fn, fn, fp, sizes[:, 1] - fp)).mean(axis=1)
        return np.where(self.failed, -np.inf, scores.round(DIGITS))

    def contenders(self) -> np.ndarray:
        """The unfinished cells that could still displace the best finished one, most promising first."""
        order = np.argsort(-self.bounds(), kind="stable")
        closed = np.flatnonzero((self.seen.all(axis=1) | self.failed)[order])
        return order[: closed[0]] if len(closed) else order

    def fit(self, cells: np.ndarray, folds: Iterable[int]) -> Steps[None]:
        if not len(cells):
            return
        cells = np.sort(cells)
        pieces = split_grid(self.problem.estimator, self.grid.take(cells), len(self.splits[0].train))
        wave = [(fold, cells[piece]) for fold in folds for piece in pieces]
        answers = yield [Fit(self.splits[fold], self.grid.take(piece)) for fold, piece in wave]
        for (fold, piece), fitted in zip(wave, answers, strict=True):
            self.mistakes[piece, fold] = fitted.mistakes
            self.seen[piece, fold] = True
            self.failed[piece] |= fitted.failed
            self.first_error = self.first_error or fitted.error
