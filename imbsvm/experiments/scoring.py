"""Metrics from stored predictions, in per cent."""

import numpy as np

from imbsvm.metrics import FROM_COUNTS, Counts

METRICS = ("g_mean", "f_measure", "balanced_accuracy", "roc_auc", "sensitivity", "specificity")

Scores = dict[str, np.ndarray]


def score_predictions(
    y: np.ndarray, fold: np.ndarray, decision: np.ndarray, predicted: np.ndarray, pooled: bool
) -> tuple[Scores, Scores]:
    """Each metric per repetition, and per repetition and fold. All but `y` have the shape (repeats, rows)."""
    by_fold = _score_parts(y, fold, decision, predicted)
    parts = _score_parts(y, np.minimum(fold, 0), decision, predicted) if pooled else by_fold
    return {metric: scores.mean(axis=1) for metric, scores in parts.items()}, by_fold


def roc_auc(positive: np.ndarray, decision: np.ndarray) -> float:
    """The share of (positive, negative) pairs in the right order, ties counting half."""
    negatives, positives = np.sort(decision[~positive]), decision[positive]
    if not len(negatives) or not len(positives) or np.isnan(decision).any():
        return np.nan
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean() / (2 * len(negatives)))


def _score_parts(y: np.ndarray, part: np.ndarray, decision: np.ndarray, predicted: np.ndarray) -> Scores:
    shape = (len(part), part.max() + 1)
    counts, areas = np.empty((4, *shape), np.int64), np.empty(shape)
    for repeat, number in np.ndindex(shape):
        rows = part[repeat] == number
        positive = y[rows] == 1
        counts[:, repeat, number] = Counts.of(positive, predicted[repeat, rows])
        areas[repeat, number] = roc_auc(positive, decision[repeat, rows])
    with np.errstate(invalid="ignore"):
        scores = {name: metric(Counts(*counts)) for name, metric in FROM_COUNTS.items()} | {"roc_auc": areas}
    return {name: 100 * scores[name] for name in METRICS}
