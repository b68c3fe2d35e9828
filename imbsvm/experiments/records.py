"""What is kept about a job: the request, and what came of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from imbsvm.experiments.protocols import Protocol
from imbsvm.grid import Grid


@dataclass(frozen=True, eq=False)
class Entry:
    """A job that was asked for."""

    experiment: str
    dataset: str
    method: str
    label: str
    reconstructed: bool
    estimator: str  # import path of its class
    params: dict[str, Any]  # the estimator's parameters before the grid is applied
    grid: list[dict[str, list[Any]]]  # as scikit-learn's param_grid; a value that JSON cannot hold is its repr
    protocol: Protocol
    seed: int
    quick: bool
    swept: dict[str, Any]
    info: dict[str, Any]
    checksum: str  # of the task
    preprocessing: str  # digest of the transformer that is fitted before the estimator; empty if there is none
    sources: dict[str, str]  # digest of each file of code or data that the result depends on
    key: str  # digest of everything that the result depends on
    requested: float  # POSIX time
    position: int  # among the jobs of its command
    status: str = "missing"  # or "done", "failed", "stale"
    reason: str = "not finished yet"

    def __str__(self) -> str:
        swept = "".join(f" {name}={value}" for name, value in self.swept.items())
        return f"{self.method} on {self.dataset} ({self.experiment}{swept})"


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    """A finished job. There is one selection under a paper's protocol, and one per scored split if nested."""

    y: np.ndarray  # (rows,) 1 for the positive class
    fold: np.ndarray  # (repeats, rows) the fold that tested each row; -1 if none did
    decision: np.ndarray  # (repeats, rows) higher means positive; NaN where untested
    predicted: np.ndarray  # (repeats, rows) True for positive
    chosen_cells: np.ndarray  # (selections,) positions in the grid
    grid_scores: np.ndarray  # (selections, cells) G-mean in per cent; NaN if pruned or failed, or the only cell
    grid_failed: np.ndarray  # (selections, cells)
    repeat_scores: dict[str, np.ndarray]  # metric -> (repeats,) in per cent
    fold_scores: dict[str, np.ndarray]  # metric -> (repeats, folds) in per cent; NaN where a fold lacks a class
    selection_seconds: float  # summed over workers
    evaluation_seconds: float
    fits: int  # cells times folds, in selection and evaluation
    unconverged: int  # of those fits
    unconverged_evaluation: int  # of the scored fits alone
    failed_fits: int  # in selection, where a failed cell cannot win; a failure in evaluation fails the job
    first_error: str
    versions: dict[str, str]

    @property
    def seconds(self) -> float:
        return self.selection_seconds + self.evaluation_seconds


@dataclass(frozen=True, eq=False, kw_only=True)
class Record(Entry, Outcome):
    """A finished job, with everything that is known about it."""

    @classmethod
    def of(cls, entry: Entry, outcome: Outcome) -> "Record":
        return cls(**vars(replace(entry, status="done", reason="")), **vars(outcome))

    @property
    def chosen(self) -> list[dict[str, Any]]:
        """The winning parameters of each selection."""
        return list(Grid.of(self.grid).take(self.chosen_cells))

    @property
    def best_params(self) -> dict[str, Any]:
        """The parameters that were chosen most often."""
        return Grid.of(self.grid)[int(np.bincount(self.chosen_cells).argmax())]

    def score(self, metric: str = "g_mean") -> tuple[float, float]:
        """Mean and sample deviation over repetitions, in per cent. One repetition gives the deviation over folds."""
        values = self.repeat_scores[metric]
        spread = values if len(values) > 1 else self.fold_scores[metric][0]
        return float(values.mean()), float(spread.std(ddof=1)) if len(spread) > 1 else np.nan

    def grid_frame(self, selection: int = 0) -> pd.DataFrame:
        """A row per cell: its parameters, its `g_mean` in that selection, and whether it `failed`."""
        grid = Grid.of(self.grid)
        columns = zip(grid.names, grid.values, grid.codes.T, strict=True)
        cells = {name: pd.Series(list(values)).reindex(codes).to_numpy() for name, values, codes in columns}
        return pd.DataFrame(cells | {"g_mean": self.grid_scores[selection], "failed": self.grid_failed[selection]})
