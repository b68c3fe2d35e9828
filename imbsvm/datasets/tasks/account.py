"""The account of how a dataset was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imbsvm.datasets.dataset import Dataset
from imbsvm.datasets.tasks.columns import Column
from imbsvm.datasets.tasks.leaks import find_leaks
from imbsvm.wording import counted, listed


@dataclass(frozen=True)
class Reading:
    """A dataset, and what became of each column of its source.

    Attributes
    ----------
    dataset
        The arrays.
    columns
        Every column of the source, with its kind.
    notes
        Sentences on what was skipped, left out or assumed.
    choices
        Sentences on the groups, the order in time and the given folds, each with how to turn it off.
    files
        The files that were read. A shipped task and data in memory have none.
    left_out
        The number of rows that had no label, or one of neither class.
    """

    dataset: Dataset
    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    left_out: int = 0
    is_shipped: bool = False

    @classmethod
    def of_shipped(cls, data: Dataset) -> "Reading":
        columns = [
            Column(feature.name, feature.kind, values, feature.levels or ())
            for feature, values in zip(data.schema.features, data.X.T, strict=True)
        ]
        return cls(data, [*columns, Column("class", "target", data.y.astype(float), ("0", "1"))], is_shipped=True)

    @cached_property
    def leaks(self) -> list[str]:
        """Sentences that name each feature which gives the label away."""
        return [] if self.is_shipped else find_leaks([c for c in self.columns if c.is_feature], self.dataset.y)

    def summary(self) -> dict[str, Any]:
        """The account as values that JSON can hold.

        `duplicates` counts the rows that repeat an earlier row's features, and `conflicting` all rows whose features
        occur with both labels. `groups`, `moments` and `folds` are counts, or None where the data has none.
        """
        data, schema = self.dataset, self.dataset.schema
        kinds = data.distinct_rows()
        positives = np.bincount(kinds, data.y)
        conflicting = (positives > 0) & (positives < np.bincount(kinds))
        splitting = {"groups": data.groups, "moments": data.time, "folds": data.folds}
        return {
            "name": data.name,
            "rows": len(data.y),
            "features": data.X.shape[1],
            "nominal": len(data.levels),
            "positives": int(data.y.sum()),
            "negatives": int((data.y == 0).sum()),
            "left_out": self.left_out,
            "target": schema.target,
            "positive": schema.labels[1],
            "negative": [label or schema.labels[0] for label in schema.negative],
            "missing": int(np.isnan(data.X).sum()),
            "duplicates": len(kinds) - len(positives),
            "conflicting": int(conflicting[kinds].sum()),
            **{key: None if values is None else len(pd.unique(values)) for key, values in splitting.items()},
            "columns": [column.summary() for column in self.columns],
            "notes": self.notes,
            "choices": self.choices,
            "leaks": self.leaks,
        }


def column_values(column: Mapping[str, Any]) -> str:
    """The range or the levels of one of the columns in `Reading.summary`."""
    if column.get("range"):
        return "{:g} to {:g}".format(*column["range"])
    return listed((level or "(blank)" for level in column.get("levels") or ()), 8)


def short_form(summary: dict[str, Any]) -> str:
    """A few lines from `Reading.summary`."""
    groups = f" in {counted(summary['groups'], 'group')}" if summary["groups"] else ""
    others = repr(summary["negative"][0]) if len(summary["negative"]) == 1 else f"{len(summary['negative'])} others"
    lines = [
        f"{summary['name']}: {summary['rows']} rows{groups}, {counted(summary['features'], 'feature')} "
        f"({summary['nominal']} nominal); "
        f"target {summary['target']!r}: positive {summary['positive']!r} ({summary['positives']}) "
        f"against {others} ({summary['negatives']})",
        f"Missing values: {summary['missing']}. Duplicate rows: {summary['duplicates']}. "
        f"Rows with conflicting labels: {summary['conflicting']}.",
        *(sentence for key in ("notes", "choices", "leaks") for sentence in summary.get(key, ())),
    ]
    return "\n  ".join(lines)
