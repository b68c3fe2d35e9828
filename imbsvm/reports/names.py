"""How methods, metrics and tasks are written in tables, figures and sentences."""

from collections.abc import Collection, Iterable

METHODS = {
    "rifsvm": "RIFSVM",
    "ifsvm": "IFSVM",
    "acfsvm": "ACFSVM",
    "gfsvm": "GFSVM",
    "eftwsvm": "EFTWSVM",
    "rflstsvm": "RFLSTSVM",
    "fsvm_bd": "FSVM-BD",
    "fsvm_wd": "FSVM-WD",
    "wgmm": "WGMM",
    "lr": "LR",
    "fsvm_cil": "FSVM-CIL",
    "gmm": "GMM",
    "smote_svm": "SMOTE-SVM",
    "rus_svm": "RUS-SVM",
    "weighted_svm": "Weighted SVM",
    "logistic": "Logistic regression",
    "boosting": "Gradient boosting",
    "forest": "Balanced forest",
}
METRICS = {
    "g_mean": "G-mean",
    "f_measure": "F-measure",
    "balanced_accuracy": "Balanced accuracy",
    "roc_auc": "ROC AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "g_mean_no_memory": "G-mean without memorisation",
}

MARK = "†"
RECONSTRUCTED = f"{MARK} Reconstructed: the method's original text was not available, so part of its formula is ours."


def method_label(method: str, reconstructed: Collection[str] = ()) -> str:
    """The printed name of a method, marked if its id is among `reconstructed`. An unknown id is printed as it is."""
    return METHODS.get(method, method) + (MARK if method in reconstructed else "")


def metric_label(metric: str) -> str:
    return METRICS.get(metric, metric)


def task_label(task: str) -> str:
    """A shipped task without its suite, for places that show one suite only."""
    suite, _, name = task.partition("/")
    return name if suite in ("uci", "keel", "synthetic") else task


def listed(words: Iterable[str], most: int = 12) -> str:
    """'a, b and c', cut short after `most` words."""
    words = list(words)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
