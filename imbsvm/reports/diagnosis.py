"""What each published score that differs from ours is compatible with, and how often that would be so by chance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from imbsvm.experiments.results import Entry, Record
from imbsvm.reports import verdicts
from imbsvm.reports.names import UNWEIGHTED
from imbsvm.reports.paper import DIAGNOSIS, Paper
from imbsvm.reports.stats import ALPHA
from imbsvm.reports.study import score
from imbsvm.wording import counted, listed

SHUFFLES = 2000
UNEXPLAINED = "unexplained"


class Cells:
    """The published scores for which we have one too. A label's test sees many versions of them at once, a row each."""

    def __init__(self, paper: Paper) -> None:
        self.paper, self.frame = paper, paper.verdicts.dropna(subset="value")
        self.metrics = self.frame["metric"].tolist()
        keys = self.frame[["experiment", "dataset", "method"]].itertuples(index=False)
        self.records = [entry for key in keys if isinstance(entry := paper.entry(*key), Record)]

    def matched_by(self, printed: np.ndarray, jobs: list[Entry | None]) -> np.ndarray:
        """Where `printed` matches the score of each cell's job, by the rule of the verdicts."""
        value, std = np.reshape([score(*pair) for pair in zip(jobs, self.metrics, strict=True)], (-1, 2)).T
        return verdicts.matches(value - printed, verdicts.tolerance(std, self.frame["published_std"].to_numpy(float)))

    def beside(self, record: Record, method: str) -> Entry | None:
        """The diagnostic job of `method` on the record's task."""
        return self.paper.entry(record.experiment + DIAGNOSIS, record.dataset, method)

    def shuffled(self) -> np.ndarray:
        """The published scores as they would be if the tasks had each other's gaps, within 0 to 100.

        A task's gaps move together, for every method and metric, as they are far from independent.
        """
        tasks, names = pd.factorize(self.frame["dataset"])
        order = np.random.default_rng(0).random((SHUFFLES, len(names)))[:, tasks]
        gaps, moved = self.frame["difference"].to_numpy(), np.empty(order.shape)
        for column in self.frame.groupby(["experiment", "method", "metric"]).indices.values():
            column = column[np.argsort(tasks[column])]
            moved[:, column] = gaps[column][np.argsort(order[:, column], axis=1)]
        return np.clip(self.frame["value"].to_numpy() - moved, 0, 100)


def _below_every_cell(cells: Cells, printed: np.ndarray) -> np.ndarray:
    """A grid that was pruned, or of one cell, has a NaN among its scores, and so no worst one."""
    pairs = zip(cells.records, cells.metrics, strict=True)
    return printed < [
        record.grid_scores.min() if metric == record.protocol.metric else np.nan for record, metric in pairs
    ]


def _other_reading(cells: Cells, printed: np.ndarray) -> np.ndarray:
    fits = np.zeros(printed.shape, bool)
    for method, readings in cells.paper.alternatives.items():
        for reading in readings:
            fits |= cells.matched_by(
                printed, [cells.beside(r, reading) if r.method == method else None for r in cells.records]
            )
    return fits


def _unweighted(cells: Cells, printed: np.ndarray) -> np.ndarray:
    return cells.matched_by(printed, [cells.beside(record, UNWEIGHTED) for record in cells.records])


def _doubtful_task(cells: Cells, printed: np.ndarray) -> np.ndarray:
    return np.broadcast_to(cells.frame["dataset"].isin(cells.paper.doubtful_tasks()).to_numpy(), printed.shape)


def _single_split(cells: Cells, printed: np.ndarray) -> np.ndarray:
    """A paper that prints a standard deviation has not taken its score from one split."""
    spread = [pd.Series(r.fold_scores[m].ravel()).std() for r, m in zip(cells.records, cells.metrics, strict=True)]
    near = verdicts.matches(cells.frame["value"].to_numpy() - printed, 2 * np.array(spread))
    return near & cells.frame["published_std"].isna().to_numpy()


@dataclass(frozen=True)
class Label:
    name: str
    cause: str  # completes "compatible with ..."
    meaning: str
    fits: Callable[[Cells, np.ndarray], np.ndarray]


# From the narrowest to the widest. A cell that several fit is counted under the first.
LABELS = (
    Label(
        "below our grid",
        "a method or setup other than ours",
        "The published score is below that of our worst grid cell, so no choice of parameters gives it. This is known "
        "only for the metric that tunes, and for grids that were not pruned.",
        _below_every_cell,
    ),
    Label(
        "our reconstruction",
        "another reading of the method",
        "It matches our score under another reading of a method that we had to reconstruct.",
        _other_reading,
    ),
    Label(
        "unweighted SVM",
        "an SVM without weights",
        "It matches our score for such an SVM on the control's grid.",
        _unweighted,
    ),
    Label(
        "task in doubt",
        "another definition of the task",
        "The paper's description does not settle the task.",
        _doubtful_task,
    ),
    Label(
        "single split",
        "a single test split",
        "It is within two standard deviations of the scores of our single test folds. This applies only where the "
        "paper prints no deviation.",
        _single_split,
    ),
)


@dataclass(frozen=True)
class Count:
    """How many of the differing cells a label fits."""

    name: str
    first: int  # that no earlier label fits
    cells: int
    share: float
    by_chance: float  # the mean share after shuffling
    p: float  # the share of the shuffles in which it fits at least as often


@dataclass(frozen=True)
class Diagnosis:
    """The labels of the cells that differ."""

    fits: pd.DataFrame  # True or False; those cells, indexed as in the verdicts, by label
    counts: list[Count]  # of each label that fits a cell, shuffled or not
    any_label: Count

    def labels(self, cell: int) -> list[str]:
        """Empty for a cell that does not differ."""
        return [] if cell not in self.fits.index else list(self.fits.columns[self.fits.loc[cell]]) or [UNEXPLAINED]

    def sentence(self) -> str:
        total, labelled = len(self.fits), self.any_label
        text = f"Of the {counted(total, 'score')} that {'differs' if total == 1 else 'differ'}, "
        if not labelled.cells:
            return f"{text}none has an explanation that we can test."
        text += f"{labelled.cells} fit an explanation that we can test and {total - labelled.cells} fit none."
        beyond = [label.cause for label in LABELS if any(c.name == label.name and c.p < ALPHA for c in self.counts)]
        return f"{text} " + (
            f"More of them than by chance are compatible with {listed(beyond)}."
            if beyond
            else "No explanation fits more often than by chance."
        )


@lru_cache(maxsize=4)
def diagnose(paper: Paper) -> Diagnosis | None:
    """None if no score differs."""
    if not paper.verdicts["verdict"].isin(["higher", "lower"]).any():
        return None
    cells = Cells(paper)
    printed = np.vstack([cells.frame["published"].to_numpy(float), cells.shuffled()])  # the real ones come first
    differs = ~cells.matched_by(printed, list(cells.records))
    fits = np.array([label.fits(cells, printed) & differs for label in LABELS])
    names = [label.name for label in LABELS]
    frame = pd.DataFrame(fits[:, 0].T, cells.frame.index, names)[differs[0]]
    [any_label] = _counts(["any of these"], np.array([fits.any(axis=0)]), differs)
    return Diagnosis(
        frame, [count for count in _counts(names, fits, differs) if count.cells or count.by_chance], any_label
    )


def _counts(names: list[str], fits: np.ndarray, differs: np.ndarray) -> Iterator[Count]:
    for number, (name, own) in enumerate(zip(names, fits, strict=True)):
        shares = own.sum(axis=1) / np.maximum(differs.sum(axis=1), 1)
        first = own[0] & ~fits[:number, 0].any(axis=0)
        p = np.mean(shares >= shares[0])
        yield Count(name, int(first.sum()), int(own[0].sum()), float(shares[0]), float(shares[1:].mean()), float(p))
