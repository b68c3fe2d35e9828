"""How methods stand on one dataset, from their scores on the same folds.

Folds share most of their training rows, so their scores are not independent. Intervals and tests widen the variance by
the ratio of test to training rows (the corrected resampled t-test of Nadeau and Bengio, Machine Learning 52, 2003).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from imbsvm.experiments.results import Record
from imbsvm.reports.names import MARK, RECONSTRUCTED, counted, listed, metric_label
from imbsvm.reports.stats import Ranking, TooFewScores, format_p, holm, rank
from imbsvm.reports.tables import Cell, Table

EXPERIMENT = "compare"
ALPHA = 0.05
CHANCE = 50.0  # guessing gives this ROC AUC, and no higher a G-mean
BESIDE = ("roc_auc", "f_measure", "sensitivity", "specificity")
METHOD = (
    "Intervals and p-values come from the corrected resampled t-test on the folds' G-means, with Holm's adjustment "
    "over all pairs of methods."
)


def standard_error(scores: np.ndarray) -> float:
    """Of the mean of `scores`, which has the shape (repetitions, folds)."""
    return float(np.sqrt(scores.var(ddof=1) * (1 / scores.size + 1 / (scores.shape[1] - 1))))


def interval(scores: np.ndarray) -> tuple[float, float]:
    """The 95% confidence interval of the mean of scores in per cent."""
    half = stats.t.ppf(1 - ALPHA / 2, scores.size - 1) * standard_error(scores)
    return max(0.0, float(scores.mean() - half)), min(100.0, float(scores.mean() + half))


def corrected_p(differences: np.ndarray) -> float:
    """The two-sided p-value for a mean of zero."""
    mean, error = abs(differences.mean()), standard_error(differences)
    if error < 1e-9:  # the same on every fold: all that can be counted is the signs of one repetition
        return 1.0 if mean < 1e-9 else 2.0 ** (1 - differences.shape[1])
    return float(2 * stats.t.sf(mean / error, differences.size - 1))


def label(record: Record) -> str:
    return record.label + MARK * record.reconstructed


@dataclass(frozen=True)
class Standings:
    records: list[Record]  # by G-mean, best first
    p_values: dict[str, float]  # of each other method against the leader
    beats_chance: bool

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Standings":
        ordered = sorted(records, key=lambda record: -round(record.score()[0], 9))
        scores = [record.fold_scores["g_mean"] for record in ordered]
        # The leader is picked after the fact, so the adjustment covers every pair; the leader's pairs come first.
        adjusted = holm(np.array([corrected_p(a - b) for a, b in combinations(scores, 2)]))
        against = {record.method: float(p) for record, p in zip(ordered[1:], adjusted, strict=False)}
        areas = [record.fold_scores["roc_auc"] - CHANCE for record in ordered]
        above = [
            area.min() > 0.9 * CHANCE or corrected_p(area) < ALPHA / len(areas) for area in areas if area.mean() > 0
        ]
        return cls(ordered, against, any(above))

    @property
    def leader(self) -> Record:
        return self.records[0]

    def sentence(self) -> str:
        others = self.records[1:]
        level = [label(record) for record in others if self.p_values[record.method] >= ALPHA]
        behind = [label(record) for record in others if self.p_values[record.method] < ALPHA]
        text = f"{label(self.leader)} {'leads with' if others else 'has'} a G-mean of {self.leader.score()[0]:.1f}"
        if level:
            text += f", but is not distinguishable from {listed(level) if behind or len(level) == 1 else 'the others'}"
        if behind:
            text += f"{'. It' if level else ', and'} is significantly better than {listed(behind)}"
        return text + ("." if self.beats_chance else ". No method's ROC AUC is significantly above chance.")

    def frame(self) -> pd.DataFrame:
        """A row per method, best first."""
        rows = []
        for place, record in enumerate(self.records, 1):
            low, high = interval(record.fold_scores["g_mean"])
            rows.append(
                {"dataset": record.dataset, "rank": place, "method": record.method, "g_mean": record.score()[0]}
                | {"low": low, "high": high, "p_value": self.p_values.get(record.method, np.nan)}
                | {metric: record.score(metric)[0] for metric in BESIDE}
                | {"params": record.best_params}
            )
        return pd.DataFrame(rows)

    def table(self, name: str = "standings") -> Table:
        rows = []
        for record, row in zip(self.records, self.frame().to_dict("records"), strict=True):
            chosen = "\n".join(f"{key} = {value}" for key, value in row["params"].items())
            rows.append(
                [
                    Cell(f"{row['rank']}. {label(record)}"),
                    Cell(row["g_mean"], format=".1f", bold=record is self.leader, detail=chosen),
                    Cell(f"{row['low']:.1f} to {row['high']:.1f}"),
                    Cell("" if record is self.leader else format_p(row["p_value"], prefix=False)),
                    *(Cell(row[metric], format=".1f") for metric in BESIDE),
                ]
            )
        notes = [RECONSTRUCTED] if any(record.reconstructed for record in self.records) else []
        for record in self.records:
            if record.unconverged:
                notes.append(
                    f"{label(record)}: {record.unconverged} of {counted(record.fits, 'fit')} did not converge."
                )
            if record.failed_fits:
                notes.append(f"{label(record)}: {counted(record.failed_fits, 'fit')} failed ({record.first_error}).")
        caption = f"{self.leader.dataset}, in per cent. {self.leader.protocol.describe()}"
        header = ["Method", "G-mean", "95% interval", "p vs leader", *map(metric_label, BESIDE)]
        return Table(name, caption, header, rows, notes=notes)


def by_dataset(records: Sequence[Record]) -> dict[str, Standings]:
    datasets = dict.fromkeys(record.dataset for record in records)
    return {name: Standings.of([record for record in records if record.dataset == name]) for name in datasets}


def score_table(records: Sequence[Record]) -> pd.DataFrame:
    """G-means, with a row per dataset and a column per method."""
    cells: dict[str, dict[str, float]] = {}
    for record in records:
        cells.setdefault(record.method, {})[record.dataset] = record.score()[0]
    return pd.DataFrame(cells)


def rank_over_datasets(records: Sequence[Record]) -> Ranking | None:
    """Rank statistics of the G-means, unless there are too few datasets or methods."""
    try:
        return rank(score_table(records))
    except TooFewScores:
        return None
