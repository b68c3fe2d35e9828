"""Choose the grid cell with the best cross-validated score, skipping the folds of cells that cannot win."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from imbsvm.experiments.jobs import Job
from imbsvm.experiments.running.units import Problem, Request, Steps
from imbsvm.experiments.splits import Split
from imbsvm.grid import Grid
from imbsvm.metrics import METRICS, TIE_DIGITS, Counts
from imbsvm.search import split_grid

PRUNE_FROM = 500  # cells; in smaller grids the time goes to kernels, which pruning seldom saves
LEADERS_AFTER = (1, 3, 6)  # numbers of folds after which the leading cells are finished, to set the score to beat
CELLS_PER_LEADER = 256
MOST_LEADERS = 8


class Selection(NamedTuple):
    best: int
    scores: np.ndarray  # (cells,) NaN where pruned or failed
    failed: np.ndarray


def prunes(job: Job, grid: Grid) -> bool:
    """Pruning is exact only for a metric that no further mistake can raise."""
    return job.prune and len(grid) >= PRUNE_FROM and METRICS[job.protocol.metric].monotone


def select(problem: Problem, grid: Grid, splits: list[Split], pooled: bool, prune: bool) -> Steps[Selection]:
    """The first cell, in grid order, with the highest score. Pruning does not change which that is."""
    if len(grid) == 1:
        return Selection(0, np.full(1, np.nan), np.zeros(1, bool))
    race = _Race(problem, grid, splits, pooled)
    rounds = len(race.rounds)
    if prune:
        leaders = int(np.clip(len(grid) // CELLS_PER_LEADER, 2, MOST_LEADERS))
        left = list(range(rounds))
        while left:
            yield from race.fit(race.contenders(), [left.pop(0)])
            if rounds - len(left) in LEADERS_AFTER and len(left) > 1:
                finished = race.contenders()[:leaders]
                yield from race.fit(finished, left)
                left.sort(key=race.scores[finished].sum(axis=0).__getitem__)  # hard folds rule a cell out soonest
    else:
        yield from race.fit(np.arange(len(grid)), range(rounds))
    if race.failed.all():
        raise ValueError(f"every cell of the grid failed, the first with {race.first_error}")
    scores = np.where(race.seen.all(axis=1) & ~race.failed, race.bounds(), np.nan)
    if np.isnan(scores).all():
        raise ValueError(f"no cell of the grid has a {race.metric.label}, as the decision values are not numbers")
    return Selection(int(np.nanargmax(scores)), scores, race.failed)


class _Race:
    """How each cell has done in each round. A round that a cell has not seen counts as perfect.

    A round is one fold. Mistakes can be pooled afterwards, but decision values are too many to keep, so a pooled
    metric of decision values takes all folds as one round.
    """

    def __init__(self, problem: Problem, grid: Grid, splits: list[Split], pooled: bool) -> None:
        self.problem, self.grid, self.pooled, self.metric = problem, grid, pooled, METRICS[problem.metric]
        self.rounds = [splits] if pooled and not self.metric.of_counts else [[split] for split in splits]
        self.sizes = np.array([np.bincount(problem.y[split.test], minlength=2)[::-1] for split in splits])
        self.mistakes = np.zeros((len(grid), len(self.rounds), 2), np.int32)
        self.scores = np.ones((len(grid), len(self.rounds)))
        self.seen = np.zeros((len(grid), len(self.rounds)), bool)
        self.failed = np.zeros(len(grid), bool)
        self.first_error = ""

    def bounds(self) -> np.ndarray:
        """The best score that each cell can still reach, which is its score once it has seen every round."""
        scores = self.scores
        if self.pooled and self.metric.of_counts:
            (positives, negatives), (fn, fp) = self.sizes.sum(axis=0), self.mistakes.sum(axis=1).T
            scores = self.metric.of_counts(Counts(positives - fn, fn, fp, negatives - fp))[:, None]
        return np.where(self.failed, -np.inf, scores.mean(axis=1).round(TIE_DIGITS))

    def contenders(self) -> np.ndarray:
        """The unfinished cells that could still displace the best finished one, most promising first."""
        order = np.argsort(-self.bounds(), kind="stable")
        closed = np.flatnonzero((self.seen.all(axis=1) | self.failed)[order])
        return order[: closed[0]] if len(closed) else order

    def fit(self, cells: np.ndarray, rounds: Iterable[int]) -> Steps[None]:
        if not len(cells):
            return
        cells = np.sort(cells)
        pieces = split_grid(self.problem.estimator, self.grid.take(cells), len(self.rounds[-1][-1].train))
        wave = [(number, cells[piece]) for number in rounds for piece in pieces]
        answers = yield [Request(self.rounds[number], self.grid.take(piece)) for number, piece in wave]
        for (number, piece), answer in zip(wave, answers, strict=True):
            self.mistakes[piece, number], self.scores[piece, number] = answer.mistakes, answer.score
            self.seen[piece, number] = True
            self.failed[piece] |= answer.failed
            self.first_error = self.first_error or answer.error
