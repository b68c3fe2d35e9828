"""Check a job and work out its key, before anything is fitted."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from imbsvm.experiments.fingerprint import Fingerprint
from imbsvm.experiments.jobs import Job
from imbsvm.experiments.running import procedure
from imbsvm.experiments.running.selection import prunes
from imbsvm.experiments.running.units import Problem
from imbsvm.experiments.splits import settled
from imbsvm.experiments.storage.records import Entry
from imbsvm.experiments.storage.versions import file_digest
from imbsvm.grid import Grid
from imbsvm.metrics import METRICS
from imbsvm.wording import check_names


@dataclass(frozen=True, eq=False)
class Plan:
    job: Job
    entry: Entry
    problem: Problem
    grid: Grid
    seconds: float  # estimated


def plan_all(jobs: Iterable[Job]) -> list[Plan]:
    digest_of = cache(file_digest)
    plans = [_plan(job, position, digest_of) for position, job in enumerate(jobs)]
    if not plans:
        raise ValueError("There is nothing to run.")
    if len({plan.entry.quick for plan in plans}) > 1:
        raise ValueError("Quick and full jobs cannot be part of one run.")
    slots = Counter(plan.entry.slot for plan in plans)
    if repeated := [plan.entry for plan in plans if slots[plan.entry.slot] > 1]:
        raise ValueError(f"Two jobs are both {repeated[0]}. Give each task and method a name of its own.")
    return plans


def _plan(job: Job, position: int, digest_of: Callable[[Path], str | None]) -> Plan:
    """Jobs that would compute the same get the same key, whatever their names."""
    job = settled(job)
    check_names([job.protocol.metric], METRICS, "metric")
    method, problem = job.method, procedure.problem_of(job)
    grid = Grid.of(method.grid)
    parts = [{name: list(part[name]) for name in sorted(part)} for part in ParameterGrid(method.grid).param_grid]
    known = problem.estimator.get_params()
    for name in grid.names:
        if name.partition("__")[0] not in known:
            raise ValueError(f"{method.name} has no parameter {name!r}. Its parameters are {', '.join(known)}.")

    fingerprint = Fingerprint(procedure.__name__)
    models = fingerprint.describe((problem.estimator, problem.preprocess, parts, job.rescore))
    splits = asdict(job.protocol) | dict.fromkeys(("name", "label", "split_copies"))
    kind = type(problem.classifier)
    entry = Entry(
        experiment=job.experiment,
        dataset=job.task.name,
        method=method.name,
        label=method.label or method.name,
        reconstructed=bool(getattr(kind, "reconstructed", False)),
        estimator=f"{kind.__module__}.{kind.__qualname__}",
        params=_plain(known),
        grid=_plain(parts),
        protocol=job.protocol,
        seed=job.seed,
        label_noise=float(job.label_noise),
        quick=job.quick,
        swept=_plain(dict(job.swept)),
        info=_plain(dict(job.info)),
        checksum=job.task.checksum,
        files=[str(file.resolve()) for file in job.task.files],
        preprocessing="" if job.preprocess is None else _key_of(job.preprocess),
        sources=fingerprint.sources()
        | {str(f.resolve()): digest_of(f) or "" for f in (*job.task.files, *method.files)},
        key=fingerprint.key(models, job.task.checksum, splits, job.seed, float(job.label_noise), prunes(job, grid)),
        requested=time.time(),
        position=position,
    )
    return Plan(job, entry, problem, grid, procedure.estimate_seconds(job, problem, grid))


def _key_of(value: Any) -> str:
    fingerprint = Fingerprint()
    return fingerprint.key(fingerprint.describe(value))


def _plain(value: Any) -> Any:
    """The value as it will be read back from JSON."""
    return json.loads(json.dumps(value, default=lambda v: v.item() if isinstance(v, np.generic) else repr(v)))
