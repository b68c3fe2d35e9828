"""Support vector machines for imbalanced classes: RIFSVM, WGMM and the methods they were compared with."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

__all__ = [
    "ACFSVM",
    "EFTWSVM",
    "FSVMBD",
    "FSVMCIL",
    "FSVMWD",
    "GFSVM",
    "GMM",
    "IFSVM",
    "RFLSTSVM",
    "RIFSVM",
    "RUSSVM",
    "SMOTESVM",
    "WGMM",
    "FuzzySVM",
    "WarmGridSearchCV",
    "WeightedSVM",
    "compare",
    "datasets",
]

_HOMES = {"WarmGridSearchCV": "imbsvm.search", "compare": "imbsvm.comparison"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without numba or scikit-learn."""
    if name == "datasets":
        return import_module("imbsvm.datasets")
    if name not in __all__:
        raise AttributeError(f"module 'imbsvm' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "imbsvm.methods")), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
