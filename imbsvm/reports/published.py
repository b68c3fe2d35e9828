"""The numbers that papers print: those that ship with the package, and a user's own table of them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from imbsvm import conf
from imbsvm.metrics import DEFAULT, METRICS
from imbsvm.reports.names import in_prose, metric_label, task_label
from imbsvm.wording import check_names, listed, options_spelled

if TYPE_CHECKING:
    from imbsvm.datasets.table import Table
    from imbsvm.reports.score_files import Scores

KEYS = ["experiment", "dataset", "method", "metric"]
COLUMNS = [*KEYS, "value", "std"]
LAYOUT = (
    "A table of published scores needs one score for each dataset, method and metric: either in the columns dataset, "
    "method, metric and value, or as a row per dataset with a column per method."
)


@dataclass(frozen=True, eq=False)
class PublishedTable:
    """A paper's scores for one experiment."""

    name: str  # of the report's files about it
    title: str
    scores: pd.DataFrame  # `COLUMNS`, in per cent
    notes: Sequence[str] = ()  # what was assumed in reading it

    def listed(self, column: str) -> list[str]:
        """Its datasets, methods or metrics, in the paper's order."""
        return list(self.scores[column].unique())

    def wide(self, metric: str = DEFAULT) -> pd.DataFrame:
        rows = self.scores[self.scores["metric"] == metric]
        values = rows.pivot(index="dataset", columns="method", values="value")
        return values.loc[rows["dataset"].unique(), rows["method"].unique()]


def scores() -> pd.DataFrame:
    """Every published score that ships with the package.

    Returns
    -------
    pandas.DataFrame
        The columns experiment, dataset, method, metric, value and std, in per cent. `std` is NaN where none is printed.
    """
    return pd.concat([table.scores for table in shipped().values()], ignore_index=True)


def wide(experiment: str, metric: str = DEFAULT) -> pd.DataFrame:
    """One metric of a shipped experiment's table, with a row per task and a column per method in the paper's order."""
    check_names([experiment], shipped(), "experiment with a published table")
    return shipped()[experiment].wide(metric)


def tasks(paper: str) -> pd.DataFrame:
    """A paper's description of its tasks, indexed by task: rows, features, positives, negatives, imbalance_ratio."""
    modules = {
        name: module for name, (first, *_) in papers().items() if (module := conf.experiments()[first].get("paper"))
    }
    check_names([paper], modules, "paper")
    return pd.read_csv(_folder(modules[paper]) / "tasks.csv", index_col="dataset")


def papers() -> dict[str, list[str]]:
    """The shipped experiments of each paper. A paper goes by its module's name, or else by its one experiment's."""
    found: dict[str, list[str]] = {}
    for experiment, settings in conf.experiments().items():
        if settings.get("paper") or settings.get("published"):
            found.setdefault((settings.get("paper") or experiment).rpartition(".")[2], []).append(experiment)
    return found


def audited() -> dict[str, str]:
    """The experiments that the audit repeats, each with the method that its paper proposes."""
    return {name: settings["proposed"] for name, settings in conf.experiments().items() if settings.get("audited")}


@cache
def shipped() -> dict[str, PublishedTable]:
    """The published table of each shipped experiment that has one: in its paper's module, or else beside its YAML."""
    tables = {}
    for paper, experiments in papers().items():
        for experiment in experiments:
            settings = conf.experiments()[experiment]
            if settings.get("published"):
                folder = _folder(settings["paper"]) if settings.get("paper") else conf.FOLDER / "experiment"
                file = folder / settings["published"]
                rows = pd.read_csv(file).assign(experiment=experiment).reindex(columns=COLUMNS)
                title = re.sub(r"^table(?=\d)", "Table ", file.stem)
                tables[experiment] = PublishedTable(f"{paper}_{file.stem}", title, rows)
    return tables


def read(
    path: Path, name: str, experiment: str, metric: str, datasets: Iterable[str], methods: Mapping[str, str]
) -> PublishedTable:
    """A user's table of published scores, in any layout that `imbsvm rank` reads.

    Its names are matched with our `datasets` and `methods` (labels by id), whatever their case and punctuation. A table
    that names no metric is taken to hold `metric`.
    """
    from imbsvm.datasets import read_table

    table = read_table(path)
    column = {_key(heading): heading for heading in table.columns}
    metrics = _lookup({name: metric_label(name) for name in METRICS})
    given = list(dict.fromkeys(table.text(table.find(column["metric"])))) if "metric" in column else [""]
    parts, notes = [], []
    for each in given:
        where = [(column["metric"], each)] if each else []
        found = _find_scores(table, where)
        if (own := metrics.get(_key(each or found.title))) is None and each:
            notes.append(f"The published {each} is left out, as it is none of {listed(METRICS)}.")
            continue
        if own is None:
            notes.append(f"The published table names no metric, and is taken to hold the {in_prose(metric)}.")
        values = {"value": found.wide, "std": found.std}
        cells = {kind: frame.rename_axis(index="dataset", columns="method").stack() for kind, frame in values.items()}
        parts.append(pd.DataFrame(cells).dropna(subset="value").reset_index().assign(metric=own or metric))
        notes += found.notes
    if not sum(map(len, parts)):
        raise ValueError(f"{path} holds no score of a known metric. The metrics are: {', '.join(METRICS)}.")
    rows = pd.concat(parts, ignore_index=True).assign(experiment=experiment).reindex(columns=COLUMNS)
    fractions = rows["value"].abs().groupby(rows["metric"]).transform("max") <= 1
    rows.loc[fractions, ["value", "std"]] *= 100
    if fractions.any():
        which = "" if fractions.all() else f" of {listed(map(in_prose, rows.loc[fractions, 'metric'].unique()))}"
        notes.append(f"The published scores{which} are fractions, and are shown in per cent.")
    for kind, labels in (("dataset", {task: task_label(task) for task in datasets}), ("method", methods)):
        ours = _lookup(labels)
        rows[kind] = [theirs if theirs in labels else ours.get(_key(theirs), theirs) for theirs in rows[kind]]
        if unknown := list(rows.loc[~rows[kind].isin(list(labels)), kind].unique()):
            notes.append(f"No {kind} of this run is called {listed(unknown, 6)}.")
    if (twice := rows.duplicated(KEYS)).any():
        raise ValueError(f"{path} gives {', '.join(rows.loc[twice, KEYS[1:]].iloc[0])} twice, in different spellings.")
    return PublishedTable(name, path.name, rows, list(dict.fromkeys(notes)))


def _find_scores(table: "Table", where: list[tuple[str, str]]) -> "Scores":
    """As `rank` finds them, but without its advice on options, which a table of published scores does not have."""
    from imbsvm.reports.score_files import find_scores

    marker = "\0"
    try:
        with options_spelled(lambda name, value: marker):
            found = find_scores(table, where=where, lower_is_better=False)
    except ValueError as error:
        raise ValueError(f"{_without(marker, str(error))} {LAYOUT}".strip()) from None
    found.notes = [note for note in found.notes if marker not in note]
    return found


def _without(marker: str, message: str) -> str:
    """The message without the sentences and clauses that hold the marker."""
    return re.sub(r"[:;]$", ".", " ".join(part for part in re.split(r"(?<=[.:;]) ", message) if marker not in part))


def _lookup(labels: Mapping[str, str]) -> dict[str, str]:
    """Ids by the key of their id or label. A key that fits several is left out."""
    found: dict[str, set[str]] = {}
    for name, label in labels.items():
        for spelling in (name, label):
            found.setdefault(_key(spelling), set()).add(name)
    return {key: names.pop() for key, names in found.items() if len(names) == 1}


def _key(name: str) -> str:
    """Without case and punctuation, except between digits, as yeast-1_vs_7 and yeast17 are different tasks."""
    return re.sub(r"(?<!\d) | (?!\d)", "", re.sub(r"[\W_]+", " ", name.casefold()))


def _folder(module: str) -> Path:
    """Found without importing the paper's module, which draws figures."""
    spec = find_spec(module)
    assert spec and spec.origin
    return Path(spec.origin).parent
