"""The part of a results folder that can be set against the papers."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import TypeVar

import pandas as pd

from imbsvm.experiments.results import Entry, Record, Results
from imbsvm.reports import published, verdicts
from imbsvm.reports.names import method_label
from imbsvm.reports.published import CONTROL
from imbsvm.reports.stats import Ranking, TooFewScores, rank
from imbsvm.reports.tasks import ALTERNATIVE_GLASS

EXPERIMENTS = {"rifsvm": ("rifsvm_synthetic", "rifsvm", "rifsvm_k"), "wgmm": ("wgmm_linear", "wgmm_rbf")}
K_TASKS = [f"uci/{name}" for name in ("wine", "vehicle", "abalone", "ecoli", "libra")]
RANKED_METRICS = ["g_mean", "f_measure", "balanced_accuracy"]

E = TypeVar("E", bound=Entry)


@cache
def layout(experiment: str) -> tuple[list[str], list[str]]:
    """The tasks and the methods of a paper's experiment, in its order and without the control."""
    if experiment == "rifsvm_k":
        return K_TASKS, ["rifsvm"]
    table = published.wide(experiment)
    return [*table.index, *([ALTERNATIVE_GLASS] if experiment == "rifsvm" else [])], list(table.columns)


def as_published(entry: Entry) -> bool:
    """Whether the job is one of a paper's, with nothing but the seed changed."""
    if not any(entry.experiment in names for names in EXPERIMENTS.values()) or entry.info.get("overrides"):
        return False
    tasks, methods = layout(entry.experiment)
    free = {"seed", "k_scale"} if entry.experiment == "rifsvm_k" else {"seed"}
    return entry.dataset in tasks and entry.method in (*methods, CONTROL) and free.issuperset(entry.swept)


class Reproduction:
    """The papers' jobs among the results. Of a sweep over seeds, the lowest seed stands for an experiment."""

    def __init__(self, results: Results) -> None:
        self.quick = results.quick
        entries = [entry for entry in (*results.records, *results.gaps) if as_published(entry)]
        # The control is in no paper, so it alone does not make a folder a reproduction.
        tried = {entry.experiment for entry in entries if entry.method != CONTROL}
        self.papers = [paper for paper, names in EXPERIMENTS.items() if tried.intersection(names)]
        entries = [entry for entry in entries if any(entry.experiment in EXPERIMENTS[paper] for paper in self.papers)]
        self._seeds = {entry.experiment: entry.seed for entry in sorted(entries, key=lambda entry: -entry.seed)}
        self.records = self._own(results.records)
        self.gaps = self._own(results.gaps)
        self.reconstructed = {entry.method for entry in entries if entry.reconstructed}
        self._cells = {(e.experiment, e.dataset, e.method): e for e in (*self.gaps, *self.records)}
        self._rankings: dict[tuple[str, str], Ranking | None] = {}

    def _own(self, entries: Iterable[E]) -> list[E]:
        return [entry for entry in entries if as_published(entry) and entry.seed == self._seeds.get(entry.experiment)]

    def label(self, method: str) -> str:
        return method_label(method, self.reconstructed)

    def entry(self, experiment: str, task: str, method: str) -> Entry | None:
        """A `Record` if the job has finished, its `Entry` if it was asked for, and otherwise None."""
        return self._cells.get((experiment, task, method))

    def select(self, *experiments: str, method: str | None = None) -> list[Record]:
        return [r for r in self.records if r.experiment in experiments and method in (None, r.method)]

    @cached_property
    def scores(self) -> pd.DataFrame:
        rows = [
            (r.experiment, r.dataset, r.method, metric, *r.score(metric), r.swept.get("k_scale"))
            for r in self.records
            for metric in r.repeat_scores
        ]
        frame = pd.DataFrame(rows, columns=[*published.KEYS, "value", "std", "k_scale"])
        return frame.astype(dict.fromkeys(published.KEYS, str) | dict.fromkeys(("value", "std", "k_scale"), float))

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        return verdicts.judge(self.scores[self.scores["experiment"].isin(list(published.SCORE_TABLES))])

    def wide(self, experiment: str, metric: str = "g_mean", control: bool = False) -> pd.DataFrame:
        """Our scores in the shape of the paper's table, with NaN where there is none."""
        printed = published.wide(experiment)
        scores = self.scores[(self.scores["experiment"] == experiment) & (self.scores["metric"] == metric)]
        table = scores.pivot(index="dataset", columns="method", values="value")
        return table.reindex(index=printed.index, columns=[*printed.columns, *([CONTROL] if control else [])])

    def ranking(self, experiment: str, metric: str = "g_mean") -> Ranking | None:
        """The paper's methods ranked on its tasks, with the proposed one as Wilcoxon's control; None if too few."""
        if (experiment, metric) not in self._rankings:
            table = self.wide(experiment, metric)
            if self.quick:  # it leaves out most tasks on purpose, so they are not named as missing
                table = table.dropna(how="all")
            proposed = published.SCORE_TABLES[experiment].paper
            try:
                ranking = rank(table, control=proposed if table[proposed].notna().any() else None)
            except TooFewScores:
                ranking = None
            self._rankings[experiment, metric] = ranking
        return self._rankings[experiment, metric]
