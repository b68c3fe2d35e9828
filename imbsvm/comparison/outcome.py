"""What a comparison found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from imbsvm.datasets import Dataset
from imbsvm.experiments.results import Entry, Record
from imbsvm.experiments.running.plans import Plan
from imbsvm.reports import stats, terminal
from imbsvm.reports.fit_code import fit_code
from imbsvm.reports.leaderboard import Leaderboard
from imbsvm.reports.study import Study
from imbsvm.wording import printable


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found. Scores are in per cent, and printing it gives the ranked tables and the verdict.

    Attributes
    ----------
    records
        The finished jobs, with every row's decision scores and each fold's chosen parameters.
    failed
        The other jobs, each with its `reason`.
    scores
        A row per dataset, method and metric, as in `scores.csv`.
    report
        The path of the HTML page, if there was a folder to write it to.
    datasets
        The datasets as they were read, by name.
    """

    records: Sequence[Record]
    failed: Sequence[Entry]
    scores: pd.DataFrame
    report: Path | None = None
    datasets: Mapping[str, Dataset] = field(default_factory=dict)
    plans: Sequence[Plan] = ()  # the jobs that were asked for

    @cached_property
    def _study(self) -> Study | None:
        return Study(self.records) if self.records else None

    @property
    def leaderboards(self) -> dict[str, Leaderboard]:
        """How the methods stand on each dataset, at the lowest label noise."""
        return self._study.leaderboards if self._study else {}

    @property
    def table(self) -> pd.DataFrame:
        """A row per dataset and method, best first: the score, its interval, the p-value against the first and more."""
        return self._study.frame() if self._study else pd.DataFrame()

    @cached_property
    def ranking(self) -> stats.Ranking | None:
        """Rank statistics over the datasets, if there are several."""
        return self._study.ranking() if self._study else None

    def code(self, dataset: str | None = None) -> str:
        """Python that fits the winner on all of `dataset`, which need not be named if there is only one."""
        if dataset is None and len(self.leaderboards) == 1:
            (dataset,) = self.leaderboards
        if dataset not in self.leaderboards:
            raise ValueError(f"Name a dataset that has results: {', '.join(self.leaderboards) or 'there is none'}.")
        return fit_code(self.leaderboards[dataset].leader)

    def __repr__(self) -> str:
        failures = [printable(f"{entry.method} failed on {entry.dataset}: {entry.reason}") for entry in self.failed]
        return "\n\n".join([terminal.describe(self._study), *failures] if self._study else failures)
