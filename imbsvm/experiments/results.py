"""Read a results folder. Reports know the store through this module alone."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imbsvm.experiments.fingerprint import source_changed
from imbsvm.experiments.records import Entry, Outcome, Record
from imbsvm.experiments.store import LEADING_COLUMNS, Store

__all__ = ["Entry", "Record", "Results", "load"]

TRAILING_COLUMNS = ["protocol", "seed", "quick", "reconstructed", "unconverged", "failed_fits", "seconds", "status"]


@dataclass(frozen=True)
class Results:
    """The current contents of a results folder: either all of a quick run or none of one."""

    directory: Path
    quick: bool
    records: list[Record]  # finished and up to date, in the order of the experiments' lists
    gaps: list[Entry]  # asked for, but with `status` "missing", "failed" or "stale", and a `reason`
    runs: list[dict[str, Any]]  # per command that fitted something: started, seconds, machine

    def select(
        self, experiment: str | None = None, dataset: str | None = None, method: str | None = None
    ) -> list[Record]:
        """The finished records with the given names; several for one cell only within a sweep."""
        return [
            r
            for r in self.records
            if experiment in (None, r.experiment) and dataset in (None, r.dataset) and method in (None, r.method)
        ]

    @cached_property
    def swept(self) -> list[str]:
        """Names of the swept values. Each is a column of `scores`, empty where it was not swept."""
        return list(dict.fromkeys(name for entry in (*self.records, *self.gaps) for name in entry.swept))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row per finished record and metric, in per cent."""
        return self._frame([row for record in self.records for row in _score_rows(record)])

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """Library versions, seeds, data checksums, times and the counts of doubtful fits."""
        versions: dict[str, set[str]] = {}
        for record in self.records:
            for name, version in record.versions.items():
                versions.setdefault(name, set()).add(version)
        return {
            "versions": {name: ", ".join(sorted(found)) for name, found in versions.items()},
            "seeds": sorted({r.seed for r in self.records}),
            "checksums": {r.dataset: r.checksum for r in self.records},
            "wall_seconds": sum(run["seconds"] for run in self.runs),
            "fit_seconds": sum({r.key: r.seconds for r in self.records}.values()),
            "machines": sorted({run["machine"] for run in self.runs}),
            **{name: sum(getattr(r, name) for r in self.records) for name in ("fits", "unconverged", "failed_fits")},
        }

    def to_csv(self) -> str:
        """The text of `scores.csv`: the scores, and a row without a value for each job that failed."""
        rows = [row for record in self.records for row in _score_rows(record)]
        rows += [_names(gap) | {"metric": "g_mean"} for gap in self.gaps if gap.status == "failed"]
        return str(self._frame(rows).map(_inert).to_csv(index=False, lineterminator="\n"))

    def _frame(self, rows: list[dict[str, Any]]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=list(dict.fromkeys(LEADING_COLUMNS + self.swept + TRAILING_COLUMNS)))


def load(directory: str | Path) -> Results:
    """Read the results in `directory`. Quick results are left out once it holds a full run."""
    store = Store(directory)
    entries = store.entries()
    if not entries:
        raise ValueError(f"{directory} holds no results. Give the folder that a run wrote its scores.csv to.")
    quick = all(entry.quick for entry in entries)
    entries = [entry for entry in entries if entry.quick == quick]
    records, gaps = [], []
    read = cache(store.read_outcome)
    for entry in sorted(_mark_stale(entries), key=lambda entry: (entry.position, entry.requested)):
        outcome: Outcome | None = None if entry.status == "stale" else read(entry.key)
        if outcome is None:
            gaps.append(entry)
        else:
            records.append(Record.of(entry, outcome))
    return Results(Path(directory), quick, records, gaps, [run for run in store.runs() if run["quick"] == quick])


def _mark_stale(entries: list[Entry]) -> Iterator[Entry]:
    """Set aside what no longer fits the code on disk, or the latest run that it would share a table with."""

    def latest(group: Callable[[Entry], Hashable]) -> Callable[[Entry], Entry]:
        found = {group(entry): entry for entry in sorted(entries, key=lambda entry: entry.requested)}
        return lambda entry: found[group(entry)]

    of_experiment = latest(lambda e: (e.experiment, _swept_setting(e)))
    of_task = latest(lambda e: (e.experiment, e.dataset))
    of_splits = latest(lambda e: (e.experiment, e.dataset, _swept_setting(e)))
    changed = cache(source_changed)
    for entry in entries:
        reasons = [f"{name} has changed" for name, digest in entry.sources.items() if changed(name, digest)]
        if entry.checksum != of_task(entry).checksum:
            reasons.append("a later run had other data under this name")
        if entry.protocol != of_splits(entry).protocol or _kind(entry) != _kind(of_experiment(entry)):
            reasons.append("a later run used another protocol")
        if entry.preprocessing != of_splits(entry).preprocessing:
            reasons.append("a later run prepared the features otherwise")
        if entry.seed != of_splits(entry).seed:
            reasons.append("a later run used another seed")
        yield replace(entry, status="stale", reason="; ".join(reasons)) if reasons else entry


def _kind(entry: Entry) -> tuple[str, bool]:
    return entry.protocol.name, entry.protocol.nested


def _swept_setting(entry: Entry) -> str:
    """The swept values that are not the method's own, such as the seed."""
    own = [name for name in entry.swept if name in entry.params or name.startswith("grid.")]
    return repr(sorted(item for item in entry.swept.items() if item[0] not in own))


def _names(entry: Entry) -> dict[str, Any]:
    fields = ("experiment", "dataset", "method", "seed", "quick", "reconstructed", "status")
    return {name: getattr(entry, name) for name in fields} | {"protocol": entry.protocol.name} | entry.swept


def _score_rows(record: Record) -> Iterator[dict[str, Any]]:
    shared = _names(record) | {name: getattr(record, name) for name in ("unconverged", "failed_fits")}
    for metric in record.repeat_scores:
        value, std = np.round(record.score(metric), 10)
        yield shared | {"metric": metric, "value": value, "std": std, "seconds": round(record.seconds, 2)}


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from reading a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
