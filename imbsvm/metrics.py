"""Scores of a confusion matrix, as fractions. Counts may be arrays, which scores a whole grid at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Counts(NamedTuple):
    """A confusion matrix, or one per grid cell."""

    tp: np.ndarray
    fn: np.ndarray
    fp: np.ndarray
    tn: np.ndarray

    @classmethod
    def of(cls, positive: np.ndarray, predicted: np.ndarray) -> "Counts":
        """Count boolean predictions (..., rows) against the boolean truth (rows,)."""
        positive = np.asarray(positive, dtype=bool)
        tp = np.count_nonzero(predicted[..., positive], axis=-1)
        fp = np.count_nonzero(predicted, axis=-1) - tp
        return cls(tp, positive.sum() - tp, fp, (~positive).sum() - fp)


def sensitivity(c: Counts) -> np.ndarray:
    return c.tp / (c.tp + c.fn)


def specificity(c: Counts) -> np.ndarray:
    return c.tn / (c.tn + c.fp)


def g_mean(c: Counts) -> np.ndarray:
    # One division of integers, so that equal products of hits tie exactly.
    return np.sqrt(c.tp * c.tn / ((c.tp + c.fn) * (c.tn + c.fp)))


def balanced_accuracy(c: Counts) -> np.ndarray:
    return (sensitivity(c) + specificity(c)) / 2


def f_measure(c: Counts) -> np.ndarray:
    return 2 * c.tp / (2 * c.tp + c.fn + c.fp)


FROM_COUNTS: dict[str, Callable[[Counts], np.ndarray]] = {
    metric.__name__: metric for metric in (g_mean, f_measure, balanced_accuracy, sensitivity, specificity)
}


def roc_auc(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The area under the ROC curve of scores (..., rows): the chance that a positive row outranks a negative one."""
    from scipy.stats import rankdata

    positives = np.count_nonzero(positive)
    wins = rankdata(scores, axis=-1)[..., positive].sum(axis=-1) - positives * (positives + 1) / 2
    return wins / (positives * (len(positive) - positives))


FROM_SCORES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {"roc_auc": roc_auc}
