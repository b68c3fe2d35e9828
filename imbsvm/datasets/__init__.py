"""The papers' tasks, which ship with the package, and readers for users' files."""

from importlib import import_module
from typing import Any

from imbsvm.datasets.dataset import Dataset
from imbsvm.datasets.shipped import SUITES, load, names

__all__ = ["SUITES", "Dataset", "inspect", "load", "names", "preprocessing", "read", "read_features"]


def __getattr__(name: str) -> Any:
    """Import the rest on first use: it needs pandas or scikit-learn, and `load` does not."""
    if name not in __all__:
        raise AttributeError(f"module 'imbsvm.datasets' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'features' if name == 'preprocessing' else 'task'}"), name)
