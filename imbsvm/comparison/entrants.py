"""From what a user names or passes as methods to the classifiers that enter a comparison."""

import ast
import inspect
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from sklearn.model_selection import ParameterGrid

from imbsvm import conf
from imbsvm.comparison.grids import small_grid
from imbsvm.datasets import Dataset
from imbsvm.experiments import Method
from imbsvm.experiments.config.importing import file_of, import_file, import_object
from imbsvm.experiments.config.methods import as_classifier, grid_parts, load_classifier, shipped_method
from imbsvm.wording import check_names, option

Methods = str | Iterable[Any] | Mapping[str, Any]
Ablations = str | Mapping[str, Any] | Iterable[str | Mapping[str, Any]]


@dataclass(frozen=True)
class Entrant:
    """A built-in method, by its id in `reference`, or a classifier of the user's."""

    name: str
    reference: str = ""
    estimator: Any = None
    grid: Any = None  # None: the built-in grid, or no search

    def method(self, data: Dataset, paper_grids: bool) -> Method:
        built_in = self.estimator is None
        method = (
            shipped_method(self.reference)
            if built_in
            else Method(self.name, self.estimator, files=file_of(self.reference))
        )
        if built_in and self.name != self.reference:
            method = replace(method, name=self.name, label="")
        if self.grid is None:
            if built_in and paper_grids:
                return method
            return replace(method, grid=small_grid(method, data, self.reference if built_in else None))
        parts = _checked_grid(self.grid, self.name)
        if not built_in and not type(method.estimator).__module__.startswith("imbsvm."):
            # The grid of a new SVM often holds only what is new, and its rivals have C and gamma tuned.
            usual = grid_parts(replace(method, grid=small_grid(method, data)))
            parts = [{**shared, **part} for part in parts for shared in usual]
        return replace(method, grid=parts)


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
                f"It is not clear which method the grid {grid} is for. Put one of these names before it in "
                f"{option('grids')}: {', '.join(e.name for e in found)}."
            )
        found = [replace(e, grid=grid) if e is meant[0] else e for e in found]
    return found


def focus_among(found: Sequence[Entrant], focus: str | None, stored: Sequence[str], needed: bool) -> str:
    """The id of the focus method, which may be given in any case or by its file. `stored` are the folder's methods."""
    if focus is None:
        own = [entrant for entrant in found if entrant.estimator is not None] or found
        if needed and len(own) != 1:
            raise ValueError(f"Say with {option('focus')} which method the ablations are of.")
        return own[0].name if needed else ""
    names = list(dict.fromkeys([*(entrant.name for entrant in found), *stored]))
    spelled = [name for name in names if name.lower() == focus.lower().replace("-", "_")]
    files = {entrant.name: Path(entrant.reference.rpartition(":")[0]) for entrant in found}
    meant = spelled or [name for name, file in files.items() if focus in (file.stem, file.name, str(file))]
    if len(meant) != 1:
        check_names([focus], names, "focus method")
    return focus if focus in names else meant[0]


def ablations(given: Ablations) -> list[dict[str, Any]]:
    """Each change as a dict. The text "a=0,b=1" is one change, and "a=0,1" is two."""
    changes = []
    for item in [given] if isinstance(given, str | Mapping) else given:
        if isinstance(item, Mapping):
            changes.append(dict(item))
            continue
        pairs = [part.partition("=") for part in re.split(r",\s*(?=\w+\s*=)", item)]
        if not all(name.strip().isidentifier() and values.strip() for name, _, values in pairs):
            raise ValueError(f"Cannot read the ablation {item!r}. Write it as in {option('ablate', 'tau=0')}.")
        changes += ParameterGrid({name.strip(): _values(values) for name, _, values in pairs})
    return changes


def _values(text: str) -> list[Any]:
    try:
        return list(ast.literal_eval(f"[{text}]"))
    except (ValueError, SyntaxError):  # bare words, such as linear or false
        return list(OmegaConf.from_dotlist([f"values=[{text}]"])["values"])


def _resolve(name: str, item: Any) -> list[Entrant]:
    if isinstance(item, tuple) and len(item) == 2:
        return [replace(entrant, grid=item[1]) for entrant in _resolve(name, item[0])]
    if not isinstance(item, str):
        estimator = as_classifier(item, repr(item))
        return [Entrant(name or type(estimator).__name__, "", estimator)]
    file, _, attribute = item.rpartition(":")
    is_file = Path(file or item).is_file() and (
        not file or attribute.strip().isidentifier()
    )  # its name may have commas
    if "," in item and not is_file:
        return [entrant for part in item.split(",") if part.strip() for entrant in _resolve(name, part)]
    alias, equals, reference = (part.strip() for part in item.partition("="))
    if equals and not is_file:
        return _resolve(alias, reference)
    reference = item.strip()
    sets = {"default": conf.root()["compare"]["methods"], "all": conf.methods()}
    if reference in sets:
        return [Entrant(method, method) for method in sets[reference]]
    if (method := reference.lower().replace("-", "_")) in conf.methods():
        return [Entrant(name or method, method)]
    if "." not in reference:
        raise ValueError(
            f"Unknown method {reference!r}. Give package.module.Class, file.py:Class, or one of: "
            f"{', '.join([*sets, *conf.methods()])}."
        )
    if reference.endswith(".py"):
        reference = f"{reference}:{_sole_classifier(reference)}"
    estimator = load_classifier(reference)
    grid = next((vars(import_file(file)).get("param_grid") for file in file_of(reference)), None)
    return [Entrant(name or re.split("[:.]", reference)[-1], reference, estimator, grid)]


def _sole_classifier(file: str) -> str:
    """The name of the one classifier that a file defines: an instance, or failing that a class."""
    home = import_object(f"{file}:__name__")
    members = {name: value for name, value in vars(sys.modules[home]).items() if hasattr(value, "predict")}
    classes = [name for name, value in members.items() if inspect.isclass(value) and value.__module__ == home]
    found = [name for name, value in members.items() if not inspect.isclass(value)] or classes
    if len(found) != 1:
        raise ValueError(f"{file} defines {', '.join(found) or 'no classifier'}. Name one as {file}:NAME.")
    return found[0]


def _checked_grid(grid: Any, name: str) -> list[dict[str, Any]]:
    try:
        return [dict(part) for part in ParameterGrid(grid).param_grid]
    except (TypeError, ValueError) as error:
        raise ValueError(f'The grid of {name} must look like {{"C": [1, 10]}}, or be a list of such: {error}') from None
