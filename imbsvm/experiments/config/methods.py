"""From a method's settings to a classifier with its grid, and the changes that an experiment makes to them."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from imbsvm.experiments.config.importing import file_of, import_object
from imbsvm.experiments.config.setup import KERNELS, Config, defaults, read_option
from imbsvm.experiments.jobs import Method
from imbsvm.wording import check_names, listed

KEYS = ("label", "estimator", "params", "grid", "look", "compare", "readings")


def load_classifier(reference: str, folder: Path = Path()) -> Any:
    """An unfitted classifier from `package.module.Name` or `file.py:Name`.

    The name is that of a class, of an instance, or of a function that returns one.
    """
    return as_classifier(import_object(reference, folder), reference)


def as_classifier(source: Any, reference: str) -> Any:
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
    if not (hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")):
        raise ValueError(f"{reference} needs a decision_function or a predict_proba, which ROC AUC is computed from.")
    return estimator


@cache
def shipped_method(name: str) -> Method:
    """A shipped method with its paper's full grid, for the RBF kernel."""
    return method_from(name, read_option("method", name, defaults()))


def method_from(name: str, settings: Config, folder: Path | None = None, kernel: str = "rbf") -> Method:
    """The method of a YAML file. It takes the experiment's `kernel` unless it names one of its own."""
    check_names(settings, KEYS, "method key")
    if "estimator" not in settings:
        raise ValueError(f"The method {name} needs a key `estimator`: package.module.Class or file.py:Class.")
    estimator = load_classifier(settings["estimator"], folder or Path())
    files = file_of(settings["estimator"], folder or Path())
    method = Method(name, estimator, settings.get("grid") or {}, str(settings.get("label", name)), files)
    params, searched = settings.get("params") or {}, axis_names(method)
    check_names([*params, *searched], estimator.get_params(), f"parameter of {name}")
    unnamed = [key for key, owner in _kernel_owners(estimator).items() if key not in searched and _left_open(owner)]
    return adjusted(method, dict.fromkeys(unnamed, kernel) | params, {})


def changed_params(estimator: Any) -> dict[str, Any]:
    """The estimator's own parameters that differ from its class's defaults."""
    signature = inspect.signature(type(estimator)).parameters
    given = estimator.get_params(deep=False).items()
    return {
        name: value for name, value in given if name not in signature or repr(value) != repr(signature[name].default)
    }


def grid_parts(method: Method) -> list[Mapping[str, Any]]:
    return [method.grid] if isinstance(method.grid, Mapping) else list(method.grid)


def axis_names(method: Method) -> list[str]:
    return list(dict.fromkeys(name for part in grid_parts(method) for name in part))


def adjusted(method: Method, params: Mapping[str, Any], grid: Mapping[str, Any]) -> Method:
    """The method with those of `params` fixed, and those of `grid` searched, that it has."""
    known = method.estimator.get_params()
    params = {name: value for name, value in params.items() if name in known}
    estimator = clone(method.estimator)
    estimator.set_params(**params)
    parts = []
    for part in grid_parts(method):
        axes = {name: values for name, values in {**part, **grid}.items() if name in known and name not in params}
        for key, owner in _kernel_owners(estimator).items():
            if owner.kernel == "linear" and key not in axes:
                axes.pop(key.removesuffix("kernel") + "gamma", None)
        parts.append(
            {
                name: list(values) if isinstance(values, list | tuple | range | np.ndarray) else [values]
                for name, values in axes.items()
            }
        )
    return replace(method, estimator=estimator, grid=parts[0] if len(parts) == 1 else parts)


def labelled(method: Method, params: Mapping[str, Any]) -> Method:
    """The method under a label that shows these parameters."""
    settings = ", ".join(f"{name} = {value}" for name, value in params.items())
    return replace(method, label=f"{method.label or method.name} ({settings})") if params else method


def ablated(method: Method, change: Mapping[str, Any]) -> Method:
    """The method with some parameters fixed, as a method of its own."""
    check_names(change, method.estimator.get_params(), f"parameter of {method.name}")
    name = f"{method.name}[{','.join(f'{key}={value}' for key, value in change.items())}]"
    return replace(labelled(adjusted(method, change, {}), change), name=name)


def kernel_notes(method: Method, kernel: str) -> list[str]:
    """A sentence for the report if the method does not simply use the experiment's kernel."""
    owners = _kernel_owners(method.estimator).items()
    used = dict.fromkeys(
        str(k) for key, owner in owners for part in grid_parts(method) for k in part.get(key, [owner.kernel])
    )
    if set(used) <= {kernel}:
        return []
    return [f"{method.label} sets its own kernel ({listed(used)}), while the experiment's kernel is {kernel}."]


def _kernel_owners(estimator: Any) -> dict[str, Any]:
    """The classifiers in the estimator that name their kernel, by the name of that parameter."""
    params = estimator.get_params()
    keys = [key for key, value in params.items() if key.rpartition("__")[2] == "kernel" and isinstance(value, str)]
    owners = {key: params.get(key.rpartition("__")[0], estimator) for key in keys}
    return {key: owner for key, owner in owners.items() if owner is estimator or is_classifier(owner)}


def _left_open(owner: Any) -> bool:
    """Whether the kernel is only the class's default, and one of those that an experiment can choose between."""
    return owner.kernel in KERNELS and "kernel" not in changed_params(owner)
