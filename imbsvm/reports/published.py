"""The numbers that the two papers print. Imports pandas and nothing heavier."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import pandas as pd

CONTROL = "weighted_svm"
KEYS = ["experiment", "dataset", "method", "metric"]

TITLES = {
    "rifsvm": "Relative Density-Based Intuitionistic Fuzzy SVM for Class Imbalance Learning",
    "wgmm": "Handling Imbalanced Classification Problems by Weighted Generalization Memorization Machine",
}


@dataclass(frozen=True)
class Source:
    """Where a table is printed. A paper goes by the id of the method that it proposes."""

    paper: str
    number: int
    suite: str

    @property
    def name(self) -> str:
        return f"{self.paper}_table{self.number}"

    def __str__(self) -> str:
        return f"{self.paper.upper()} Table {self.number}"


SCORE_TABLES = {
    "rifsvm_synthetic": Source("rifsvm", 1, "synthetic"),
    "rifsvm": Source("rifsvm", 3, "uci"),
    "wgmm_linear": Source("wgmm", 2, "keel"),
    "wgmm_rbf": Source("wgmm", 3, "keel"),
}
TASK_TABLES = {"rifsvm": Source("rifsvm", 2, "uci"), "wgmm": Source("wgmm", 1, "keel")}

# Section 4.3.2 of the RIFSVM paper: RIFSVM's mean rank and the Iman-Davenport F, and the critical difference.
PRINTED_RANK_AND_F = {"g_mean": (1.60, 7.50), "f_measure": (1.70, 6.24), "balanced_accuracy": (1.85, 6.04)}
PRINTED_CRITICAL_DIFFERENCE = 2.3478


@cache
def _read(source: Source) -> pd.DataFrame:
    with (files("imbsvm.reports") / "published_tables" / f"{source.name}.csv").open(encoding="utf-8") as file:
        table = pd.read_csv(file)
    return table.assign(dataset=f"{source.suite}/" + table["dataset"])


def scores() -> pd.DataFrame:
    """Every published score, in per cent: experiment, dataset, method, metric, value, std (NaN where none is given)."""
    table = pd.concat([_read(source).assign(experiment=name) for name, source in SCORE_TABLES.items()])
    table["metric"] = table["metric"].replace("auc", "balanced_accuracy")
    return table[[*KEYS, "value", "std"]].reset_index(drop=True)


def wide(experiment: str, metric: str = "g_mean") -> pd.DataFrame:
    """One metric of a published table: a row per task and a column per method, both in the paper's order."""
    table = scores()
    table = table[(table["experiment"] == experiment) & (table["metric"] == metric)]
    values = table.pivot(index="dataset", columns="method", values="value")
    return values.loc[table["dataset"].unique(), table["method"].unique()]


def tasks(paper: str) -> pd.DataFrame:
    """A paper's description of its tasks, indexed by task: rows, features, positives, negatives, imbalance_ratio."""
    return _read(TASK_TABLES[paper]).set_index("dataset")
