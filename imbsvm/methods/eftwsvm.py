"""The entropy-based fuzzy twin SVM of Gupta, Richhariya and Borah (2019), reconstructed."""

from typing import ClassVar

import numpy as np

from imbsvm.methods import efsvm
from imbsvm.methods._parameters import Rule, one_of
from imbsvm.methods._training import TrainingSet
from imbsvm.methods._twin import TwinSVM

NEIGHBOURS = 10


class EFTWSVM(TwinSVM):
    """A twin SVM in which a majority row weighs less the more mixed its ten nearest neighbours' labels are.

    **Reconstructed**: the original text was not available. The constants come from the RIFSVM paper, and the entropy
    levels and the duals from a co-author's code for a related method.

    Parameters
    ----------
    entropy_weights : {"falling", "rising"}, default "falling"
        How the weight follows the entropy. "rising" is the order of that related method.

    The other parameters and the attributes are those of `TwinSVM`.
    """

    reconstructed = True
    _rules: ClassVar[dict[str, Rule]] = {"entropy_weights": one_of("falling", "rising")}

    def __init__(
        self,
        C: float | None = None,
        kernel: str = "rbf",
        gamma: float | str | None = None,
        solver: str = "native",
        tol: float = 1e-6,
        max_iter: int | None = None,
        C1: float | None = None,
        C2: float | None = None,
        entropy_weights: str = "falling",
    ) -> None:
        super().__init__(C, kernel, gamma, solver, tol, max_iter, C1, C2)
        self.entropy_weights = entropy_weights

    @staticmethod
    def weights(data: TrainingSet, entropy_weights: str) -> np.ndarray:
        return efsvm.entropy_weights(data, NEIGHBOURS, rising=entropy_weights == "rising")
