"""Every metric, defined once. Values are fractions, and a whole grid of cells is scored in one call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

TIE_DIGITS = 12  # scores that agree to this many digits are tied: what remains is the order of summation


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


@dataclass(frozen=True)
class Metric:
    """A score for which higher is better. It is computed from a confusion matrix or else from decision values."""

    name: str
    label: str
    meaning: str  # completes "The LABEL is ..."
    of_counts: Callable[[Counts], np.ndarray] | None = None
    of_decisions: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None  # truth (rows,), values (..., rows)
    monotone: bool = False  # one more mistake never raises it, so a search can drop a cell that has made too many
    sets_threshold: bool = False  # it weighs both kinds of mistake, so that some threshold is best for it
    lowest: float = 0.0  # the worst score that is possible

    def __call__(self, positive: np.ndarray, decision: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """The score of decision values and boolean predictions (..., rows). NaN if it needs a class that is absent."""
        with np.errstate(invalid="ignore", divide="ignore"):
            if self.of_counts:
                return self.of_counts(Counts.of(positive, predicted))
            assert self.of_decisions
            scores = self.of_decisions(np.asarray(positive, dtype=bool), decision)
            return np.where(np.isnan(decision).any(axis=-1), np.nan, scores)[()]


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


def precision(c: Counts) -> np.ndarray:
    """0 where nothing is called positive, as in scikit-learn."""
    return c.tp / np.maximum(c.tp + c.fp, 1)


def accuracy(c: Counts) -> np.ndarray:
    return (c.tp + c.tn) / (c.tp + c.fn + c.fp + c.tn)


def mcc(c: Counts) -> np.ndarray:
    """0 where every row gets the same prediction, as in scikit-learn."""
    tp, fn, fp, tn = (np.asarray(count, dtype=float) for count in c)
    return (tp * tn - fp * fn) / np.sqrt(np.maximum((tp + fp) * (tn + fn), 1) * (tp + fn) * (tn + fp))


def roc_auc(positive: np.ndarray, decision: np.ndarray) -> np.ndarray:
    """The chance that a positive row outranks a negative one, with ties counting half."""
    rare, common = (np.sort(decision.compress(rows, axis=-1)) for rows in (positive, ~positive))
    wins = (_places(common, rare, "left") + _places(common, rare, "right")).sum(axis=-1) / 2
    return wins / (rare.shape[-1] * common.shape[-1])


def average_precision(positive: np.ndarray, decision: np.ndarray) -> np.ndarray:
    """The mean, over the positive rows, of the precision among the rows that score at least as high."""
    rare = np.sort(-decision.compress(positive, axis=-1))
    found, called = (_places(among, rare, "right") for among in (rare, np.sort(-decision)))
    return (found / called).sum(axis=-1) / rare.shape[-1]


def _places(ordered: np.ndarray, values: np.ndarray, side: Literal["left", "right"]) -> np.ndarray:
    """`searchsorted` along the last axis."""
    places = np.empty(values.shape)
    for cell in np.ndindex(values.shape[:-1]):
        places[cell] = ordered[cell].searchsorted(values[cell], side)
    return places


METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "g_mean",
            "G-mean",
            "the geometric mean of the shares of positive and of negative rows that are classified correctly",
            g_mean,
            monotone=True,
            sets_threshold=True,
        ),
        Metric(
            "f_measure",
            "F-measure",
            "the harmonic mean of precision and sensitivity",
            f_measure,
            monotone=True,
            sets_threshold=True,
        ),
        Metric(
            "balanced_accuracy",
            "Balanced accuracy",
            "the mean of the shares of positive and of negative rows that are classified correctly",
            balanced_accuracy,
            monotone=True,
            sets_threshold=True,
        ),
        Metric(
            "roc_auc",
            "ROC AUC",
            "the chance that a positive row gets a higher score than a negative row",
            of_decisions=roc_auc,
        ),
        Metric("sensitivity", "Sensitivity", "the share of positive rows that are found", sensitivity, monotone=True),
        Metric("specificity", "Specificity", "the share of negative rows that are cleared", specificity, monotone=True),
        Metric("precision", "Precision", "the share of positive predictions that are right", precision, monotone=True),
        Metric(
            "accuracy",
            "Accuracy",
            "the share of all rows that are classified correctly",
            accuracy,
            monotone=True,
            sets_threshold=True,
        ),
        Metric(
            "mcc",
            "MCC",
            "the correlation between the predicted and the true classes",
            mcc,
            sets_threshold=True,
            lowest=-1.0,
        ),
        Metric(
            "average_precision",
            "Average precision",
            "the precision averaged over all levels of sensitivity",
            of_decisions=average_precision,
        ),
    )
}
DEFAULT = "g_mean"
