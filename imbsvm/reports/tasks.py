"""The papers' tasks, counted from the shipped data."""

from functools import cache

import numpy as np
import pandas as pd

from imbsvm import datasets
from imbsvm.reports import published

COUNTS = ["features", "rows", "positives", "negatives"]
ALTERNATIVE_GLASS = "uci/glass-alt"


@cache
def counted_tasks(paper: str) -> pd.DataFrame:
    """The paper's table of tasks as the data give it, with the number of duplicate rows."""
    rows = {}
    for name in published.tasks(paper).index:
        task = datasets.load(name)
        positives = int(task.y.sum())
        negatives = len(task.y) - positives
        duplicates = len(task.y) - len(np.unique(task.X, axis=0))
        rows[name] = (task.X.shape[1], len(task.y), positives, negatives, negatives / positives, duplicates)
    return pd.DataFrame.from_dict(rows, orient="index", columns=[*COUNTS, "imbalance_ratio", "duplicates"])


def slips(paper: str) -> pd.DataFrame:
    """True where the printed table differs from the data. A ratio that is cut off instead of rounded does not count."""
    columns = [*COUNTS, "imbalance_ratio"]
    difference = published.tasks(paper)[columns] - counted_tasks(paper)[columns]
    return (difference > 0.00501) | (difference <= -0.01)
