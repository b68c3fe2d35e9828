"""What a comparison found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from imbsvm.experiments.results import Entry, Record
from imbsvm.reports import stats
from imbsvm.reports.names import method_label
from imbsvm.reports.snippet import snippet
from imbsvm.reports.standings import METHOD, Standings, by_dataset, rank_over_datasets
from imbsvm.reports.tables import to_text


@dataclass(frozen=True, repr=False)
class Comparison:
    """Scores are in per cent. Printing it gives the ranked tables."""

    records: Sequence[Record]  # with every row's decision scores and each fold's chosen parameters
    failed: Sequence[Entry]  # each with its `reason`
    scores: pd.DataFrame  # a row per dataset, method and metric, as in scores.csv
    report: Path | None = None  # the HTML page, if there was a folder to write it to

    @cached_property
    def standings(self) -> dict[str, Standings]:
        return by_dataset(self.records)

    @property
    def table(self) -> pd.DataFrame:
        """A row per dataset and method, best first: G-mean, its interval, the p-value against the leader, and more."""
        frames = [standings.frame() for standings in self.standings.values()]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    @cached_property
    def ranking(self) -> stats.Ranking | None:
        """Rank statistics over the datasets, if there are several."""
        return rank_over_datasets(self.records)

    def code(self, dataset: str | None = None) -> str:
        """Python that fits the winner on all of `dataset`, which need not be named if there is only one."""
        if dataset is None and len(self.standings) == 1:
            (dataset,) = self.standings
        if dataset not in self.standings:
            raise ValueError(f"Name a dataset that has results: {', '.join(self.standings) or 'there is none'}.")
        return snippet(self.standings[dataset].leader)

    def __repr__(self) -> str:
        parts = [f"{to_text(standings.table())}\n\n{standings.sentence()}" for standings in self.standings.values()]
        if self.ranking:
            marked = {record.method for record in self.records if record.reconstructed}
            parts.append(self.ranking.sentence(lambda method: method_label(method, marked)))
        parts += [f"{entry.method} failed on {entry.dataset}: {entry.reason}" for entry in self.failed]
        return "\n\n".join([*parts, METHOD] if self.records else parts)
