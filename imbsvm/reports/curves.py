"""ROC and precision-recall curves from stored decision scores."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from imbsvm.experiments.results import Record
from imbsvm.reports.standings import label
from imbsvm.reports.style import FAINT, PAGE, Look, new_figure, styled

STEPS = np.linspace(0, 1, 201)


def mean_curves(record: Record) -> tuple[np.ndarray, np.ndarray]:
    """Sensitivity at each false positive rate in `STEPS`, and precision at each recall.

    Each fold has its own model and so its own scale of scores: the folds' curves are averaged, not their rows pooled.
    """
    sensitivities, precisions = [], []
    for folds, decision in zip(record.fold, record.decision, strict=True):
        for fold in range(folds.max() + 1):
            y, scores = record.y[folds == fold], np.nan_to_num(decision[folds == fold])
            false_rate, true_rate, _ = roc_curve(y, scores)
            sensitivities.append(np.interp(STEPS, false_rate, true_rate))
            precision, recall, _ = (values[-2::-1] for values in precision_recall_curve(y, scores))
            precisions.append(precision[np.searchsorted(recall, np.maximum(STEPS, 1e-9) - 1e-12)])
    return np.mean(sensitivities, axis=0), np.mean(precisions, axis=0)


@styled()
def curves(records: Sequence[Record], palette: Mapping[str, Look]) -> Figure:
    figure = new_figure(PAGE, 2.8)
    roc, pr = figure.subplots(1, 2)
    roc.plot([0, 1], [0, 1], color=FAINT, linestyle="--", linewidth=0.8)
    pr.axhline(records[0].y.mean(), color=FAINT, linestyle="--", linewidth=0.8)
    lines = []
    for place, record in enumerate(records):
        sensitivity, precision = mean_curves(record)
        style = palette[record.method]._asdict() | {"markevery": (5 + 5 * place % 40, 40), "markersize": 3.5}
        lines += roc.plot([0, *STEPS], [0, *sensitivity], **style)
        pr.plot(STEPS, precision, **style)
    roc.set(title="ROC", xlabel="False positive rate", ylabel="Sensitivity", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    pr.set(title="Precision-recall", xlabel="Recall", ylabel="Precision", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    figure.legend(lines, [label(record) for record in records], loc="outside right center")
    return figure
