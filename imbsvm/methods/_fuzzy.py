"""The weighted SVM that all fuzzy SVMs share. Each of them adds one function: its weights."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn.utils.validation import check_is_fitted

from imbsvm.methods._base import (
    RATIO_FREE_WIDTH,
    SOLVER_SETTINGS,
    CellModels,
    default_penalty,
    ratio_free_penalty,
    solver_for,
)
from imbsvm.methods._training import GridCells, TrainingSet
from imbsvm.methods._weights import Known, WeightedClassifier
from imbsvm.solvers import DualSolver, Kernel, Solutions
from imbsvm.solvers.denoising import Denoised
from imbsvm.solvers.kernels import Planes

# Maps weights to the training rows' decision values under an SVM with those weights and the cell's C and kernel.
Pilot = Callable[[np.ndarray], np.ndarray]


class FuzzySVM(WeightedClassifier):
    """An SVM in which the slack of training row i costs C s_i. A subclass defines the weights s.

    Parameters
    ----------
    C : float or None, default None
        The penalty. None stands for N / (2 N+), where N+ counts the minority.
    kernel : {"rbf", "linear"}, default "rbf"
    gamma : float, "scale" or "auto", default "scale"
        The papers' h in exp(-h ||x - z||^2). The words mean what they do in `SVC`.
    solver : {"native", "osqp"}, default "native"
        "osqp" selects a general, much slower solver, for reference.
    tol : float, default 1e-6
        The largest violation of the KKT conditions that is accepted.
    max_iter : int or None, default None
        The limit on solver steps. None stands for 1,000,000 + 200 N.
    n_jobs : int or None, default None
        How many threads compute kernel values in `fit` and `predict`; -1 stands for all cores. It pays from a few
        thousand rows on, and does not change the model.

    Attributes
    ----------
    memberships_ : ndarray of shape (N,)
        The weight s_i of each training row.
    dual_coef_ : ndarray of shape (N,)
        The multiplier of each training row: positive for the minority, negative for the majority.
    coef_ : ndarray of shape (1, features)
        With the linear kernel, the decision value is `X @ coef_[0] + intercept_[0]`, as in `SVC`.
    intercept_ : ndarray of shape (1,)
    converged_, kkt_violation_, n_iter_
        Whether the solver reached the optimum, how closely, and in how many steps.
    classes_, minority_class_
    """

    _shares_folds = True

    def __init__(
        self,
        C: float | None = None,
        kernel: str = "rbf",
        gamma: float | str | None = "scale",
        solver: str = "native",
        tol: float = 1e-6,
        max_iter: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.C, self.kernel, self.gamma = C, kernel, gamma
        self.solver, self.tol, self.max_iter, self.n_jobs = solver, tol, max_iter, n_jobs

    @property
    def coef_(self) -> np.ndarray:
        if (plane := self._plane()) is None:
            raise AttributeError("coef_ exists only with kernel='linear'.")
        return self._sign * plane.w * ~self._decide.flat

    @property
    def intercept_(self) -> np.ndarray:
        plane, decide = self._plane(), self._decide
        offset = decide.function.offset - (0.0 if plane is None else plane.w @ plane.origin)
        return self._sign * np.where(decide.flat, decide.level, offset)

    def _plane(self) -> Planes | None:
        check_is_fitted(self, "converged_")
        [part] = self._decide.function.parts
        return part if isinstance(part, Planes) else None

    def _default_penalty(self, data: TrainingSet) -> float:
        return default_penalty(data)

    def _fit_cells(self, data: TrainingSet, cells: GridCells) -> Iterator[CellModels]:
        known: Known = {}
        kernel = None
        for settings in cells.by(*SOLVER_SETTINGS):
            solver = solver_for(data.y, settings)
            first: Solutions | None = None
            for group in settings.by("kernel", "gamma"):
                kernel = data.kernel(
                    group["kernel"], data.rate(group["gamma"], self._width), shared=len(group) > 2
                ).after(kernel)
                known = {} if "kernel" in self._weight_arguments() else known
                start, first = first, None  # the first cell on a kernel starts from the first on the last kernel
                for models in self._fit_on_kernel(data, group, kernel, solver, known, start):
                    first = first or (models.solutions and models.solutions[:1])
                    yield models

    def _fit_on_kernel(
        self,
        data: TrainingSet,
        cells: GridCells,
        kernel: Kernel,
        solver: DualSolver,
        known: Known,
        first: Solutions | None,
    ) -> Iterator[CellModels]:
        wanted, penalty = self._weight_arguments(), self._default_penalty(data)
        own = [name for name in wanted if name not in ("kernel", "pilot")]
        # Neighbours in this order are close, so each makes a good start for the next.
        ranks = [-cells.grid.codes[:, cells.grid.names.index(name)] for name in own if name in cells.grid.names]
        cells = cells.take(np.lexsort([*ranks[::-1], cells.numbers("C", penalty)]))
        runs, pilots = [cells], None
        if "pilot" in wanted:
            penalties, starts = np.unique(cells.numbers("C", penalty), return_index=True)
            runs = [cells.take(run) for run in np.split(np.arange(len(cells)), starts[1:])]
            pilots = _Pilots(solver, kernel, penalties[:, None] * data.sample_weight)
        given = {name: value for name, value in (("kernel", kernel), ("pilot", pilots)) if name in wanted}
        for number, run in enumerate(runs):
            solutions = None
            if pilots:
                known, pilots.number = {}, number
            for chunk in run.chunks(len(data.X)):
                s = self._memberships(data, chunk, given, known)
                used = pilots.solutions() if pilots else []
                start = solutions or next(iter(used), first)
                solutions = solver.solve(kernel, chunk.numbers("C", penalty)[:, None] * data.sample_weight * s, start)
                models = CellModels.of(chunk, solutions, memberships_=s)
                models.converged &= all(pilot.converged[0] for pilot in used)
                yield models


class RatioFreeSVM(FuzzySVM):
    """A fuzzy SVM whose weights do not make up for the classes' sizes.

    With an ordinary penalty it gives up a rare class, so its default penalty is higher, and its kernel wider
    to keep that penalty from fitting single rows.
    """

    _width = RATIO_FREE_WIDTH

    def __init__(
        self,
        C: float | None = None,
        kernel: str = "rbf",
        gamma: float | str | None = None,
        solver: str = "native",
        tol: float = 1e-6,
        max_iter: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(C, kernel, gamma, solver, tol, max_iter, n_jobs)

    def _default_penalty(self, data: TrainingSet) -> float:
        return ratio_free_penalty(data)


class _Pilots:
    """The `Pilot` of the penalty at `number`. Each first fit is solved along all penalties, a row each, at once."""

    def __init__(self, solver: DualSolver, kernel: Kernel, penalties: np.ndarray) -> None:
        self.solver, self.kernel, self.penalties, self.number = solver, kernel, penalties, 0
        self._paths: list[tuple[np.ndarray, Solutions, np.ndarray]] = []

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        for known, _, margins in self._paths:
            if known.tobytes() == weights.tobytes():
                return margins[self.number]
        solutions = self.solver.solve(self.kernel, self.penalties * weights)
        self._paths.append((weights.copy(), solutions, Denoised.of(solutions).restore(solutions.margins)))
        return self(weights)

    def solutions(self) -> list[Solutions]:
        return [solutions[self.number : self.number + 1] for _, solutions, _ in self._paths]


def decay(x: np.ndarray) -> np.ndarray:
    """2 / (1 + exp(x)) for x >= 0, without overflow."""
    small = np.exp(-x)
    return 2 * small / (1 + small)


def intuitionistic_score(mu: np.ndarray, nu: np.ndarray) -> np.ndarray:
    """The weight of a row with membership `mu` and non-membership `nu` (RIFSVM paper, eq. 25)."""
    return np.where(mu < nu, 0.0, (1 - nu) / (2 - mu - nu))
