"""Compare classifiers on one's own data, under nested cross-validation."""

from imbsvm.comparison.api import compare
from imbsvm.comparison.entrants import load_classifier
from imbsvm.comparison.outcome import Comparison

__all__ = ["Comparison", "compare", "load_classifier"]
