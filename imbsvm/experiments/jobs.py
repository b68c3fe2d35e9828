"""What to run, as plain Python values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from imbsvm.experiments.protocols import Protocol

ParamGrid = Mapping[str, Any] | Sequence[Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Task:
    """A binary problem. `X` is an array or a DataFrame, and `y` is 1 for the positive class and 0 otherwise."""

    name: str
    X: Any
    y: np.ndarray
    groups: np.ndarray | None = None  # rows with one value stay in one fold
    file: Path | None = None  # where it was read from; its results are stale once that changes

    def __post_init__(self) -> None:
        if set(np.unique(self.y).tolist()) != {0, 1}:
            raise ValueError(f"The labels of {self.name} must be 0 and 1, and both must occur.")
        if len(self.X) != len(self.y) or (self.groups is not None and len(self.groups) != len(self.y)):
            raise ValueError(f"The features, labels and groups of {self.name} differ in length.")
        object.__setattr__(self, "y", np.asarray(self.y, dtype=np.int64))
        if not isinstance(self.X, pd.DataFrame):
            object.__setattr__(self, "X", np.ascontiguousarray(self.X))
        if self.groups is not None:
            object.__setattr__(self, "groups", pd.factorize(np.asarray(self.groups), use_na_sentinel=False)[0])

    @cached_property
    def checksum(self) -> str:
        """A digest of the features, labels and groups."""
        frame = pd.DataFrame(self.X)
        cells = pd.util.hash_pandas_object(frame, index=False).to_numpy()
        columns = [f"{name}:{dtype}" for name, dtype in frame.dtypes.items()]
        return str(joblib.hash(("\n".join(columns), cells, self.y, self.groups), hash_name="sha1"))


@dataclass(frozen=True, eq=False)
class Method:
    """A scikit-learn classifier and the grid to tune it on. A `random_state` left at None is seeded by the run."""

    name: str
    estimator: Any
    grid: ParamGrid = field(default_factory=dict)
    label: str = ""  # for tables; the name if empty


@dataclass(frozen=True, eq=False)
class Job:
    """One method on one task: a row per metric in `scores.csv`."""

    experiment: str
    task: Task
    method: Method
    protocol: Protocol = field(default_factory=Protocol)
    preprocess: Any = None  # a transformer, fitted afresh on every training part
    seed: int = 0
    quick: bool = False
    prune: bool = True  # False scores every cell on every fold
    swept: Mapping[str, Any] = field(default_factory=dict)  # what sets it apart within a sweep; becomes columns
    info: Mapping[str, Any] = field(default_factory=dict)  # JSON values handed to the report, with no effect on fits
