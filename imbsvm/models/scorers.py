"""A fitted classifier as a tree of functions over plain arrays, and that tree in a model file."""

from typing import Any

import numpy as np
from imblearn.ensemble import BalancedRandomForestClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from imbsvm.methods import KernelClassifier
from imbsvm.methods._twin import Nearer
from imbsvm.models.boosting import QuantileBins
from imbsvm.models.foreign import Foreign
from imbsvm.models.trees import Trees
from imbsvm.search.predictions import decision_values
from imbsvm.solvers.denoising import Denoised
from imbsvm.solvers.kernels import Bumps, Function, Planes, Total

# Model files hold these names and fields. None is ever renamed, removed or given another meaning.
KINDS: dict[str, tuple[type, tuple[str, ...]]] = {
    "bumps": (Bumps, ("centres", "rate", "coef")),
    "planes": (Planes, ("origin", "w")),
    "total": (Total, ("parts", "offset")),
    "nearer": (Nearer, ("planes",)),
    "denoised": (Denoised, ("function", "step", "error", "flat", "level")),
    "trees": (Trees, ("roots", "feature", "threshold", "left", "right", "value")),
    "skops": (Foreign, ("content", "versions")),
}
_NAMES = {kind: name for name, (kind, _) in KINDS.items()}
CHECKED_ROWS = 2000


def scorer_of(classifier: Any, X: np.ndarray) -> tuple[Function, float]:
    """A function and a sign whose product is the classifier's score. `X` holds rows that it was trained on.

    It is made of plain arrays wherever those give the classifier's own scores, and is left to skops otherwise.
    """
    X = X[:: len(X) // CHECKED_ROWS + 1]
    expected = decision_values(classifier, X)
    try:
        function, sign = _as_arrays(classifier, X)
        describe(function, {})
    except TypeError:
        return Foreign.of(classifier), 1.0
    same = np.allclose(sign * function(X)[0], expected, rtol=1e-9, atol=1e-9)
    return (function, sign) if same else (Foreign.of(classifier), 1.0)


def describe(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """The value for JSON. Its arrays are put into `arrays`, and their names stand in for them."""
    if isinstance(value, np.ndarray):
        arrays[name := f"array_{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, list | tuple):
        return [describe(item, arrays) for item in value]
    if type(value) in _NAMES:
        fields = KINDS[_NAMES[type(value)]][1]
        return {"kind": _NAMES[type(value)]} | {name: describe(getattr(value, name), arrays) for name in fields}
    if isinstance(value, dict):
        return {"values": {name: describe(item, arrays) for name, item in value.items()}}
    if value is None or isinstance(value, str | int | float | np.number):
        return value.item() if isinstance(value, np.number) else value
    raise TypeError(f"A model file cannot hold a {type(value).__name__}.")


def rebuild(described: Any, arrays: dict[str, np.ndarray]) -> Any:
    """The inverse of `describe`."""
    if isinstance(described, list):
        return [rebuild(item, arrays) for item in described]
    if not isinstance(described, dict):
        return described
    if "kind" in described:
        kind, fields = KINDS[described["kind"]]
        return kind(*(rebuild(described[name], arrays) for name in fields))
    if "values" in described:
        return {name: rebuild(item, arrays) for name, item in described["values"].items()}
    return arrays[described["array"]]


def _as_arrays(classifier: Any, X: np.ndarray) -> tuple[Function, float]:
    if isinstance(classifier, KernelClassifier):
        return classifier._decide, classifier._sign
    if type(classifier) is LogisticRegression:
        return Total([Planes(np.zeros(X.shape[1]), classifier.coef_)], classifier.intercept_), 1.0
    if type(classifier) in (BalancedRandomForestClassifier, RandomForestClassifier):
        return Trees.of_forest(classifier), 1.0
    if type(classifier) is Pipeline and list(map(type, classifier)) == [QuantileBins, HistGradientBoostingClassifier]:
        trees = Trees.of_boosting(classifier[1], classifier[0].edges_)
        return Total([trees], classifier.decision_function(X[:1]) - trees(X[:1])[0]), 1.0
    raise TypeError
