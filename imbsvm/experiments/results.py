"""Read a results folder. Reports know the store through this module alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imbsvm.experiments.scoring import score_predictions
from imbsvm.experiments.storage.comparability import conflicts
from imbsvm.experiments.storage.records import Entry, Record
from imbsvm.experiments.storage.schema import FIRST_RELEASE
from imbsvm.experiments.storage.store import Store
from imbsvm.experiments.storage.versions import other_version, users_file_changed
from imbsvm.metrics import METRICS
from imbsvm.wording import inert

__all__ = ["FIRST_RELEASE", "Entry", "Record", "Results", "load", "requests"]

LEADING_COLUMNS = ["experiment", "dataset", "method", "metric", "value", "std"]
TRAILING_COLUMNS = [
    *("protocol", "seed", "quick", "reconstructed", "unconverged", "failed_fits", "seconds", "status", "label", "note")
]
SUPERSEDED = "superseded"


@dataclass(frozen=True)
class Results:
    """The contents of a results folder: either all of a quick run or none of one.

    Attributes
    ----------
    records
        The finished jobs, in the order of the experiments' lists.
    gaps
        The jobs that were asked for but have no result. Their `status` is "missing", "failed" or "stale", and each has
        a `reason`.
    runs
        The start, the duration and the machine of each command that fitted something.
    """

    directory: Path
    quick: bool
    records: list[Record]
    gaps: list[Entry]
    runs: list[dict[str, Any]]

    def select(
        self, experiment: str | None = None, dataset: str | None = None, method: str | None = None
    ) -> list[Record]:
        """The finished records with the given names."""
        return [
            r
            for r in self.records
            if experiment in (None, r.experiment) and dataset in (None, r.dataset) and method in (None, r.method)
        ]

    def current(self) -> "Results":
        """Without the superseded records, so that what is left may share tables."""
        return replace(self, records=[record for record in self.records if record.status != SUPERSEDED])

    @cached_property
    def superseded(self) -> list[list[Record]]:
        """Results of other versions that cannot be compared with the later ones. Each list may share a table."""
        tables = []
        left = sorted((record for record in self.records if record.status == SUPERSEDED), key=lambda r: r.requested)
        while left:
            latest = {record.slot: record for record in left}
            fitting = [r for r, why in zip(left, conflicts(left), strict=True) if not why and latest[r.slot] is r]
            tables.append([r for r in self.records if r in fitting and r.experiment == left[-1].experiment])
            left = [record for record in left if record not in tables[-1]]
        return tables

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
        computed = {record.key: record for record in self.records}.values()  # jobs with one key were fitted once
        for record in self.records:
            for name, version in record.versions.items():
                versions.setdefault(name, set()).add(version)
        return {
            "versions": {name: ", ".join(sorted(found)) for name, found in versions.items()},
            "seeds": sorted({r.seed for r in self.records}),
            "checksums": {r.dataset: r.checksum for r in self.records},
            "wall_seconds": sum(run["seconds"] for run in self.runs),
            "fit_seconds": sum(r.seconds for r in computed),
            "machines": sorted({run["machine"] for run in self.runs}),
            **{name: sum(getattr(r, name) for r in computed) for name in ("fits", "unconverged", "failed_fits")},
        }

    def to_csv(self) -> str:
        """The text of `scores.csv`: the scores, and a row without a value for each job that failed."""
        rows = [row for record in self.records for row in _score_rows(record)]
        rows += [_names(gap) | {"metric": gap.protocol.metric} for gap in self.gaps if gap.status == "failed"]
        safe = self._frame(rows).map(lambda cell: inert(cell) if isinstance(cell, str) else cell)
        return str(safe.to_csv(index=False, lineterminator="\n"))

    def _frame(self, rows: list[dict[str, Any]]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=list(dict.fromkeys(LEADING_COLUMNS + self.swept + TRAILING_COLUMNS)))


def requests(directory: str | Path) -> list[Entry]:
    """Every request that the folder knows of, replaced ones of other versions first. No result is read."""
    store = Store(directory)
    return [*store.earlier_entries(), *store.entries()]


def load(directory: str | Path) -> Results:
    """Read the results in `directory`, whichever version computed them.

    Quick results are left out once the folder holds a full run.
    """
    store = Store(directory)
    entries = store.entries()
    if not entries:
        raise ValueError(f"{directory} holds no results. Give the folder that a run wrote its scores.csv to.")
    quick = all(entry.quick for entry in entries)
    entries = sorted((entry for entry in entries if entry.quick == quick), key=lambda entry: entry.requested)
    earlier = {entry.slot: entry for entry in store.earlier_entries()}
    read, changed = cache(store.read_outcome), cache(users_file_changed)
    found: list[Entry] = []

    def finished(entry: Entry) -> Record | None:
        outcome = read(entry.key)
        return _with_every_metric(Record.of(entry, outcome, other_version(entry, outcome))) if outcome else None

    for entry, reasons in zip(with_noise_swept(entries), conflicts(entries), strict=True):
        edits = [f"{name} has changed" for name, digest in entry.sources.items() if changed(name, digest)]
        reason = "; ".join(edits + reasons)
        record = finished(entry)
        if record and not reason:
            found.append(record)
        elif record and record.note:  # going back to its settings would not bring it back, so it stays
            found.append(replace(record, status=SUPERSEDED, reason=reason))
        else:
            found.append(replace(entry, status="stale", reason=reason) if reason else entry)
            if not record and entry.slot in earlier and (old := finished(earlier[entry.slot])):
                found.append(replace(old, status=SUPERSEDED, reason="a later run of the job has no result yet"))
    found.sort(key=lambda entry: (entry.position, entry.requested))
    records = [entry for entry in found if isinstance(entry, Record)]
    gaps = [entry for entry in found if not isinstance(entry, Record)]
    return Results(Path(directory), quick, records, gaps, [run for run in store.runs() if run["quick"] == quick])


def with_noise_swept(entries: list[Entry]) -> list[Entry]:
    """Once any job of an experiment has label noise, its level sets each of that experiment's jobs apart."""
    noisy = {entry.experiment for entry in entries if entry.label_noise}
    return [
        replace(entry, swept=entry.swept | {"label_noise": entry.label_noise}) if entry.experiment in noisy else entry
        for entry in entries
    ]


def _with_every_metric(record: Record) -> Record:
    """Add the metrics that did not exist when the record was stored. They need no fit."""
    if not (missing := [name for name in METRICS if name not in record.repeat_scores]):
        return record
    predictions = record.y, record.fold, record.decision, record.predicted
    by_repeat, by_fold = score_predictions(missing, *predictions, record.protocol.pooled)
    return replace(record, repeat_scores=record.repeat_scores | by_repeat, fold_scores=record.fold_scores | by_fold)


def _names(entry: Entry) -> dict[str, Any]:
    fields = ("experiment", "dataset", "method", "seed", "quick", "reconstructed", "status", "label")
    return {name: getattr(entry, name) for name in fields} | {"protocol": entry.protocol.name} | entry.swept


def _score_rows(record: Record) -> Iterator[dict[str, Any]]:
    shared = _names(record) | {name: getattr(record, name) for name in ("unconverged", "failed_fits")}
    shared["note"] = record.note + (f" Superseded, as {record.reason}." if record.reason else "")
    for metric in record.repeat_scores:
        value, std = np.round(record.score(metric), 10)
        yield shared | {"metric": metric, "value": value, "std": std, "seconds": round(record.seconds, 2)}
