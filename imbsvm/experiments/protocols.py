"""How rows are split for choosing a grid cell and for scoring it."""

import warnings
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit


class Split(NamedTuple):
    """Positions of the training and the test rows in the whole task."""

    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Protocol:
    """Stratified, seeded splits that depend on the labels and the seed alone, so every method sees the same."""

    name: str = "nested"
    label: str = "nested cross-validation"
    nested: bool = True  # choose a cell inside each training part; if False, once on the whole task
    folds: int = 5
    repeats: int = 1
    selection_folds: int = 5
    pooled: bool = False  # score the out-of-fold predictions together, instead of averaging over folds
    test_size: float | None = None  # if set, a repetition is one split with this share held out

    def __post_init__(self) -> None:
        for name, least in (("folds", 2), ("selection_folds", 2), ("repeats", 1)):
            value = getattr(self, name)
            if type(value) is not int or value < least:
                raise ValueError(f"protocol.{name} must be a whole number of at least {least}, not {value!r}.")
        for name in ("nested", "pooled"):
            if not isinstance(getattr(self, name), bool):
                raise ValueError(f"protocol.{name} must be true or false, not {getattr(self, name)!r}.")
        if self.test_size is not None and not (isinstance(self.test_size, float) and 0 < self.test_size < 1):
            raise ValueError(f"protocol.test_size must lie between 0 and 1, not {self.test_size!r}.")

    @property
    def splits_per_repeat(self) -> int:
        return 1 if self.test_size else self.folds

    def describe(self) -> str:
        """The protocol in one sentence, made from its numbers."""
        scoring = "pooled out-of-fold predictions" if self.pooled else "mean over folds"
        tests = f"{self.repeats} x {self.folds}-fold, {scoring}"
        if self.test_size:
            tests = f"{self.repeats} splits with {self.test_size:.0%} held out"
        where = "inside each training part" if self.nested else "on the whole task, so on rows that are later scored"
        return f"{tests}; {self.selection_folds}-fold selection by G-mean {where}."

    def evaluation_splits(self, y: np.ndarray, groups: np.ndarray | None, seed: int) -> list[Split]:
        """All scored splits, repetition by repetition."""
        rows = np.arange(len(y))
        states = [derive_seed(seed, "evaluation", repeat) for repeat in range(self.repeats)]
        if not self.test_size:
            return [split for state in states for split in self._k_fold(rows, y, groups, self.folds, state)]
        if groups is not None:
            raise ValueError("Groups need folds: leave protocol.test_size unset.")
        splitters = (StratifiedShuffleSplit(1, test_size=self.test_size, random_state=state) for state in states)
        splits = [Split(*map(np.sort, next(splitter.split(rows, y)))) for splitter in splitters]
        return _checked(splits, y, pooled=False)

    def selection_splits(
        self, rows: np.ndarray, y: np.ndarray, groups: np.ndarray | None, seed: int, number: int
    ) -> list[Split]:
        """Folds of `rows` for the `number`-th selection of a run."""
        return self._k_fold(rows, y, groups, self.selection_folds, derive_seed(seed, "selection", number))

    def _k_fold(
        self, rows: np.ndarray, y: np.ndarray, groups: np.ndarray | None, folds: int, state: int
    ) -> list[Split]:
        if groups is not None:
            fold = _grouped_folds(y[rows], groups[rows], folds, state)
            return _checked([Split(rows[fold != k], rows[fold == k]) for k in range(folds)], y, self.pooled)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            parts = StratifiedKFold(folds, shuffle=True, random_state=state).split(rows, y[rows])
            return _checked([Split(rows[train], rows[test]) for train, test in parts], y, self.pooled)


def derive_seed(seed: int, *purpose: object) -> int:
    """A seed for one named use of the run's seed."""
    return zlib.crc32("/".join(map(str, (seed, *purpose))).encode())


def _grouped_folds(y: np.ndarray, groups: np.ndarray, folds: int, state: int) -> np.ndarray:
    """Each row's fold. Whole groups go, weightiest first, where their classes are scarcest.

    `StratifiedGroupKFold` has the same aim, but takes seconds once there are thousands of groups.
    """
    members = np.unique(groups, return_inverse=True)[1]
    shares = np.column_stack([np.bincount(members, y == label) / max(1, np.sum(y == label)) for label in (0, 1)])
    order = np.random.RandomState(state).permutation(len(shares))
    order = order[np.argsort(-shares[order].sum(axis=1), kind="stable")]
    held = [[0.0, 0.0] for _ in range(folds)]
    fold_of = np.empty(len(shares), np.int64)
    for group, (negative, positive) in zip(order.tolist(), shares[order].tolist(), strict=True):
        crowding = [(negative * has[0] + positive * has[1], has[0] + has[1]) for has in held]
        fold = fold_of[group] = crowding.index(min(crowding))
        held[fold][0] += negative
        held[fold][1] += positive
    return fold_of[members]


def _checked(splits: list[Split], y: np.ndarray, pooled: bool) -> list[Split]:
    for train, test in splits:
        if not len(test):
            raise ValueError("A test fold is empty, as there are too few groups. Use fewer folds.")
        if not 0 < y[train].sum() < len(train):
            raise ValueError("A training part holds only one class: the minority has too few rows or groups.")
        if not pooled and not 0 < y[test].sum() < len(test):
            raise ValueError("A test fold holds only one class. Use fewer folds, or pooled scoring (protocol.pooled).")
    return splits
