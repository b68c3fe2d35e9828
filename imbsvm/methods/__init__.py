"""The methods, as scikit-learn estimators. An estimator listed in `ESTIMATORS` is put through the common tests."""

from imbsvm.methods._base import KernelClassifier
from imbsvm.methods._fuzzy import FuzzySVM, Pilot
from imbsvm.methods._training import TrainingSet
from imbsvm.methods.acfsvm import ACFSVM
from imbsvm.methods.eftwsvm import EFTWSVM
from imbsvm.methods.fsvm_cil import FSVMCIL
from imbsvm.methods.fsvm_density import FSVMBD, FSVMWD
from imbsvm.methods.gfsvm import GFSVM
from imbsvm.methods.gmm import GMM
from imbsvm.methods.ifsvm import IFSVM
from imbsvm.methods.resampling import RUSSVM, SMOTESVM
from imbsvm.methods.rflstsvm import RFLSTSVM
from imbsvm.methods.rifsvm import RIFSVM
from imbsvm.methods.weighted_svm import WeightedSVM
from imbsvm.methods.wgmm import WGMM

__all__ = [
    "ACFSVM",
    "EFTWSVM",
    "ESTIMATORS",
    "FSVMBD",
    "FSVMCIL",
    "FSVMWD",
    "GFSVM",
    "GMM",
    "IFSVM",
    "RFLSTSVM",
    "RIFSVM",
    "RUSSVM",
    "SMOTESVM",
    "WGMM",
    "FuzzySVM",
    "KernelClassifier",
    "Pilot",
    "TrainingSet",
    "WeightedSVM",
]

ESTIMATORS: tuple[type[KernelClassifier], ...] = tuple(
    item
    for item in map(globals().get, __all__)
    if isinstance(item, type) and issubclass(item, KernelClassifier) and not item.__abstractmethods__
)
