"""Grid search that shares work between cells."""

from imbsvm.search.predictions import GridPredictions, predict_grid, split_grid

__all__ = ["GridPredictions", "predict_grid", "split_grid"]
