"""A paper's published scores, and the jobs that can be set against them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path

import pandas as pd

from imbsvm import conf, datasets
from imbsvm.experiments.config.importing import import_object
from imbsvm.experiments.results import Entry, Record
from imbsvm.reports import names, published, verdicts
from imbsvm.reports.names import CONTROL, file_name, metric_label
from imbsvm.reports.published import COLUMNS, PublishedTable
from imbsvm.reports.render.blocks import Answer, Drawing, Table
from imbsvm.reports.stats import Ranking, rank_if_possible
from imbsvm.reports.study import Study, finished, latest

DIAGNOSIS = "_diagnosis"  # ends the name of the experiment that holds the other readings and the unweighted SVM


class Paper:
    """A paper's tables beside our results. Of a sweep over seeds, the lowest seed stands for an experiment.

    As it is, it gives verdicts, ranks and the comparison with the control. To add claims and figures, the module that
    an experiment names under `paper` defines a subclass of the same name, which overrides the methods that it needs.

    Parameters
    ----------
    name
        Starts the names of its files.
    proposed
        The id of the method that the paper is about, if there is one.
    tables
        The published scores, by experiment.
    entries
        The jobs that ran the paper's setup, finished or not.
    """

    title = ""  # as it is printed
    tests_significance = True  # whether it claims that its lead is significant

    def __init__(
        self, name: str, proposed: str | None, tables: Mapping[str, PublishedTable], entries: Sequence[Entry]
    ) -> None:
        self.name, self.proposed, self.tables = name, proposed, tables
        seeds = _lowest_seeds(entries)
        self.entries = [entry for entry in entries if entry.seed == seeds[entry.experiment]]
        self.records = finished(self.entries)
        self.quick = any(entry.quick for entry in entries)
        self._labels = names.method_labels(entries)
        self._cells = {(e.experiment, e.dataset, e.method): e for e in (*self.entries, *self.records)}
        self._rankings: dict[tuple[str, str], Ranking | None] = {}

    # What a paper's own module may override.

    def benchmarks(self) -> dict[str, str]:
        """The experiments on which the methods are ranked, each with a heading."""
        return {experiment: table.title for experiment, table in self.tables.items()}

    def metrics(self, experiment: str) -> list[str]:
        """The metrics that our version of a table shows."""
        return self.tables[experiment].listed("metric")

    def caption(self, experiment: str) -> str:
        """What a reader must know about one of its tables."""
        return ""

    def remark_on_rank(self, experiment: str) -> str:
        """A sentence to follow the evidence on whether the proposed method ranks first."""
        return ""

    def claims(self) -> list[Answer]:
        """Its own claims, answered. See `imbsvm.reports.claims.answer`."""
        return []

    def caveats(self) -> list[str]:
        """Where a difference may come from our reading of the paper rather than from the paper."""
        return []

    def doubtful_tasks(self) -> list[str]:
        """The tasks that its description does not settle. `caveats` should say why."""
        return []

    def findings(self) -> list[str]:
        """What the published tables show by themselves."""
        return []

    def other_tables(self) -> list[Table]:
        return []

    def figures(self) -> list[Drawing]:
        return []

    # Our results, in the paper's terms.

    @property
    def heading(self) -> str:
        return self.label(self.proposed) if self.proposed else next(iter(self.tables.values())).title

    def label(self, method: str) -> str:
        return self._labels.get(method) or names.method_label(method)

    def entry(self, experiment: str, task: str, method: str) -> Entry | None:
        """A `Record` if the job has finished, its `Entry` if it was asked for, and otherwise None."""
        return self._cells.get((experiment, task, method))

    def select(self, *experiments: str, method: str | None = None) -> list[Record]:
        return [r for r in self.records if r.experiment in experiments and method in (None, r.method)]

    @cached_property
    def alternatives(self) -> dict[str, dict[str, str]]:
        """For each method, the other readings that have all their results: the id of each, with what it changes."""
        unfinished = {entry.method for entry in self.entries if not isinstance(entry, Record)}
        found: dict[str, dict[str, str]] = {}
        for record in self.records:
            if "reading" in record.info and record.method not in unfinished:
                found.setdefault(record.info["reading_of"], {})[record.method] = names.parameters(
                    record.info["reading"]
                )
        return found

    def read_as(self, readings: Mapping[str, str]) -> "Paper":
        """The paper with the results of one of a method's `alternatives`, given by its id, in the method's place."""
        entries = []
        for entry in self.entries:
            other = self.entry(entry.experiment + DIAGNOSIS, entry.dataset, readings.get(entry.method, ""))
            entries.append(
                replace(other, experiment=entry.experiment, method=entry.method, label=entry.label) if other else entry
            )
        return type(self)(self.name, self.proposed, self.tables, entries)

    def notes(self, *experiments: str) -> list[str]:
        """What must stand under a table or figure of these experiments."""
        entries = [entry for entry in self.entries if entry.experiment in experiments]
        return names.notes(entries) or ([names.QUICK] if self.quick else [])

    def main_metric(self, experiment: str) -> str:
        """The metric that tuned if the paper prints it, and otherwise the first that it prints."""
        printed = self.tables[experiment].listed("metric")
        tuned = (entry.protocol.metric for entry in self.entries if entry.experiment == experiment)
        return next((metric for metric in tuned if metric in printed), printed[0])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per finished job and metric, with a column for each swept value."""
        rows = [
            r.swept | dict(zip(COLUMNS, (r.experiment, r.dataset, r.method, metric, *r.score(metric)), strict=True))
            for r in self.records
            for metric in r.repeat_scores
        ]
        frame = pd.DataFrame(rows, columns=None if rows else COLUMNS)
        return frame.astype(dict.fromkeys(published.KEYS, str) | {"value": float, "std": float})

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        printed = pd.concat(table.scores for table in self.tables.values())
        return verdicts.judge(printed, self.scores[self.scores["experiment"].isin(list(self.tables))])

    def wide(self, experiment: str, metric: str | None = None, control: bool = False) -> pd.DataFrame:
        """Our scores in the shape of the paper's table, with NaN where there is none."""
        metric, printed = metric or self.main_metric(experiment), self.tables[experiment]
        scores = self.scores[(self.scores["experiment"] == experiment) & (self.scores["metric"] == metric)]
        methods = list(dict.fromkeys([*printed.listed("method"), *([CONTROL] if control else [])]))
        table = scores.pivot(index="dataset", columns="method", values="value")
        return table.reindex(index=printed.listed("dataset"), columns=methods)

    def ranked(self) -> list[tuple[str, str, str]]:
        """The title, experiment and metric of each ranking."""
        found = []
        for experiment, heading in self.benchmarks().items():
            metrics = self.tables[experiment].listed("metric")
            for metric in metrics:
                words = [*([heading] if len(self.benchmarks()) > 1 else []), metric_label(metric)]
                found.append((", ".join(words), experiment, metric))
        return found

    def ranking(self, experiment: str, metric: str) -> Ranking | None:
        """The paper's methods ranked on its tasks, with the proposed one as Wilcoxon's control; None if too few."""
        if (experiment, metric) not in self._rankings:
            table = self.wide(experiment, metric)
            if self.quick:  # it leaves out most tasks on purpose, so they are not named as missing
                table = table.dropna(how="all")
            self._rankings[experiment, metric] = rank_if_possible(table, self.proposed)
        return self._rankings[experiment, metric]


def shipped_papers(entries: Sequence[Entry]) -> list[Paper]:
    """The papers of which the entries hold at least one job. The control is in no paper, so it does not count."""
    found = []
    for name, experiments in published.papers().items():
        own = [entry for entry in entries if entry.experiment in experiments and _as_shipped(entry)]
        if any(entry.method != CONTROL for entry in own):
            lowest = {experiment + DIAGNOSIS: seed for experiment, seed in _lowest_seeds(own).items()}
            own += [entry for entry in entries if lowest.get(entry.experiment) == entry.seed]  # on the same folds
            tables = {each: published.shipped()[each] for each in experiments if each in published.shipped()}
            tables = dict(sorted(tables.items(), key=lambda item: item[1].name))
            settings = conf.experiments()[experiments[0]]
            kind = getattr(import_module(settings["paper"]), "Paper", Paper) if settings.get("paper") else Paper
            found.append(kind(name, settings.get("proposed"), tables, own))
    return found


def _lowest_seeds(entries: Sequence[Entry]) -> dict[str, int]:
    return {entry.experiment: entry.seed for entry in sorted(entries, key=lambda entry: -entry.seed)}


def _as_shipped(entry: Entry) -> bool:
    """Whether the job is one of its experiment's, with nothing but the seed changed."""
    settings = conf.experiments()[entry.experiment]
    return (
        not entry.info.get("overrides")
        and entry.dataset in _tasks(entry.experiment)
        and entry.method in settings["methods"]
        and not entry.label_noise
        and {"seed", "label_noise", *settings.get("sweep", ())}.issuperset(entry.swept)
    )


@cache
def _tasks(experiment: str) -> list[str]:
    named = conf.experiments()[experiment]["datasets"]
    return [task for name in named for task in (datasets.names(name) if name in datasets.SUITES else [name])]


def own_paper(study: Study, table: Path | None = None) -> Paper | None:
    """The paper of a user's experiment, if `table` or the latest request names a file of published scores."""
    # A table that came with a run holds that run's metric, whichever one this report ranks by.
    metric = study.metric if table else max(study.entries, key=lambda entry: entry.requested).protocol.metric
    if not (table := table or latest(study.entries, "published")):
        return None
    entries = list(_unswept(study))
    name = f"published_{file_name(study.experiment)}"
    labels = {entry.method: study.label(entry.method) for entry in study.entries}
    scores = published.read(Path(table), name, study.experiment, metric, study.datasets, labels)
    candidates = (latest(study.entries, "proposed"), study.focus)
    proposed = next((method for method in candidates if method in scores.listed("method")), None)
    module = latest(study.entries, "paper")
    shipped = [settings.get("paper") for settings in conf.experiments().values()]  # these need their own tables
    kind = import_object(f"{module}:Paper") if module and module not in shipped else Paper
    return kind(name, proposed, {study.experiment: scores}, entries)


def _unswept(study: Study) -> Iterator[Entry]:
    """The jobs of the first level, such as that without label noise, with the methods' own parameters."""
    return (entry for entry in study.levels[0].entries if entry.swept.keys().isdisjoint(study.parameters))
