"""The scikit-learn contract, once for all methods. A method only says how to fit the cells of a grid."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from imbsvm.grid import Grid
from imbsvm.methods._cost import Cost
from imbsvm.methods._input import CONVERSION, as_rows, checked_weights, is_clean, is_wide
from imbsvm.methods._parameters import COMMON, Rule
from imbsvm.methods._training import GridCells, TrainingSet
from imbsvm.solvers import DualSolver, Solutions
from imbsvm.solvers.denoising import Denoised
from imbsvm.solvers.kernels import MAX_DENSE, Function
from imbsvm.solvers.kernels.folds import Fold
from imbsvm.solvers.qp.dual import check_rows
from imbsvm.solvers.threads import threads

RATIO_FREE_WIDTH = 0.3  # the default gamma that goes with `ratio_free_penalty`, in units of "scale"


@dataclass
class CellModels:
    """The models of some cells. `decide` is positive for the minority; `learned` has a row per cell for each name."""

    cells: GridCells
    decide: Function
    converged: np.ndarray
    learned: dict[str, np.ndarray] = field(default_factory=dict)
    solutions: Solutions | None = None  # if the models are the solutions of one dual each

    @classmethod
    def of(cls, cells: GridCells, solutions: Solutions, **learned: np.ndarray) -> "CellModels":
        learned |= {"dual_coef_": solutions.beta, "kkt_violation_": solutions.violation, "n_iter_": solutions.steps}
        return cls(cells, Denoised.of(solutions), solutions.converged, learned, solutions)


class KernelClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Base of all estimators in this package. `fit` is a grid search's fit on a grid of one cell."""

    reconstructed: ClassVar[bool] = False  # the method's original text was not available
    _rules: ClassVar[dict[str, Rule]] = {}  # for parameters beyond the common ones
    _outer: ClassVar[tuple[str, ...]] = ("kernel", "gamma")  # cells that differ in these share little work
    _shares_folds: ClassVar[bool] = False  # whether it fits a fold on the Gaussian kernel of the whole task
    _cost: ClassVar[Cost] = Cost(0.009, 0.008, 8e-4)
    _width: ClassVar[float] = 1.0  # what gamma=None stands for, in units of gamma="scale"

    kernel: str
    gamma: float | str | None
    n_jobs: int | None = None
    _wide = False  # whether it was fitted on a matrix that stayed sparse
    _decide: Any  # the fitted `Function`: a tree of dataclasses over arrays

    @abstractmethod
    def _fit_cells(self, data: TrainingSet, cells: GridCells) -> Iterator[CellModels]:
        """Fit each cell once, in any order. Parameters must be read from `cells`, not from `self`."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (N, features)
        y : array of shape (N,)
            Any two labels. The rarer one is the minority; of equals, `classes_[1]` is.
        sample_weight : array of shape (N,), optional
            Multiplies the price of each row's error. It does not change which class is the minority, the method's own
            weights or the defaults, so it is not the same as repeating the row.
        """
        with threads(self.n_jobs):
            [models] = self._fit_grid(X, y, Grid.of({}), sample_weight)
        self._decide, self.converged_ = models.decide, bool(models.converged[0])
        for name, values in models.learned.items():
            setattr(self, name, values[0].copy() if values.ndim > 1 else values[0].item())
        if not self.converged_:
            warnings.warn(
                f"{type(self).__name__} did not converge, so its predictions may be off. Scale the features, lower "
                "the penalty or raise max_iter.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """A score per row, positive for `classes_[1]`."""
        check_is_fitted(self, "converged_")
        with threads(self.n_jobs):
            return self._sign * self._decide(self._checked(X))[0]

    def predict(self, X: Any) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def check_size(self, rows: int, features: int) -> None:
        """Raise a `ValueError` if training data of this size is past a limit of the estimator's present parameters."""
        check_rows(getattr(self, "solver", "native"), rows)

    def memory_needed(self, rows: int, features: int) -> int:
        """Bytes at the peak of a fit or a grid search, roughly."""
        return 8 * (2 * min(rows, MAX_DENSE) ** 2 + rows * (4 * features + 200))

    def _fit_grid(
        self, X: Any, y: Any, grid: Grid, sample_weight: Any = None, fold: Fold | None = None
    ) -> Iterator[CellModels]:
        cells = GridCells(self, grid, np.arange(len(grid)))
        self._check_parameters(cells)
        if is_clean(X) and type(y) is np.ndarray and y.shape == X.shape[:1] and y.dtype.kind in "biuU":
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            X, y = validate_data(self, X, y, **CONVERSION)
            X = as_rows(X, is_wide(X))
            check_classification_targets(y)
        self._wide = is_wide(X)
        cells.check_size(*X.shape)
        classes, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(classes) == 1:
            raise ValueError(f"{type(self).__name__} needs rows of two classes, but y has one class: {classes[0]}.")
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported. y has {len(classes)} classes: merge them into two, or wrap "
                f"{type(self).__name__} in scikit-learn's OneVsRestClassifier."
            )
        minority = int(counts[1] <= counts[0])
        self.classes_, self.minority_class_, self._sign = classes, classes[minority], 2.0 * minority - 1
        weights = None if sample_weight is None else checked_weights(sample_weight, classes, codes)
        return self._fit_cells(TrainingSet(X, codes == minority, weights, y, fold), cells)

    def _check_parameters(self, cells: GridCells) -> None:
        known, owner = self.get_params(deep=False) if cells.grid.names else {}, type(self).__name__
        for name in cells.grid.names:
            if name not in known:
                raise ValueError(f"Invalid parameter {name!r} for {owner}. Valid parameters are: {', '.join(known)}.")
        for name, rule in (COMMON | self._rules).items():
            for group in cells.by(name) if name in cells.grid.names else [cells] if hasattr(self, name) else ():
                rule.check(owner, name, group[name])

    def _checked(self, X: Any) -> np.ndarray:
        plain = not self._wide and not hasattr(self, "feature_names_in_")
        if plain and is_clean(X) and X.shape[1] == self.n_features_in_:
            return X
        return as_rows(validate_data(self, X, reset=False, **CONVERSION), self._wide)

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        """scikit-learn would read them from the signature at every clone, which is a third of a small fit."""
        return list(super()._get_param_names())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.input_tags.sparse = False, True
        return tags


SOLVER_SETTINGS = ("solver", "tol", "max_iter")


def solver_for(y: np.ndarray, cells: GridCells, biased: bool = True) -> DualSolver:
    """The solver that cells which agree on `SOLVER_SETTINGS` ask for."""
    return DualSolver(y, cells["solver"], cells["tol"], cells["max_iter"], biased)


def default_penalty(data: TrainingSet) -> float:
    """N / (2 N+): with class weights r_i, the bounds of `SVC(class_weight="balanced")`."""
    return len(data.X) / (2 * data.n_minority)


def ratio_free_penalty(data: TrainingSet) -> float:
    """10,000 N / N+^2, for a machine without class weights. At an ordinary penalty it would give up a rare class.

    The fewer the minority's rows, the closer it must follow each. Beyond 20,000 of them this is `default_penalty`.
    """
    return default_penalty(data) * max(20_000 / data.n_minority, 1.0)
