"""The papers' tasks, which ship with the package, and readers for users' files.

The readers (`imbsvm.datasets.files`, `imbsvm.datasets.task`) need pandas, so they are not imported here.
"""

from imbsvm.datasets.dataset import Dataset
from imbsvm.datasets.shipped import SUITES, load, names

__all__ = ["SUITES", "Dataset", "load", "names"]
