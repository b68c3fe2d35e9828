"""The jobs of one experiment, arranged for comparison."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from imbsvm.experiments.results import Entry, Record
from imbsvm.metrics import METRICS
from imbsvm.reports import names
from imbsvm.reports.leaderboard import Leaderboard
from imbsvm.reports.render.blocks import Cell
from imbsvm.reports.stats import Ranking, rank_if_possible
from imbsvm.reports.stats.paired import WILCOXON_LEAST
from imbsvm.wording import counted, listed

COMPARE = "compare"  # the experiment of `imbsvm compare`


def score(entry: Entry | None, metric: str) -> tuple[float, float]:
    """A job's mean and deviation, or NaN if it has none."""
    return entry.score(metric) if isinstance(entry, Record) and metric in entry.repeat_scores else (np.nan, np.nan)


def finished(entries: Iterable[Entry]) -> list[Record]:
    return [entry for entry in entries if isinstance(entry, Record)]


def latest(entries: Iterable[Entry], key: str) -> Any:
    """What the latest request that gave `info[key]` gave, or None."""
    given = [entry for entry in entries if entry.info.get(key)]
    return max(given, key=lambda entry: entry.requested).info[key] if given else None


@dataclass(frozen=True)
class Level:
    """The jobs at one point of a sweep over data or protocol, such as one rate of label noise."""

    setting: dict[str, Any]  # empty if nothing of the kind is swept
    entries: list[Entry]
    ablations: list[Entry]

    @property
    def title(self) -> str:
        return names.parameters({key.replace("_", " "): value for key, value in self.setting.items()})


class Study:
    """The jobs of one experiment, finished or not.

    Methods are compared within a level. Each swept setting of a method's own parameters is an entrant of its own, and
    seeds are averaged. Ablations stand apart, to be set only against the method that they vary.

    Parameters
    ----------
    entries
        At least one job.
    focus, metric
        The method that the report is about, and the metric that ranks. By default the latest request decides both.
    """

    def __init__(self, entries: Sequence[Entry], focus: str | None = None, metric: str | None = None) -> None:
        self.entries, self.experiment = list(entries), entries[0].experiment
        self.metric = metric or max(entries, key=lambda entry: entry.requested).protocol.metric
        self.labels = names.method_labels(entries)
        self.focus = next((m for m in (focus, latest(entries, "focus")) if m in self.labels), None)
        self.datasets = list(dict.fromkeys(entry.dataset for entry in entries))
        self._distinct = len(set(map(names.task_label, self.datasets))) == len(self.datasets)
        self._boards: dict[str, Leaderboard] = {}
        self.swept = list(dict.fromkeys(key for entry in entries for key in entry.swept))
        own = {key for entry in entries for key in entry.swept_parameters}
        self.parameters = [key for key in self.swept if key in own]
        self.conditions = [key for key in self.swept if key not in own and key != "seed"]
        self.labels |= {
            self.entrant(entry): f"{self.labels[entry.method]} {self._setting(entry)}".strip() for entry in entries
        }

    def dataset_cell(self, dataset: str) -> Cell:
        """In LaTeX, a shipped task goes without its suite if that leaves the names distinct."""
        return Cell(dataset, short=names.task_label(dataset) if self._distinct else "")

    def _setting(self, entry: Entry) -> str:
        return names.parameters({key: entry.swept[key] for key in self.parameters if key in entry.swept})

    def entrant(self, entry: Entry) -> str:
        """The id of the job's column in a ranking: its method, with any swept parameters."""
        return f"{entry.method} {self._setting(entry)}" if self._setting(entry) else entry.method

    def focus_first(self, columns: Iterable[str]) -> list[str]:
        """Each of the methods or entrants once, in their order but for the focus."""
        return sorted(dict.fromkeys(columns), key=lambda column: column != self.focus)

    def heading(self, swept: str) -> str:
        """A swept key in words, unless it is the name of a method's parameter."""
        return swept if swept in self.parameters else swept.replace("_", " ")

    def label(self, entrant: str) -> str:
        return self.labels[entrant]

    @cached_property
    def levels(self) -> list[Level]:
        found: dict[str, Level] = {}
        for entry in self.entries:
            setting = {key: entry.swept[key] for key in self.conditions if key in entry.swept}
            level = found.setdefault(names.parameters(setting), Level(setting, [], []))
            (level.ablations if entry.info.get("ablation_of") else level.entries).append(entry)

        def order(level: Level) -> list[float]:
            return [value for value in level.setting.values() if isinstance(value, int | float)]

        return sorted(found.values(), key=order)

    def scores(self, entries: Sequence[Entry]) -> pd.DataFrame:
        """A row per dataset and a column per entrant. A mean over seeds is missing if one of them is."""
        cells: dict[str, dict[str, list[float]]] = {}
        for entry in entries:
            cells.setdefault(self.entrant(entry), {}).setdefault(entry.dataset, []).append(score(entry, self.metric)[0])
        means = {entrant: {name: np.mean(seeds) for name, seeds in column.items()} for entrant, column in cells.items()}
        return pd.DataFrame(means, index=list(dict.fromkeys(entry.dataset for entry in entries)), dtype=float)

    def ranking(self, level: Level | None = None) -> Ranking | None:
        """Rank statistics over the datasets of a level (by default the first), unless there are too few scores."""
        return rank_if_possible(self.scores((level or self.levels[0]).entries), self.focus)

    def leaderboard(self, level: Level, dataset: str) -> Leaderboard | None:
        """None if nothing has finished. Only for a comparison, where each method has one job at a level."""
        records = [record for record in finished(level.entries) if record.dataset == dataset]
        title = ", ".join(filter(None, (dataset, level.title)))
        if records and title not in self._boards:
            self._boards[title] = Leaderboard(title, records, self.metric, self.labels, self.focus)
        return self._boards.get(title)

    @cached_property
    def leaderboards(self) -> dict[str, Leaderboard]:
        """By dataset, at the first level."""
        return {name: board for name in self.datasets if (board := self.leaderboard(self.levels[0], name))}

    def frame(self) -> pd.DataFrame:
        """The rows of every leaderboard, level by level."""
        boards = (self.leaderboard(level, name) for level in self.levels for name in self.datasets)
        frames = [board.frame() for board in boards if board]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def data(self, dataset: str) -> dict[str, Any]:
        """What the latest request recorded about a dataset; empty if nothing was."""
        return latest((entry for entry in self.entries if entry.dataset == dataset), "data") or {}

    def cautions(self, kind: str) -> list[str]:
        """The datasets' "leaks", or the "choices" that were made in splitting them."""
        found: dict[str, list[str]] = {}
        for dataset in self.datasets:
            for sentence in self.data(dataset).get(kind, ()):
                found.setdefault(sentence, []).append(dataset)
        return [f"{listed(where)}: {text}" if len(self.datasets) > 1 else text for text, where in found.items()]

    def explanation(self) -> str:
        """The metric in a sentence, and which one tuned if that is another."""
        text = f"The {names.in_prose(self.metric)} is {METRICS[self.metric].meaning}. It is given in per cent."
        tuned = dict.fromkeys(entry.protocol.metric for entry in self.entries if entry.protocol.metric != self.metric)
        return text + (f" The parameters were chosen by {listed(map(names.in_prose, tuned))}." if tuned else "")

    def procedure(self) -> str:
        """How the scores came about, for a paper's text."""
        found: dict[str, dict[str, None]] = {}
        for entry in self.entries:
            found.setdefault(entry.protocol.describe(), {})[entry.dataset] = None
        usual, *others = sorted(found, key=lambda text: -len(found[text]))
        parts = [usual, *(f"On {listed(found[text], 6)}: {text}" for text in others)]
        if grouped := {
            r.dataset for r in finished(self.entries) if r.groups is not None and not r.protocol.given_folds
        }:
            where = f" on {counted(len(grouped), 'dataset')}" if len(self.datasets) > 1 else ""
            copies = "" if any(entry.protocol.split_copies for entry in self.entries) else ", such as copies of a row,"
            parts.append(f"Groups of rows{copies} stay in one fold{where}.")
        return " ".join(parts)

    def findings(self) -> list[str]:
        """The verdict, as a paragraph per level, or per dataset if a comparison has too few to rank."""
        found = []
        for level in self.levels:
            if ranking := self.ranking(level):
                about = [self._about(self.focus, ranking)] if self.focus in ranking.mean_ranks else []
                found.append(
                    " ".join([*([f"With {level.title}:"] if level.title else []), *about, ranking.sentence(self.label)])
                )
            elif self.experiment == COMPARE:
                boards = (self.leaderboard(level, dataset) for dataset in self.datasets)
                found += [f"{board.title}: {board.sentence()}" for board in boards if board]
        return found

    def _about(self, focus: str, ranking: Ranking) -> str:
        standing = f"{self.label(focus)} {ranking.standing(focus)} by {names.in_prose(self.metric)}."
        if len(ranking.scores) < WILCOXON_LEAST:
            return f"{standing} These are too few datasets for Wilcoxon's test to show any difference."
        sides = {self.label(method): test.side(ranking.alpha) for method, test in ranking.versus.items()}
        better, worse = ([label for label in sides if sides[label] == side] for side in (1, -1))
        return f"{standing} By Wilcoxon's test with Holm's correction it is {names.significance(better, worse)}."
