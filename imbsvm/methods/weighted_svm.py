"""The class-weighted SVM: the control that neither paper includes."""

import numpy as np

from imbsvm.methods._fuzzy import FuzzySVM
from imbsvm.methods._training import TrainingSet


class WeightedSVM(FuzzySVM):
    """An SVM with weight 1 for the minority and N+/N- for the majority. Parameters are those of `FuzzySVM`."""

    @staticmethod
    def weights(data: TrainingSet) -> np.ndarray:
        return data.class_weights
