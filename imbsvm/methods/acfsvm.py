"""The affinity and class probability-based fuzzy SVM of Tao et al. (2020), reconstructed."""

from typing import ClassVar

import numpy as np

from imbsvm.methods._cost import Cost
from imbsvm.methods._fuzzy import FuzzySVM
from imbsvm.methods._parameters import COUNT, FLAG, POSITIVE, Rule
from imbsvm.methods._training import TrainingSet
from imbsvm.solvers import Kernel
from imbsvm.solvers.qp.sphere import enclosing_sphere

OUTSIDE = 0.1  # the share of the majority that the sphere may leave out


class ACFSVM(FuzzySVM):
    """An SVM whose majority rows are weighted by their place in an enclosing sphere and by their neighbours' labels.

    **Reconstructed**: the original text was not available. The affinity curve and its constants, the bound of the
    sphere, the role of rho, the product and the class ratio are our reading.

    Parameters
    ----------
    n_neighbors : int, default 5
        The k of the class probability.
    rho : float, default 1
        How fast the affinity falls outside the sphere.
    class_ratio : bool, default True
        Whether the majority's weights are also multiplied by N+ / N-.

    The other parameters and the attributes are those of `FuzzySVM`.
    """

    reconstructed = True
    _cost = Cost(0.014, 0.012, 2e-4)
    _rules: ClassVar[dict[str, Rule]] = {"n_neighbors": COUNT, "rho": POSITIVE, "class_ratio": FLAG}

    def __init__(
        self,
        C: float | None = None,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        n_neighbors: int = 5,
        rho: float = 1.0,
        solver: str = "native",
        tol: float = 1e-6,
        max_iter: int | None = None,
        n_jobs: int | None = None,
        class_ratio: bool = True,
    ) -> None:
        super().__init__(C, kernel, gamma, solver, tol, max_iter, n_jobs)
        self.n_neighbors, self.rho, self.class_ratio = n_neighbors, rho, class_ratio

    @staticmethod
    def weights(data: TrainingSet, kernel: Kernel, n_neighbors: int, rho: float, class_ratio: bool) -> np.ndarray:
        distance, radius = kernel.once(_sphere, data)
        affinity: np.ndarray | float = 1.0
        if radius >= 1e-12:
            outside, depth = np.exp(rho * np.minimum(0, 1 - distance / radius)), radius - distance.min()
            affinity = outside
            if depth > 1e-6 * radius:
                affinity = np.where(distance <= radius, 1 - 0.8 * (distance - distance.min()) / depth, 0.2 * outside)
        s = data.class_weights.copy() if class_ratio else np.ones(len(data.X))
        s[data.majority] *= affinity * (1 - data.once(TrainingSet.minority_share, n_neighbors))
        return s


def _sphere(kernel: Kernel, data: TrainingSet) -> tuple[np.ndarray, float]:
    return enclosing_sphere(kernel, data.majority, OUTSIDE)
