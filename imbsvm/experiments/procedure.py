"""A job from start to end: choose a cell, then score it. It only asks for fits; the scheduler has them made."""

from typing import Any

import numpy as np
from sklearn.base import clone

from imbsvm.experiments.jobs import Job
from imbsvm.experiments.protocols import Split, derive_seed
from imbsvm.experiments.scoring import score_predictions
from imbsvm.experiments.selection import select
from imbsvm.experiments.units import Fit, Fitted, Problem, Steps, together
from imbsvm.grid import Grid


class FitFailed(ValueError):
    """The chosen cell could not be fitted on a split that is scored."""


def problem_of(job: Job) -> Problem:
    """The job's data and models, with every `random_state` seeded."""
    preprocess = None if job.preprocess is None else _seeded(job.preprocess, job.seed)
    return Problem(job.task.X, job.task.y, _seeded(job.method.estimator, job.seed), preprocess)


def estimate_cost(job: Job, problem: Problem, grid: Grid) -> float:
    """Rough seconds for the whole job, without pruning."""
    protocol = job.protocol
    splits = protocol.repeats * protocol.splits_per_repeat
    rows = int(len(problem.y) * (1 - (protocol.test_size or 1 / protocol.folds)))
    searched = int((rows if protocol.nested else len(problem.y)) * (1 - 1 / protocol.selection_folds))
    selections = 0 if len(grid) == 1 else splits if protocol.nested else 1
    return splits * problem.cost(rows, 1) + selections * protocol.selection_folds * problem.cost(searched, len(grid))


def perform(job: Job, problem: Problem, grid: Grid) -> Steps[dict[str, Any]]:
    """The job's predictions, choices and scores: the fields of an `Outcome` but for the tallies."""
    protocol, y, groups = job.protocol, job.task.y, job.task.groups
    everything = np.arange(len(y))
    splits = protocol.evaluation_splits(y, groups, job.seed)
    searches = []
    for number, rows in enumerate([split.train for split in splits] if protocol.nested else [everything]):
        folds = protocol.selection_splits(rows, y, groups, job.seed, number) if len(grid) > 1 else []
        searches.append(select(problem, grid, folds, protocol.pooled, job.prune))
    selections = yield from together(searches)

    memorizes = problem.estimator.get_params().get("memorize") is True and "memorize" not in grid.names
    cells = [_chosen_cell(grid, selection.best, memorizes) for selection in selections]
    fits = [Fit(split, cells[number if protocol.nested else 0], True) for number, split in enumerate(splits)]
    if memorizes and not protocol.nested:
        fits.append(Fit(Split(everything, everything), cells[0]))
    answers = yield fits
    for fitted in answers:
        if fitted.error:
            raise FitFailed(f"a scored fit failed with {fitted.error}")

    fold, decision, predicted = _by_row(splits, answers[: len(splits)], protocol.repeats, len(y))
    repeat_scores, fold_scores = score_predictions(y, fold, decision[0], predicted[0], protocol.pooled)
    if memorizes:
        plain = score_predictions(y, fold, decision[1], predicted[1], protocol.pooled)
        repeat_scores["g_mean_no_memory"], fold_scores["g_mean_no_memory"] = (part["g_mean"] for part in plain)
    for fitted in answers[len(splits) :]:
        for name, mistakes in zip(("train_error", "train_error_no_memory"), fitted.mistakes, strict=True):
            fold_scores[name] = np.full((1, 1), 100 * mistakes.sum() / len(y))
            repeat_scores[name] = fold_scores[name][0]
    return {
        "y": y.astype(np.int8),
        "fold": fold,
        "decision": decision[0],
        "predicted": predicted[0],
        "chosen_cells": np.array([selection.best for selection in selections]),
        "grid_scores": 100 * np.array([selection.scores for selection in selections]),
        "grid_failed": np.array([selection.failed for selection in selections]),
        "repeat_scores": repeat_scores,
        "fold_scores": fold_scores,
    }


def _seeded(model: Any, seed: int) -> Any:
    model = clone(model)
    unset = [
        name for name, value in model.get_params().items() if name.split("__")[-1] == "random_state" and value is None
    ]
    return model.set_params(**dict.fromkeys(unset, derive_seed(seed, "model") % 2**31))


def _chosen_cell(grid: Grid, best: int, memorizes: bool) -> Grid:
    """The winner as a grid of its own. A model that memorises is followed by the same model without."""
    cell = grid.take([best])
    if not memorizes:
        return cell
    codes = np.column_stack([cell.codes.repeat(2, axis=0), [0, 1]])
    return Grid((*cell.names, "memorize"), (*cell.values, (True, False)), codes)


def _by_row(
    splits: list[Split], answers: list[Fitted], repeats: int, rows: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's fold (repeats, rows), and its decision and prediction (cells, repeats, rows)."""
    shape = (len(answers[0].decision), repeats, rows)
    fold, decision, predicted = np.full(shape[1:], -1, np.int32), np.full(shape, np.nan), np.zeros(shape, bool)
    for number, (split, fitted) in enumerate(zip(splits, answers, strict=True)):
        repeat, own = divmod(number, len(splits) // repeats)
        fold[repeat, split.test] = own
        decision[:, repeat, split.test] = fitted.decision
        predicted[:, repeat, split.test] = fitted.predicted
    return fold, decision, predicted
