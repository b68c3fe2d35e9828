"""The built-in methods of a comparison, with grids small enough for everyday use."""

from typing import Any

from imblearn.ensemble import BalancedRandomForestClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from imbsvm.comparison.bins import QuantileBins
from imbsvm.datasets import Dataset
from imbsvm.experiments import Method, catalog
from imbsvm.reports.names import method_label

DEFAULTS = ("rifsvm", "wgmm", "weighted_svm", "smote_svm", "logistic", "boosting", "forest")

PENALTIES = (0.1, 1, 10, 100)  # C, in units of the value that gives the rows a mean weight of 1
WIDTHS = (0.1, 0.5, 2.5)  # gamma times the number of features, which are standardised
MEMORY_PRICES = (4, 64)  # WGMM's lambda1 and lambda2, in the units of its lambda3 and lambda4

_BOOSTING = HistGradientBoostingClassifier(class_weight="balanced", early_stopping=False)
_EVERYDAY: dict[str, tuple[Any, Any]] = {
    "logistic": (LogisticRegression(class_weight="balanced", max_iter=1000), {"C": [0.01, 0.1, 1.0, 10.0, 100.0]}),
    # Boosting that fits its training rows perfectly forgets the class weights, so two restrained models compete.
    "boosting": (
        Pipeline([("bins", QuantileBins()), ("trees", _BOOSTING)]),
        [
            {"trees__max_depth": [3], "trees__max_iter": [30], "trees__l2_regularization": [100.0]},
            {"trees__max_depth": [4], "trees__max_iter": [50], "trees__l2_regularization": [10.0]},
            {"trees__max_depth": [6], "trees__max_iter": [100]},
        ],
    ),
    "forest": (BalancedRandomForestClassifier(200, sampling_strategy="all", replacement=True, bootstrap=False), {}),
}


def names() -> list[str]:
    return list(dict.fromkeys([*DEFAULTS, *catalog.options("method")]))


def built_in(name: str, data: Dataset, paper_grid: bool) -> Method:
    """A method by its id, with its grid for `data`."""
    if name in _EVERYDAY:
        return Method(name, *_EVERYDAY[name], label=method_label(name))
    method = catalog.load_method(name)
    if paper_grid or not method.grid:
        return method
    positives, rows = int(data.y.sum()), len(data.y)
    minority = min(positives, rows - positives)
    # The weights of FSVM-WD and FSVM-BD add up to 1 in a class; a twin machine's C weighs class against class.
    units = {"smote_svm": 1, "rus_svm": 1, "fsvm_wd": rows / 2, "fsvm_bd": rows / 2, "eftwsvm": 0.1, "rflstsvm": 0.01}
    unit = units.get(name, rows / (2 * minority))
    penalties = [_rounded(unit * factor) for factor in PENALTIES]
    widths = [_rounded(width / data.X.shape[1]) for width in WIDTHS]
    grid: Any = {"C": penalties, "gamma": widths}
    if name == "wgmm":
        prices = [(price * unit, price * unit * minority / (rows - minority)) for price in MEMORY_PRICES]
        grid = [
            {"lambda1": [_rounded(first)], "lambda2": [_rounded(second)], "lambda3": penalties, "gamma": widths}
            for first, second in prices
        ]
    return Method(name, method.estimator, grid, method.label)


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
