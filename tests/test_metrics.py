import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from sklearn import metrics

from imbsvm.metrics import METRICS, Counts

OF_LABELS = {
    "g_mean": geometric_mean_score,
    "f_measure": metrics.f1_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "sensitivity": metrics.recall_score,
    "specificity": lambda y, p: metrics.recall_score(y, p, pos_label=0),
    "precision": lambda y, p: metrics.precision_score(y, p, zero_division=0),
    "accuracy": metrics.accuracy_score,
    "mcc": metrics.matthews_corrcoef,
}
OF_DECISIONS = {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}


@pytest.mark.parametrize("name", METRICS)
def test_metric_equals_scikit_learns_with_ties_and_constant_predictions(name):
    rng = np.random.default_rng(0)
    y = np.arange(40) % 5 == 0
    decision = np.vstack([rng.normal(y, 1, (6, 40)).round(), np.ones(40), -np.ones(40)])
    expected = [OF_DECISIONS[name](y, d) if name in OF_DECISIONS else OF_LABELS[name](y, d > 0) for d in decision]
    np.testing.assert_allclose(METRICS[name](y, decision, decision > 0), expected, atol=1e-12)


@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.monotone])
def test_one_more_mistake_never_raises_a_monotone_metric(name):
    fn, fp = np.indices((8, 21))
    scores = METRICS[name].of_counts(Counts(7 - fn, fn, fp, 20 - fp))
    assert (np.diff(scores, axis=0) <= 0).all() and (np.diff(scores, axis=1) <= 0).all()


@pytest.mark.parametrize("name", OF_DECISIONS)
@pytest.mark.parametrize("row", [0, 1])
def test_a_decision_value_that_is_no_number_leaves_its_cell_without_a_score(name, row):
    decision = np.array([[np.inf, -1.0, 2.0, -np.inf]] * 2)
    decision[1, row] = np.nan
    np.testing.assert_array_equal(METRICS[name](np.array([1, 0, 1, 0]), decision, decision > 0), [1.0, np.nan])
