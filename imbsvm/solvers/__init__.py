"""Kernels and box-constrained quadratic programmes. Arrays in, arrays out; nothing here knows a method."""

import numpy as np

from imbsvm.solvers.denoising import Denoised
from imbsvm.solvers.kernels import Gaussian, Influence, Kernel, Linear, Sum
from imbsvm.solvers.kernels.distances import WIDE, kth_distance
from imbsvm.solvers.kernels.influence import SparseInfluence
from imbsvm.solvers.qp.dual import SMALL, DualSolver
from imbsvm.solvers.qp.solutions import Solutions

__all__ = ["DualSolver", "Gaussian", "Influence", "Kernel", "Linear", "Solutions", "Sum", "compile_all"]


def compile_all() -> None:
    """Compile every inner loop, or load it from the cache. Call this before starting workers, or each compiles."""
    for rows, features in ((8, 2), (SMALL + 1, WIDE + 1)):
        X = np.random.default_rng(0).random((rows, features))
        kth_distance(X, 1)
        kernel = Sum(Gaussian(X, 1.0), 1.0, SparseInfluence(X, X[:4], 1.0, shared=False, keep=True))
        for each in (kernel, Gaussian(X, 1.0)):
            Denoised.of(DualSolver(np.resize([1.0, -1.0], rows)).solve(each, np.ones((1, rows))))
    earlier = Gaussian(X, 1.0, shared=True)
    earlier.times(np.ones((1, len(X))))
    Gaussian(X, 2.0, shared=True).after(earlier)
