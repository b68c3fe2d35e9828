"""A two-class task as arrays."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Dataset:
    """Raw features and 0/1 labels.

    A nominal feature is one column of `X` that holds positions in `levels[its name]`.
    """

    name: str
    X: np.ndarray = field(repr=False)  # (rows, features) float64; NaN for a missing value
    y: np.ndarray = field(repr=False)  # (rows,) 1 for the positive class, 0 otherwise
    feature_names: tuple[str, ...]
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    groups: np.ndarray | None = field(default=None, repr=False)  # (rows,) integers; equal ones stay in one fold

    @property
    def nominal(self) -> list[int]:
        """Positions of the nominal columns."""
        return [j for j, name in enumerate(self.feature_names) if name in self.levels]

    def distinct_rows(self) -> np.ndarray:
        """A number per row, counted from 0, that is equal where the features are equal."""
        comparable = np.where(np.isnan(self.X), np.inf, self.X)
        return np.unique(comparable, axis=0, return_inverse=True)[1].ravel()
