"""From what a user names or passes as methods to the classifiers that enter a comparison."""

import inspect
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from imbsvm.comparison import defaults
from imbsvm.datasets import Dataset
from imbsvm.experiments import Method
from imbsvm.experiments.importing import import_file, import_object

Methods = str | Iterable[Any] | Mapping[str, Any]


@dataclass(frozen=True)
class Entrant:
    """A built-in method, by its id in `reference`, or a classifier of the user's."""

    name: str
    reference: str = ""
    estimator: Any = None
    grid: Any = None  # None: the built-in grid, or no search

    def method(self, data: Dataset, paper_grids: bool) -> Method:
        method = Method(self.name, self.estimator)
        if self.estimator is None:
            method = defaults.built_in(self.reference, data, paper_grids)
            method = method if self.name == self.reference else replace(method, name=self.name, label="")
        return method if self.grid is None else replace(method, grid=_checked_grid(self.grid, self.name))


def entrants(methods: Methods | None, grids: Mapping[str, Any] | None = None) -> list[Entrant]:
    """The entrants for `methods`, in the forms that `compare` describes. The key "" in `grids` is the sole own one."""
    if isinstance(methods, Mapping):
        pairs = list(methods.items())
    else:
        single = isinstance(methods, str) or hasattr(methods, "fit")
        pairs = [("", item) for item in ([methods] if single else ["default"] if methods is None else methods)]
    found = [entrant for name, item in pairs for entrant in _resolve(str(name), item)]
    found = list({(e.name, e.reference or id(e)): e for e in found}.values())  # "default,rifsvm" names one twice
    if not found:
        raise ValueError("No method is named.")
    for name, count in Counter(entrant.name for entrant in found).items():
        if count > 1:
            raise ValueError(f"{count} methods are called {name}. Tell them apart: NAME=METHOD, or a dict in Python.")
    for key, grid in (grids or {}).items():
        own = [e for e in found if e.estimator is not None] or found
        meant = [e for e in found if e.name == key] or ([e for e in found if e.reference == key] if key else own)
        if len(meant) != 1:
            raise ValueError(
                f"It is not clear which method the grid {grid} is for. Give it one of these names, as in "
                f"--grid 'NAME={{...}}': {', '.join(e.name for e in found)}."
            )
        found = [replace(e, grid=grid) if e is meant[0] else e for e in found]
    return found


def load_classifier(reference: str) -> Any:
    """An unfitted classifier from `package.module.Name` or `file.py:Name`."""
    return _classifier(import_object(reference), reference)


def _resolve(name: str, item: Any) -> list[Entrant]:
    if isinstance(item, tuple) and len(item) == 2:
        return [replace(entrant, grid=item[1]) for entrant in _resolve(name, item[0])]
    if not isinstance(item, str):
        estimator = _classifier(item, repr(item))
        return [Entrant(name or type(estimator).__name__, "", estimator)]
    if "," in item and not Path(item.rpartition(":")[0] or item).is_file():
        return [entrant for part in item.split(",") if part.strip() for entrant in _resolve(name, part)]
    alias, equals, reference = (part.strip() for part in item.partition("="))
    if equals and not Path(item.rpartition(":")[0] or item).is_file():
        return _resolve(alias, reference)
    reference = item.strip()
    if reference == "default":
        return [Entrant(method, method) for method in defaults.DEFAULTS]
    if (method := reference.lower().replace("-", "_")) in defaults.names():
        return [Entrant(name or method, method)]
    if "." not in reference:
        raise ValueError(
            f"Unknown method {reference!r}. Give package.module.Class, file.py:Class, or one of: "
            f"default, {', '.join(defaults.names())}."
        )
    if reference.endswith(".py"):
        reference = f"{reference}:{_sole_classifier(reference)}"
    estimator = load_classifier(reference)
    file, _, attribute = reference.rpartition(":")
    grid = vars(import_file(Path(file).expanduser())).get("param_grid") if file.endswith(".py") else None
    return [Entrant(name or attribute.rpartition(".")[2], reference, estimator, grid)]


def _sole_classifier(file: str) -> str:
    """The name of the one classifier that a file defines: an instance, or failing that a class."""
    home = import_object(f"{file}:__name__")
    members = {name: value for name, value in vars(sys.modules[home]).items() if hasattr(value, "predict")}
    classes = [name for name, value in members.items() if inspect.isclass(value) and value.__module__ == home]
    found = [name for name, value in members.items() if not inspect.isclass(value)] or classes
    if len(found) != 1:
        raise ValueError(f"{file} defines {', '.join(found) or 'no classifier'}. Name one as {file}:NAME.")
    return found[0]


def _classifier(source: Any, reference: str) -> Any:
    """An unfitted classifier from an instance, a class or a function that makes one."""
    try:
        estimator = clone(source if hasattr(source, "fit") and not inspect.isclass(source) else source())
    except Exception as error:
        raise ValueError(
            f"{reference} does not give a scikit-learn classifier ({error}). A class must derive from BaseEstimator "
            "and need no arguments; otherwise make an instance in a .py file and name that."
        ) from error
    tags = estimator.__sklearn_tags__() if hasattr(estimator, "__sklearn_tags__") else None
    if not hasattr(estimator, "predict") or getattr(tags, "estimator_type", None) not in ("classifier", None):
        raise ValueError(f"{reference} is not a classifier.")
    return estimator


def _checked_grid(grid: Any, name: str) -> list[dict[str, Any]]:
    try:
        return [dict(part) for part in ParameterGrid(grid).param_grid]
    except (TypeError, ValueError) as error:
        raise ValueError(f'The grid of {name} must look like {{"C": [1, 10]}}, or be a list of such: {error}') from None
