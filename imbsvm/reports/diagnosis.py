"""What each published score that differs from ours is compatible with, and how often that would be so by chance."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from imbsvm.experiments.results import Entry, Record
from imbsvm.reports import verdicts
from imbsvm.reports.names import UNWEIGHTED
from imbsvm.reports.paper import DIAGNOSIS, Paper
from imbsvm.reports.stats import ALPHA, format_p
from imbsvm.reports.stats.paired import holm
from imbsvm.reports.study import score
from imbsvm.wording import counted, listed

SHUFFLES = 2000
FEWEST_TASKS = 5  # fewer have too few orders for a shuffle to show anything
UNEXPLAINED = "unexplained"


class Judged:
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


def _below_every_cell(cells: Judged, printed: np.ndarray) -> np.ndarray:
    """A grid that was pruned, or of one cell, has a NaN among its scores, and so no worst one."""
    pairs = zip(cells.records, cells.metrics, strict=True)
    return printed < [
        record.grid_scores.min() - verdicts.LEAST_TOLERANCE if metric == record.protocol.metric else np.nan
        for record, metric in pairs
    ]


def _other_reading(cells: Judged, printed: np.ndarray) -> np.ndarray:
    fits = np.zeros(printed.shape, bool)
    for method, readings in cells.paper.alternatives.items():
        for reading in readings:
            fits |= cells.matched_by(
                printed, [cells.beside(r, reading) if r.method == method else None for r in cells.records]
            )
    return fits


def _unweighted(cells: Judged, printed: np.ndarray) -> np.ndarray:
    return cells.matched_by(printed, [cells.beside(record, UNWEIGHTED) for record in cells.records])


def _doubtful_task(cells: Judged, printed: np.ndarray) -> np.ndarray:
    return np.broadcast_to(cells.frame["dataset"].isin(cells.paper.doubtful_tasks()).to_numpy(), printed.shape)


def _single_split(cells: Judged, printed: np.ndarray) -> np.ndarray:
    """A paper that prints a standard deviation has not taken its score from one split."""
    spread = [pd.Series(r.fold_scores[m].ravel()).std() for r, m in zip(cells.records, cells.metrics, strict=True)]
    near = verdicts.matches(cells.frame["value"].to_numpy() - printed, 2 * np.array(spread))
    return near & cells.frame["published_std"].isna().to_numpy()


@dataclass(frozen=True)
class Explanation:
    name: str
    cause: str  # completes "compatible with ..."
    meaning: str
    fits: Callable[[Judged, np.ndarray], np.ndarray]


# From the narrowest to the widest. A cell that several fit is counted under the first.
LABELS = (
    Explanation(
        "below our grid",
        "a method or setup other than ours",
        "The published score is more than 3 points below that of our worst grid cell. This is known "
        "only for the metric that tunes, and for grids that were not pruned.",
        _below_every_cell,
    ),
    Explanation(
        "our reconstruction",
        "another reading of the method",
        "It matches our score under another reading of a method that we had to reconstruct.",
        _other_reading,
    ),
    Explanation(
        "unweighted SVM",
        "an SVM without weights",
        "It matches our score for such an SVM on the control's grid.",
        _unweighted,
    ),
    Explanation(
        "task in doubt",
        "another definition of the task",
        "The paper's description does not settle the task.",
        _doubtful_task,
    ),
    Explanation(
        "single split",
        "a single test split",
        "It is within two standard deviations of the scores of our single test folds. This applies only where the "
        "paper prints no deviation. If it beats chance, that shows only that the gaps are larger on noisier tasks.",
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
    shuffled: bool

    def labels(self, cell: int) -> list[str]:
        """Empty for a cell that does not differ."""
        return [] if cell not in self.fits.index else list(self.fits.columns[self.fits.loc[cell]]) or [UNEXPLAINED]

    def sentence(self) -> str:
        total, labelled = len(self.fits), self.any_label
        text = (
            f"We have a compatible explanation for {labelled.cells} of the {counted(total, 'differing score')}, which "
            f"leaves {total - labelled.cells} unexplained."
        )
        if not labelled.cells or not self.shuffled:
            return text
        significant = {count.name for count in self.counts if count.p < ALPHA}
        beyond = listed(label.cause for label in LABELS if label.name in significant)
        text += f" By chance we would have one for about {labelled.by_chance * total:.0f} ({format_p(labelled.p)})."
        if beyond:
            return f"{text} What fits significantly more often than by chance is {beyond}."
        return f"{text} No single explanation fits significantly more often than by chance."


@lru_cache(maxsize=4)
def diagnose(paper: Paper) -> Diagnosis | None:
    """None if no score differs."""
    if not paper.verdicts["verdict"].isin(["higher", "lower"]).any():
        return None
    cells = Judged(paper)
    shuffled = cells.frame["dataset"].nunique() >= FEWEST_TASKS
    printed = np.vstack([cells.frame["published"].to_numpy(float), *([cells.shuffled()] if shuffled else [])])
    differs = ~cells.matched_by(printed, list(cells.records))  # the first row is the real one
    fits = np.array([label.fits(cells, printed) & differs for label in LABELS])
    names = [label.name for label in LABELS]
    counts = [
        _count(name, fits[number], fits[:number], differs) for number, name in enumerate(names) if fits[number].any()
    ]
    counts = [replace(count, p=p) for count, p in zip(counts, holm(np.array([c.p for c in counts])), strict=True)]
    frame = pd.DataFrame(fits[:, 0].T, cells.frame.index, names)[differs[0]]
    return Diagnosis(frame, counts, _count("any of these", fits.max(axis=0), fits[:0], differs), shuffled)


def _count(name: str, fits: np.ndarray, earlier: np.ndarray, differs: np.ndarray) -> Count:
    shares = fits.sum(axis=1) / np.maximum(differs.sum(axis=1), 1)
    first, by_chance = fits[0] & ~earlier[:, 0].any(axis=0), shares[1:].mean() if len(shares) > 1 else np.nan
    return Count(name, int(first.sum()), int(fits[0].sum()), shares[0], by_chance, float(np.mean(shares >= shares[0])))
