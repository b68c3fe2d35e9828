"""The jobs of a comparison. Whatever would make them fail or mislead is found here, before anything is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from imbsvm.comparison.entrants import Entrant
from imbsvm.comparison.recipe import recipe
from imbsvm.comparison.sources import Source
from imbsvm.datasets import Dataset
from imbsvm.datasets.features import encoded_width, preprocessing
from imbsvm.experiments import Job, Method, Protocol, Task
from imbsvm.experiments.procedure import problem_of
from imbsvm.experiments.workers import WORKER_BYTES, available_memory
from imbsvm.reports.standings import EXPERIMENT

SELECTION_FOLDS = (3, 2)  # the first that the data allows
FEWEST_TO_FIT = 2  # rows of each class in any training part
FEWEST_DISTINCT = 50  # with fewer kinds of rows, equal rows are the nature of the data
LARGE = 5000  # rows from which the draw of the folds matters little, and time much
GIB = 2**30


@dataclass(frozen=True)
class Settings:
    folds: int = 5
    repeats: int | None = None  # 2, or 1 from `LARGE` rows
    seed: int = 0
    paper_grids: bool = False
    split_duplicates: bool = False


def jobs_for(source: Source, entrants: Sequence[Entrant], settings: Settings) -> list[Job]:
    """A job per entrant. Their `info` holds the summary of the data, with notes on how it is split."""
    data, summary = source.reading.dataset, source.reading.summary()
    notes = list(summary["notes"])
    if data.groups is None and not settings.split_duplicates and (copies := _copies(data)) is not None:
        data = replace(data, groups=copies)
        notes.append(
            "Equal rows stay in one fold, so that no row is tested on its copy; --split-duplicates lifts this."
        )
    protocol = _protocol(data, settings)
    rare = int(np.bincount(data.y).min())
    if protocol.folds < settings.folds:
        notes.append(f"Using {protocol.folds} folds, not {settings.folds}, so that each holds rows of both classes.")
    if rare < 2 * settings.folds:
        notes.append(f"With only {rare} minority rows, each of them moves the scores by many points.")
    task, jobs = Task(data.name, data.X, data.y, data.groups), []
    for entrant in entrants:
        method: Method = entrant.method(data, settings.paper_grids)
        info = {"data": summary | {"notes": notes, "columns": []}, "recipe": recipe(source.code, entrant, method)}
        jobs.append(Job(EXPERIMENT, task, method, protocol, preprocessing(data), settings.seed, info=info))
    _check_memory(data, jobs)
    return jobs


def _copies(data: Dataset) -> np.ndarray | None:
    """Groups of equal rows, if there are far more of them than columns with so few values would give by chance."""
    kinds = data.distinct_rows()
    sizes = np.bincount(kinds)
    if len(sizes) == len(kinds):
        return None
    chance = np.prod([np.sum((np.unique(x, return_counts=True)[1] / len(x)) ** 2) for x in data.X.T])
    expected, seen = chance * len(kinds) * (len(kinds) - 1), np.sum(sizes * (sizes - 1))
    enough = len(sizes) >= min(FEWEST_DISTINCT, len(kinds) / 10)
    return kinds if enough and seen > 10 * expected else None


def _protocol(data: Dataset, settings: Settings) -> Protocol:
    """Nested cross-validation with as many of the asked-for folds as the data allows."""
    usual = 2 if len(data.y) < LARGE else 1
    asked = Protocol(folds=settings.folds, repeats=usual if settings.repeats is None else settings.repeats)
    units = np.arange(len(data.y)) if data.groups is None else data.groups
    rare = min(len(np.unique(units[data.y == label])) for label in (0, 1))
    for folds, inner in product(range(min(asked.folds, rare), 1, -1), SELECTION_FOLDS):
        protocol = replace(asked, folds=folds, selection_folds=inner)
        if _can_split(data, protocol, settings.seed):
            tests = {split.test.tobytes() for split in protocol.evaluation_splits(data.y, data.groups, settings.seed)}
            # A few large groups give the same folds every time, and counting those twice would feign certainty.
            return replace(protocol, repeats=max(1, len(tests) // folds))
    what = "rows" if data.groups is None else "groups of related or equal rows"
    raise ValueError(
        f"{data.name} has too few minority rows for nested cross-validation: one class has only {rare} {what}. "
        "Tuning and testing need at least 4, spread so that every fold has both classes. Collect more, or join classes."
    )


def _can_split(data: Dataset, protocol: Protocol, seed: int) -> bool:
    try:
        outer = protocol.evaluation_splits(data.y, data.groups, seed)
        inner = [protocol.selection_splits(part.train, data.y, data.groups, seed, i) for i, part in enumerate(outer)]
    except ValueError:
        return False
    return all(np.bincount(data.y[split.train]).min() >= FEWEST_TO_FIT for splits in inner for split in splits)


def _check_memory(data: Dataset, jobs: list[Job]) -> None:
    rows, width = len(data.y), encoded_width(data)
    limit = available_memory() - WORKER_BYTES
    needs = {job.method.name: replace(problem_of(job), X=np.broadcast_to(0.0, (rows, width))).memory() for job in jobs}
    if large := [f"{name} ({need / GIB:.1f} GiB)" for name, need in needs.items() if need > limit]:
        fitting = ",".join(name for name, need in needs.items() if need <= limit)
        advice = f"These fit: --methods {fitting}" if fitting else "Try --methods rifsvm,logistic,boosting,forest"
        raise ValueError(
            f"{data.name} ({rows} rows, {width} encoded features) is too large for {', '.join(large)}: the limit is "
            f"the {max(limit, 0) / GIB:.1f} GiB of memory that is free. {advice}"
        )
